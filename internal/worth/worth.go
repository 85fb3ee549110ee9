// Package worth decides which of a site's links are worth a request.
//
// A server can make addresses without end: sort orders, filters, edit and diff views, calendars. Links are grouped by shape,
// each shape is sampled, and one whose pages bring nothing new is cut. No software is known by name.
//
// The crawl goes in rounds. A [Planner] reads all the pages of one round in a fixed order, and chooses the next. So its
// choices do not depend on timing, and any number of planners that are told the same agree.
package worth

import (
	"cmp"
	"slices"
)

// A Link is an address that a page leads to. T is what the crawl needs in order to visit it.
type Link[T any] struct {
	Task T      `json:"task"`
	Key  string `json:"key"`
	// Variant tells apart the links to one address that each need a visit, and Depth makes one with a smaller number need another.
	Variant int    `json:"variant,omitempty"`
	Depth   int    `json:"depth,omitempty"`
	Label   string `json:"label,omitempty"`
	// IsWanted exempts it from cutting. IsDownload does too, and puts it after all pages.
	IsWanted   bool `json:"wanted,omitempty"`
	IsDownload bool `json:"download,omitempty"`
	// NoFollow says that the site advises robots against it, or does not show it to readers.
	NoFollow bool `json:"noFollow,omitempty"`
	// Choice is what was chosen in the form that leads to it, if one does. Each is followed at least once.
	Choice string `json:"choice,omitempty"`
}

// A Finding is what one visit brought.
type Finding[T any] struct {
	// Number is that of its [Pick], or 0 for a visit that needed none, such as a frame's.
	Number int       `json:"number,omitempty"`
	Key    string    `json:"key"`
	Text   Text      `json:"text"`
	Links  []Link[T] `json:"links,omitempty"`
	Hints  Hints     `json:"hints,omitempty"`
}

// Hints are what a page or its server says of it.
type Hints uint8

// The hints.
const (
	// IsStart marks a start page. What it says of itself, any page may say and mean nothing by it.
	IsStart Hints = 1 << iota
	NoIndex
	NoFollow
	// AsksForText says that it has a text area or a password field.
	AsksForText
	// IsFile says that it has no query and was served with a date or a tag. Files come to an end.
	IsFile
	// Redirects says that its one link is where it leads.
	Redirects
	// IsTwinOfParent says that it is the page which links to it, under another address.
	IsTwinOfParent
)

// A Pick is a decision about a link.
type Pick[T any] struct {
	Task T
	// Number counts the picks from 1.
	Number int
	// Shape is such as "/forum/*?reply&topic".
	Shape string
	// IsNamed says that its label is on no other link, as an article's title is.
	IsNamed bool
	// IsCut says that it is not to be fetched.
	IsCut bool
	// Twin is the key of a page that is the same, if one is known.
	Twin string
}

// roundSize bounds the findings that are in memory at once.
const roundSize = 500

// A Planner chooses the rounds of one crawl. It is not safe for concurrent use.
type Planner[T any] struct {
	seen     *seen
	sections sections
	// usual are the start pages' hints, and usualForms the forms of their lines.
	usual      Hints
	usualForms map[uint32]bool

	known    map[string]*known // by address, with its parameters in order
	shapes   map[shapeID]*shape[T]
	inOrder  []*shape[T]
	wanted   []*candidate[T]
	last     []*candidate[T]
	twins    []Pick[T]
	underWay map[int]*candidate[T]
	picks    int
	// speculative counts, by host, the pages in a row that dry pages led to and that were dry too.
	speculative map[string]int
	// dry counts the dry pages with a query by host. Owed counts them by host and parameter, less what good pages have earned.
	dry, owed map[string]int
}

// known is what has been decided about an address.
type known struct {
	key      string // the first of its spellings
	visits   []visit
	standing standing // the best that a link to it has had
	isPicked bool
}

// A visit is one that a link has asked for.
type visit struct {
	spelling       uint32
	variant, depth int
}

func (v visit) isLike(other visit) bool {
	return v.spelling == other.spelling && v.variant == other.variant
}

