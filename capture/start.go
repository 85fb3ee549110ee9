package capture

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// Resolved is a start address that has been asked for.
type Resolved struct {
	// Address is the one that was asked for last, which for a range is one of its addresses. End is where that leads.
	Address, End string
	// Roots are what it adds to the roots of the policy.
	Roots []string
}

// Resolve fetches a start address and follows its redirects. If they end with no good answer, the error wraps a
// [*crawl.Failure]. An address with ranges, such as [0-4], that does not answer as it is stands for the first of its
// addresses that does.
func Resolve(ctx context.Context, policy crawl.Policy, parts crawl.Parts, address string) (Resolved, error) {
	c := New(policy, parts)
	resolved, err := c.resolve(ctx, address)
	ranged, _ := weburl.Expand(address) // one that is too large has been refused
	for _, one := range ranged[:min(len(ranged), maxStartsOfRange)] {
		if _, failed := errors.AsType[*crawl.Failure](err); !failed {
			break
		}
		resolved, err = c.resolve(ctx, one)
	}
	return resolved, err
}

// maxStartsOfRange is how many of the addresses that a range stands for are tried for one that answers.
const maxStartsOfRange = 100

func (c *Crawler) resolve(ctx context.Context, address string) (Resolved, error) {
	end, response, err := c.follow(ctx, crawl.Task{Key: weburl.Key(address), URL: address, Role: crawl.Start}, nil)
	if err != nil {
		return Resolved{}, err
	}
	resolved := Resolved{Address: address, End: end.URL, Roots: []string{address, end.URL}}
	if response.Failure != nil {
		return resolved, fmt.Errorf("%s: %w", end.URL, response.Failure)
	}
	folder, err := c.folderOfPage(ctx, address, end, response)
	if folder != "" {
		resolved.Roots = slices.Insert(resolved.Roots, 0, folder)
	}
	return resolved, err
}

// folderOfPage returns the folder around a start address such as /wiki/Home, if its links show that it is a page and
// no folder. A page at the top, such as /our-club, may well lie among strangers' pages. So that must also have views of
// its own, as a list has with /list?page=2, and nothing below it.
func (c *Crawler) folderOfPage(
	ctx context.Context, address string, end crawl.Task, response *crawl.Response,
) (string, error) {
	p := weburl.Split(end.Key)
	isInDoubt := p.Name() != "" && p.Ext() == "" && p.Host == weburl.Split(address).Host
	if !isInDoubt || !mediatype.IsPage(response.Type) || response.Size > c.policy.Limits.WithDefaults().MaxParseSize {
		return "", nil
	}
	content, err := crawl.ReadBody(ctx, c.parts.Bodies, response.Digest)
	if err != nil {
		return "", err
	}
	beside, below := map[string]bool{}, map[string]bool{}
	hasViews := false
	for _, ref := range rewrite.Parse(content, response.Source(nil)).Refs {
		switch to := weburl.Split(weburl.Key(ref.URL)); {
		case ref.Kind != rewrite.Link || to.Host != p.Host:
		case to.Path == p.Path:
			hasViews = hasViews || to.Query != p.Query && to.Query != ""
		case strings.HasPrefix(to.Path, p.Path+"/"):
			below[to.Path] = true
		case to.Folder() == p.Folder():
			beside[to.Path] = true
		}
	}
	isList := hasViews && len(below) == 0
	if !isList && (p.Folder() == "/" || len(beside) <= 4*len(below)) {
		return "", nil
	}
	return p.Origin() + p.Folder(), nil
}

// Seeds returns the first tasks of a crawl: the start addresses and their sites' sitemaps.
func (c *Crawler) Seeds(ctx context.Context, starts []string) []crawl.Task {
	var tasks []crawl.Task
	for _, address := range starts {
		ranged, _ := weburl.Expand(address) // one that is too large has been refused
		if ranged == nil || slices.Contains(c.policy.Roots, address) {
			tasks = append(tasks, crawl.Task{Key: weburl.Key(address), URL: address, Role: crawl.Start})
		}
		for _, one := range ranged { // of which many may be missing, as in a pyramid of tiles
			tasks = append(tasks, crawl.Task{Key: weburl.Key(one), URL: one, Role: crawl.Guess | crawl.Listed})
		}
	}
	if c.policy.Scope.NoSitemap || c.policy.Scope.MaxDepth > 0 || c.policy.Scope.Reach == crawl.ReachPage {
		return tasks
	}
	origins := map[string]bool{}
	for _, root := range c.policy.Roots {
		p := weburl.Split(root)
		if origins[p.Origin()] || p.Scheme == "ftp" {
			continue
		}
		origins[p.Origin()] = true
		sitemaps := []string{p.Origin() + "/sitemap.xml"}
		if !c.policy.NoRobots {
			sitemaps = append(sitemaps, c.parts.Network.Sitemaps(ctx, p.Origin())...)
		}
		for _, address := range sitemaps {
			tasks = append(tasks, crawl.Task{Key: weburl.Key(address), URL: address, Role: crawl.Sitemap, Via: root})
		}
	}
	return tasks
}
