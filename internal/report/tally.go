package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/judge"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Capture is what the capture stage tells, besides what it puts in the store.
type Capture struct {
	State   store.State
	Stopped string
	// IsEarlier says that an earlier invocation made the capture. Only State, Stopped and Homes are then known.
	IsEarlier                bool
	DryRun, Resumed, Updated bool
	// AcceptsChanges says that the user takes the site as it is.
	AcceptsChanges bool
	// HasBrowser says that one was wanted, and BrowserErr why it would not start.
	HasBrowser bool
	BrowserErr error
	// Homes are the hosts of the start addresses.
	Homes      []string
	Downloaded int64
	Times      Times
	Notices    []string
}

// EarlierCapture returns what a store says of its last capture.
func EarlierCapture(s *store.Store) (Capture, error) {
	state, err := s.State()
	if err != nil {
		return Capture{}, err
	}
	written, err := offline.StoredOptions(s)
	c := Capture{State: state, IsEarlier: true, HasBrowser: true, Homes: written.Layout.Homes}
	if !state.Finished {
		c.Stopped = StoppedEarlier
	}
	return c, err
}

// A Tally is a report in the making. [Survey] begins it from the ledger, later stages add to it, and Finish ends it.
type Tally struct {
	Report   Report
	Findings Findings
	// Unreached are the entries that the copy has and the pass did not find again. GoneKeys are those of Report.Gone.
	Unreached []crawl.Entry
	GoneKeys  []string

	store    *store.Store
	capture  Capture
	config   config.Stored
	scope    scopeHints
	starts   map[string]bool // the keys of the start pages
	fellBack bool            // a page that needs a browser went without
	erring   []Item          // links that the site answered with 500 on every try
	forms    []Item          // forms that need the server, unless the copy's own search answers them
	counted  map[string]bool // what has been counted, so that a thing on many pages counts once
}

// Survey reads the ledger for what a copy has and lacks.
func Survey(ctx context.Context, s *store.Store, c Capture) (*Tally, error) {
	t := &Tally{store: s, capture: c, counted: map[string]bool{}}
	t.Report = Report{
		URLs: c.State.URLs, Stopped: c.Stopped, DryRun: c.DryRun, Resumed: c.Resumed, Updated: c.Updated,
		Downloaded: c.Downloaded, Times: c.Times, Notices: slices.Clone(c.Notices),
	}
	var err error
	if t.config, err = config.Load(s); err != nil {
		return nil, err
	}
	if t.starts, err = startKeys(ctx, s, c.State.URLs); err != nil {
		return nil, err
	}
	t.Findings.IsStart = func(address string) bool { return t.starts[weburl.Key(address)] }
	t.scope = newScopeHints(t.config.Scope, c.Homes)
	if t.config.From != nil {
		t.Report.Archived = &Archived{From: t.config.From}
	}
	for entry, err := range s.Entries() {
		if err != nil {
			return nil, err
		}
		if err := t.addEntry(ctx, entry); err != nil {
			return nil, err
		}
	}
	t.addErring()
	t.addRun()
	if err := t.addWallAtStart(ctx); err != nil {
		return nil, err
	}
	t.addGone()
	return t, t.addArchives()
}

// startKeys returns the keys of the start addresses, and of all that they redirect to.
func startKeys(ctx context.Context, s *store.Store, addresses []string) (map[string]bool, error) {
	keys := map[string]bool{}
	for _, address := range addresses {
		for key := weburl.Key(address); !keys[key]; {
			keys[key] = true
			entry, err := s.Entry(ctx, key)
			if err != nil {
				return nil, err
			}
			if entry.Response != nil && entry.Response.Location != "" {
				key = weburl.Key(entry.Response.Location)
			}
		}
	}
	return keys, nil
}

func (t *Tally) addEntry(ctx context.Context, entry crawl.Entry) error {
	v := entry.Visit
	if v == nil {
		return nil
	}
	t.measure(entry)
	isOfThisPass := v.Pass == t.capture.State.Pass
	if v.Kept && (!isOfThisPass || hasVanished(entry)) {
		t.Unreached = append(t.Unreached, crawl.Entry{Key: entry.Key, Visit: v})
	}
	if !isOfThisPass {
		return nil
	}
	t.scope.add(v)
	t.addOutcome(entry)
	t.addCaveats(entry)
	return t.addRendering(ctx, entry)
}

