package archive

// This file chooses the memento that answers a request.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/match"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// lacking says why the archive has no answer to a request, in words that go on from "the archive".
func lacking(format string, args ...any) error {
	return &crawl.Failure{
		Outcome: crawl.Dead,
		Rule:    crawl.RuleArchive,
		Reason:  "the archive " + fmt.Sprintf(format, args...),
	}
}

func isLacking(err error) bool {
	failure, ok := errors.AsType[*crawl.Failure](err)
	return ok && failure.Rule == crawl.RuleArchive
}

// Anchor reads what web archives list for some start addresses. If At is zero, it becomes the time of the first one's
// latest good capture.
func (a *Archive) Anchor(ctx context.Context, starts []string) error {
	for _, remote := range a.remote {
		for _, address := range starts {
			if err := remote.list(ctx, address); err != nil {
				return err
			}
		}
	}
	if !a.At.IsZero() {
		return nil
	}
	a.At = time.Now()
	if len(a.remote) > 0 { // files are taken as they are, with the latest of each address
		if answer, when, err := a.Answer(ctx, crawl.Request{URL: starts[0], Role: crawl.Start}); err == nil {
			a.At = when
			return answer.Body.Close()
		}
	}
	return nil
}

// Spell returns the one of some spellings of an address that the files have, or else the last.
func (a *Archive) Spell(spellings ...string) string {
	for _, address := range spellings {
		if slices.ContainsFunc(a.at(placeOf(address)),
			func(m *memento) bool { return weburl.Split(m.url).Origin() == weburl.Split(address).Origin() }) {
			return address
		}
	}
	return spellings[len(spellings)-1]
}

// maxOpened bounds the mementos that are opened in search of a good one, and maxCandidates those that a script's
// request is matched with.
const maxOpened, maxCandidates = 20, 5000

// Answer implements [fetch.Archive]. A memento that is an error or a parked page gives way to the nearest good one.
func (a *Archive) Answer(ctx context.Context, req crawl.Request) (*http.Response, time.Time, error) {
	for _, remote := range a.remote {
		if err := remote.look(ctx, req); err != nil {
			return nil, time.Time{}, err
		}
	}
	candidates := a.candidates(req)
	if len(candidates) == 0 {
		return nil, time.Time{}, lacking("does not have it")
	}
	// A domain may have been parked for hundreds of captures, so the steps grow. Then they close in on the nearest good
	// one.
	var best *http.Response
	var firstErr error
	bad, good := -1, len(slices.DeleteFunc(slices.Clone(candidates), func(m *memento) bool { return m.status >= 400 }))
	for n, i := 0, 0; n < maxOpened && bad+1 < good; n++ {
		answer, err := a.openIfGood(ctx, req, candidates[i], candidates)
		if ctx.Err() != nil || err != nil && !isLacking(err) && len(a.remote) > 0 {
			return nil, time.Time{}, cmp.Or(ctx.Err(), err)
		}
		firstErr = cmp.Or(firstErr, err)
		if answer == nil {
			bad = i
		} else if good = i; best != nil {
			_ = best.Body.Close()
		}
		best = cmp.Or(answer, best)
		if best != nil {
			i = (bad + good) / 2
		} else {
			i = min(max(i+1, 2*i-4), good-1)
		}
	}
	if best != nil {
		return best, time.Unix(candidates[good].time, 0), nil
	}
	m := candidates[0]
	answer, err := m.open(ctx, m)
	if err == nil && (answer.StatusCode == http.StatusPartialContent || leadsBack(req, answer)) {
		_ = answer.Body.Close()
		err = cmp.Or(firstErr, lacking("has only a redirect to the same address"))
	}
	return answer, time.Unix(m.time, 0), err
}

