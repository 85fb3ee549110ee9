package capture

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// fetch returns the answer to a request, asking the network at most once in a run.
// For what was recorded, any answer that is held will do.
func (c *Crawler) fetch(ctx context.Context, key string, req crawl.Request, isRecorded bool) (*crawl.Response, error) {
	unlock, err := c.fetching.lock(ctx, key)
	if err != nil {
		return nil, err
	}
	defer unlock()
	entry, err := c.parts.Ledger.Entry(ctx, key)
	if err != nil {
		return nil, err
	}
	last := entry.Response
	good := last.Good()
	damaged := good != nil && !c.parts.Bodies.Intact(ctx, good.Digest)
	if isRecorded && last != nil && !damaged && (good != nil || last.Status != 0) {
		return cmp.Or(good, last), nil
	}
	_, stale := c.stale.LoadAndDelete(key)
	if c.stands(last, req) && (!stale || last.Location == "") && (!damaged || last != good) {
		return last, nil
	}
	var response *crawl.Response
	if c.isCount(req, last) {
		response, err = c.answerCount(ctx, req, good)
	} else {
		response, err = c.download(ctx, key, req, good, damaged)
	}
	if err != nil {
		return nil, fmt.Errorf("saving %s: %w", req.URL, err)
	}
	if response.Failure != nil && last != nil { // like a body, a redirect stays in the copy when its address fails
		response.Location = last.Location
	} else if response.Location != "" && last != nil && weburl.Key(response.Location) != weburl.Key(last.Location) {
		response.Change = crawl.Changed
	}
	if last != nil && last.Run == c.policy.Epoch.Run && last.Change != "" && response.Change == crawl.Unchanged {
		response.Change = last.Change
	}
	response.SignedIn = isRecorded && c.parts.Recording.SignedIn && c.policy.SignedIn && !req.Role.Has(crawl.Resource)
	if response.SetsCookie && response.Location != "" {
		c.stale.Store(weburl.Key(response.Location), true) // it may have sent us here for that cookie
	}
	return response, c.parts.Ledger.PutResponse(ctx, key, response)
}

// stands reports whether a stored response can be reused without a new request.
func (c *Crawler) stands(r *crawl.Response, req crawl.Request) bool {
	switch {
	case r != nil && r.SignedIn && !c.policy.SignedIn:
		return true
	case r != nil && r.Digest != "" && c.policy.Reuses:
		return true
	case r == nil || r.Run != c.policy.Epoch.Run:
		return false
	case r.Pass == c.policy.Epoch.Pass, r.Held != nil && c.policy.KeepsHeld:
		return true
	// Cookies are not stored, so a resumed run needs them anew.
	case r.SetsCookie && (r.Location != "" || req.Role.Has(crawl.Start)):
		return false
	case r.GaveToken, r.Held != nil:
		return false
	case req.Role.Has(crawl.Start):
		return r.Failure == nil
	}
	return r.Failure == nil || r.Failure.Outcome == crawl.Dead
}

// download asks the network. good is the last good answer, if any, and damaged says that its body is lost.
func (c *Crawler) download(
	ctx context.Context,
	key string,
	req crawl.Request,
	good *crawl.Response,
	damaged bool,
) (*crawl.Response, error) {
	held := good
	if damaged {
		held = nil
	}
	spool := c.parts.Bodies.Spool(key)
	defer spool.Close()
	response, err := c.request(ctx, req, held, spool)
	switch {
	case err != nil:
		return nil, err
	case response.Status == http.StatusNotModified && held != nil:
		again := *good
		again.Change = crawl.Unchanged
		again.SetsCookie = response.SetsCookie
		again.Uncounted = false
		again.Held = nil
		response = &again
	case response.Failure != nil || response.Location != "":
		response.Former = good
	default:
		if response.Digest, response.Size, err = spool.Commit(ctx); err != nil {
			return nil, err
		}
		c.parts.Meter.Bytes.Add(response.Size)
		switch {
		case good == nil:
			response.Change = crawl.New
		case good.Digest != response.Digest:
			response.Change = crawl.Changed
		default:
			response.Change, response.Time = crawl.Unchanged, good.Time
			// A new session's ID is no reason to write the page again.
			if response.Cookies != nil && good.Cookies != nil {
				response.Cookies = good.Cookies
			}
		}
	}
	response.Epoch = c.policy.Epoch
	return response, nil
}

// pageFetcher is the Fetcher that a browser gets for one page. It holds the page's requests to the crawl's rules.
type pageFetcher struct {
	crawler *Crawler
	page    crawl.Task
}

// FetcherFor returns the Fetcher that a browser would get for a page during the crawl. It gives the
// answers of this run, and asks the network, within the crawl's rules, for what is not among them.
func (c *Crawler) FetcherFor(address string) crawl.Fetcher {
	return pageFetcher{c, crawl.Task{Key: weburl.Key(address), URL: address, Role: crawl.Linked}}
}

func (f pageFetcher) fetchAsNamed(ctx context.Context, req crawl.Request) (*crawl.Response, error) {
	key := req.Key()
	if f.page.Recorded {
		if response, err := f.crawler.recordedAnswer(ctx, req); response != nil || err != nil {
			return response, err
		}
	}
	if req.OnlyStored {
		return nil, crawl.LeaveOut(crawl.RuleUnsafe, "it could change something, and was not recorded")
	}
	if key != f.page.Key {
		task := crawl.Task{
			Key:     key,
			URL:     req.URL,
			Role:    req.Role,
			Via:     req.From,
			Depth:   f.page.Depth,
			Nesting: f.page.Nesting + 1,
		}
		task.Recorded = f.page.Recorded
		if !req.Role.Has(crawl.Data) {
			task.Act = acts.OfRequest(req.URL)
		}
		// A previewed page may redirect to an act, and admit does not check a start address for that.
		if refusal := f.crawler.refuseAct(task); refusal != nil && req.Role.Has(crawl.Start) {
			return nil, refusal
		}
		refusal, err := f.crawler.admit(ctx, task)
		if err != nil {
			return nil, err
		}
		if refusal != nil {
			return nil, refusal
		}
	}
	return f.crawler.fetch(ctx, key, req, f.page.Recorded)
}

func (f pageFetcher) Open(ctx context.Context, digest string) (io.ReadCloser, error) {
	return f.crawler.parts.Bodies.Open(ctx, digest)
}

// keyLocks is a mutex for each key.
type keyLocks struct{ held sync.Map }

func (k *keyLocks) lock(ctx context.Context, key string) (unlock func(), err error) {
	mine := make(chan struct{})
	for {
		holder, taken := k.held.LoadOrStore(key, mine)
		if !taken {
			return func() { k.held.Delete(key); close(mine) }, nil
		}
		select {
		case <-holder.(chan struct{}):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
