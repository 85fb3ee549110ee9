package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/record"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// ForRecording returns the configuration for recording into a folder. A copy that is there keeps its own, but for
// how the network and the browser are reached. A new one has the recorded pages and no others.
func ForRecording(given config.Config) (config.Config, error) {
	if len(given.URLs) != 1 || given.Browser.Mode == "never" || given.DryRun || given.Prune ||
		given.Cluster.Database != "" {
		const message = "recording takes one address and a browser, and goes with no dry run, pruning or cluster"
		return given, config.Usagef(message)
	}
	if given.WithArchivesNamed().From != nil {
		return given, config.Usagef("recording needs the live site, and not an archive")
	}
	folder, err := config.FolderFor(given.URLs[0])
	if err != nil {
		return given, err
	}
	given.Output = cmp.Or(given.Output, folder)
	if !store.Exists(given.Output) {
		given.Scope.Reach, given.Browser.Explore = crawl.ReachPage, new(false)
		return given, nil
	}
	s, err := store.Read(given.Output)
	if err != nil {
		return given, err
	}
	defer s.Close()
	stored, err := config.Load(s)
	given.Scope = stored.Scope
	given.Limits = stored.Limits
	given.Rules = stored.Rules
	given.AllowPost = stored.AllowPost
	given.Browser.MaxActions = stored.Browser.MaxActions
	given.Browser.PageTimeout = stored.Browser.PageTimeout
	given.Browser.Explore = stored.Browser.Explore
	given.Copy = stored.Copy
	return given, err
}

// Record opens the start address in a visible browser, and stores all that a person loads there until they close it,
// or done is closed. That belongs to the copy's last pass, since it visits only what the person did.
func (s *Session) Record(ctx context.Context, done <-chan struct{}) (Result, error) {
	head, err := s.Store.Head()
	if err != nil {
		return Result{}, err
	}
	abandon, err := beginChange(s.Store, store.ByRecording)
	if err != nil {
		return Result{}, err
	}
	result, err := s.beginRecording(head)
	if err != nil {
		return result, errors.Join(err, abandon())
	}
	recorder, err := s.watchPerson(ctx, result.State.Epoch, done)
	if len(recorder.AddTo(crawl.Recording{}).Tasks) == 0 {
		err = cmp.Or(err, fmt.Errorf("nothing was recorded: %s did not load", s.starts[0]))
		return result, errors.Join(err, abandon())
	} else if err != nil {
		return result, err
	}
	began := time.Now()
	if result, err = s.adoptSignIn(ctx, recorder, result); err != nil {
		return result, err
	}

	// The jar may now hold a session, however the person came by it.
	s.client.KeepNoCookies()
	policy := s.policy(result.State.Epoch)
	policy.SignedIn = true
	policy.Explore = crawl.ExploreNothing
	policy.Roots = result.State.URLs
	marks, err := applyMarks(ctx, s.Store, Steering{}, policy.Epoch)
	if err != nil {
		return result, err
	}
	policy.Marks, policy.OnlyAccepted = marks.list, marks.onlyAccepted
	result.Crawler = capture.New(policy, s.parts())
	stopped, err := s.visitRecording(ctx, policy)
	if err != nil {
		return result, err
	}
	result.Stopped = cmp.Or(stopped, result.Stopped)
	return s.conclude(ctx, result, began)
}

// beginRecording goes on from the copy's last run, or else begins a copy of no more than what is recorded.
func (s *Session) beginRecording(head store.Head) (Result, error) {
	last, err := report.EarlierCapture(s.Store)
	if err != nil {
		return Result{}, err
	}
	written, writtenErr := offline.StoredOptions(s.Store)
	stored, storedErr := config.Load(s.Store)
	if err := errors.Join(writtenErr, storedErr); err != nil {
		return Result{}, err
	}
	result, start := Result{Capture: last, Cause: store.ByRecording, Start: written.Start}, s.starts[0]
	if last.State.Run == 0 || stored.Recorded && written.Start == "" { // or one that was killed before it was written
		state := store.State{Epoch: crawl.Epoch{Run: 1, Pass: 1}}
		result.Capture = report.Capture{State: state, HasBrowser: true, Homes: []string{weburl.Split(start).Host}}
		stored = s.Config.ForStoring()
		stored.Scope.Reach = crawl.ReachPage
		stored.Browser.Explore = new(false)
		stored.Recorded = true
		return result, stored.Save(s.Store)
	}
	if head.UnderWay != "" && head.UnderWay != store.ByRecording || written.Start == "" {
		return result, fmt.Errorf("the last run into %s was cut off: run it again first", s.Config.Output)
	}
	isMet, err := hasMet(s.Store, start)
	if err != nil {
		return result, err
	}
	if !isMet && !slices.Contains(last.Homes, weburl.Split(start).Host) {
		const format = "%s holds a copy of %s: choose another folder for %s"
		return result, config.Usagef(format, s.Config.Output, last.State.Home(), start)
	}
	if stored.Recorded && last.State.Pass == 1 { // only a recording can finish a recording
		result.Stopped = ""
	}
	return result, nil
}

