package session

import (
	"cmp"
	"context"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/imagemap"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/secret"
	"github.com/sitekeep/sitekeep/internal/store"
)

// A Crew is the machines that share a crawl, as one of them sees it.
type Crew interface {
	// Config returns this machine's configuration, with the options of a crawl that was under way already.
	Config() config.Config
	// UnderWay returns the policy of that crawl, or nil.
	UnderWay() *crawl.Policy
	// Shared returns the ledger, the bodies and the pacing that all machines use.
	Shared() (crawl.Ledger, crawl.Bodies, fetch.Gate)
	// Crawl begins the crawl from some start addresses unless it is under way, and works on it to its end.
	Crawl(ctx context.Context, crawler *capture.Crawler, starts []string, schedule capture.Schedule) error
	// CopyTo brings what has been crawled into a store.
	CopyTo(ctx context.Context, s *store.Store) error
	// Notices are remarks for the user.
	Notices() []string
	Close()
}

func (s *Session) join(ctx context.Context, setup Setup, starts []config.Start) error {
	last, err := s.Store.State()
	if err != nil {
		return err
	}
	crew, err := setup.Join(ctx, s.Config, s.starts, last)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, crew.Close)
	return s.adopt(crew, starts)
}

func (s *Session) adopt(crew Crew, starts []config.Start) (err error) {
	s.crew, s.Config = crew, crew.Config()
	s.access, err = accessOf(s.Config, starts)
	_, _, s.access.Gate = crew.Shared()
	return err
}

// sharedParts returns parts with the ledger and the bodies of the crew.
func (s *Session) sharedParts() crawl.Parts {
	parts := s.parts()
	parts.Ledger, parts.Bodies, _ = s.crew.Shared()
	return parts
}

// crawlTogether works on the crew's crawl to its end, and brings the result into the copy's store.
func (s *Session) crawlTogether(ctx context.Context, crawler *capture.Crawler, result *Result) error {
	err := s.crew.Crawl(ctx, crawler, s.starts, s.Schedule())
	result.Notices = append(result.Notices, s.crew.Notices()...)
	if ctx.Err() != nil {
		result.Stopped = report.StoppedInterrupted
		result.Notices = append(result.Notices, "Other machines go on with the crawl.")
	} else if err != nil {
		return err
	}
	return s.crew.CopyTo(context.WithoutCancel(ctx), s.Store)
}

// CheckAccess finds what is wrong with a machine's own files, before it waits for a crawl to help with.
func CheckAccess(c config.Config) error {
	access, err := accessOf(c, nil)
	if err != nil {
		return err
	}
	return cmp.Or(checkAlive(access.CookieFile), c.Browser.Validate())
}

// Help works on a crawl that is under way, on a machine that holds no copy, and returns when it is finished.
func Help(ctx context.Context, crew Crew, starts []string) error {
	c := crew.Config()
	s := &Session{
		Teller:  &progress.Teller{Notify: c.OnEvent},
		starts:  starts,
		secrets: secret.NewSet(c.Cluster.Blobs),
		maps:    &imagemap.Loader{},
	}
	if err := s.adopt(crew, nil); err != nil {
		return err
	}
	s.connect(nil)
	defer s.Close()
	if s.Browser != nil { // without one that starts, its pages would lack what the other machines find
		err := s.Browser.Show(ctx, browser.View{URL: "about:blank"}, func(*browser.Window) error { return nil })
		if err != nil {
			return err
		}
	}
	return crew.Crawl(ctx, capture.New(*crew.UnderWay(), s.sharedParts()), starts, s.Schedule())
}