// A candidate is a link that waits, with what its page said for it.
type candidate[T any] struct {
	Link[T]
	known         *known
	shape, parent *shape[T] // parent is set if the link's page was dry
	pattern       string
	from          string
	fromGist      uint32
	isNamed       bool
	// isRecord says that a page of worth has it in a list, or is of its shape.
	isRecord bool
	// isBranch says that a page of worth has it in a list, or among several pages numbered like itself. A lone "Next" is no branch.
	isBranch bool
}

// NewPlanner returns a planner that knows nothing.
func NewPlanner[T any]() *Planner[T] {
	return &Planner[T]{
		seen: newSeen(), sections: sections{}, usualForms: map[uint32]bool{}, known: map[string]*known{},
		shapes: map[shapeID]*shape[T]{}, underWay: map[int]*candidate[T]{}, speculative: map[string]int{},
		dry: map[string]int{}, owed: map[string]int{},
	}
}

// Next takes all the findings of a round, and returns the next one: titled links and shapes that are bringing something,
// then samples of the others, then downloads, and last all that is cut. With nothing left it returns none.
func (p *Planner[T]) Next(findings []Finding[T]) []Pick[T] {
	p.readAll(findings)
	round := p.twins
	p.twins = nil
	round = p.pickFrom(&p.wanted, roundSize, round)
	for _, proven := range []bool{true, false} {
		for _, s := range p.inOrder {
			if s.isProven() == proven {
				round = p.pickFrom(&s.waiting, min(roundSize-len(p.underWay), p.allowance(s)), round)
			}
		}
		if len(p.underWay) > 0 {
			return round
		}
	}
	if round = p.pickFrom(&p.last, len(p.last), round); len(round) > 0 {
		return round
	}
	return p.cutRest()
}

func (p *Planner[T]) readAll(findings []Finding[T]) {
	slices.SortFunc(findings, func(a, b Finding[T]) int {
		return cmp.Or(cmp.Compare(b.Hints&IsStart, a.Hints&IsStart), cmp.Compare(a.Number, b.Number), cmp.Compare(a.Key, b.Key),
			cmp.Compare(len(a.Links), len(b.Links)))
	})
	for i := range findings {
		p.read(&findings[i])
	}
	clear(p.underWay)
}

// pickFrom moves up to so many links from a queue to a round.
func (p *Planner[T]) pickFrom(queue *[]*candidate[T], most int, round []Pick[T]) []Pick[T] {
	for ; len(*queue) > 0 && most > 0; (*queue)[0], *queue = nil, (*queue)[1:] {
		c := (*queue)[0]
		if c.known != nil && c.known.isPicked {
			continue
		} else if c.known != nil {
			c.known.isPicked = true
		}
		if most--; c.shape != nil {
			p.expectDry(c.shape)
		}
		p.picks++
		p.underWay[p.picks] = c
		round = append(round, Pick[T]{Task: c.Task, Number: p.picks, Shape: c.pattern, IsNamed: c.isNamed})
	}
	return round
}

func (p *Planner[T]) cutRest() (round []Pick[T]) {
	for _, s := range p.inOrder {
		for _, c := range s.waiting {
			if c.known.isPicked {
				continue
			}
			pick := Pick[T]{Task: c.Task, Shape: c.pattern, IsCut: true}
			if c.known.isPicked = true; s.twins == s.tried && s.tried > 1 {
				pick.Twin = c.from
			}
			round = append(round, pick)
		}
		s.waiting = nil
	}
	return round
}

// Waiting returns the links that have not been decided about.
func (p *Planner[T]) Waiting() (tasks []T) {
	queues := [][]*candidate[T]{p.wanted, p.last}
	for _, s := range p.inOrder {
		queues = append(queues, s.waiting)
	}
	for _, c := range slices.Concat(queues...) {
		if c.known == nil || !c.known.isPicked {
			tasks = append(tasks, c.Task)
		}
	}
	return tasks
}

// Promising counts the waiting links that will probably be fetched.
func (p *Planner[T]) Promising() int {
	n := len(p.wanted) + len(p.last)
	for _, s := range p.inOrder {
		if s.isProven() {
			n += len(s.waiting)
		}
	}
	return n
}

// HintsTell reports whether noindex tells some pages from others. On a site that hides from all robots, it does not.
func (p *Planner[T]) HintsTell() bool { return p.usual&NoIndex == 0 }