// hasMet reports whether a copy has met an address, such as a page on another host that its report names.
func hasMet(s *store.Store, address string) (bool, error) {
	entry, err := s.Entry(context.Background(), weburl.Key(address))
	return entry.Visit != nil, err
}

// savingInterval is about the most of a recording that a kill can lose.
const savingInterval = 2 * time.Second

// watchPerson stores what is loaded and done in the visible browser, until that closes. The recorder is never nil.
func (s *Session) watchPerson(ctx context.Context, epoch crawl.Epoch, done <-chan struct{}) (*record.Recorder, error) {
	recorder := &record.Recorder{
		Network: s.client, Jar: s.access.Jar, Secrets: s.secrets, Ledger: s.Store, Bodies: s.Store, Epoch: epoch,
		OnSaved: s.Teller.Recorded,
	}
	var earlier crawl.Recording
	if err := s.Store.Setting(crawl.RecordingSetting, &earlier); err != nil {
		return recorder, err
	}
	save := func() error { return s.Store.PutSetting(crawl.RecordingSetting, recorder.AddTo(earlier)) }
	s.Teller.Send(progress.Event{Phase: progress.Recording})
	stopSaving := every(savingInterval, func() {
		_ = cmp.Or(recorder.Save(ctx), save()) // the last save reports a failure
	})
	options := browser.Options{Path: s.Config.Browser.Path, Jar: s.access.Jar}
	err := browser.Record(ctx, options, s.links[0], recorder, done)
	stopSaving()
	if ctx.Err() != nil {
		err = nil
	}
	return recorder, cmp.Or(err, recorder.Finish(ctx), save())
}

// adoptSignIn takes over what the person's sign-in has left: the items in storage, and for a new copy its start.
func (s *Session) adoptSignIn(ctx context.Context, recorder *record.Recorder, result Result) (Result, error) {
	var stored crawl.Session
	if err := s.Store.Setting(crawl.SessionSetting, &stored); err != nil {
		return result, err
	}
	form, landing := stored.Form, stored.Landing
	recorder.AddToSession(&stored)
	if result.IsEarlier { // it opens where it did
		stored.Form, stored.Landing = form, landing
	} else {
		start := s.secrets.HideAddress(s.starts[0]) // only now is it known whether that was a mailed link
		result.State.URLs, result.Start = []string{start}, weburl.Key(start)
		task := crawl.Task{Key: result.Start, URL: start, Role: crawl.Start}
		visit := &crawl.Visit{Task: task, Outcome: crawl.Missed, Epoch: result.State.Epoch}
		if _, err := s.Store.Record(ctx, visit, nil); err != nil {
			return result, err
		}
	}
	unfinished := result.State
	unfinished.Finished = false
	return result, errors.Join(
		s.Store.PutState(unfinished),
		s.Store.PutSetting(crawl.SessionSetting, stored),
		s.resumeSession(),
	)
}

// visitRecording visits what people have recorded, once the crawl has been everywhere else.
func (s *Session) visitRecording(ctx context.Context, policy crawl.Policy) (stopped string, err error) {
	parts := s.parts() // a crew's ledger never had the recorded answers
	if err := s.Store.Setting(crawl.RecordingSetting, &parts.Recording); err != nil || parts.Recording.Tasks == nil {
		return "", err
	}
	marks, err := StoredMarks(s.Store) // with the answers that the crawl has been given
	if err != nil {
		return "", err
	}
	policy.Marks = marks.List()
	crawler := capture.New(policy, parts)
	// A page goes before its popups, which may work only beside it.
	for _, popups := range []bool{false, true} {
		isOther := func(t crawl.Task) bool { return t.Role.Has(crawl.Popup) != popups }
		err = crawler.Run(ctx, slices.DeleteFunc(slices.Clone(parts.Recording.Tasks), isOther), s.Schedule())
		if ctx.Err() != nil {
			return report.StoppedInterrupted, nil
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
