package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/record"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const recordingSetting = "recording"

// RunRecorded opens the first of options.URLs in a visible browser, and stores all that a person loads there. Once they close it, or
// done is closed, it writes and verifies the copy. On a copy that exists it adds to it, and later updates keep what it added.
// A new copy has the recorded pages and no others. Without a display, the error is [browser.ErrNoDisplay].
func RunRecorded(ctx context.Context, options Options, done <-chan struct{}) (*Report, error) {
	if len(options.URLs) > 1 || options.Browser.Mode == "never" || options.DryRun || options.Prune || options.Cluster.Database != "" {
		return nil, usagef("recording takes one address and a browser, and goes with no dry run, pruning or cluster")
	}
	if options.withArchivesNamed().From != nil {
		return nil, usagef("recording needs the live site, and not an archive")
	}
	if err := browser.CheckDisplay(); err != nil {
		return nil, err
	}
	r := results{began: time.Now()}
	s, session, err := openRun(ctx, options)
	if err != nil {
		return nil, err
	}
	defer session.close()
	r.output = session.config.Output
	progress := &events{notify: options.OnEvent, downloaded: session.crawler.Downloaded}
	if r.captured, err = captureByHand(ctx, s, session, done, progress); err != nil {
		return nil, err
	}
	r.began = time.Now()
	return conclude(ctx, s, session, r, progress)
}

// captureByHand is the capture stage of a recording. It belongs to the copy's last pass, since it visits only what the person did.
func captureByHand(ctx context.Context, s *store.Store, session *session, done <-chan struct{}, progress *events) (captured, error) {
	wasCutOff, err := isCutOff(s, store.ByRecording)
	if err != nil {
		return captured{}, err
	}
	abandon, err := beginChange(s, store.ByRecording)
	if err != nil {
		return captured{}, err
	}
	result, err := beginRecording(s, session, wasCutOff)
	if err != nil {
		return result, errors.Join(err, abandon())
	}
	result.cause = store.ByRecording
	var earlier capture.Recording
	if err := s.Setting(recordingSetting, &earlier); err != nil {
		return result, err
	}
	crawler := session.crawler
	recorder := &record.Recorder{
		Network: session.client, Jar: session.config.network.Jar, Secrets: session.config.secrets,
		Ledger: s, Bodies: s, Epoch: crawler.Epoch,
	}
	recorder.OnSaved = progress.recorded
	save := func() error { return s.PutSetting(recordingSetting, recorder.AddTo(earlier)) }
	progress.send(Event{Phase: Recording})
	stopSaving := every(2*time.Second, func() { _ = cmp.Or(recorder.Save(ctx), save()) }) // so that a kill loses little; the last save reports a failure
	options := browser.Options{Path: session.config.Browser.Path, Jar: session.config.network.Jar}
	err = browser.Record(ctx, options, session.config.links[0], recorder, done)
	stopSaving()
	if ctx.Err() != nil {
		err = nil
	}
	err = cmp.Or(err, recorder.Finish(ctx), save(), adoptSession(s, session, recorder, &result))
	if len(recorder.AddTo(capture.Recording{}).Tasks) == 0 {
		err = cmp.Or(err, fmt.Errorf("nothing was recorded: %s did not load", session.starts[0]))
		return result, errors.Join(err, abandon())
	}
	if err != nil {
		return result, err
	}
	if err := s.PutSetting(stateSetting, result.unfinished()); err != nil {
		return result, err
	}

	// The jar may now hold a session, however the person came by it.
	crawler.SignedIn, crawler.Explore = true, capture.ExploreNothing
	session.client.KeepNoCookies()
	if !result.earlier {
		if _, err := crawler.Ledger.Record(ctx,
			&capture.Visit{Task: result.startTask(), Outcome: capture.Missed, Epoch: crawler.Epoch}, nil); err != nil {
			return result, err
		}
	}
	if err := applyMarks(ctx, s, crawler, Steering{}); err != nil {
		return result, err
	}
	stopped, err := keepRecording(ctx, s, session, progress)
	result.stopped = cmp.Or(stopped, result.stopped)
	result.noteSession(session)
	err = cmp.Or(err, keepSession(ctx, s, session, &result))
	return result, err
}

