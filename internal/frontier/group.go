package frontier

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

const (
	// longPatience is how many pages in a row may bring nothing where the next may yet be a record: a calendar has
	// empty years, and a list has empty rows.
	longPatience = 100
	// shortPatience is the same for links that only combine what has been fetched, such as a filter under a sort order.
	shortPatience = 4
	// mostSteps is where counting ends. Views of views of views are all alike.
	mostSteps = 3
)

// A class says how much speaks for a link.
type class int8

const (
	// aTool is a view that well-known software is known to make, such as a wiki's edit form.
	aTool class = iota + 1
	// aTwin differs from a fetched address only in parameters that have never changed a page.
	aTwin
	// aView has nothing in its address that a fetched one lacks.
	aView
	// aLead has a new path or a new value, or is a row of a list.
	aLead
	// listed is fetched whatever others like it have brought.
	listed
)

// A groupID is what the links of one group share.
type groupID struct {
	class class
	// move is the pattern of their paths with the parameters that they change, such as "example.com/forum/*?sort".
	move string
	// label tells "Edit" from "Comments", where the move does not.
	label string
	// steps counts the different moves that lead to them from a plain page.
	steps int
}

// A group is links that stand or fall together.
type group[T any] struct {
	groupID
	waiting []*candidate[T]
	// fruitful counts the pages that brought something, and barren those since the last that did.
	tried, fruitful, barren int
	// isTested says that a sample has been fetched since the group last brought something.
	isTested bool
}

func (f *Frontier[T]) enqueue(c *candidate[T], id groupID) {
	if f.groups[id] == nil {
		f.groups[id] = &group[T]{groupID: id}
		f.inOrder = append(f.inOrder, f.groups[id])
	}
	c.group = f.groups[id]
	c.group.waiting = append(c.group.waiting, c)
}

// patience returns how many barren pages in a row close a group.
func (g *group[T]) patience() int {
	switch {
	case g.class == aLead:
		return longPatience
	case g.class != aView:
		return 0
	case g.steps == 1 && g.fruitful > 1: // the first page of any kind brings its own template
		return longPatience
	}
	return shortPatience
}

// allowance returns how many more of a group's links to fetch before looking again. It starts small, and doubles.
func (g *group[T]) allowance() int {
	if g.barren == 0 && g.fruitful > 1 {
		return g.tried
	}
	return min(g.patience()-g.barren, max(shortPatience, g.tried))
}

// credit notes that a page of the group brought something, or led to one that did.
func (g *group[T]) credit() {
	g.fruitful++
	g.barren, g.isTested = 0, false
}

// pickFromOpenGroups takes from the groups that are so many steps from a plain page: from leads, and else from views.
func (f *Frontier[T]) pickFromOpenGroups(steps int) {
	for _, class := range []class{aLead, aView} {
		if class == aView && len(f.underWay) > 0 {
			return
		}
		for i := 0; i < len(f.inOrder); i++ { // picking may add groups
			if g := f.inOrder[i]; g.steps == steps && g.class == class {
				f.pickFrom(g, min(g.allowance(), roundSize-len(f.underWay)))
			}
		}
	}
}

// pickFrom moves up to so many links from a group to the round, and returns how many it did.
func (f *Frontier[T]) pickFrom(g *group[T], most int) (picked int) {
	for picked < most && len(g.waiting) > 0 {
		c := g.waiting[0]
		g.waiting[0], g.waiting = nil, g.waiting[1:]
		if c.known.isPicked {
			continue
		}
		if id := f.groupOf(c); id.class < g.class { // as when another link has taken its new value meanwhile
			f.enqueue(c, id)
			continue
		}
		f.pick(c)
		picked++
	}
	return picked
}

// pickSpareViews fetches views that bring nothing new, but that a reader may click: the nearest first, and from each
// group in turn. Views of views are fetched only if all can be, since a reader would hardly hit on a few of thousands.
func (f *Frontier[T]) pickSpareViews() {
	for steps := 1; steps < mostSteps && len(f.underWay) == 0; steps++ {
		var groups []*group[T]
		waiting := 0
		for _, g := range f.inOrder {
			if g.steps == steps && g.class == aView {
				g.dropPicked()
				groups = append(groups, g)
				waiting += len(g.waiting)
			}
		}
		if steps > 1 && waiting > f.spare {
			return
		}
		for _, g := range groups {
			f.spare -= f.pickFrom(g, min(shortPatience, f.spare))
		}
	}
}

// dropPicked forgets the links whose addresses have been picked from another group.
func (g *group[T]) dropPicked() {
	g.waiting = slices.DeleteFunc(g.waiting, func(c *candidate[T]) bool { return c.known.isPicked })
}

// pickTests fetches a sample of each group that is about to be cut. A hash chooses it, so every run picks the same.
func (f *Frontier[T]) pickTests() {
	f.releaseFalseTwins()
	for _, g := range f.inOrder {
		if g.isTested || g.class == aTool {
			continue
		}
		g.dropPicked()
		g.isTested = len(g.waiting) > 0
		sample := slices.Clone(g.waiting)
		slices.SortFunc(sample, func(a, b *candidate[T]) int { return cmp.Compare(a.address.hash(), b.address.hash()) })
		for _, c := range sample[:bits.Len(uint(len(sample)))] { // 4 of 10, and 10 of 1,000
			if !c.known.isPicked {
				f.pick(c)
			}
		}
	}
}

// releaseFalseTwins puts the twins whose parameter has since changed a page back among the other links.
func (f *Frontier[T]) releaseFalseTwins() {
	for _, g := range f.inOrder {
		if g.class != aTwin {
			continue
		}
		g.waiting = slices.DeleteFunc(g.waiting, func(c *candidate[T]) bool {
			id := f.groupOf(c)
			if id.class != aTwin {
				f.enqueue(c, id)
				c.group.isTested = false
			}
			return id.class != aTwin
		})
	}
}

func (f *Frontier[T]) cutRest() {
	for _, g := range f.inOrder {
		for _, c := range g.waiting {
			if !c.known.isPicked {
				c.known.isPicked, c.known.isCut = true, true
				f.round = append(f.round, Pick[T]{Task: c.Task, Shape: c.shape(), IsCut: true, Twin: f.twinOf(c)})
			}
		}
		g.waiting = nil
	}
}

// hash leaves out the host, whose port may differ from run to run.
func (a address) hash() uint32 { return weburl.Hash(a.Path + a.Query) }
