package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/imagemap"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Result is what the capture stage gives, besides what it puts in the store.
type Result struct {
	report.Capture
	// Cause is the kind of run, for the copy's history.
	Cause store.Cause
	// Start is the key of the page on which the copy opens.
	Start     string
	Names     weburl.Names
	ImageMaps map[string][]imagemap.Area
	// IsWalled says that the run is to be resumed, for the pages behind a wall.
	IsWalled bool
	// Crawler is the one that made the last pass.
	Crawler *capture.Crawler
}

// Capture begins or resumes a run, and crawls into the store. No good file gives way to a bad answer.
func (s *Session) Capture(ctx context.Context, steering Steering) (Result, error) {
	began := time.Now()
	if err := s.checkCookiesAlive(); err != nil {
		return Result{}, err
	}
	s.tryLinks(ctx)
	if err := s.resumeSession(); err != nil {
		return Result{}, err
	}
	result, err := s.nextPass(steering.amends())
	if err != nil {
		return result, err
	}
	if steering.Retries && result.Cause == store.ByMarks {
		result.Cause = store.ByResume
	}
	first := result.State.Pass
	if result, err = s.walk(ctx, result, walk{Steering: steering}); err != nil {
		return result, err
	}
	if !s.Config.AcceptChanges && !s.Config.DryRun {
		if result, err = s.holdHarm(ctx, result, steering); err != nil {
			return result, err
		}
	}
	if !s.Config.AcceptChanges {
		if result, err = s.takeDownWalls(ctx, result, steering, first); err != nil {
			return result, err
		}
	}
	if !result.Resumed && !steering.amends() { // those may have asked only for pages that are open to all
		s.noteUnusedPassword((*notices)(&result.Notices))
	}
	return s.conclude(ctx, result, began)
}

// nextPass returns the beginning of a result, with the number of the run and of the pass.
// To amend is to add marks to a copy, which is one more pass of the same run.
func (s *Session) nextPass(amends bool) (Result, error) {
	state, err := s.Store.State()
	if err != nil {
		return Result{}, err
	}
	if s.crew != nil && s.crew.UnderWay() != nil {
		state.Epoch, state.Finished = s.crew.UnderWay().Epoch, false
		state.Pass-- // it is counted below
	}
	result := Result{Cause: store.ByCopy}
	result.DryRun = s.Config.DryRun
	result.HasBrowser = s.Browser != nil
	result.AcceptsChanges = s.Config.AcceptChanges
	result.Resumed = state.Run > 0 && !state.Finished
	result.Updated = (state.Finished || state.Run > 1) && !amends
	switch {
	case amends && state.Run > 0:
		result.Cause = store.ByMarks
	case result.Updated:
		result.Cause = store.ByUpdate
	case result.Resumed:
		result.Cause = store.ByResume
	}
	if state.Run == 0 || state.Finished && !amends {
		state.Run++
	}
	state.Pass++
	state.Finished = false
	state.URLs = s.starts
	result.State = state
	return result, nil
}

// A walk says how one pass goes from the start addresses through the site.
type walk struct {
	Steering
	// isRepeat says that this invocation has made a pass already.
	// With reuses, it asks for nothing that has a good answer.
	isRepeat, reuses bool
}

// walk makes the pass that a result names.
func (s *Session) walk(ctx context.Context, result Result, w walk) (Result, error) {
	policy, parts := s.policy(result.State.Epoch), s.parts()
	policy.KeepsHeld, policy.Reuses = w.isRepeat, w.reuses
	isShared := s.crew != nil && !w.isRepeat
	if isShared {
		parts = s.sharedParts()
	}
	found, err := s.beginPass(ctx, result, policy, parts)
	if err != nil {
		return result, err
	}
	result.Start = found.start
	result.Homes = found.homes
	result.Notices = slices.Concat(s.notices, found.notices)
	policy.Roots = found.roots
	policy.Names = weburl.NewNames(found.ends, policy.Scope.SameSite)

	stored := s.Config.ForStoring()
	stored.NeedsSecrets = stored.NeedsSecrets || s.archive == nil && !slices.Equal(s.starts, s.links) // a mailed link
	if err := stored.Save(s.Store); err != nil {
		return result, err
	}
	marks, err := applyMarks(ctx, s.Store, w.Steering, policy.Epoch)
	if err != nil {
		return result, err
	}
	policy.Marks = marks.list
	policy.OnlyAccepted = marks.onlyAccepted
	parts.Ask = marks.ask
	if isShared && s.crew.UnderWay() != nil {
		if store.Encode(policy) != store.Encode(s.crew.UnderWay()) {
			result.Notices = append(result.Notices, "The crawl had already begun with another scope, which it kept.")
		}
		policy = *s.crew.UnderWay()
	}

	result.Names = policy.Names
	result.Crawler = capture.New(policy, parts)
	if w.OnPreviewer != nil {
		w.OnPreviewer(s.previewer(ctx, result.Crawler))
	}
	if isShared {
		err = s.crawlTogether(ctx, result.Crawler, &result)
	} else {
		result.Stopped, err = s.crawlAlone(ctx, result.Crawler)
	}
	if isShared && err == nil && result.Stopped == "" {
		result.Stopped, err = s.visitOwnFiles(ctx, policy)
	}
	if err == nil && result.Stopped == "" {
		result.Stopped, err = s.visitRecording(ctx, policy)
	}
	if err == nil && w.Ask != nil {
		err = withdrawRefused(context.WithoutCancel(ctx), s.Store)
	}
	if err != nil || !w.amends() && len(marks.list) == 0 {
		return result, err
	}
	return result, withdrawOrphans(context.WithoutCancel(ctx), s.Store, result.Capture)
}

