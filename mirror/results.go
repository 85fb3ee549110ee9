package mirror

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/judge"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/search"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/verify"
)

// results are what the stages before the report gave. That of a stage which did not run is zero.
type results struct {
	began    time.Time
	output   string
	captured captured
	written  written
	verified verified
	held     []string
}

// makeReport is the last stage. Unless it is a dry run's, the report is also written as a page.
func makeReport(s *store.Store, r results) (*Report, error) {
	t, err := tallyLedger(s, r.captured)
	if err != nil {
		return nil, err
	}
	c, report := r.captured, &t.report
	report.URLs, report.Output, report.DryRun, report.Listing = c.state.URLs, r.output, c.dryRun, t.saved
	report.Stopped, report.Resumed, report.Updated, report.Downloaded = c.stopped, c.resumed, c.updated, c.downloaded
	report.Notices = slices.Concat(c.notices, r.written.notices, t.notices())
	if r.verified.rewritten != nil {
		r.written.Result = *r.verified.rewritten
	}
	var options storedOptions
	var recording capture.Recording
	copyOptions, err := offline.StoredOptions(s)
	wall, wallErr := t.evidence.Wall(s, c.state.Pass)
	if err := errors.Join(err, wallErr, s.Setting(optionsSetting, &options), s.Setting(recordingSetting, &recording)); err != nil {
		return nil, err
	}
	if options.From != nil {
		report.Archived, t.archived.From = &t.archived, options.From
		if err := s.Setting(damageSetting, &t.archived.Damage); err != nil {
			return nil, err
		}
		if !t.archived.Earliest.IsZero() {
			report.Notices = append(report.Notices, t.archived.Spread())
		}
	}
	t.listNeedsServer(r.written.Search)
	if recording.Tasks != nil && (report.Pages > 1 || recording.GotIn) && wall == judge.SignIn { // a person has been through it
		wall = ""
	}
	report.Held, report.Wall, report.GivenUp = append(r.held, t.describeHeld()...), string(wall), givenUp(options, t.report.LeftOut, copyOptions)
	for _, key := range slices.Sorted(maps.Keys(copyOptions.Frozen)) {
		if entry, _ := s.Entry(context.Background(), key); entry.Rendering != nil && entry.Rendering.Source == copyOptions.Frozen[key] {
			report.Frozen.add(Item{URL: key, Reason: r.verified.frozenFor[key]})
		}
	}
	report.addWritten(r.written)
	report.addVerified(r.verified)
	report.Seconds = time.Since(r.began).Seconds()
	report.setVerdict()
	if !c.dryRun {
		writeReportPage(report, r.verified.pictures)
	}
	return report, nil
}

func givenUp(options storedOptions, leftOut map[string]int, written offline.Options) (things []string) {
	if n := leftOut[capture.RuleUnasked]; n > 0 {
		things = append(things, "The copy is made link by link, and "+english.Plural(n, "new link waits", "new links wait")+
			" for an answer. Update it in `sitekeep ui`.")
	}
	if b := options.Options.Browser; options.Recorded {
		things = append(things, "The copy has what was recorded, and no other pages or actions.")
	} else if b.Mode == "never" {
		things = append(things, "With --browser never, what scripts load by names that they compute is missing.")
	} else if b.Explore != nil && !*b.Explore {
		things = append(things, "With --explore=false, what loads only when a reader scrolls, clicks or types is missing.")
	}
	if written.AllFrozen {
		things = append(things, "With --save frozen, pages have no scripts: their buttons, menus and search do nothing.")
	}
	return things
}

func (r *Report) addWritten(w written) {
	if w.Entry != "" {
		r.Entry = filepath.Join(r.Output, w.Entry)
	}
	if w.pruned.Count > 0 {
		r.Gone, r.Pruned = w.pruned, w.pruned.Count
	}
	if s := w.Search; s != nil {
		r.Search = &Search{Page: filepath.Join(r.Output, search.ResultsPath), Pages: s.Pages, Bytes: s.Bytes}
	}
	r.Conflicts, r.Blocked, r.Lost, r.AnswerBytes = w.Conflicts, w.Blocked, w.Lost, w.AnswerBytes
	for _, address := range slices.Sorted(maps.Keys(w.Notes)) {
		r.Notes.add(Item{URL: address, Reason: w.Notes[address]})
	}
}

func (r *Report) addVerified(v verified) {
	if v.interrupted {
		r.Stopped = StoppedInterrupted
	}
	if v.Result == nil {
		return
	}
	r.Verification = &Verification{
		Tried: v.Tried, Actions: v.Actions,
		Files: v.Files, References: v.References, Opened: v.Opened, NotOpened: v.NotOpened,
		NeedServe: v.NeedServe, Edited: slices.Sorted(slices.Values(v.Edited)),
	}
	addresses := map[string]string{}
	for _, page := range v.Failing {
		addresses[page.Path] = page.Key
	}
	for _, problem := range v.Problems {
		described := problemOf(problem)
		described.URL = addresses[problem.Page]
		r.Verification.Problems = append(r.Verification.Problems, described)
	}
	if v.WithoutGraph > 0 {
		(*notices)(&r.Notices).add("An earlier release captured %s, with no record of actions, so only loading was checked there. "+
			"An update records them.", pages(v.WithoutGraph))
	}
	if v.NoBrowser != nil {
		r.Verification.NoBrowser = v.NoBrowser.Error()
		(*notices)(&r.Notices).add("No page was opened to verify it: %v.", v.NoBrowser)
	}
}

func problemOf(p verify.Problem) Problem {
	problem := Problem{Kind: p.Kind, Page: p.Page, Detail: p.Detail}
	if p.Trial == nil {
		return problem
	}
	var steps []string
	for _, step := range p.Trial.Steps {
		if problem.Action = describeControl(step); step.Gesture == capture.GestureType {
			steps = append(steps, "Typing “"+step.Value+"”")
		} else {
			steps = append(steps, problem.Action)
		}
	}
	if p.Trial.Reloads {
		problem.Action, steps = "Reloading a route", append(steps, "Reloading")
	}
	problem.Steps = strings.Join(steps, "\n")
	return problem
}

// describeControl says in a reader's words what using a control is, as the subject of a sentence.
func describeControl(c capture.Control) string {
	label := "a control"
	if c.Label != "" {
		label = "“" + c.Label + "”"
	}
	switch c.Gesture {
	case capture.GestureType:
		return "Search"
	case capture.GestureScroll:
		return "Scrolling"
	case capture.GestureKey:
		return "The " + c.Value + " arrow key"
	case capture.GestureFollow:
		return "A link that a script made"
	case capture.GestureChange:
		return "Choosing in " + label
	case capture.GestureDrag:
		return "Dragging " + label
	case capture.GestureHover, capture.GestureUnhover, capture.GestureFocus:
		return "Pointing at " + label
	}
	return "Clicking " + label
}