// candidates returns the mementos that may answer a request, the nearest in time first, and errors last.
func (a *Archive) candidates(req crawl.Request) []*memento {
	key := weburl.ParseRequestKey(req.Key())
	a.mu.Lock()
	all := slices.Clone(a.byAddress[addressOf(req.URL)])
	place := a.byPlace[placeOf(req.URL)]
	if req.Role.Has(crawl.Resource|crawl.Data) && (all == nil || key.Method != "") {
		all = slices.Clone(place[:min(len(place), maxCandidates)])
	}
	a.mu.Unlock()
	if key.Method == http.MethodHead &&
		!slices.ContainsFunc(all, func(m *memento) bool { return m.method == key.Method }) {
		key.Method = ""
	}
	all = slices.DeleteFunc(all, func(m *memento) bool { return m.method != key.Method })
	forScript := key.Vary != ""
	key.Vary = ""
	wanted := match.FieldsOf(key, req.Body)
	known := make([]match.Candidate, len(all))
	for i, m := range all {
		fields := m.fields()
		known[i] = match.Candidate{Fields: fields, Content: strconv.FormatUint(cmp.Or(m.digest, uint64(i)), 16),
			Nonces: fields.Nonces(time.Unix(m.time, 0))}
	}
	if req.Role.Has(crawl.Resource | crawl.Data) { // for a reader, another query is another page
		if i := match.Nearest(wanted, known, match.AskingOf(key, wanted)); i >= 0 {
			wanted = known[i].Fields
		}
	}
	var found []*memento
	for i, m := range all {
		if maps.Equal(known[i].Fields, wanted) {
			found = append(found, m)
		}
	}
	if slices.ContainsFunc(found, func(m *memento) bool { return m.forScript == forScript }) {
		found = slices.DeleteFunc(found, func(m *memento) bool { return m.forScript != forScript })
	}
	rank := func(m *memento) []int64 {
		distance, isError, isOtherSpelling := max(m.time-a.At.Unix(), a.At.Unix()-m.time), int64(0), int64(1)
		if m.status >= 400 {
			isError = 1
		} else if m.status >= 300 { // in one crawl, an address may redirect for a cookie before it gives its page
			distance += 24 * 60 * 60
		}
		if weburl.Key(m.url) == key.Address {
			isOtherSpelling = 0
		}
		return []int64{isError, distance, isOtherSpelling}
	}
	slices.SortStableFunc(found, func(a, b *memento) int { return slices.Compare(rank(a), rank(b)) })
	return found
}

// openIfGood returns a memento's answer, or nil if another may be better.
func (a *Archive) openIfGood(
	ctx context.Context,
	req crawl.Request,
	m *memento,
	all []*memento,
) (*http.Response, error) {
	answer, err := m.open(ctx, m)
	if err != nil {
		return nil, err
	}
	if answer.StatusCode == http.StatusPartialContent {
		_ = answer.Body.Close()
		return joinRanges(ctx, all)
	}
	if answer.StatusCode >= 400 || answer.StatusCode == http.StatusNotModified ||
		leadsBack(req, answer) || len(all) > 1 && a.isParked(m, answer) {
		return nil, answer.Body.Close()
	}
	declared, _ := mediatype.Parse(answer.Header.Get("Content-Type"))
	if weburl.Split(m.url).Host != weburl.Split(req.URL).Host && req.Role.IsPage() &&
		mediatype.IsPage(declared) && answer.StatusCode == http.StatusOK {
		_ = answer.Body.Close() // its links lead to its own host, with or without www
		return &http.Response{
			StatusCode: http.StatusMovedPermanently,
			Header:     http.Header{"Location": {m.url}},
			Body:       http.NoBody,
		}, nil
	}
	return answer, nil
}

// leadsBack reports whether an answer redirects to the address that was asked for, as that of another spelling of it
// may.
func leadsBack(req crawl.Request, answer *http.Response) bool {
	location := answer.Header.Get("Location")
	to, ok := weburl.Resolve(req.URL, location)
	return answer.StatusCode/100 == 3 && location != "" && ok && weburl.Key(to) == weburl.Key(req.URL)
}