// beginPass lets the ledger change, and fetches the start pages. If none answers, it leaves the store as it was, so
// that a finished copy stays finished.
func (s *Session) beginPass(
	ctx context.Context,
	result Result,
	policy crawl.Policy,
	parts crawl.Parts,
) (startPages, error) {
	written, err := offline.StoredOptions(s.Store)
	if err != nil {
		return startPages{}, err
	}
	homes := written.Layout.Homes
	isHome := func(address string) bool { return slices.Contains(homes, weburl.Split(address).Host) }
	if len(homes) > 0 && !slices.ContainsFunc(s.starts, isHome) {
		const format = "%s holds a copy of %s: choose another folder for %s"
		return startPages{}, config.Usagef(format, s.Config.Output, homes[0], s.starts[0])
	}
	abandon, err := beginChange(s.Store, result.Cause)
	if err != nil {
		return startPages{}, err
	}
	s.Store.BeginPass()
	if err := s.Store.PutState(result.State); err != nil {
		return startPages{}, err
	}
	found, err := resolveStarts(ctx, policy, parts, s.starts, homes)
	err = cmp.Or(s.checkCookiesFit(found.roots, &found.notices), err) // the wrong cookies explain a refusal
	if err != nil {
		return found, errors.Join(err, abandon())
	}
	return found, nil
}

// beginChange lets the ledger change. abandon puts it back, unless it holds the work of a run that was cut off.
func beginChange(s *store.Store, cause store.Cause) (abandon func() error, err error) {
	head, err := s.Head()
	if err != nil {
		return nil, err
	}
	abandon = s.Abandon
	if head.UnderWay != "" {
		abandon = func() error { return nil }
	}
	return abandon, s.BeginChange(cause)
}

// errMaxTime ends a crawl at its time limit.
var errMaxTime = errors.New("the time limit was reached")

// crawlAlone visits everything, or as much as the budgets and ctx allow, and says why it stopped early if it did.
func (s *Session) crawlAlone(ctx context.Context, crawler *capture.Crawler) (stopped string, err error) {
	crawlCtx := ctx
	if limit := s.Config.MaxTime; limit > 0 {
		var cancel context.CancelFunc
		crawlCtx, cancel = context.WithTimeoutCause(ctx, limit, errMaxTime)
		defer cancel()
	}
	schedule := s.Schedule()
	schedule.MaxPages = s.Config.MaxPages
	schedule.Then = func() ([]crawl.Task, error) { return s.lastTasks(crawlCtx, crawler) }
	err = crawler.Run(crawlCtx, crawler.Seeds(crawlCtx, s.starts), schedule)
	switch {
	case ctx.Err() != nil:
		return report.StoppedInterrupted, nil
	case errors.Is(err, errMaxTime):
		return report.StoppedMaxTime, nil
	case errors.Is(err, capture.ErrMaxPages):
		return report.StoppedMaxPages, nil
	}
	return "", err
}

// conclude adds to a result what the session has learned, and stores what later commands need of that.
func (s *Session) conclude(ctx context.Context, result Result, began time.Time) (_ Result, err error) {
	if result.Start, err = s.keepSession(ctx, result.Start, result.Crawler.Policy().Roots); err != nil {
		return result, err
	}
	var damage []string
	if s.archive != nil {
		damage = s.archive.Damage()
	}
	if s.Browser != nil {
		result.BrowserErr = s.Browser.Err()
		if s.Browser.Version() != "" && !browser.IsSandboxed() {
			const notice = "Chrome ran without its sandbox, as it does for root and with --no-sandbox."
			result.Notices = append(result.Notices, notice)
		}
	}
	meter := &s.Teller.Meter
	result.Downloaded = meter.Bytes.Load()
	result.ImageMaps = s.maps.Converted()
	result.Times = report.Times{
		Capture:   time.Since(began).Seconds(),
		Fetching:  time.Duration(meter.Fetching.Load()).Seconds(),
		Loading:   time.Duration(meter.Loading.Load()).Seconds(),
		Exploring: time.Duration(meter.Exploring.Load()).Seconds(),
	}
	return result, s.Store.PutSetting(report.DamageSetting, damage)
}
