package snapshot

// This file finds the states of pages. It does not use the graphs of the crawl, which learns from page
// to page in whatever order they come: two snapshots of one site must find the same states.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/parallel"
)

const (
	// maxDepth is how many controls lead to a state, such as a tab in a dialog.
	maxDepth = 2
	// maxStates bounds those of one page, and maxOfAKind the controls that are tried in a row of like ones, such as a calendar's days.
	maxStates, maxOfAKind = 40, 8
	// maxTries bounds the controls that are used on one page.
	maxTries = 400
	// A control counts as shared once it has brought the same text on so many pages. So many pages are searched at a time.
	sharedAfter, pagesPerWave = 2, 6
)

// A state is a page after some controls have been used.
type state struct {
	path []browser.Offer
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
			searches[i] = &stateSearch{Photographer: p, page: page, isShared: isShared, seen: map[string]bool{}}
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
				if results[id][tried.brings]++; tried.brings != "" && results[id][tried.brings] == 1 {
					jobs = append(jobs, tried.jobOn(s.page, names))
				}
			}
		}
	}
	return jobs, nil
}

// jobOn names a state by the words on its controls, so that the name outlasts changes elsewhere. names counts those of the page so far.
func (s state) jobOn(page job, names map[string]int) job {
	var words []string
	for _, offer := range s.path {
		label := []rune(offer.Label)
		words = append(words, strings.TrimSpace(offer.Gesture+" "+string(label[:min(len(label), 30)])))
		page.pose.Controls = append(slices.Clip(page.pose.Controls), offer.Control)
	}
	page.picture.State = strings.Join(words, ", ")
	name := slug(page.picture.State)
	if names[name]++; names[name] > 1 {
		name += fmt.Sprint("--", names[name])
	}
	page.picture.File = withState(page.picture.File, name)
	return page
}

// A stateSearch goes through one page's controls, breadth first.
type stateSearch struct {
	*Photographer
	page     job
	isShared func(state) bool

	tried       []state
	seen        map[string]bool // all the text of each state
	found, left int
}

func (s *stateSearch) run(ctx context.Context) error {
	s.mu.Lock()
	s.Progress(s.page.page.URL, 0)
	s.mu.Unlock()
	first, err := s.expand(ctx, state{}, nil)
	level := slices.Clone(s.tried)
	for depth := 1; depth < maxDepth && err == nil; depth++ {
		begin := len(s.tried)
		for _, from := range level {
			if from.brings != "" && err == nil && len(s.tried) < maxTries {
				_, err = s.expand(ctx, from, first)
			}
		}
		level = slices.Clone(s.tried[begin:])
	}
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

// expand tries the controls of a state, besides those that the page had at first, and returns them all.
// A load is used until something has changed what it shows.
func (s *stateSearch) expand(ctx context.Context, from state, atFirst []browser.Offer) (offers []browser.Offer, err error) {
	pose := from.jobOn(s.page, map[string]int{}).pose
	var waiting []state
	for isFirst := true; err == nil && (isFirst || len(waiting) > 0); isFirst = false {
		err = s.show(ctx, s.page, func(w *browser.Window) error {
			_, err := w.Prepare(pose)
			before, textErr := textOf(w)
			if err := cmp.Or(err, textErr); err != nil {
				return err
			}
			if s.seen[strings.Join(before, "\n")] = true; isFirst {
				offers, err = w.Offers()
				waiting = s.choose(from, offers, atFirst)
			}
			for isSpoilt := false; len(waiting) > 0 && !isSpoilt && err == nil; waiting = waiting[1:] {
				isSpoilt, err = s.try(w, waiting[0], before)
			}
			return err
		})
	}
	return offers, err
}

func (s *stateSearch) choose(from state, offers, atFirst []browser.Offer) (chosen []state) {
	known, kinds := map[crawl.Control]bool{}, map[string]int{}
	for _, offer := range atFirst {
		offer.Kind = "" // it goes by classes, which say what is open
		known[offer.Control] = true
	}
	for _, offer := range offers {
		next, plain := state{path: append(slices.Clip(from.path), offer)}, offer.Control
		isPassive := offer.Gesture == crawl.GestureHover || offer.Gesture == crawl.GestureFocus
		mayUse := isPassive || s.Explore == crawl.ExploreFully && acts.OfButton(offer.Label) == ""
		if plain.Kind = ""; known[plain] || !mayUse || s.isShared(next) {
			continue
		}
		if kinds[offer.Kind]++; kinds[offer.Kind] <= maxOfAKind {
			chosen = append(chosen, next)
		} else if !isPassive {
			s.left++
		}
	}
	return chosen
}

// try uses the last control of a state, and reports whether the page then shows anything else than before.
func (s *stateSearch) try(w *browser.Window, next state, before []string) (isSpoilt bool, err error) {
	if s.found >= maxStates || len(s.tried) >= maxTries {
		s.left++
		return false, nil
	}
	stayed, err := w.Try(next.path[len(next.path)-1].Control)
	now, textErr := textOf(w)
	if all := strings.Join(now, "\n"); stayed && !s.seen[all] {
		had := map[string]bool{}
		for _, text := range before {
			had[text] = true
		}
		next.brings = strings.Join(slices.DeleteFunc(slices.Clone(now), func(text string) bool { return had[text] }), "\n")
		if s.seen[all] = true; next.brings != "" {
			s.found++
		}
	}
	s.tried = append(s.tried, next)
	return !slices.Equal(before, now), cmp.Or(err, textErr)
}

// textOf returns a line for each block that a window shows.
func textOf(w *browser.Window) (lines []string, err error) {
	blocks, err := w.Blocks()
	for _, b := range blocks {
		lines = append(lines, cmp.Or(b.Text, fmt.Sprint(b.Box[2:])))
	}
	return lines, err
}
