package session

import (
	"cmp"
	"context"
	"slices"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// unlinkedInArchive returns a task for all that the archives have within the scope, and that the crawl has not come to.
// Files are few and cost no request, so of those it also takes what the crawl has cut.
func (s *Session) unlinkedInArchive(ctx context.Context, crawler *capture.Crawler) (tasks []crawl.Task, err error) {
	c, policy := s.Config, crawler.Policy()
	if s.archive == nil || c.Scope.MaxDepth > 0 {
		return nil, nil
	}
	for _, item := range s.archive.Items() {
		req := crawl.Request{Method: item.Method, URL: policy.Names.Own(item.URL), Body: item.Body, Role: crawl.Data}
		req = s.secrets.HideRequest(req)
		entry, err := s.Store.Entry(ctx, req.Key())
		if err != nil {
			return nil, err
		}
		v, p := entry.Visit, weburl.Split(req.URL)
		isMet := v != nil && v.Pass == policy.Epoch.Pass &&
			(!v.IsCut || v.Kept || slices.ContainsFunc(c.From, config.IsOnWeb))
		if isMet || p.Path == "/robots.txt" || !crawler.Reaches(req.URL) {
			continue
		}
		t := crawl.Task{Key: req.Key(), URL: req.URL, Role: crawl.Guess | crawl.Listed, Via: s.starts[0]}
		switch mediaType := cmp.Or(item.Type, mediatype.ByExtension(p.Ext()), mediatype.HTML); {
		case req.Method != "":
			t.Role = crawl.Data
			_, _ = crawler.FetcherFor(s.starts[0]).Fetch(ctx, req) // the visit says how that went
		case mediatype.IsPage(mediaType):
			t.Role, t.Accepted = crawl.Linked, v != nil && v.IsCut
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}
