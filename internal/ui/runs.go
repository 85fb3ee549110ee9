package ui

// This file has the routes that begin a run.

import (
	"cmp"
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
	next := openCopy{options: options, asks: f.Ask, copySecret: rand.Text()}
	request := againRequest{Way: f.Way}
	if copied, err := s.cookies().reopen(options.Output); err == nil && len(copied.Options.URLs) > 0 {
		other := otherSiteIn(options.Output, options.URLs[0])
		if other != "" && !f.Confirmed {
			return nil, confirmation{fmt.Sprintf("%s holds a copy of %s.", options.Output, other), "Merge them"}
		}
		if next.options, err = f.over(copied.Options, s.settings); err != nil {
			return nil, err
		}
		if other != "" {
			request.merged = options.URLs[0]
		} else if len(copied.Options.URLs) == 1 && copied.Options.From == nil {
			next.options.URLs = options.URLs // which may have a password
		}
		if err := checkSignedIn(next.options, copied, f.Way); err != nil {
			return nil, err
		}
		next.asks, next.isRecorded = f.Ask || copied.Asks, copied.IsRecorded
		if f.Way == "" {
			next.outgrowRecording()
		}
	}
	return s.change(func() error {
		if err := f.Way.check(); err != nil {
			return err
		}
		s.openCopy = next
		s.run(request)
		return nil
	})
}

// outgrowRecording lets a copy that was begun by recording take in the rest of the site.
func (c *openCopy) outgrowRecording() {
	if c.isRecorded && c.options.Scope.Reach == crawl.ReachPage {
		c.options.Scope.Reach, c.options.Browser.Explore = "", nil
	}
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
	AcceptChanges, Overwrite, OnlyMissing bool
	// Repeat asks for the last run once more, if that could not be made.
	Repeat bool

	merged string // a further start address
}

func (r againRequest) deed() deed {
	switch {
	case len(r.Marks)+len(r.Unmarks) > 0:
		return "marks"
	case r.Way != "":
		return deed(r.Way)
	}
	return "update"
}

// again resumes or updates the open copy, or with marks amends it.
func (s *desk) again(_ context.Context, request againRequest) (any, error) {
	return s.change(func() error {
		if s.options.Output == "" {
			return errNoCopy
		}
		if request.Repeat && s.err != nil {
			request = s.last
		}
		if s.cookies().hasLost(s.options.Network.CookieFile) {
			s.options.Network.CookieFile, s.needsCredentials = "", true
		}
		options := s.options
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
		s.options = options
		s.needsCredentials = s.needsCredentials && !hasCredentials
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
	steering := session.Steering{Marks: request.Marks, Unmarks: request.Unmarks, Retries: request.OnlyMissing}
	s.last = request
	s.last.Flags = "" // the options have them now
	if request.Way == bySigningIn {
		s.outgrowRecording()
	}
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
	s.begin(request.deed(), func(ctx context.Context, options mirror.Options) (*mirror.Report, error) {
		options.AcceptChanges = request.AcceptChanges
		options.Copy.Overwrite = request.Overwrite
		switch request.Way {
		case byRecording:
			options.URLs = options.URLs[:1]
			if at := cmp.Or(request.At, request.merged); at != "" {
				options.URLs = []string{at}
			}
			return s.record(ctx, options, done)
		case bySigningIn:
			defer s.cookies().removeIfReplaced(options.Output, storedCookieFile(options.Output))
			if err := s.signIn(ctx, &options, done); err != nil {
				return nil, err
			}
		}
		if err := s.merge(ctx, &options, request.merged); err != nil {
			return nil, err
		}
		return mirror.RunSteered(ctx, options, steering)
	})
	s.finish = sync.OnceFunc(func() { close(done) })
}

// merge adds a start address to the copy's own, once it is seen to answer. A mistyped one would fail on every update.
func (s *desk) merge(ctx context.Context, options *mirror.Options, address string) error {
	if address == "" {
		return nil
	}
	folder, err := os.MkdirTemp("", "sitekeep-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	trial := mirror.Options{URLs: []string{address}, Output: folder, DryRun: true, Network: options.Network}
	trial.Scope.Reach, trial.Browser.Mode = crawl.ReachPage, "never"
	if _, err := mirror.Run(ctx, trial); err != nil {
		return err
	}
	options.URLs = append(slices.Clip(options.URLs), address)
	s.edit(func() { s.options.URLs, s.last.merged = options.URLs, "" })
	return nil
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

// otherSiteIn returns the start address of the copy in a folder, unless there is none or it is the same.
func otherSiteIn(folder, typed string) string {
	copied, err := mirror.Reopen(folder)
	if err != nil || len(copied.Options.URLs) == 0 {
		return ""
	}
	given := mirror.Options{URLs: []string{typed}}.WithArchivesNamed()
	if given.From != nil && given.URLs == nil && slices.Contains(copied.Options.From, given.From[0]) {
		return ""
	}
	isOwn := func(address string) bool {
		return slices.ContainsFunc(copied.Options.URLs, func(own string) bool {
			return weburl.Key(own) == weburl.Key(address)
		})
	}
	for _, address := range given.URLs {
		if slices.ContainsFunc(weburl.Spellings(weburl.WithoutUser(address), ""), isOwn) {
			return ""
		}
	}
	return copied.Options.URLs[0]
}

// causeOf returns the kind of an error that ended a run, by which the page chooses its advice.
func causeOf(err error) string {
	failure, isFailure := errors.AsType[*crawl.Failure](err)
	switch {
	case errors.Is(err, errStoppedEarly):
		return "stopped"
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
