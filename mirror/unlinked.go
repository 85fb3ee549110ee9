package mirror

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// unlinkedInArchive returns a task for all that the archives have within the scope, and that the crawl has not come to.
// Files are few and cost no request, so of those it also takes what the crawl has cut.
func (s *session) unlinkedInArchive(ctx context.Context) (tasks []capture.Task, err error) {
	c, crawler := s.config, s.crawler
	if c.archive == nil || c.Scope.MaxDepth > 0 {
		return nil, nil
	}
	for _, item := range c.archive.Items() {
		req := capture.Request{Method: item.Method, URL: s.asStartSpells(item.URL), Body: item.Body, Role: capture.Data}
		req = c.secrets.HideRequest(req)
		entry, err := crawler.Ledger.Entry(ctx, req.Key())
		if err != nil {
			return nil, err
		}
		v, p := entry.Visit, weburl.Split(req.URL)
		isMet := v != nil && v.Pass == crawler.Epoch.Pass && (!v.IsCut || v.Kept || slices.ContainsFunc(c.From, isOnWeb))
		if isMet || p.Path == "/robots.txt" || !crawler.Reaches(req.URL) {
			continue
		}
		t := capture.Task{Key: req.Key(), URL: req.URL, Role: capture.Guess | capture.Listed, Via: s.starts[0]}
		switch mediaType := cmp.Or(item.Type, mediatype.ByExtension(p.Ext()), mediatype.HTML); {
		case req.Method != "":
			t.Role = capture.Data
			_, _ = crawler.FetcherFor(s.starts[0]).Fetch(ctx, req) // the visit says how that went
		case mediatype.IsPage(mediaType):
			t.Role, t.Accepted = capture.Linked, v != nil && v.IsCut
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

// asStartSpells returns an address with the scheme of a start address on its host, so that a page which was archived both
// ways is copied once.
func (s *session) asStartSpells(address string) string {
	p := weburl.Split(address)
	for _, root := range slices.Backward(s.crawler.Roots) {
		if start := weburl.Split(root); strings.TrimPrefix(start.Host, "www.") == strings.TrimPrefix(p.Host, "www.") {
			return start.Origin() + p.Path + p.Query
		}
	}
	return address
}
