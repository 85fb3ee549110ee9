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
func (a *Archive) Answer(ctx context.Context, req crawl.Request) (*http.Response, crawl.Capture, error) {
	var candidates []*memento
	var firstErr error
	// A web archive's index is slow, so it is asked only if the nearest capture will not do.
	for _, isThorough := range []bool{false, true}[:1+min(len(a.remote), 1)] {
		for _, remote := range a.remote {
			if err := remote.look(ctx, req, isThorough); err != nil {
				return nil, crawl.Capture{}, err
			}
		}
		candidates = a.candidates(req)
		if len(candidates) == 0 {
			return nil, crawl.Capture{}, lacking("does not have it")
		}
		answer, m, err := a.nearestGood(ctx, req, candidates, len(a.remote) > 0 && !isThorough)
		if answer != nil {
			return answer, a.captureOf(m, candidates), nil
		}
		if ctx.Err() != nil || err != nil && !isLacking(err) && len(a.remote) > 0 {
			return nil, crawl.Capture{}, cmp.Or(ctx.Err(), err)
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return a.lastResort(ctx, req, candidates[0], firstErr)
}

// lastResort opens a memento that is not known to be good. why is what kept it from being, if that was an error.
func (a *Archive) lastResort(
	ctx context.Context, req crawl.Request, m *memento, why error,
) (*http.Response, crawl.Capture, error) {
	capture := crawl.Capture{Time: time.Unix(m.time, 0)}
	answer, err := m.open(ctx, m)
	switch {
	case err != nil:
		return nil, capture, err
	case a.era.bars(m, answer):
		err = lacking("has it only from %s, when the start page was another site's or had been remade", dateOf(m.time))
	case answer.StatusCode == http.StatusPartialContent || leadsBack(req, answer):
		err = cmp.Or(why, lacking("has only a redirect to the same address"))
	default:
		return answer, capture, nil
	}
	return nil, capture, cmp.Or(err, answer.Body.Close())
}

// nearestGood returns no answer if none is good. With mayBeMore, the candidates may not be all that there are.
//
// A domain may have been parked for hundreds of captures, so the steps grow.
// Once a good capture is found, they close in on the nearest good one.
func (a *Archive) nearestGood(
	ctx context.Context, req crawl.Request, candidates []*memento, mayBeMore bool,
) (best *http.Response, _ *memento, firstErr error) {
	isHopeless := func(m *memento) bool { return m.status >= 400 || a.era.isAfter(m) && m.isPage() }
	hopeful := slices.DeleteFunc(slices.Clone(candidates), isHopeless)
	bad, good := -1, len(hopeful)
	for n, i := 0, 0; n < maxOpened && bad+1 < good; n++ {
		answer, err := a.openIfGood(ctx, req, hopeful[i], candidates, mayBeMore)
		if ctx.Err() != nil || err != nil && !isLacking(err) && len(a.remote) > 0 {
			firstErr = cmp.Or(ctx.Err(), err)
			break
		}
		firstErr = cmp.Or(firstErr, err)
		switch {
		case answer == nil:
			bad = i
		case best != nil:
			_ = best.Body.Close()
			fallthrough
		default:
			best, good = answer, i
		}
		if best != nil {
			i = (bad + good) / 2
		} else {
			i = min(max(i+1, 2*i-4), good-1)
		}
	}
	if best == nil {
		return nil, nil, firstErr
	}
	return best, hopeful[good], nil
}

func (a *Archive) distanceOf(m *memento) int64 { return max(m.time-a.At.Unix(), a.At.Unix()-m.time) }

const day = 24 * 60 * 60

func dateOf(seconds int64) string { return time.Unix(seconds, 0).UTC().Format(time.DateOnly) }

// captureOf says when a memento was made, and whether a nearer one of another day was passed over for it.
func (a *Archive) captureOf(m *memento, candidates []*memento) crawl.Capture {
	capture := crawl.Capture{Time: time.Unix(m.time, 0)}
	nearest := slices.MinFunc(candidates, func(x, y *memento) int {
		return cmp.Compare(a.distanceOf(x), a.distanceOf(y))
	})
	if a.distanceOf(m)-a.distanceOf(nearest) > day && isSpelledAlike(m.url, nearest.url) {
		const format = "it is the capture of %s, since that of %s is an error or not the site's"
		capture.Substitution = fmt.Sprintf(format, dateOf(m.time), dateOf(nearest.time))
	}
	return capture
}

// candidates returns the mementos that may answer a request, the nearest in time first, and errors last.
func (a *Archive) candidates(req crawl.Request) []*memento {
	key := weburl.ParseRequestKey(req.Key())
	a.mu.Lock()
	all := slices.Clone(a.byAddress[addressOf(req.URL)])
	place := a.byPlace[placeOf(req.URL)]
	needsMatching := key.Method != ""
	// For a reader, another query is another page.
	if req.Role.Has(crawl.Resource|crawl.Data) && (all == nil || key.Method != "") {
		all, needsMatching = slices.Clone(place[:min(len(place), maxCandidates)]), true
	}
	a.mu.Unlock()
	hasMethod := func(m *memento) bool { return m.method == key.Method }
	if key.Method == http.MethodHead && !slices.ContainsFunc(all, hasMethod) {
		key.Method = ""
	}
	found := slices.DeleteFunc(all, func(m *memento) bool { return !hasMethod(m) })
	forScript := key.Vary != ""
	key.Vary = ""
	if needsMatching {
		found = matching(key, req.Body, found)
	}
	if slices.ContainsFunc(found, func(m *memento) bool { return m.forScript == forScript }) {
		found = slices.DeleteFunc(found, func(m *memento) bool { return m.forScript != forScript })
	}
	last := func(holds bool) int64 {
		if holds {
			return 1
		}
		return 0
	}
	rank := func(m *memento) []int64 {
		// In one crawl, an address may redirect for a cookie before it gives its page.
		distance := a.distanceOf(m) + day*last(m.status/100 == 3)
		return []int64{
			last(m.status >= 400), last(a.era.isAfter(m)), last(!isSpelledAlike(m.url, req.URL)), distance,
			last(weburl.Key(m.url) != key.Address),
		}
	}
	slices.SortStableFunc(found, func(a, b *memento) int { return slices.Compare(rank(a), rank(b)) })
	return found
}

// matching returns the mementos of the request that is nearest to a script's.
func matching(key weburl.RequestKey, body []byte, all []*memento) (found []*memento) {
	wanted := match.FieldsOf(key, body)
	known := make([]match.Candidate, len(all))
	for i, m := range all {
		known[i].Fields = m.fields()
		known[i].Content = strconv.FormatUint(cmp.Or(m.digest, uint64(i)), 16)
		known[i].Nonces = known[i].Fields.Nonces(time.Unix(m.time, 0))
	}
	nearest := match.Nearest(wanted, known, match.AskingOf(key, wanted))
	for i, m := range all {
		if nearest >= 0 && maps.Equal(known[i].Fields, known[nearest].Fields) {
			found = append(found, m)
		}
	}
	return found
}

// openIfGood returns a memento's answer, or nil if another may be better.
func (a *Archive) openIfGood(
	ctx context.Context, req crawl.Request, m *memento, all []*memento, mayBeMore bool,
) (*http.Response, error) {
	answer, err := m.open(ctx, m)
	if err != nil {
		return nil, err
	}
	if answer.StatusCode == http.StatusPartialContent {
		_ = answer.Body.Close()
		return joinRanges(ctx, all)
	}
	if answer.StatusCode >= 400 || answer.StatusCode == http.StatusNotModified || leadsBack(req, answer) ||
		a.era.bars(m, answer) || (len(all) > 1 || mayBeMore) && a.isParked(m, answer) {
		return nil, answer.Body.Close()
	}
	if to := ownSpelling(req, m, answer); to != "" {
		header := http.Header{"Location": {to}, "Access-Control-Allow-Origin": {"*"}}
		moved := &http.Response{StatusCode: http.StatusMovedPermanently, Header: header, Body: http.NoBody}
		return moved, answer.Body.Close()
	}
	return answer, nil
}

// ownSpelling returns where a request is to be led, if the archive spells its address otherwise. So the file is saved
// once, and the links of /news/ are not read as those of /news.
func ownSpelling(req crawl.Request, m *memento, answer *http.Response) string {
	asked, own := weburl.Split(req.URL), weburl.Split(m.url)
	switch {
	case answer.StatusCode != http.StatusOK || req.Method != "":
		return ""
	case asked.Host != own.Host && req.Role.IsPage() && isPage(answer):
		return m.url
	case !isSpelledAlike(req.URL, m.url) && addressOf(req.URL) == addressOf(m.url):
		return asked.Origin() + own.Path + own.Query
	}
	return ""
}

func isPage(answer *http.Response) bool {
	declared, _ := mediatype.Parse(answer.Header.Get("Content-Type"))
	return mediatype.IsPage(declared)
}

// leadsBack reports whether an answer redirects to the address that was asked for.
// The capture of another spelling of that address may do so.
func leadsBack(req crawl.Request, answer *http.Response) bool {
	location := answer.Header.Get("Location")
	to, ok := weburl.Resolve(req.URL, location)
	return answer.StatusCode/100 == 3 && location != "" && ok && weburl.Key(to) == weburl.Key(req.URL)
}
