package archive

// This file settles the time of a copy from a web archive. A domain may have had several owners.

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/rewrite"
)

const (
	// grace is how long a site is taken to have lasted past the captures of its start page.
	// Deep pages are seldom captured.
	grace = 365 * day
	// enoughShared is how many of its files and links a start page must keep to be the same site's, if it has four
	// times as many. Two sites may both have /favicon.ico and /contact.html.
	enoughShared = 4
)

// An era is when a domain had the site that is being copied. The zero era has no bounds.
type era struct {
	// The start page was seen as it is in the copy from first to last. The site may have been there from begin to end.
	begin, first, last, end int64
}

func (e era) concerns(m *memento) bool {
	_, isRemote := m.record.(*wayback)
	return e.end != 0 && isRemote
}

func (e era) isAfter(m *memento) bool { return e.concerns(m) && m.time > e.end }

func (e era) has(m *memento) bool { return !e.concerns(m) || m.time >= e.begin && m.time <= e.end }

func (e era) isKnownAlive(m *memento) bool {
	return e.concerns(m) && m.time >= e.first-day && m.time <= e.last+day
}

// bars reports whether an answer may be a later owner's. A later picture is not: a new owner has other names.
func (e era) bars(m *memento, answer *http.Response) bool {
	return e.isAfter(m) && (isPage(answer) || answer.StatusCode/100 == 3)
}

// Anchor settles the time, and with lists reads what web archives have below the start addresses. If At is zero, it
// becomes the time of the first one's latest good capture. tell is given the pages of a list that are yet to be read.
func (a *Archive) Anchor(ctx context.Context, starts []string, lists bool, tell func(pagesLeft int)) error {
	isDated := !a.At.IsZero()
	a.At = cmp.Or(a.At, time.Now())
	if len(a.remote) == 0 || len(starts) == 0 { // files are taken as they are, with the latest of each address
		return nil
	}
	tell(0)
	for _, remote := range a.remote {
		if err := remote.readHistory(ctx, starts[0]); err != nil {
			return err
		}
	}
	req := crawl.Request{URL: starts[0], Role: crawl.Start}
	if answer, capture, err := a.Answer(ctx, req); err == nil {
		_ = answer.Body.Close()
		history := a.historyOf(req)
		if !isDated {
			a.At = capture.Time
			a.suggestDate(history)
		}
		a.era = a.eraAround(ctx, history, capture.Time.Unix())
	}
	for _, remote := range a.remote {
		for _, address := range starts {
			if lists {
				remote.list(ctx, address, tell)
			}
		}
	}
	return ctx.Err()
}

// historyOf returns the good captures of an address, the earliest first.
func (a *Archive) historyOf(req crawl.Request) []*memento {
	history := slices.DeleteFunc(a.candidates(req), func(m *memento) bool { return !m.isGood() })
	slices.SortFunc(history, func(x, y *memento) int { return cmp.Compare(x.time, y.time) })
	return history
}

// eraAround searches both ways for where the start page stops being like its capture at some time.
func (a *Archive) eraAround(ctx context.Context, history []*memento, at int64) era {
	own := slices.IndexFunc(history, func(m *memento) bool { return m.time == at })
	if own < 0 { // it redirects
		return era{a.At.Unix() - grace, at, at, max(at, a.At.Unix()) + grace}
	}
	marks := marksOf(ctx, history[own])
	isUnlike := func(m *memento) bool {
		if m.digest != 0 && m.digest == history[own].digest {
			return false
		}
		shared := slices.DeleteFunc(marksOf(ctx, m), func(mark string) bool { return !slices.Contains(marks, mark) })
		return len(shared) < min(enoughShared, 1+len(marks)/enoughShared)
	}
	later := own + sort.Search(len(history)-own-1, func(i int) bool { return isUnlike(history[own+1+i]) })
	earlier := own - sort.Search(own, func(i int) bool { return isUnlike(history[own-1-i]) })
	e := era{first: history[earlier].time, last: history[later].time}
	e.begin, e.end = min(e.first, a.At.Unix())-grace, max(e.last, a.At.Unix())+grace
	if earlier > 0 {
		e.begin = max(e.begin, history[earlier-1].time+1)
	}
	if later+1 < len(history) {
		e.end = min(e.end, history[later+1].time-1)
	}
	return e
}

// marksOf returns the other places on its own host that a page refers to.
func marksOf(ctx context.Context, m *memento) (marks []string) {
	answer, err := m.open(ctx, m)
	if err != nil {
		return nil
	}
	defer answer.Body.Close()
	source := rewrite.Source{URL: m.url, ContentType: cmp.Or(answer.Header.Get("Content-Type"), "text/html")}
	for _, ref := range rewrite.Parse(peek(answer), source).Refs {
		if place := placeOf(ref.URL); hostOf(place) == hostOf(placeOf(m.url)) && place != placeOf(m.url) {
			marks = append(marks, place)
		}
	}
	slices.Sort(marks)
	return slices.Compact(marks)
}

func hostOf(place string) string {
	host, _, _ := strings.Cut(place, "/")
	return host
}

// suggestDate tells in which years the start page changed. The site was most alive when it changed most.
func (a *Archive) suggestDate(history []*memento) {
	var years []string
	changes := map[int]int{}
	latest := map[int]int64{}
	busiest := 0
	for i, m := range history {
		if i > 0 && m.digest != 0 && m.digest == history[i-1].digest {
			continue
		}
		year := time.Unix(m.time, 0).UTC().Year()
		if changes[year] == 0 {
			years = append(years, strconv.Itoa(year))
		}
		changes[year]++
		latest[year] = m.time
		if changes[year] > changes[busiest] {
			busiest = year
		}
	}
	if len(years) > 1 {
		const format = "The copy is of %s. The start page changed in %s. If this is not the site that you knew, " +
			"try --at %s."
		a.notice(format, dateOf(a.At.Unix()), strings.Join(years, ", "), dateOf(latest[busiest]))
	}
}
