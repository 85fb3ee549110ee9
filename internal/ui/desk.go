package ui

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/mirror"
)

// A desk holds the one copy that is open. It belongs to the server, so a tab can come and go.
type desk struct {
	lifetime context.Context
	settings Settings
	copies   copyList
	running  sync.WaitGroup
	records  recordCache

	mu         sync.Mutex
	delivering int // the exports and sends under way
	status
}

// status is the part of a desk that a request may copy.
type status struct {
	openCopy
	activity
}

// openCopy is what lasts from run to run.
type openCopy struct {
	options                            mirror.Options
	asks, needsCredentials, isRecorded bool
	// undoes says what Undo would take back, or is "". did is the kind of the last run, and last what was asked of it.
	undoes         string
	did            deed
	last           againRequest
	exported, sent outcome
	copySecret     string
	pending        markChanges
	report         *mirror.Report
	err            error
}

// A deed is a kind of run, by which the page chooses its headline.
type deed string

// activity is the run under way. It is zero between runs.
type activity struct {
	cancel        context.CancelFunc
	stopping      bool
	began         time.Time
	event         mirror.Event
	current       []string
	latest        string
	previewer     session.Previewer
	previewSecret string
	question      *session.Question
	answers       chan crawl.Mark
	finish        func() // closes the visible browser, while there is one
}

var (
	errRunning      = errors.New("a copy is being made: stop it first")
	errDelivering   = errors.New("the copy is being exported or sent: wait for that to end")
	errStoppedEarly = errors.New("it was stopped before the first page came")
	errNoCopy       = errors.New("no copy is open")
)

func (s *desk) snapshot() status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.status
}

// edit changes the status under the lock.
func (s *desk) edit(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// wait returns when nothing is at work. The lifetime must have ended, so that nothing more begins.
func (s *desk) wait() {
	s.snapshot() // whoever holds the lock is counted by the time that it is free
	s.running.Wait()
}

// change edits the status, unless a run, an export or a send is under way.
func (s *desk) change(edit func() error) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cancel != nil {
		return nil, errRunning
	}
	if s.delivering > 0 {
		return nil, errDelivering
	}
	return nil, edit()
}

func (s *desk) open(_ context.Context, request struct{ Folder string }) (any, error) {
	copied, err := s.cookies().reopen(pathOf(request.Folder))
	if err != nil {
		return nil, err
	}
	s.copies.add(copied.Options.Output, copied.Options.URLs)
	return s.change(func() error {
		s.openCopy = openCopy{
			options: s.settings.applyTo(copied.Options), asks: copied.Asks,
			needsCredentials: copied.NeedsCredentials, isRecorded: copied.IsRecorded, undoes: undoneBy(copied),
			report: copied.Report, copySecret: rand.Text(),
		}
		s.records.forget()
		return nil
	})
}

func (s *desk) close(context.Context, struct{}) (any, error) {
	return s.change(func() error {
		s.status = status{}
		return nil
	})
}

func (s *desk) stop(context.Context, struct{}) (any, error) {
	s.edit(func() {
		if s.cancel != nil {
			s.stopping = true
			s.cancel()
		}
	})
	return nil, nil
}

// begin does some work on the open copy in the background. It needs the lock.
func (s *desk) begin(did deed, work func(context.Context, mirror.Options) (*mirror.Report, error)) {
	ctx, cancel := context.WithCancel(s.lifetime)
	s.activity = activity{previewSecret: rand.Text(), cancel: cancel, began: time.Now()}
	s.did, s.exported, s.sent = did, outcome{}, outcome{}
	options := s.options
	options.OnEvent = s.note
	s.records.forget()
	s.running.Go(func() {
		defer cancel()
		// Now, so that a run which is killed can be found again. The rest of the address may be a mailed link's token.
		s.copies.add(options.Output, hostsOf(options.URLs))
		report, err := work(ctx, options)
		if report == nil && errors.Is(err, context.Canceled) {
			err = errStoppedEarly
		}
		s.end(options.Output, report, err)
	})
}

// end shows how a run has left the copy.
func (s *desk) end(folder string, report *mirror.Report, err error) {
	copied, reopenErr := mirror.Reopen(folder)
	undoes := ""
	if reopenErr == nil {
		undoes = undoneBy(copied)
		s.copies.add(folder, copied.Options.URLs)
	}
	s.records.forget()
	s.edit(func() {
		s.activity, s.err, s.undoes = activity{}, err, undoes
		if reopenErr == nil { // after a failure, the copy that was there can still be used
			s.report, s.isRecorded = copied.Report, copied.IsRecorded
		}
		if report != nil {
			s.report = report
		}
	})
}

func (s *desk) note(e mirror.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.event = e
	s.current = slices.DeleteFunc(slices.Clone(s.current), func(address string) bool {
		return address == e.URL || e.Phase != progress.Capturing
	})
	switch {
	case e.Outcome == "" && e.URL != "":
		s.current = append(s.current, e.URL)
	case e.IsPage:
		s.latest = e.URL
	}
}

// view is what the page shows. page/server.js describes the fields.
func (s *desk) view(contentHost string) map[string]any {
	st := s.snapshot()
	view := map[string]any{
		"folder":     st.options.Output,
		"urls":       withoutUsers(st.options.URLs),
		"running":    st.cancel != nil,
		"stopping":   st.stopping,
		"pending":    st.pending,
		"undoes":     st.undoes,
		"did":        st.did,
		"export":     st.exported,
		"send":       st.sent,
		"isArchive":  st.options.WithArchivesNamed().From != nil,
		"canSignOut": s.cookies().has(st.options.Network.CookieFile),
		"signedIn":   st.options.Network.CookieFile != "",
	}
	if st.cancel != nil {
		view["event"] = st.event
		view["current"] = st.current
		view["latest"] = st.latest
		view["question"] = st.question
		if st.question != nil {
			view["questionFolder"] = folderAround(st.question.URL)
		}
		view["seconds"] = time.Since(st.began).Seconds()
		view["canPreview"] = st.previewer != nil
		view["preview"] = fmt.Sprintf("http://%s/preview/%s?url=", contentHost, st.previewSecret)
	}
	if st.err != nil {
		view["error"], view["cause"] = st.err.Error(), causeOf(st.err)
	}
	if st.report != nil {
		view["report"] = st.report
		view["sections"] = st.report.Sections()
		view["gap"] = st.report.Gap()
		view["lists"] = st.report.Lists()
		view["standing"], view["headline"] = st.report.Standing()
		view["copy"] = fmt.Sprintf("http://%s/copy/%s/%s", contentHost, st.copySecret, entryOf(st.report))
		view["reportPage"] = fmt.Sprintf("http://%s/report/%s", contentHost, st.copySecret)
	}
	return view
}

// entryOf returns the path of the file that opens a copy. It is not index.html where that is the user's own.
func entryOf(report *mirror.Report) string {
	entry, err := filepath.Rel(report.Output, report.Entry)
	if err != nil || entry == "index.html" {
		return ""
	}
	return weburl.EscapePath(filepath.ToSlash(entry))
}

func withoutUsers(addresses []string) (shown []string) {
	for _, address := range addresses {
		shown = append(shown, withoutUser(address))
	}
	return shown
}

// withoutUser leaves the path of an archive as it is.
func withoutUser(typed string) string {
	if _, err := os.Stat(typed); err == nil {
		return typed
	}
	return weburl.WithoutUser(typed)
}
