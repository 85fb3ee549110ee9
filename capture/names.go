package capture

// This file asks for a site's addresses under one name, where its links use several, such as www and no www.

import (
	"context"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// isRenamed reports whether a key is to be asked for under the site's own name.
func (c *Crawler) isRenamed(ctx context.Context, key string) (bool, error) {
	switch names := c.policy.Names; {
	case names.Own(key) == key:
		return false, nil
	case names.IsFormer(key):
		return true, nil
	case !weburl.ParseRequestKey(key).IsPlain(): // a script's body or token goes only where the script sent it
		return false, nil
	}
	wasKept, err := c.wasKept(ctx, key) // then it has a file already, which keeps its name
	return !wasKept, err
}

// renameLinks puts links under the site's own name. What a person loaded stays as it was recorded.
func (c *Crawler) renameLinks(ctx context.Context, from crawl.Task, links []crawl.Link) error {
	if from.Recorded {
		return nil
	}
	for i, link := range links {
		key := link.Key
		if key == "" {
			key = weburl.WithoutFragment(link.URL)
		}
		isRenamed, err := c.isRenamed(ctx, key)
		if err != nil {
			return err
		}
		if isRenamed {
			links[i].URL, links[i].Key = c.policy.Names.Own(link.URL), c.policy.Names.Own(link.Key)
		}
	}
	return nil
}

// targetOf returns where a task's redirect is followed to. A server that sends /shop on to www or to https
// has that page only there, so such a redirect is taken as it is.
func (c *Crawler) targetOf(t crawl.Task, location string) string {
	names := c.policy.Names
	changesOnlyName := names.Own(weburl.Key(location)) == names.Own(t.Key)
	if t.Role.Has(crawl.Start) || t.Recorded || changesOnlyName && !names.IsFormer(location) {
		return location
	}
	return names.Own(location)
}

// Fetch answers a request under any of the site's names.
func (f pageFetcher) Fetch(ctx context.Context, req crawl.Request) (*crawl.Response, error) {
	names, key := f.crawler.policy.Names, req.Key()
	isRenamed, err := f.crawler.isRenamed(ctx, key)
	if err != nil {
		return nil, err
	}
	if !isRenamed || f.page.Recorded || key == f.page.Key {
		return f.fetchAsNamed(ctx, req)
	}
	own := req
	own.URL, own.Header = names.Own(req.URL), req.Header.Clone()
	own.Header.Del("Cookie") // they are the other name's, and the jar adds the right ones
	losesEncryption := strings.HasPrefix(req.URL, "https:") && !strings.HasPrefix(own.URL, "https:")
	if own.Header.Get("Authorization") != "" || losesEncryption && !weburl.ParseRequestKey(key).IsPlain() {
		if !names.IsFormer(key) {
			return f.fetchAsNamed(ctx, req)
		}
		return nil, crawl.LeaveOut(crawl.RuleUnsafe, "it may hold credentials that were meant for a former host")
	}
	response, err := f.fetchAsNamed(ctx, own)
	if err == nil && response.Location != "" && weburl.Key(response.Location) == key && !names.IsFormer(key) {
		return f.fetchAsNamed(ctx, req) // see targetOf
	}
	return response, err
}
