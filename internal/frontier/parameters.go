package frontier

import (
	"regexp"
	"slices"
	"strings"
)

// parameters is what has been learned about the parameters of a site's addresses.
type parameters struct {
	// claimed holds each path with each of its fetched pairs, and spent each pair that has brought nothing somewhere.
	claimed, spent map[string]bool
	// pages has a fetched page for each address, for each address less one parameter, and for each path.
	pages map[string]fetched
	// effects go by the pattern of a path and the name of a parameter.
	effects map[string]*effect
}

type fetched struct {
	address address
	gist    uint64
}

// An effect is what a parameter has done to pages.
type effect struct {
	// none counts the times that it has changed nothing, and some those that a page with it was different.
	none, some int
	// isChoice says that readers are given a choice of its values.
	isChoice bool
}

func newParameters() parameters {
	return parameters{map[string]bool{}, map[string]bool{}, map[string]fetched{}, map[string]*effect{}}
}

// claim notes the values of an address that is fetched.
func (p parameters) claim(a address) {
	for _, pair := range a.pairs {
		p.claimed[a.place()+"?"+pair] = true
	}
}

// spend notes that changing some pairs has brought nothing.
func (p parameters) spend(a address, pairs []string) {
	for _, pair := range pairs {
		p.spent[a.Host+"?"+pair] = true
	}
}

var counter = regexp.MustCompile(`=-?\d+([-/_]\d+)*$`)

// newValue reports whether any of some pairs has yet to be fetched at an address's path, and whether such a one
// counts, as a page's number or a date does. Fetching each value once takes as many requests as there are values,
// where their combinations would have no end. A pair that has brought nothing, such as "print=1", is new nowhere.
func (p parameters) newValue(a address, pairs []string) (isNew, counts bool) {
	for _, pair := range pairs {
		if !p.claimed[a.place()+"?"+pair] && !p.spent[a.Host+"?"+pair] {
			isNew = true
			counts = counts || counter.MatchString(pair)
		}
	}
	return isNew, counts
}

func (p parameters) effectOf(a address, pattern, name string) *effect {
	id := a.Host + pattern + "?" + name
	if p.effects[id] == nil {
		p.effects[id] = &effect{}
	}
	return p.effects[id]
}

// noteChoices finds the parameters in which alone two links of one page differ, as the days of a calendar do.
// Such a parameter is never dropped, even if most of its pages say "Nothing today".
func (p parameters) noteChoices(links []address, s sections) {
	values := map[string]string{}
	for _, a := range links {
		for _, pair := range a.pairs {
			rest := a.without(nameOf(pair))
			if other, isThere := values[rest+" "+nameOf(pair)]; isThere && other != pair {
				p.effectOf(a, s.patternOf(a), nameOf(pair)).isChoice = true
			}
			values[rest+" "+nameOf(pair)] = pair
		}
	}
}

// compare learns from the pages that differ from a fetched one only in some parameters.
func (p parameters) compare(a address, pattern string, gist uint64) {
	twin := p.twinOf(a, pattern)
	ids := []string{a.place()}
	for _, pair := range a.pairs {
		ids = append(ids, a.without(nameOf(pair)))
	}
	ids = append(ids, a.without(), p.essenceOf(a, pattern))
	var compared []string
	for _, id := range ids {
		other, isThere := p.pages[id]
		if !isThere {
			p.pages[id] = fetched{a, gist}
			continue
		}
		if slices.Contains(compared, other.address.Query) {
			continue
		}
		compared = append(compared, other.address.Query)
		names := differingNames(a, other.address)
		for _, name := range names {
			e := p.effectOf(a, pattern, name)
			if other.gist == gist {
				e.none++
			} else if len(names) == 1 || other.address.key == twin {
				e.some++
			}
		}
	}
}

// isIdle reports whether a parameter changes nothing. Two loads of one page may differ too, as when a picture comes
// late, so a long run of equal pages outweighs one that was not.
func (p parameters) isIdle(a address, pattern, name string) bool {
	e := p.effects[a.Host+pattern+"?"+name]
	return e != nil && !e.isChoice && e.none >= shortPatience+e.some*longPatience
}

// essenceOf returns an address without the parameters that have never changed a page.
func (p parameters) essenceOf(a address, pattern string) string {
	var idle []string
	for _, pair := range a.pairs {
		if p.isIdle(a, pattern, nameOf(pair)) {
			idle = append(idle, nameOf(pair))
		}
	}
	return a.without(idle...)
}

// twinOf returns a fetched address that differs from one only in parameters that have never changed a page, or "".
func (p parameters) twinOf(a address, pattern string) string {
	other, isThere := p.pages[p.essenceOf(a, pattern)]
	matters := func(name string) bool { return !p.isIdle(a, pattern, name) }
	if !isThere || slices.ContainsFunc(differingNames(a, other.address), matters) {
		return ""
	}
	return other.address.key
}

// differingNames returns the names of the parameters in which two addresses differ.
func differingNames(a, b address) (names []string) {
	for _, pair := range slices.Concat(a.pairs, b.pairs) {
		if slices.Contains(a.pairs, pair) != slices.Contains(b.pairs, pair) {
			names = append(names, nameOf(pair))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// without returns an address less some parameters, with the others in order.
func (a address) without(names ...string) string {
	if len(names) == 0 {
		return inOrder(a.key)
	}
	isNamed := func(pair string) bool { return slices.Contains(names, nameOf(pair)) }
	pairs := slices.DeleteFunc(slices.Clone(a.pairs), isNamed)
	if len(pairs) == 0 {
		return a.place()
	}
	return inOrder(a.place() + "?" + strings.Join(pairs, "&"))
}
