package judge

import (
	"context"
	"iter"
	"net/http"
	"runtime"
	"slices"
	"sync"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/parallel"
	"github.com/sitekeep/sitekeep/internal/store"
)

// neighbourhood is how many pages in a row are compared to find their template.
const neighbourhood = 7

// A Harmed file is a good one whose address now gives a bad answer.
type Harmed struct {
	// Before is its entry as it was.
	Before crawl.Entry
	Harm   Harm
	// Said and Says are the start of its text as it was, and of what the site now gives.
	Said, Says string

	hasSameSource bool
}

// Harms compares the ledger with a version, and returns the good files that bad answers would replace.
func Harms(ctx context.Context, s *store.Store, version int) ([]Harmed, error) {
	var mu sync.Mutex
	var found findings
	judgeOne := func(ctx context.Context, r replacement) error {
		j, err := r.judge(ctx, s)
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		found.add(r, j)
		return nil
	}
	err := parallel.Each(ctx, runtime.NumCPU(), replacements(ctx, s, version), judgeOne)
	if err != nil {
		return nil, err
	}
	return withTheirData(s, version, found.harmed())
}

// withTheirData adds the changed data of the pages whose source is the same, since that is what harmed them.
func withTheirData(s *store.Store, version int, harmed []Harmed) ([]Harmed, error) {
	needed := map[string]Harmed{}
	for _, h := range harmed {
		if r := h.Before.Rendering; r != nil && h.hasSameSource {
			for _, link := range r.Links {
				if link.Role.Has(crawl.Data) {
					needed[link.Key] = h
				}
			}
		}
	}
	for _, h := range harmed {
		delete(needed, h.Before.Key)
	}
	if len(needed) == 0 {
		return harmed, nil
	}
	for pair, err := range s.Pairs(version, store.Live) {
		if err != nil {
			return nil, err
		}
		if page, isNeeded := needed[pair.Before.Key]; isNeeded && pair.Change() == crawl.Changed {
			harmed = append(harmed, Harmed{Before: pair.Before, Harm: EmptiesPage, Said: page.Said, Says: page.Says})
		}
	}
	return harmed, nil
}

// replacements yields each good answer of a version whose address now gives another.
func replacements(ctx context.Context, s *store.Store, version int) iter.Seq2[replacement, error] {
	return func(yield func(replacement, error) bool) {
		var pages []*neighbour    // the latest ones
		var waiting []replacement // for enough neighbours
		release := func() bool {
			for _, r := range waiting {
				r.neighbours = slices.Clone(pages)
				if !yield(r, nil) {
					return false
				}
			}
			waiting = nil
			return true
		}
		for pair, err := range s.Pairs(version, store.Live) {
			var now crawl.Entry
			if err == nil {
				now, err = follow(ctx, s, pair.Now)
			}
			if err != nil {
				yield(replacement{}, err)
				return
			}
			if isKeptPage(pair.Before) {
				pages = append(pages[max(0, len(pages)-neighbourhood+1):], newNeighbour(ctx, s, pair.Before))
			}
			if isReplaced(pair.Before, now) {
				waiting = append(waiting, replacement{before: pair.Before, now: now})
			}
			if len(pages) == neighbourhood && !release() {
				return
			}
		}
		release()
	}
}

// isReplaced reports whether a good answer has given way to another, or to a refusal. After any other failure, such
// as a 404 or a 503, the good file stays in the copy by itself.
func isReplaced(before, now crawl.Entry) bool {
	good, answer := before.Kept(), now.Response
	switch {
	case good == nil || answer == nil || now.Visit == nil || now.Visit.Pass <= before.Visit.Pass:
		return false
	case answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden:
		return answer.Failure != nil
	case answer.Digest == "" || answer.Held != nil:
		return false
	}
	return answer.Digest != good.Digest || before.Shown() != now.Shown()
}

// findings gathers the judgements of an update, to find the answers that stand for many.
type findings struct {
	suspects []suspect
	// newTemplate holds the lines that pages have gained while they kept their own text, as in a redesign.
	newTemplate map[phrase]bool
}

type suspect struct {
	before        crawl.Entry
	hasSameSource bool
	judgement
}

func (f *findings) add(r replacement, j judgement) {
	if j.harm != "" || j.isSuspect {
		f.suspects = append(f.suspects, suspect{r.before, r.before.Kept().Digest == r.now.Response.Digest, j})
		return
	}
	if f.newTemplate == nil {
		f.newTemplate = map[phrase]bool{}
	}
	for _, l := range j.added {
		f.newTemplate[hash(l.text)] = true
	}
}

// harmed returns the files that are harmed by themselves, and those that differed and now all say the same.
func (f *findings) harmed() (harmed []Harmed) {
	gists := make([]phrase, len(f.suspects))
	formerly := map[phrase]map[phrase]bool{} // for each gist, what its pages said before
	for i, s := range f.suspects {
		news := slices.DeleteFunc(s.added, func(l line) bool { return f.newTemplate[hash(l.text)] })
		if len(news) == 0 && !s.keptNothing { // it was only cut short
			continue
		}
		gists[i] = gistOf(news, s.before.Key)
		if formerly[gists[i]] == nil {
			formerly[gists[i]] = map[phrase]bool{}
		}
		formerly[gists[i]][s.was] = true
	}
	for i, s := range f.suspects {
		if s.harm == "" && len(formerly[gists[i]]) > 1 {
			s.harm = SameForAll
		}
		if s.harm != "" {
			harmed = append(harmed, Harmed{s.before, s.harm, s.said, s.says, s.hasSameSource})
		}
	}
	return harmed
}
