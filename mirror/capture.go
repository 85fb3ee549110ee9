package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/imagemap"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// captured is what the capture stage gives, besides what it puts in the store.
type captured struct {
	state   runState
	stopped string // as Report.Stopped
	// earlier says that an earlier invocation made the capture. Only state, stopped and hasBrowser are then known.
	earlier          bool
	dryRun           bool
	resumed, updated bool
	cause            store.Cause
	hasBrowser       bool
	browserErr       error // why the browser would not start
	scopeChosen      bool
	scope            capture.Scope
	downloaded       int64
	notices          notices

	start     string // the key of the first start address that answered
	homes     []string
	imageMaps map[string][]imagemap.Area
}

func earlierCapture(state runState, hasBrowser bool) captured {
	last := captured{state: state, earlier: true, hasBrowser: hasBrowser}
	if !state.Finished {
		last.stopped = StoppedEarlier
	}
	return last
}

// captureSite is the first stage. It begins or resumes a run, and crawls into the store.
func captureSite(ctx context.Context, s *store.Store, session *session, steering Steering, progress *events) (captured, error) {
	c, crawler := session.config, session.crawler
	result := captured{
		dryRun: c.DryRun, hasBrowser: session.browser != nil, scopeChosen: c.Scope.Reach != "" || c.Scope.NoParent, notices: c.notices,
		scope: c.Scope,
	}
	if err := session.checkCookiesAlive(); err != nil {
		return result, err
	}
	session.tryLinks(ctx)
	if err := resumeSession(s, session); err != nil {
		return result, err
	}
	if err := beginPass(ctx, s, session, steering.amends(), &result); err != nil {
		return result, err
	}
	stored := c.stored()
	stored.SignedIn = stored.SignedIn || c.archive == nil && !slices.Equal(session.starts, c.links) // by a mailed link
	if err := cmp.Or(s.PutSetting(optionsSetting, stored), applyMarks(ctx, s, crawler, steering)); err != nil {
		return result, err
	}
	if steering.OnPreviewer != nil {
		steering.OnPreviewer(session.previewer(ctx))
	}
	if crawler.Explore == capture.ExploreGently && result.hasBrowser {
		result.notices.add("You gave credentials, so pages were scrolled and hovered but nothing was clicked. --explore allows clicking.")
	}
	written, err := offline.StoredOptions(s)
	if err != nil {
		return result, err
	}
	progress.downloaded, crawler.Spares = crawler.Downloaded, crawler.Spares && (!written.AllFrozen || c.Copy.Save != "")
	if session.cluster != nil {
		err = crawlTogether(ctx, s, session, progress, &result)
	} else {
		result.stopped, err = crawlAlone(ctx, session, progress)
	}
	if err == nil && result.stopped == "" {
		result.stopped, err = keepRecording(ctx, s, session, progress)
	}
	crawler.EndRounds()
	err = cmp.Or(err, keepSession(ctx, s, session, &result))
	result.noteSession(session)
	if !result.resumed && !steering.amends() { // those may have asked only for pages that are open to all
		session.noteUnusedPassword(&result.notices)
	}
	var damage []string
	if c.archive != nil {
		damage = c.archive.Damage()
	}
	err = cmp.Or(err, s.PutSetting(damageSetting, damage))
	if err == nil && (steering.amends() || len(crawler.Marks) > 0) {
		err = withdrawOrphans(context.WithoutCancel(ctx), s, result)
	}
	return result, err
}

func (result *captured) noteSession(session *session) {
	result.downloaded, result.imageMaps = session.crawler.Downloaded(), session.maps.Converted()
	if result.hasBrowser {
		result.browserErr = session.browser.Err()
		if session.browser.Version() != "" && !browser.IsSandboxed() {
			result.notices.add("Chrome ran without its sandbox, as it does for root and with --no-sandbox.")
		}
	}
}

// errMaxTime ends a crawl at Options.MaxTime.
var errMaxTime = errors.New("the time limit was reached")

// crawlAlone visits everything, or as much as the budgets and ctx allow, and says why it stopped early if it did.
func crawlAlone(ctx context.Context, session *session, progress *events) (stopped string, err error) {
	crawlCtx := ctx
	if limit := session.config.MaxTime; limit > 0 {
		var cancel context.CancelFunc
		crawlCtx, cancel = context.WithTimeoutCause(ctx, limit, errMaxTime)
		defer cancel()
	}
	err = session.crawler.Run(crawlCtx, session.crawler.Seeds(crawlCtx, session.starts), capture.Schedule{
		Workers: session.workers(), MaxPages: session.config.MaxPages, Began: progress.began, Ended: progress.ended,
		Then: func() ([]capture.Task, error) { return session.unlinkedInArchive(crawlCtx) },
	})
	switch {
	case ctx.Err() != nil:
		return StoppedInterrupted, nil
	case errors.Is(err, errMaxTime):
		return StoppedMaxTime, nil
	case errors.Is(err, capture.ErrMaxPages):
		return StoppedMaxPages, nil
	}
	return "", err
}

