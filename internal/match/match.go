// Package match picks the stored request that is nearest to a new one. It does no I/O.
//
// A wrong answer is worse than none, and nothing is judged by how it looks. The stored requests with the same
// method and path are the evidence: a field that told two of their answers apart, as in id=7 and id=8, must agree.
// One that never did, such as a token or a width, may differ. The copy's runtime has the same policy, in
// internal/replay/runtime/match.js, and testdata/examples.json holds the two equal.
package match

import (
	"maps"
	"slices"
	"strings"
)

// A Candidate is a stored request.
type Candidate struct {
	Fields Fields `json:"fields"`
	// Content is the same for candidates that got the same answer.
	Content string `json:"content"`
	// Nonces name the fields that held a reading of the clock or a random number. An answer
	// that changed together with them may only have changed with time, so they are no evidence.
	Nonces []string `json:"nonces,omitempty"`
}

// Nearest returns the index of the candidate that may answer a request, or -1.
func Nearest(fields Fields, candidates []Candidate) int {
	if i := slices.IndexFunc(candidates, func(c Candidate) bool { return maps.Equal(c.Fields, fields) }); i >= 0 {
		return i
	}
	free := freeFields(candidates)
	telling := map[string]bool{}
	best, fewest, isTied := -1, 0, false
	for i, c := range candidates {
		doubts := slices.DeleteFunc(
			differences(fields, c.Fields),
			func(name string) bool { return slices.Contains(free, name) },
		)
		key := strings.Join(doubts, "\n")
		if _, known := telling[key]; !known {
			_, telling[key] = evidence(candidates, doubts, free)
		}
		switch {
		case telling[key] || len(doubts) > 0 && !bodiesAreAlike(fields, c.Fields):
		case best < 0 || len(doubts) < fewest:
			best, fewest, isTied = i, len(doubts), false
		case len(doubts) == fewest && fewest > 0 && c.Content != candidates[best].Content:
			isTied = true
		}
	}
	if isTied {
		return -1
	}
	return best
}

// freeFields returns the nonces, and the fields that were seen to change while the answer did not.
func freeFields(candidates []Candidate) []string {
	var nonces []string
	all := Fields{}
	for _, c := range candidates {
		nonces = append(nonces, c.Nonces...)
		maps.Copy(all, c.Fields)
	}
	nonces = slices.Compact(slices.Sorted(slices.Values(nonces)))
	free := slices.Clone(nonces)
	for name := range all {
		if compared, telling := evidence(candidates, []string{name}, nonces); compared && !telling {
			free = append(free, name)
		}
	}
	return free
}

// evidence compares the candidates that differ only in some fields, or in ignored ones too.
// It reports whether there were any, and whether their answers ever differed.
func evidence(candidates []Candidate, names, ignored []string) (compared, telling bool) {
	type group struct {
		values, content              string
		valuesDiffer, contentsDiffer bool
	}
	groups := map[string]group{}
	for _, c := range candidates {
		others := c.Fields.text(
			func(name string) bool { return !slices.Contains(names, name) && !slices.Contains(ignored, name) },
		)
		values := c.Fields.text(func(name string) bool { return slices.Contains(names, name) })
		g, known := groups[others]
		if !known {
			g = group{values: values, content: c.Content}
		}
		g.valuesDiffer = g.valuesDiffer || values != g.values
		g.contentsDiffer = g.contentsDiffer || c.Content != g.content
		groups[others] = g
		compared, telling = compared || g.valuesDiffer, telling || g.valuesDiffer && g.contentsDiffer
	}
	return compared, telling
}

// bodiesAreAlike reports whether two bodies have the same fields, of which one at least agrees.
// Otherwise a comment that a reader posts could get the answer to a listing.
func bodiesAreAlike(a, b Fields) bool {
	isBody := func(name string) bool { return name[0] == ':' }
	namesOf := func(f Fields) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return !isBody(name) })
	}
	names := namesOf(a)
	agrees := func(name string) bool { return a[name] == b[name] }
	return slices.Equal(names, namesOf(b)) && (len(names) == 0 || slices.ContainsFunc(names, agrees))
}

func differences(a, b Fields) []string {
	var names []string
	for _, pair := range [][2]Fields{{a, b}, {b, a}} {
		for name, value := range pair[0] {
			if other, has := pair[1][name]; !has || other != value {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
