package capture

// This file finds the site's own files on other hosts, such as a menu as a PDF beside the pictures of a site builder.

import (
	"iter"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// noteOtherHosts records in a visit what it shows from other hosts, and which files it links to there.
// They are on the page's record since that of a file names only the first page that led to it, which depends on timing.
func (c *Crawler) noteOtherHosts(result *Result) {
	v := &result.Visit
	if !c.boundary.isOurs(weburl.Split(v.URL)) {
		return
	}
	sampled := map[string]bool{}
	for _, t := range result.Found {
		p := weburl.Split(t.Key)
		named := mediatype.ByExtension(p.Ext())
		switch kind := p.Host + " " + named; {
		case c.boundary.isOurs(p) || t.Act != "":
		case t.Role.Has(crawl.Linked) && !crawl.MayBePage(p) && named != mediatype.Script && named != mediatype.CSS:
			v.FilesElsewhere = append(v.FilesElsewhere, t.URL)
		case t.Role.Has(crawl.Resource) && !sampled[kind] && (mediatype.IsMedia(named) || named == "" && p.Query == ""):
			sampled[kind] = true
			v.ShownFromElsewhere = append(v.ShownFromElsewhere, t.Key)
		}
	}
}

// OwnFilesElsewhere takes all the entries of a finished crawl. It returns a task for each file that the site links to
// on a host from which it also shows pictures, sound or video. Scripts and fonts come from hosts that all sites share.
func (c *Crawler) OwnFilesElsewhere(entries iter.Seq2[crawl.Entry, error]) ([]crawl.Task, error) {
	if c.policy.Scope.Reach == crawl.ReachPage {
		return nil, nil
	}
	var tasks []crawl.Task
	shown, media := map[string]bool{}, map[string]bool{}
	for entry, err := range entries {
		if err != nil {
			return nil, err
		}
		v := entry.Visit
		if v == nil || v.Pass != c.policy.Epoch.Pass {
			continue
		}
		good := entry.Kept()
		if good != nil && mediatype.IsMedia(good.Type) && !c.boundary.isOurs(weburl.Split(entry.Key)) {
			media[entry.Key] = true
		}
		for _, key := range v.ShownFromElsewhere {
			shown[key] = true
		}
		for _, address := range v.FilesElsewhere {
			t := crawl.Task{Key: weburl.Key(address), URL: address, Role: crawl.Linked, Via: v.URL, IsOwnFile: true}
			if c.policy.Scope.MaxDepth > 0 {
				t.Depth = v.Depth + 1
			}
			tasks = append(tasks, t)
		}
	}
	hosts := map[string]bool{}
	for key := range shown {
		if p := weburl.Split(key); media[key] || mediatype.IsMedia(mediatype.ByExtension(p.Ext())) {
			hosts[p.Host] = true
		}
	}
	return slices.DeleteFunc(tasks, func(t crawl.Task) bool { return !hosts[weburl.Split(t.Key).Host] }), nil
}
