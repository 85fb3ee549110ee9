// Package frontier decides which of a site's links are fetched, and in which order. It tells finite from endless, and
// not good from junk: a lost page costs more than a hundred wasted requests.
//
// What a page lists is fetched. A server can also make addresses without end, such as sort orders, filters and
// calendars. Those are put in groups by what their links change, and a group is cut once its pages have stopped
// bringing anything new. Each cut is tested with a sample before it stands.
//
// The crawl goes in rounds. A [Frontier] reads all the pages of one round in a fixed order, and chooses the next. So
// its choices do not depend on timing, and any number of frontiers that are told the same agree.
package frontier

import (
	"cmp"
	"slices"
	"strings"
)

// A Link is an address that a page leads to. T is what the crawl needs in order to visit it.
type Link[T any] struct {
	Task T      `json:"task"`
	Key  string `json:"key"`
	// Variant tells apart the links to one address that each need a visit. One with a smaller Depth needs another.
	Variant int    `json:"variant,omitempty"`
	Depth   int    `json:"depth,omitempty"`
	Label   string `json:"label,omitempty"`
	// IsWanted exempts it from cutting.
	IsWanted bool `json:"wanted,omitempty"`
	// NoFollow says that the site advises robots against it, or does not show it to readers.
	NoFollow bool `json:"noFollow,omitempty"`
	// IsRevealed says that the page showed it only after a control was used.
	IsRevealed bool `json:"revealed,omitempty"`
}

// A Page is what one visit brought.
type Page[T any] struct {
	// Number is that of its [Pick], or 0 for a visit that needed none, such as a frame's.
	Number  int       `json:"number,omitempty"`
	Key     string    `json:"key"`
	Content Content   `json:"content"`
	Links   []Link[T] `json:"links,omitempty"`
	IsStart bool      `json:"start,omitempty"`
	// IsFile says that the server has it on its disk. Files come to an end, however alike they are.
	IsFile bool `json:"file,omitempty"`
	// Redirects says that its one link is where it leads.
	Redirects bool `json:"redirects,omitempty"`
}

// A Pick is a decision about a link.
type Pick[T any] struct {
	Task T
	// Number counts the picks from 1. It is 0 for one that is not to be fetched.
	Number int
	// Shape is such as "/forum/*?reply&topic".
	Shape string
	// IsNamed says that its label is on no earlier link, as an article's title is.
	IsNamed bool
	// IsCut says that it is left out on the evidence of others. With a Twin, that page is taken to be the same.
	IsCut bool
	Twin  string
}

// roundSize bounds the pages that are in memory at once.
const roundSize = 500

// A Frontier chooses the rounds of one crawl. It is not safe for concurrent use.
type Frontier[T any] struct {
	memory     memory
	sections   sections
	parameters parameters

	known map[string]*known // by address, with its parameters in order
	paths map[string]bool   // those that are fetched under some query
	// plain holds the new addresses without a query that this round's pages link to. They go before any with one.
	plain    map[string]bool
	wanted   []*candidate[T]
	groups   map[groupID]*group[T]
	inOrder  []*group[T]
	respelt  []Pick[T] // addresses that differ from known ones only in the order of their parameters
	underWay map[int]*candidate[T]
	// coming holds the essence of each address with a query that is under way.
	coming map[string]bool
	round  []Pick[T]
	picks  int
	// spare is how many views may still be fetched for the reader's convenience.
	spare int
}

// spareViews lets a small site keep all its sort orders and filters. Each page that brings something adds one more.
const spareViews = 50

// New returns a frontier that knows nothing.
func New[T any]() *Frontier[T] {
	return &Frontier[T]{
		memory:     newMemory(),
		sections:   sections{},
		parameters: newParameters(),
		known:      map[string]*known{},
		paths:      map[string]bool{},
		groups:     map[groupID]*group[T]{},
		underWay:   map[int]*candidate[T]{},
		coming:     map[string]bool{},
		spare:      spareViews,
	}
}

// Next takes all the pages of a round, and returns the next round. With nothing left it returns none.
//
// Plain addresses go before their views, so that a view cannot take the credit for what a list shows.
func (f *Frontier[T]) Next(pages []Page[T]) []Pick[T] {
	f.readAll(pages)
	f.round, f.respelt = f.respelt, nil
	f.pickWanted()
	for steps := 1; steps <= mostSteps && (steps == 1 || len(f.underWay) == 0); steps++ {
		f.pickFromOpenGroups(steps)
	}
	for _, lastResort := range []func(){f.pickSpareViews, f.pickTests, f.cutRest} {
		if len(f.underWay) == 0 {
			lastResort()
		}
	}
	return f.round
}

func (f *Frontier[T]) readAll(pages []Page[T]) {
	slices.SortFunc(pages, func(a, b Page[T]) int {
		return cmp.Or(
			cmp.Compare(a.Number, b.Number),
			cmp.Compare(a.Key, b.Key),
			cmp.Compare(len(a.Links), len(b.Links)),
		)
	})
	f.plain = map[string]bool{}
	for _, page := range pages {
		if page.IsStart {
			f.memory.learnTemplate(page.Content)
		}
		for _, link := range page.Links {
			if !strings.Contains(link.Key, "?") && f.known[link.Key] == nil {
				f.plain[link.Key] = true
			}
		}
	}
	for i := range pages {
		f.read(&pages[i])
	}
	clear(f.underWay)
	clear(f.coming)
}

func (f *Frontier[T]) pickWanted() {
	for len(f.wanted) > 0 && len(f.underWay) < roundSize {
		c := f.wanted[0]
		f.wanted[0], f.wanted = nil, f.wanted[1:]
		if c.known == nil || !c.known.isPicked {
			f.pick(c)
		}
	}
}

func (f *Frontier[T]) pick(c *candidate[T]) {
	if c.known != nil {
		c.known.isPicked = true
		f.paths[c.address.place()] = true
		f.parameters.claim(c.address)
	}
	if len(c.address.pairs) > 0 {
		f.coming[f.essenceOf(c)] = true
	}
	f.picks++
	f.underWay[f.picks] = c
	f.round = append(f.round, Pick[T]{Task: c.Task, Number: f.picks, Shape: c.shape(), IsNamed: c.isNamed})
}

// Waiting returns the links that have not been decided about.
func (f *Frontier[T]) Waiting() (tasks []T) {
	all := slices.Clone(f.wanted)
	for _, g := range f.inOrder {
		all = append(all, g.waiting...)
	}
	for _, c := range all {
		if c.known == nil || !c.known.isPicked {
			tasks = append(tasks, c.Task)
		}
	}
	return tasks
}

// Promising counts the waiting links that will probably be fetched.
func (f *Frontier[T]) Promising() int {
	n := len(f.wanted)
	for _, g := range f.inOrder {
		if g.fruitful > 1 && g.barren == 0 {
			n += len(g.waiting)
		}
	}
	return n
}
