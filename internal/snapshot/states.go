package snapshot

// This file finds the states of pages. It is the crawl's search, with another idea of news: text, and not requests.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/explore"
	"github.com/sitekeep/sitekeep/internal/parallel"
)

const (
	// maxDepth is how many controls lead to a state, such as a tab in a dialog.
	maxDepth = 2
	// maxStates bounds those of one page, and maxOfAKind the controls that are tried in a row of like ones, such as a
	// calendar's days.
	maxStates, maxOfAKind = 40, 8
	// maxTries bounds the controls that are used on one page.
	maxTries = 400
	// A control counts as shared once it has brought the same text on sharedAfter pages.
	// pagesPerWave pages are searched at a time.
	sharedAfter, pagesPerWave = 2, 6
)

// A state is a page after some controls have been used.
type state struct {
	path []explore.Control
	// brings is the text that the last of them has added.
	brings string
}

// identity is the same for one control on any page.
func (s state) identity() string {
	var id strings.Builder
	for _, offer := range s.path {
		fmt.Fprintln(&id, offer.Gesture, offer.Locator, offer.Value, offer.Family)
	}
	return id.String()
}

// findStates returns a job for each distinct state of some pages. That of a control which they share goes to the first.
func (p *Photographer) findStates(ctx context.Context, pages []job) (jobs []job, err error) {
	if !p.FindsStates {
		return nil, nil
	}
	results := map[string]map[string]int{} // how often each control has brought each text
	isShared := func(s state) bool {
		for _, count := range results[s.identity()] {
			return count >= sharedAfter && len(results[s.identity()]) == 1
		}
		return false
	}
	for wave := range slices.Chunk(pages, pagesPerWave) {
		searches := make([]*stateSearch, len(wave))
		for i, page := range wave {
			searches[i] = &stateSearch{Photographer: p, page: page, isShared: isShared}
		}
		err := parallel.Each(ctx, p.Browser.Tabs(), parallel.Items(searches),
			func(ctx context.Context, s *stateSearch) error { return s.run(ctx) })
		if err != nil {
			return nil, err
		}
		for _, s := range searches {
			names := map[string]int{}
			for _, tried := range s.tried {
				id := tried.identity()
				if results[id] == nil {
					results[id] = map[string]int{}
				}
				results[id][tried.brings]++
				if tried.brings != "" && results[id][tried.brings] == 1 {
					jobs = append(jobs, tried.jobOn(s.page, names))
				}
			}
		}
	}
	return jobs, nil
}

// jobOn names a state by the words on its controls, so that the name outlasts changes elsewhere. names counts those of
// the page so far.
func (s state) jobOn(page job, names map[string]int) job {
	var words []string
	for _, offer := range s.path {
		label := []rune(offer.Label)
		words = append(words, strings.TrimSpace(offer.Gesture+" "+string(label[:min(len(label), 30)])))
		page.pose.Controls = append(slices.Clip(page.pose.Controls), offer.Control)
	}
	page.picture.State = strings.Join(words, ", ")
	name := slug(page.picture.State)
	names[name]++
	if names[name] > 1 {
		name += fmt.Sprint("--", names[name])
	}
	page.picture.File = withState(page.picture.File, name)
	return page
}

// A stateSearch is the [explore.Page] of one page whose states are wanted.
type stateSearch struct {
	*Photographer
	page     job
	isShared func(state) bool
	window   *browser.Window

	// paths has the way to each control that is to be tried, and kinds counts them for each state.
	paths map[crawl.Control][]explore.Control
	kinds map[string]int
	shown []string // the text that the window has now

	tried       []state
	seen        map[string]bool // all the text of each state
	found, left int
}

