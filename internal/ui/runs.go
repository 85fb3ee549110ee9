package ui

// This file has the routes that begin a run.

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/mirror"
)

// A way is how a run begins: by itself if it is empty, or with a person at a visible browser.
type way string

const (
	bySigningIn way = "sign-in"
	byRecording way = "record"
)

// signingIn is the phase in which the person signs in.
const signingIn progress.Phase = "signing-in"

func (s *desk) start(_ context.Context, f form) (any, error) {
	options, err := f.options(s.settings)
	if err != nil {
		return nil, err
	}
	if other := otherSiteIn(options.Output, options.URLs[0]); other != "" && !f.Confirmed {
		return nil, confirmation{fmt.Sprintf("%s holds a copy of %s.", options.Output, other), "Merge them"}
	}
	asks := f.Ask
	if copied, err := s.cookies().reopen(options.Output); err == nil {
		asks = asks || copied.Asks
		if err := keepSignedIn(&options, copied, f.Way); err != nil {
			return nil, err
		}
	}
	return s.change(func() error {
		if err := f.Way.check(); err != nil {
			return err
		}
		s.openCopy = openCopy{options: options, asks: asks, copySecret: rand.Text()}
		s.run(againRequest{Way: f.Way})
		return nil
	})
}

func (w way) check() error {
	switch {
	case w == "":
		return nil
	case w != bySigningIn && w != byRecording:
		return fmt.Errorf("way is %q, and must be sign-in, record or empty", w)
	case browser.CheckDisplay() != nil:
		return errors.New("sitekeep has no display to show a browser on: " +
			"sign in with your own browser, export its cookies, and name the file under “More”")
	}
	return nil
}

// An againRequest says how the next run on the open copy differs from the last.
type againRequest struct {
	markChanges
	Way way
	// At is the page at which recording begins, if not the start page.
	At string
	// These last from now on.
	KeepShape, AllowPost, Flags string
	// These are for the one run.
	AcceptChanges, Prune, Overwrite bool
}

// again resumes or updates the open copy, or with marks amends it.
func (s *desk) again(_ context.Context, request againRequest) (any, error) {
	return s.change(func() error {
		options := s.options
		if options.Output == "" {
			return errNoCopy
		}
		if err := errors.Join(request.Way.check(), s.settings.amend(&options, request.Flags)); err != nil {
			return err
		}
		n := options.Network
		hasCredentials := n.User+n.CookieFile+options.Browser.Script != "" ||
			len(n.Header) > len(s.options.Network.Header)
		if s.needsCredentials && request.Way == "" && !hasCredentials {
			return errSignedOut
		}
		options.Scope.KeepShapes = appendUnlessEmpty(options.Scope.KeepShapes, request.KeepShape)
		options.AllowPost = appendUnlessEmpty(options.AllowPost, request.AllowPost)
		s.options, s.needsCredentials = options, s.needsCredentials && !hasCredentials
		s.run(request)
		return nil
	})
}

func appendUnlessEmpty(list []string, item string) []string {
	if item == "" || slices.Contains(list, item) {
		return list
	}
	return append(slices.Clip(list), item)
}

// run needs the lock.
func (s *desk) run(request againRequest) {
	steering := session.Steering{Marks: request.Marks, Unmarks: request.Unmarks}
	steering.OnPreviewer = func(previewer session.Previewer) {
		s.edit(func() {
			s.previewer = previewer
			if len(request.Marks)+len(request.Unmarks) > 0 {
				s.pending = markChanges{} // the copy has them now
			}
		})
	}
	if s.asks {
		steering.Ask = s.ask
	}
	done := make(chan struct{})
	s.begin(func(ctx context.Context, options mirror.Options) (*mirror.Report, error) {
		options.AcceptChanges = request.AcceptChanges
		options.Prune = request.Prune
		options.Copy.Overwrite = request.Overwrite
		switch request.Way {
		case byRecording:
			options.URLs = options.URLs[:1]
			if request.At != "" {
				options.URLs = []string{request.At}
			}
			return s.record(ctx, options, done)
		case bySigningIn:
			defer s.cookies().removeIfReplaced(options.Output, storedCookieFile(options.Output))
			if err := s.signIn(ctx, &options, done); err != nil {
				return nil, err
			}
		}
		return mirror.RunSteered(ctx, options, steering)
	})
	s.finish = sync.OnceFunc(func() { close(done) })
}

func (s *desk) record(ctx context.Context, options mirror.Options, done <-chan struct{}) (*mirror.Report, error) {
	report, err := mirror.RunRecorded(ctx, options, done)
	s.adoptStoredScope()
	return report, err
}

// adoptStoredScope has the next run go by what the copy says of itself, after a run that has changed that.
func (s *desk) adoptStoredScope() {
	if copied, err := mirror.Reopen(s.snapshot().options.Output); err == nil {
		s.edit(func() {
			o := &s.options
			o.Scope = copied.Options.Scope
			o.AllowPost = copied.Options.AllowPost
			o.Browser.Explore = copied.Options.Browser.Explore
		})
	}
}

// finishBrowsing does what closing the visible browser does.
func (s *desk) finishBrowsing(context.Context, struct{}) (any, error) {
	if finish := s.snapshot().finish; finish != nil {
		finish()
	}
	return nil, nil
}

func (s *desk) undo(context.Context, struct{}) (any, error) {
	return s.change(func() error {
		if s.options.Output == "" {
			return errNoCopy
		}
		s.begin(func(ctx context.Context, options mirror.Options) (*mirror.Report, error) {
			defer s.adoptStoredScope()
			return mirror.Undo(ctx, options.Output, options)
		})
		return nil
	})
}

// otherSiteIn returns the start address of the copy in a folder, unless there is none or it is the same.
func otherSiteIn(folder, typed string) string {
	copied, err := mirror.Reopen(folder)
	if err != nil || len(copied.Options.URLs) == 0 {
		return ""
	}
	for _, address := range weburl.Spellings(weburl.WithoutUser(typed), "") {
		if weburl.Key(address) == weburl.Key(copied.Options.URLs[0]) {
			return ""
		}
	}
	return copied.Options.URLs[0]
}

// causeOf returns the kind of an error that ended a run, by which the page chooses its advice.
func causeOf(err error) string {
	failure, isFailure := errors.AsType[*crawl.Failure](err)
	switch {
	case errors.Is(err, mirror.ErrUsage):
		return "usage"
	case errors.Is(err, session.ErrRefused):
		return "refused"
	case isFailure && failure.Outcome == crawl.Dead:
		return "not-there"
	case isFailure && failure.Outcome == crawl.Failed:
		return "no-answer"
	}
	if _, isLocal := errors.AsType[*os.PathError](err); isLocal {
		return "disk"
	}
	return ""
}
