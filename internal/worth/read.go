package worth

import (
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// aList is how many links of one shape on a page make a list of records, or of filters.
const aList = 5

// minBranches is how many new links to pages that are numbered like it make a page part of a tree.
const minBranches = 3

// A reading is a page under judgement.
type reading[T any] struct {
	*Finding[T]
	address
	pick  *candidate[T]
	hints Hints // those that mean something on this site
	gist  uint32
	// offers are its links that have not been decided about.
	offers    []offer[T]
	alike     map[string]int // how many of them each list has
	branches  int            // those of them that are new, and differ from its own path only in a number
	hasTitles bool           // it has a link with a label that no page had
}

type offer[T any] struct {
	*candidate[T]
	address
	isNew bool
}

// listedAs returns what the links of one list share. A row of tabs, such as /log?id=7 and /diff?id=7, is no list,
// and nor are ?do=edit and ?do=history. Records whose labels differ in their words need no list: they have titles.
func (o offer[T]) listedAs() string {
	if o.Query == "" {
		return o.pattern
	}
	return o.Path + " " + o.pattern + " " + wordsOf(o.Label)
}

// read judges a page, and takes in its links.
func (p *Planner[T]) read(f *Finding[T]) {
	if f.Hints&IsStart != 0 {
		p.usual |= f.Hints & (NoIndex | NoFollow | AsksForText)
		for _, line := range f.Text.Lines {
			p.usualForms[line.Form] = line.Form != 0
		}
	}
	r := &reading[T]{Finding: f, address: parse(f.Key), pick: p.underWay[f.Number], hints: f.Hints &^ p.usual, gist: f.Text.gist()}
	if r.pick == nil {
		r.pick = &candidate[T]{isNamed: true}
		if k := p.knownOf(f.Key); k.key == f.Key {
			k.standing = wanted
		}
	}
	if f.Hints&Redirects != 0 {
		p.follow(r)
		return
	}
	// A server that answers any address with one page makes new ones from that page's relative links.
	isEcho := r.gist == r.pick.fromGist && len(f.Text.Lines) > 0 && r.refines(parse(r.pick.from))
	if isEcho {
		r.hints |= NoIndex | NoFollow
	}
	p.gather(r)
	p.group(r)
	isGood := p.isGood(r)
	if s := r.pick.shape; s != nil {
		if p.note(s, isGood); f.Hints&IsTwinOfParent != 0 {
			s.twins++
		}
	}
	if s := r.pick.parent; s != nil && isGood { // a page that only leads somewhere is worth that
		p.credit(s)
	}
	for _, pair := range r.pairs {
		if isGood {
			p.owed[r.Host+"?"+nameOf(pair)] -= goodPageEarns
		}
	}
	p.queue(r, isGood)
}

// follow has a redirect's target stand in for it.
func (p *Planner[T]) follow(r *reading[T]) {
	for _, link := range r.Links {
		k, isNew := p.admit(link)
		if isNew || !k.isPicked {
			next := *r.pick
			next.Link, next.known = link, nil
			if k.standing, p.wanted = wanted, append(p.wanted, &next); k.key == link.Key {
				k.isPicked = true
			}
			return
		}
	}
	if r.pick.shape != nil {
		p.note(r.pick.shape, false)
	}
}

func (p *Planner[T]) knownOf(key string) *known {
	id := inOrder(key)
	if p.known[id] == nil {
		p.known[id] = &known{key: key}
	}
	return p.known[id]
}

// admit returns what is known of a link's address, and whether the link asks for a visit that no other has.
func (p *Planner[T]) admit(link Link[T]) (k *known, isNew bool) {
	k = p.knownOf(link.Key)
	visit := visit{variant: link.Variant, depth: link.Depth}
	if link.Key != k.key {
		visit.spelling = weburl.Hash(link.Key)
	}
	i := slices.IndexFunc(k.visits, visit.isLike)
	switch {
	case i < 0:
		k.visits = append(k.visits, visit)
	case visit.depth < k.visits[i].depth:
		k.visits[i] = visit
	default:
		return k, false
	}
	return k, true
}

// gather finds the links that are yet to be decided about.
func (p *Planner[T]) gather(r *reading[T]) {
	for _, link := range r.Links {
		k, isNew := p.admit(link)
		isAdvised := !link.NoFollow && r.hints&NoFollow == 0
		isNamed := isAdvised && link.Label != "" && p.seen.add(aLabel, weburl.Hash(link.Label)) && p.isTitle(r, link)
		link.IsWanted = link.IsWanted || isAdvised && link.Choice != "" && p.seen.add(aLabel, weburl.Hash(link.Choice))
		switch r.hasTitles = r.hasTitles || isNamed; {
		case link.Key != k.key && isNew:
			p.twins = append(p.twins, Pick[T]{Task: link.Task, Twin: k.key})
		case link.Key != k.key:
		case !k.isPicked && k.standing != wanted:
			c := &candidate[T]{Link: link, known: k, from: r.Key, fromGist: r.gist, isNamed: isNamed}
			r.offers = append(r.offers, offer[T]{c, parse(link.Key), isNew})
		case isNew: // it is fetched anyway
			p.wanted = append(p.wanted, &candidate[T]{Link: link})
		}
	}
}

// isTitle reports whether a label that is new names a page. "February 2031" and "Red (17)" are new only by their numbers.
func (p *Planner[T]) isTitle(r *reading[T], link Link[T]) bool {
	to := parse(link.Key)
	isVariation := to.Path == r.Path || to.refines(r.address) && r.pick.shape != nil || p.sections.patternOf(to) == r.pick.pattern
	if !hasDigit(link.Label) || !isVariation && !IsDated(link.Key) {
		return true
	}
	words := wordsOf(link.Label)
	return words != "" && p.seen.add(aLabel, weburl.Hash(words))
}

// isGood reports whether a page brought something, and remembers what it says.
func (p *Planner[T]) isGood(r *reading[T]) bool {
	hasNewWords, hasNewLines := false, false
	for _, word := range r.Text.Words {
		hasNewWords = p.seen.add(aWord, word) || hasNewWords
	}
	for _, line := range r.Text.Lines {
		hasNewLines = p.seen.add(aLine, line.Hash) && !line.HasYear && !p.usualForms[line.Form] || hasNewLines
	}
	isNewRecord := func(o offer[T]) bool { return o.isNew && p.isInProvenList(r, o) }
	switch {
	case r.hasTitles, r.hints&NoFollow == 0 && slices.ContainsFunc(r.offers, isNewRecord):
		return true
	case r.hints&(NoIndex|IsTwinOfParent) != 0:
		return false
	case hasNewWords, r.pick.isNamed, r.hints&IsFile != 0:
		return true
	}
	// It has only new numbers, or old words in a new order. So has a catalogue's record, and so has "Editing Locks".
	filters := 0
	for _, o := range r.offers {
		if o.isNew && o.refines(r.address) {
			filters++
		}
	}
	isRecord := r.pick.isRecord || r.pick.shape != nil && r.pick.shape.isList && p.areRecords(r.address, r.pick.pattern)
	return (hasNewLines && isRecord || r.isNumberedPage()) && filters < aList && r.hints&AsksForText == 0 && !datesAPage(r.address)
}

// isNumberedPage reports whether a page says its own number, and is in a list or a tree of such pages. An endless pager is neither.
func (r *reading[T]) isNumberedPage() bool {
	namesPage := slices.ContainsFunc(r.Text.Lines, func(line Line) bool { return line.NamesPage })
	return namesPage && (r.pick.isBranch || r.branches >= minBranches)
}

// datesAPage is true of /2031/02 and /day?month=7, and not of /item/2031.
func datesAPage(a address) bool { return IsDated(strings.TrimRight(a.Path+a.Query, "0123456789")) }

// group finds the lists among a page's links.
func (p *Planner[T]) group(r *reading[T]) {
	for _, o := range r.offers {
		p.sections.note(o.address)
	}
	r.alike = map[string]int{}
	for _, o := range r.offers {
		o.pattern = p.sections.patternOf(o.address)
		if r.alike[o.listedAs()]++; o.isNew && o.Query == "" && !o.refines(r.address) && o.isNumberedLike(r.address) {
			r.branches++
		}
	}
}

// isInProvenList reports whether a link is one more record of a kind that has been worth fetching.
func (p *Planner[T]) isInProvenList(r *reading[T], o offer[T]) bool {
	return p.areRecords(o.address, o.pattern) && r.alike[o.listedAs()] >= aList && !o.NoFollow &&
		o.pattern != p.sections.patternOf(r.address)
}

// areRecords reports whether lists of such addresses have been worth fetching.
func (p *Planner[T]) areRecords(a address, pattern string) bool {
	s := p.shapes[shapeID{host: a.Host, pattern: pattern, standing: onGoodPage, kind: a.kind(), isList: true}]
	return s != nil && s.isProven()
}

// queue puts a page's links with others of their shapes.
func (p *Planner[T]) queue(r *reading[T], isGood bool) {
	own := p.sections.patternOf(r.address)
	for _, o := range r.offers {
		id := shapeID{host: o.Host, pattern: o.pattern, label: wordsOf(o.Label), standing: onGoodPage, kind: o.kind()}
		switch {
		case o.isNamed || o.IsWanted || o.IsDownload:
			id.standing = wanted
		case o.NoFollow || r.hints&NoFollow != 0:
			id.standing = advisedAgainst
		case !isGood:
			id.standing, o.parent = onDryPage, r.pick.shape
		}
		if id.standing <= o.known.standing {
			continue
		}
		isListed, isNext := r.alike[o.listedAs()] >= aList, o.pattern == own && o.isNumberedLike(r.address)
		o.known.standing, o.isRecord = id.standing, isGood && (isListed || isNext) && o.Choice == ""
		o.isBranch = isGood && (isListed || isNext && r.branches >= minBranches)
		if isListed {
			id.label, id.isList = "", o.Choice == ""
		} else if isNext && id.kind == withQuery {
			id.label, id.kind = "", chained
		}
		switch {
		case o.IsDownload:
			p.last = append(p.last, o.candidate)
		case id.standing == wanted:
			p.wanted = append(p.wanted, o.candidate)
		default:
			o.shape = p.shapeOf(id)
			o.shape.waiting = append(o.shape.waiting, o.candidate)
		}
	}
}