func (s *stateSearch) run(ctx context.Context) error {
	s.mu.Lock()
	s.Progress(s.page.page.URL, 0)
	s.mu.Unlock()
	err := s.Browser.Show(ctx, s.viewOf(s.page), func(w *browser.Window) error {
		s.window = w
		s.paths = map[crawl.Control][]explore.Control{}
		s.kinds = map[string]int{}
		s.tried = nil
		s.seen = map[string]bool{}
		s.found = 0
		s.left = 0
		if err := s.prepare(); err != nil {
			return err
		}
		search := explore.Search{Page: s, Admit: s.admit, MaxActions: maxTries, IsExact: true}
		search.IsOutOfTime = func() bool { return s.found >= maxStates || len(s.tried) >= maxTries }
		err := search.Run()
		for _, untried := range search.Graph.Untried {
			if untried.Reason == crawl.LeftByBudget {
				s.left += untried.Count
			}
		}
		return err
	})
	if isFatal(ctx, err) {
		return cmp.Or(err, ctx.Err())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.fail(s.page, "looking for its states: "+err.Error())
	}
	if s.left > 0 {
		s.result.Notes = append(s.result.Notes, Remark{s.page.picture.URL, fmt.Sprintf(
			"%d controls were not tried: a page gets %d states and %d tries, %d of one kind of control",
			s.left, maxStates, maxTries, maxOfAKind)})
	}
	return nil
}

func (s *stateSearch) prepare() (err error) {
	if _, err := s.window.Prepare(s.page.pose); err != nil {
		return err
	}
	s.shown, err = textOf(s.window)
	s.seen[strings.Join(s.shown, "\n")] = true
	return err
}

func (s *stateSearch) admit(c explore.Control, path []explore.Control, isAfterNews bool) explore.Admission {
	next := state{path: append(slices.Clip(path), c)}
	mayUse := c.IsPassive() || s.Explore == crawl.ExploreFully && acts.OfButton(c.Label) == ""
	if len(path) >= maxDepth || len(path) > 0 && !isAfterNews {
		return explore.Ignore // another state may bring it too
	}
	if !mayUse || s.isShared(next) {
		return explore.Shared
	}
	kind := state{path: path}.identity() + c.Kind
	s.kinds[kind]++
	if s.kinds[kind] > maxOfAKind {
		if !c.IsPassive() {
			s.left++
		}
		return explore.Shared
	}
	s.paths[c.Control] = next.path
	return explore.Try
}

// Use implements [explore.Page]. It counts as something if the page then shows anything else than before.
func (s *stateSearch) Use(c explore.Control, _ string) (e explore.Effect, err error) {
	stayed, err := s.window.Try(c.Control)
	now, textErr := textOf(s.window)
	if err := cmp.Or(err, textErr); err != nil {
		return e, err
	}
	before := s.shown
	s.shown = now
	e.DidSomething = !slices.Equal(before, now)
	next := state{path: s.paths[c.Control]}
	if next.path == nil { // it is only on the way to another
		return e, nil
	}
	delete(s.paths, c.Control)
	if all := strings.Join(now, "\n"); stayed && !s.seen[all] {
		s.seen[all] = true
		had := map[string]bool{}
		for _, text := range before {
			had[text] = true
		}
		added := slices.DeleteFunc(slices.Clone(now), func(text string) bool { return had[text] })
		next.brings = strings.Join(added, "\n")
	}
	s.tried = append(s.tried, next)
	e.IsNews = next.brings != ""
	if e.IsNews {
		s.found++
		e.Controls, err = s.window.Offers()
	}
	return e, err
}

// Survey implements [explore.Page].
func (s *stateSearch) Survey() ([]explore.Control, error) { return s.window.Offers() }

// Absent implements [explore.Page]. No control is ever found gone, since each is used in its own state.
func (s *stateSearch) Absent(controls []explore.Control) ([]bool, error) {
	return make([]bool, len(controls)), nil
}

// Reload implements [explore.Page].
func (s *stateSearch) Reload() error {
	if err := s.window.Renew(); err != nil {
		return err
	}
	return s.prepare()
}

// textOf returns a line for each block that a window shows.
func textOf(w *browser.Window) (lines []string, err error) {
	blocks, err := w.Blocks()
	for _, b := range blocks {
		lines = append(lines, cmp.Or(b.Text, fmt.Sprint(b.Box[2:])))
	}
	return lines, err
}
