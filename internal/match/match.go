// Package match picks the stored request that is nearest to a new one. It does no I/O.
//
// A wrong answer is worse than none, so a field may differ only on evidence: it held the clock, chance or the screen's
// size, or two values of it got one answer and the reader does not choose it. With no evidence either way, only a
// version, a token or the like may. The copy's runtime has the same policy, in internal/replay/runtime/match.js, and
// testdata/examples.json holds the two equal.
package match

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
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

// Asking is what is known of a new request besides its fields.
type Asking struct {
	// Free names the fields that hold the clock, chance or the screen's size, and Chosen those that a reader filled.
	Free, Chosen []string
	// IsFile says that its path names a static file, whose server ignores what is added to it.
	IsFile bool
}

// AskingOf describes a request that a page makes now, with no reader at hand.
func AskingOf(key weburl.RequestKey, fields Fields) Asking {
	named := mediatype.ByExtension(weburl.Split(key.Address).Ext())
	return Asking{Free: fields.Nonces(time.Now()), IsFile: named != "" && !mediatype.IsPage(named)}
}

// Nearest returns the index of the candidate that may answer a request, or -1.
func Nearest(fields Fields, candidates []Candidate, asking Asking) int {
	if i := slices.IndexFunc(candidates, func(c Candidate) bool { return maps.Equal(c.Fields, fields) }); i >= 0 {
		return i
	}
	isChosen := func(name string) bool { return slices.Contains(asking.Chosen, name) }
	free := slices.DeleteFunc(freeFields(candidates, asking.Free), isChosen)
	isFree := func(name string) bool { return slices.Contains(free, name) }
	telling := map[string]bool{}
	best, fewest, isTied := -1, 0, false
	for i, c := range candidates {
		doubts := slices.DeleteFunc(differences(fields, c.Fields), isFree)
		mayMatter := func(name string) bool {
			return isChosen(name) || !isIncidental(name, fields, c.Fields, asking.IsFile) ||
				namesAnother(name, fields[name], c, candidates)
		}
		if slices.ContainsFunc(doubts, mayMatter) {
			continue
		}
		key := strings.Join(doubts, "\n")
		if _, known := telling[key]; !known {
			_, telling[key] = evidence(candidates, doubts, free)
		}
		switch {
		case telling[key]:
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

// namesAnother reports whether a field's values are each one answer's own, and that asked for is not this candidate's.
// In ?f=7&t=2, t may be a topic and not a time.
func namesAnother(name, value string, c Candidate, candidates []Candidate) bool {
	owners := func(value string) (count int) {
		for _, other := range candidates {
			if stored, has := other.Fields[name]; has && stored == value {
				count++
			}
		}
		return count
	}
	return name[0] != '@' && owners(value) == 1 && owners(c.Fields[name]) == 1
}

// freeFields returns the nonces, and the fields that were seen to change while the answer did not.
func freeFields(candidates []Candidate, fresh []string) []string {
	nonces := slices.Clone(fresh)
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