// adoptSession takes over what the person's sign-in has left: the items in storage, and for a new copy its start.
func adoptSession(s *store.Store, session *session, recorder *record.Recorder, result *captured) error {
	// Only now is it known whether the start address was a mailed link.
	session.starts[0] = session.config.secrets.HideAddress(session.starts[0])
	if !result.earlier {
		result.state.URLs, session.crawler.Roots = session.starts, session.starts
		result.start = weburl.Key(session.starts[0])
	}
	var stored capture.Session
	if err := s.Setting(capture.SessionSetting, &stored); err != nil {
		return err
	}
	form, landing := stored.Form, stored.Landing
	recorder.AddToSession(&stored)
	if result.earlier { // it opens where it did
		stored.Form, stored.Landing = form, landing
	}
	return cmp.Or(s.PutSetting(capture.SessionSetting, stored), resumeSession(s, session))
}

// beginRecording sets the crawler up as the copy's last run had it, or else begins a copy of no more than what is recorded.
func beginRecording(s *store.Store, session *session, wasCutOff bool) (captured, error) {
	state, err := readState(s)
	written, optionsErr := offline.StoredOptions(s)
	if err := cmp.Or(err, optionsErr); err != nil {
		return captured{}, err
	}
	crawler, start := session.crawler, session.starts[0]
	var stored storedOptions
	if err := s.Setting(optionsSetting, &stored); err != nil {
		return captured{}, err
	}
	if state.Run == 0 || stored.Recorded && written.Start == "" { // or one that was killed before it was written
		state = runState{Epoch: capture.Epoch{Run: 1, Pass: 1}, URLs: session.starts}
		stored := session.config.stored()
		stored.Scope.Reach, stored.Options.Browser.Explore, stored.Recorded = capture.ReachPage, new(false), true
		crawler.Epoch, crawler.Roots, crawler.Scope = state.Epoch, state.URLs, stored.Scope
		result := captured{state: state, hasBrowser: true, scopeChosen: true,
			start: weburl.Key(start), homes: []string{weburl.Split(start).Host}}
		return result, s.PutSetting(optionsSetting, stored)
	}
	if wasCutOff || written.Start == "" {
		return captured{}, fmt.Errorf("the last run into %s was cut off: run it again first", session.config.Output)
	}
	if !slices.Contains(written.Layout.Homes, weburl.Split(start).Host) && !hasMet(s, start) {
		return captured{}, usagef("%s holds a copy of %s: choose another folder for %s", session.config.Output, state.home(), start)
	}
	crawler.Epoch, crawler.Roots, crawler.Scope = state.Epoch, state.URLs, stored.Scope
	result := earlierCapture(state, true)
	if stored.Recorded && state.Pass == 1 { // only a recording can finish a recording
		result.stopped = ""
	}
	result.start, result.homes = written.Start, written.Layout.Homes
	o := &session.config.Options // writing must not take them for turned off
	o.Rules, o.Limits = written.Rules, stored.Limits
	o.Copy.Verbatim, o.Copy.Annotate, o.Copy.Originals = written.Verbatim, written.Annotate, written.Originals
	crawler.Recipe = config{Options: Options{Browser: stored.Options.Browser, AllowPost: stored.Options.AllowPost}}.policy().Recipe
	return result, nil
}

// hasMet reports whether a copy has met an address, such as a page on another host that its report names.
func hasMet(s *store.Store, address string) bool {
	entry, _ := s.Entry(context.Background(), weburl.Key(address))
	return entry.Visit != nil
}

func (c captured) unfinished() runState {
	state := c.state
	state.Finished = false
	return state
}

func (c captured) startTask() capture.Task {
	return capture.Task{Key: c.start, URL: c.state.home(), Role: capture.Start}
}

// keepRecording visits what people have recorded, once the crawl has been everywhere else.
func keepRecording(ctx context.Context, s *store.Store, session *session, progress *events) (stopped string, err error) {
	crawler := session.crawler
	if err := s.Setting(recordingSetting, &crawler.Recording); err != nil || crawler.Recording.Tasks == nil {
		return "", err
	}
	crawler.Ledger, crawler.Bodies = s, s // a cluster's own never had them
	// A page goes before its popups, which may work only beside it.
	for _, popups := range []bool{false, true} {
		tasks := slices.DeleteFunc(slices.Clone(crawler.Recording.Tasks),
			func(t capture.Task) bool { return t.Role.Has(capture.Popup) != popups })
		err = crawler.Run(ctx, tasks, capture.Schedule{Workers: session.workers(), Began: progress.began, Ended: progress.ended})
		if ctx.Err() != nil {
			return StoppedInterrupted, nil
		} else if err != nil {
			return "", err
		}
	}
	return "", nil
}

// every calls do at an interval, until stop is called.
func every(interval time.Duration, do func()) (stop func()) {
	ticker, done := time.NewTicker(interval), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				do()
			case <-done:
				return
			}
		}
	}()
	return func() {
		ticker.Stop()
		done <- struct{}{}
	}
}
