package fetch

import (
	"bytes"
	"context"
	"sync"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/robots"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const (
	productToken       = "sitekeep"
	maxRobotsRedirects = 5
)

type robotsFile struct {
	mu      sync.Mutex
	loaded  bool
	file    robots.File
	failure *crawl.Failure // why nothing may be fetched
}

// Allows implements [crawl.Network].
func (c *Client) Allows(ctx context.Context, req crawl.Request) *crawl.Failure {
	if c.options.Archive != nil { // robots.txt is for those who ask the site
		return nil
	}
	return c.allowsLive(ctx, req)
}

func (c *Client) allowsLive(ctx context.Context, req crawl.Request) *crawl.Failure {
	address := weburl.Split(req.URL)
	if address.Scheme == "ftp" {
		return nil
	}
	if err := c.guard.permit(req); err != nil {
		return &classify(err).Failure
	}
	file, failure := c.robots(ctx, address, req.From)
	if failure == nil && !file.Allows(address.Path+address.Query) {
		return &crawl.Failure{
			Outcome: crawl.LeftOut,
			Rule:    crawl.RuleRobots,
			Reason:  "robots.txt disallows it (--no-robots ignores that file)",
		}
	}
	return failure
}

// Sitemaps implements [crawl.Network].
func (c *Client) Sitemaps(ctx context.Context, origin string) []string {
	if c.options.Archive != nil {
		return nil
	}
	file, _ := c.robots(ctx, weburl.Split(origin), "")
	var addresses []string
	for _, text := range file.Sitemaps {
		if address, ok := weburl.Resolve(origin+"/", text); ok {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func (c *Client) robots(ctx context.Context, address weburl.Parts, from string) (robots.File, *crawl.Failure) {
	h := c.host(address)
	r := &h.robots
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.loaded {
		req := crawl.Request{URL: address.Origin() + "/robots.txt", From: from, Role: crawl.Start}
		r.file, r.failure = c.fetchRobots(ctx, req)
		// A refusal by the guard is about who asked, and another may yet be allowed.
		r.loaded = ctx.Err() == nil && (r.failure == nil || r.failure.Rule != crawl.RulePrivate)
		h.mu.Lock()
		h.crawlDelay = r.file.Delay
		h.mu.Unlock()
		c.options.Gate.Pause(ctx, address.Host, r.file.Delay)
	}
	return r.file, r.failure
}

// fetchRobots follows RFC 9309: a missing file allows everything, and one that cannot be had allows nothing.
func (c *Client) fetchRobots(ctx context.Context, req crawl.Request) (robots.File, *crawl.Failure) {
	for range maxRobotsRedirects + 1 {
		var body headSpool
		response, err := c.fromNetwork(ctx, req, nil, &body)
		switch {
		case err != nil:
			return robots.File{}, &crawl.Failure{Outcome: crawl.Failed, Reason: err.Error()}
		case response.Location != "":
			req.From, req.URL = req.URL, response.Location
		case response.Failure == nil || response.Failure.Rule == crawl.RuleLimit:
			return robots.Parse(body.String(), productToken), nil
		case response.Status >= 500:
			reason := "the site is down, so try again later: robots.txt answers " + response.Failure.Reason
			return robots.File{}, &crawl.Failure{Outcome: crawl.Failed, Reason: reason}
		case response.Status == 0:
			return robots.File{}, response.Failure
		default:
			return robots.File{}, nil
		}
	}
	return robots.File{}, nil
}

// headSpool keeps the start of a body in memory.
type headSpool struct{ bytes.Buffer }

func (s *headSpool) Write(b []byte) (int, error) {
	s.Buffer.Write(b[:min(len(b), robots.MaxSize-s.Len())])
	return len(b), nil
}

func (s *headSpool) Partial() (int64, string)                      { return 0, "" }
func (s *headSpool) Restart(string) error                          { s.Reset(); return nil }
func (s *headSpool) Commit(context.Context) (string, int64, error) { return "", int64(s.Len()), nil }
func (s *headSpool) Close() error                                  { return nil }