// measure counts what the copy holds.
func (t *Tally) measure(entry crawl.Entry) {
	r, good := &t.Report, entry.Kept()
	if good == nil {
		return
	}
	r.Files++
	r.Bytes += good.Size
	if entry.Visit.Roles.ShowsAsPage(good.Type) {
		r.Pages++
	}
	if a := r.Archived; a != nil && !good.Written {
		if a.Earliest.IsZero() || good.Time.Before(a.Earliest) {
			a.Earliest = good.Time
		}
		if good.Time.After(a.Latest) {
			a.Latest = good.Time
		}
	}
}

// addRun adds what is true of the run as a whole.
func (t *Tally) addRun() {
	switch stopped := t.capture.Stopped; stopped {
	case "":
	case StoppedInterrupted:
		t.Findings.Add(Interrupt, "", Item{})
	case StoppedEarlier:
		t.Findings.Add(Unfinished, "", Item{})
	default:
		t.Findings.Add(Stopped, "", Item{Reason: "--" + stopped + " was reached"})
	}
	giveUp := func(holds bool, reason string) {
		if holds {
			t.Findings.Add(GivenUp, "", Item{Reason: reason})
		}
	}
	b := t.config.Browser
	exploresNothing := b.Explore != nil && !*b.Explore && b.Mode != "never" && !t.config.Recorded
	giveUp(t.config.Recorded, "The copy has what was recorded, and no other pages or actions.")
	giveUp(b.Mode == "never", "With --browser never, what scripts load by names that they compute is missing.")
	giveUp(exploresNothing, "With --explore=false, what loads only when a reader scrolls, clicks or types is missing.")
	giveUp(t.config.Copy.Save == "frozen",
		"With --save frozen, pages have no scripts: buttons, menus and search do nothing.")
	if !t.capture.IsEarlier {
		t.Report.Notices = append(t.Report.Notices, t.scope.notices(t.Report.Pages)...)
	}
}

// addWallAtStart deals with a start page that is only a sign-in form or a notice. It stays, as the copy has no other.
func (t *Tally) addWallAtStart(ctx context.Context) error {
	home := t.capture.State.Home()
	start, err := t.store.Entry(ctx, weburl.Key(home))
	if err != nil {
		return err
	}
	wall, err := judge.AtStart(ctx, t.store, start, t.Report.Pages)
	if err != nil || wall == nil {
		return err
	}
	var recording crawl.Recording
	if err := t.store.Setting(crawl.RecordingSetting, &recording); err != nil {
		return err
	}
	hasBeenThrough := recording.Tasks != nil && (t.Report.Pages > 1 || recording.GotIn)
	isAccepted := wall.Rule == crawl.RuleDown && (t.capture.AcceptsChanges || t.capture.IsEarlier)
	if !hasBeenThrough && !isAccepted {
		t.Findings.Add(kindOfWall[wall.Rule], "", Item{URL: home, Reason: wall.Reason})
	}
	return nil
}

// DamageSetting names, among a store's settings, the places at which its archives could not be read.
const DamageSetting = "damage"

func (t *Tally) addArchives() error {
	a := t.Report.Archived
	if a == nil {
		return nil
	}
	first, last := a.Earliest.Format(time.DateOnly), a.Latest.Format(time.DateOnly)
	if first != last {
		t.Notice("The captures date from %s to %s.", first, last)
	} else if !a.Earliest.IsZero() {
		t.Notice("The captures are of %s.", first)
	}
	var damage []string
	err := t.store.Setting(DamageSetting, &damage)
	for _, place := range damage {
		t.Findings.Add(Damaged, "", Item{Reason: place})
	}
	return err
}

// Notice adds a remark on the run as a whole.
func (t *Tally) Notice(format string, args ...any) {
	t.Report.Notices = append(t.Report.Notices, fmt.Sprintf(format, args...))
}

// Finish returns the report, with its verdict.
func (t *Tally) Finish() *Report {
	for _, form := range t.forms {
		t.Findings.Add(LiveOnly, "a form for "+patternOf(form.URL), form)
	}
	t.forms = nil
	t.Report.Conclude(t.Findings.Sorted())
	return &t.Report
}
