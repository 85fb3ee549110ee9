package frontier

import (
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// aList is how many links of one kind on a page make a list.
const aList = 3

// known is what has been decided about an address.
type known struct {
	key      string // the first of its spellings
	visits   []visit
	best     class // that a link to it has had
	steps    int8  // of that link
	isPicked bool
	isCut    bool // it was picked only to be left out
}

// A visit is one that a link has asked for.
type visit struct {
	spelling       uint32
	variant, depth int
}

// A candidate is a link that waits, with what its page said for it.
type candidate[T any] struct {
	Link[T]
	known   *known
	address address
	// pattern is that of its path, such as "/forum/*".
	pattern string
	// changes are the parameters that its page's address lacks, each like "sort=date". move is as in [groupID].
	changes []string
	move    string
	steps   int
	// isView says that it is its page's own address with something added or changed.
	isView  bool
	isNamed bool
	isRow   bool
	isTool  bool
	// isOnBarrenPage says that its page brought nothing.
	isOnBarrenPage bool
	// group is the one that it waits in. source is that of its page, if the page brought nothing itself.
	group, source *group[T]
}

// read judges a page, and takes in its links.
func (f *Frontier[T]) read(page *Page[T]) {
	pick := f.underWay[page.Number]
	if pick == nil {
		pick = &candidate[T]{address: parse(page.Key)}
		f.paths[pick.address.place()] = true
		if k := f.knownOf(page.Key); k.key == page.Key {
			k.best = listed
		}
	}
	if page.Redirects {
		f.follow(page, pick)
		return
	}
	pattern := f.sections.patternOf(pick.address)
	isFruitful := f.memory.add(page.Content, pattern, pick.steps > 1) || page.IsFile || page.IsStart
	if !page.Content.isEmpty() {
		f.parameters.compare(pick.address, pattern, page.Content.gist())
	}
	f.note(pick, isFruitful)
	f.offer(f.gather(page, pick), pick, isFruitful)
}

// note counts a page for the groups that led to it.
func (f *Frontier[T]) note(pick *candidate[T], isFruitful bool) {
	if isFruitful && pick.steps <= 1 {
		f.spare++
	}
	if isFruitful && pick.source != nil { // a page that only leads somewhere is worth that
		pick.source.credit()
	}
	if !isFruitful {
		f.parameters.spend(pick.address, pick.changes)
	}
	if g := pick.group; g != nil {
		g.tried++
		g.barren++
		if isFruitful {
			g.credit()
		}
	}
}

// follow has a redirect's target stand in for it.
func (f *Frontier[T]) follow(page *Page[T], pick *candidate[T]) {
	for _, link := range page.Links {
		k, isNew := f.admit(link)
		if !isNew && k.isPicked {
			continue
		}
		next := *pick
		next.Link = link
		next.address = parse(link.Key)
		next.known = nil
		k.best = listed
		k.isPicked = k.isPicked || k.key == link.Key
		f.wanted = append(f.wanted, &next)
		return
	}
	f.note(pick, false)
}

func (f *Frontier[T]) knownOf(key string) *known {
	id := inOrder(key)
	if f.known[id] == nil {
		f.known[id] = &known{key: key}
	}
	return f.known[id]
}

// admit returns what is known of a link's address, and whether the link asks for a visit that no other has.
func (f *Frontier[T]) admit(link Link[T]) (k *known, isNew bool) {
	k = f.knownOf(link.Key)
	v := visit{variant: link.Variant, depth: link.Depth}
	if link.Key != k.key {
		v.spelling = weburl.Hash(link.Key)
	}
	isSame := func(other visit) bool { return other.spelling == v.spelling && other.variant == v.variant }
	i := slices.IndexFunc(k.visits, isSame)
	switch {
	case i < 0:
		k.visits = append(k.visits, v)
	case v.depth < k.visits[i].depth:
		k.visits[i] = v
	default:
		return k, false
	}
	return k, true
}

// gather returns the links of a page that are yet to be decided about.
func (f *Frontier[T]) gather(page *Page[T], from *candidate[T]) (links []*candidate[T]) {
	for _, link := range page.Links {
		k, isNew := f.admit(link)
		if k.isCut && isNew && link.Key == k.key { // as when a menu leads where its form did: it is judged again
			*k = known{key: k.key, visits: k.visits}
		}
		switch {
		case link.Key != k.key && isNew:
			f.respelt = append(f.respelt, Pick[T]{Task: link.Task, Twin: k.key})
		case link.Key != k.key:
		case !k.isPicked && k.best != listed:
			c := &candidate[T]{Link: link, known: k, address: parse(link.Key)}
			f.sections.note(c.address)
			links = append(links, c)
		case isNew: // it is fetched anyway, and now in one more role
			f.wanted = append(f.wanted, &candidate[T]{Link: link, address: parse(link.Key)})
		}
	}
	alike := map[string]int{}
	for _, c := range links {
		f.relate(c, from)
		alike[c.move]++
	}
	for _, c := range links {
		c.isRow = alike[c.move] >= aList && !c.isView
	}
	f.parameters.noteChoices(withQueries(links), f.sections)
	return links
}

func withQueries[T any](links []*candidate[T]) (addresses []address) {
	for _, c := range links {
		if len(c.address.pairs) > 0 {
			addresses = append(addresses, c.address)
		}
	}
	return addresses
}

// relate works out what a link changes in the address of its page.
func (f *Frontier[T]) relate(c, from *candidate[T]) {
	to, here := c.address, from.address
	c.pattern = f.sections.patternOf(to)
	c.isTool = IsTool(to.key)
	isHere := func(pair string) bool { return slices.Contains(here.pairs, pair) }
	c.changes = to.pairs
	if to.place() == here.place() {
		c.changes = slices.DeleteFunc(slices.Clone(to.pairs), isHere)
		// From ?forum=3, the link ?topic=9 is another page. ?forum=3&sort=date is a view.
		c.isView = len(c.changes) < len(to.pairs) || len(here.pairs) == 0 || namesOf(to.pairs) == namesOf(here.pairs)
	}
	c.move = to.Host + c.pattern + namesOf(c.changes)
	carriesAlong := slices.ContainsFunc(to.pairs, isHere)
	switch {
	case len(to.pairs) == 0, !c.isView && !carriesAlong:
		c.steps = 1
	case c.move == from.move: // as from page 2 to page 3
		c.steps = from.steps
	case len(here.pairs) == 0:
		c.steps = 1
	default:
		c.steps = min(max(from.steps, 1)+1, mostSteps)
	}
	if c.IsRevealed && len(to.pairs) > 0 { // the control was a step too, as when a toolbar writes ?theme=dark&size=2
		c.steps = min(c.steps+1, mostSteps)
	}
}

// offer puts each link of a page where it is to wait.
func (f *Frontier[T]) offer(links []*candidate[T], from *candidate[T], isFruitful bool) {
	// Of several links to a new path, the one with the fewest parameters is to stand for it.
	slices.SortStableFunc(links, func(a, b *candidate[T]) int { return len(a.address.pairs) - len(b.address.pairs) })
	for _, c := range links {
		standsBack := len(c.address.pairs) > 0 && !c.isView && f.plain[c.address.place()]
		c.isNamed = !c.NoFollow && !standsBack && f.memory.addLabel(c.Label, c.isView || c.steps > 1)
		if !isFruitful {
			c.source, c.isOnBarrenPage = from.group, true
		}
		id := f.groupOf(c)
		isNewPath := len(c.address.pairs) == 0 || !f.paths[c.address.place()]
		if c.IsWanted || isFruitful && id.class >= aView && !c.NoFollow && !standsBack && (isNewPath || c.isNamed) {
			id.class = listed
		}
		if k := c.known; id.class < k.best || id.class == k.best && int8(c.steps) >= k.steps {
			continue
		}
		c.known.best, c.known.steps = id.class, int8(c.steps)
		if id.class != listed {
			f.enqueue(c, id)
			continue
		}
		f.paths[c.address.place()] = true
		f.wanted = append(f.wanted, c)
	}
}

// groupOf returns the group that a link belongs in, by all that is known now.
func (f *Frontier[T]) groupOf(c *candidate[T]) groupID {
	id := groupID{class: aView, move: c.move, steps: c.steps}
	isHidden := c.NoFollow && c.Label == "" // as a feed is
	isNewPath := len(c.address.pairs) == 0 || !f.paths[c.address.place()]
	hasNewValue, counts := f.parameters.newValue(c.address, c.changes)
	isOnContent := c.steps == 1 && !c.isOnBarrenPage
	switch {
	case c.isTool:
		id.class = aTool
	case f.twinOf(c) != "", len(c.address.pairs) > 0 && f.coming[f.essenceOf(c)]:
		id.class = aTwin
	case !isHidden && (isNewPath || c.isNamed || counts || c.isRow && c.steps == 1 || hasNewValue && isOnContent):
		id.class = aLead
	case c.steps == 1:
		id.label = strings.ToLower(withoutDigits(c.Label))
	}
	return id
}

func (f *Frontier[T]) twinOf(c *candidate[T]) string {
	if len(c.address.pairs) == 0 {
		return ""
	}
	return f.parameters.twinOf(c.address, f.sections.patternOf(c.address))
}

func (f *Frontier[T]) essenceOf(c *candidate[T]) string {
	return f.parameters.essenceOf(c.address, f.sections.patternOf(c.address))
}

// shape returns what a user is told that a link shares with others.
func (c *candidate[T]) shape() string {
	if c.pattern == "" {
		return ""
	}
	return c.pattern + namesOf(c.address.pairs)
}