// beginPass numbers the pass and fetches the start pages. If none answers, it leaves the store as it was, so that a finished
// copy stays finished. To amend is to add marks to a copy, which is one more pass of the same run.
func beginPass(ctx context.Context, s *store.Store, session *session, amends bool, result *captured) error {
	before, err := readState(s)
	written, optionsErr := offline.StoredOptions(s)
	if err := cmp.Or(err, optionsErr); err != nil {
		return err
	}
	result.homes = written.Layout.Homes
	isHome := func(address string) bool { return slices.Contains(result.homes, weburl.Split(address).Host) }
	if len(result.homes) > 0 && !slices.ContainsFunc(session.starts, isHome) {
		return usagef("%s holds a copy of %s: choose another folder for %s", session.config.Output, result.homes[0], session.starts[0])
	}
	state := before
	if m := session.cluster; m != nil && m.underWay != nil {
		state.Epoch, state.Finished = m.underWay.Policy.Epoch, false
		state.Pass-- // it is counted below
	}
	result.resumed, result.updated = state.Run > 0 && !state.Finished, state.Finished || state.Run > 1
	if amends && state.Run > 0 {
		result.updated = false
	} else if state.Run == 0 || state.Finished {
		state.Run++
	}
	result.cause = causeOf(amends, result.updated, result.resumed)
	abandon, err := beginChange(s, result.cause)
	if err != nil {
		return err
	}
	s.BeginPass()
	state.Pass++
	state.Finished, state.URLs = false, session.starts
	result.state, session.crawler.Epoch = state, state.Epoch
	if err := s.PutSetting(stateSetting, state); err != nil {
		return err
	}

	err = fetchStarts(ctx, session.crawler, result)
	err = cmp.Or(session.checkCookiesFit(&result.notices), err) // the wrong cookies explain a refusal
	if err != nil {
		return errors.Join(err, abandon())
	}
	return nil
}

func causeOf(amends, updated, resumed bool) store.Cause {
	switch {
	case amends:
		return store.ByMarks
	case updated:
		return store.ByUpdate
	case resumed:
		return store.ByResume
	}
	return store.ByCopy
}

// captureAgain is one more pass of a run, on this machine alone, now that bad answers have given way to good ones.
func captureAgain(ctx context.Context, s *store.Store, session *session, first captured, steering Steering,
	reuses bool, progress *events,
) (captured, error) {
	last := session.crawler
	session.cluster = nil
	session.crawler = &capture.Crawler{
		Policy: last.Policy, Network: last.Network, Ledger: s, Bodies: s,
		Static: last.Static, Browser: last.Browser, Tabs: last.Tabs,
	}
	session.crawler.Roots, session.crawler.KeepsHeld, session.crawler.Reuses = nil, true, reuses
	c, err := captureSite(ctx, s, session, Steering{Ask: steering.Ask}, progress)
	c.resumed, c.updated, c.cause = first.resumed, first.updated, first.cause
	c.downloaded += first.downloaded
	return c, err
}

// fetchStarts fetches the start pages, whose redirects decide the scope. It fails only if all of them do.
func fetchStarts(ctx context.Context, crawler *capture.Crawler, result *captured) error {
	var failures []error
	for i, address := range result.state.URLs {
		end, err := crawler.Start(ctx, address)
		if _, failed := errors.AsType[*capture.Failure](err); failed && ctx.Err() == nil {
			failures = append(failures, markRefusal(ctx, crawler, end, err))
			continue
		} else if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		if ranged, _ := weburl.Expand(address); ranged != nil {
			address = crawler.Roots[len(crawler.Roots)-2] // the one that answered
		}
		if len(failures) == i {
			result.start = weburl.Key(address)
			for _, host := range []string{weburl.Split(end).Host, weburl.Split(address).Host} {
				if !slices.Contains(result.homes, host) {
					result.homes = append(result.homes, host)
				}
			}
		}
		if !strings.HasPrefix(weburl.Key(end)+"/", weburl.Split(weburl.Key(address)).Origin()+capture.FolderOf(address)) {
			folder := weburl.Split(end).Origin() + capture.FolderOf(end)
			result.notices.add("%s redirects to %s, so %s is copied too.", address, end, folder)
		}
	}
	if len(failures) == len(result.state.URLs) {
		return fmt.Errorf("cannot copy %w", errors.Join(failures[:min(len(failures), 5)]...))
	}
	return nil
}

// ErrRefused is what an error wraps when a start address was answered with 401 or 403.
var ErrRefused = errors.New("the site refused")

type refusal struct{ error }

func (refusal) Is(target error) bool { return target == ErrRefused }
func (r refusal) Unwrap() error      { return r.error }

func markRefusal(ctx context.Context, crawler *capture.Crawler, address string, err error) error {
	entry, _ := crawler.Ledger.Entry(ctx, weburl.Key(address))
	if r := entry.Response; r.IsRefusal() || r != nil && r.Status == http.StatusUnauthorized {
		return refusal{err}
	}
	return err
}
