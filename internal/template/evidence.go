package template

import (
	"iter"
	"maps"
	"slices"
	"sync"
)

// Need is how much of a browser a page needs.
type Need int

// The needs.
const (
	Nothing Need = iota
	Loading
	Exploring
)

const (
	// A kind must have brought nothing on idleKind pages in a row, and each trait of a page on idleTrait.
	// Each time that one did bring something adds penalty to that, up to mostIdle.
	idleKind, idleTrait, penalty, mostIdle = 12, 2, 3, 40
	// maxRemembered bounds the traits and addresses of a kind, and the kinds. Beyond it nothing more is spared.
	maxRemembered = 100_000
)

// A record says how one trait has fared in each step of sparing: first in exploring, and then in loading.
type record [2]struct{ idle, fruitful uint16 }

func (r record) isSpent(step int, least uint16) bool {
	return r[step].idle >= min(least+penalty*r[step].fruitful, mostIdle)
}

func (r record) after(step int, brought bool) record {
	if r[step].idle = min(r[step].idle+1, mostIdle); brought {
		r[step].idle, r[step].fruitful = 0, min(r[step].fruitful+1, mostIdle)
	}
	return r
}

type kind[Page any] struct {
	record
	traits map[uint64]record
	// parts say how new names with a part, such as "post" of "post-417", have fared.
	parts     map[uint64]record
	addresses map[uint64]bool // that its pages have brought
	scripts   map[string]bool // the addresses that LearnScript was given
	unread    []func() []byte // the scripts whose words are not yet among words
	words     Words
	spared    []Page
	isRefuted bool
}

// note records for a kind, and for each trait of one of its pages, whether that page brought something.
func (k *kind[Page]) note(t Traits, step int, brought bool) {
	k.record = k.after(step, brought)
	update := func(records map[uint64]record, keys iter.Seq[uint64]) {
		for key := range keys {
			if r, isKnown := records[key]; isKnown || len(records) < maxRemembered {
				records[key] = r.after(step, brought)
			}
		}
	}
	parts := Words{}
	for name, words := range t.names {
		if tried := k.traits[name][step]; tried.idle+tried.fruitful == 0 {
			for _, part := range words[1:] {
				parts[part] = true
			}
		}
	}
	update(k.parts, maps.Keys(parts))
	update(k.traits, maps.Keys(t.marks))
	update(k.traits, maps.Keys(t.names))
}

// Evidence gathers what pages have brought. The zero Evidence is ready for use, and is safe for concurrent use.
type Evidence[Page any] struct {
	mu    sync.Mutex
	kinds map[uint64]*kind[Page]
	// addresses are those that scripts have brought on pages of any kind.
	addresses map[uint64]bool
}

// kindOf returns the evidence for a page's kind, or nil if there are too many kinds.
func (e *Evidence[Page]) kindOf(t Traits) *kind[Page] {
	if e.kinds == nil {
		e.kinds, e.addresses = map[uint64]*kind[Page]{}, map[uint64]bool{}
	}
	if e.kinds[t.kind] == nil && len(e.kinds) < maxRemembered {
		e.kinds[t.kind] = &kind[Page]{
			traits: map[uint64]record{}, parts: map[uint64]record{},
			addresses: map[uint64]bool{}, scripts: map[string]bool{}, words: Words{},
		}
	}
	return e.kinds[t.kind]
}

// NeedOf returns what a page needs, going by the pages of its kind so far.
func (e *Evidence[Page]) NeedOf(t Traits) Need {
	e.mu.Lock()
	defer e.mu.Unlock()
	k := e.kinds[t.kind]
	if k == nil || k.isRefuted || !k.isSpent(0, idleKind) {
		return Exploring
	}
	for _, read := range k.unread {
		k.words.Add(string(read()))
	}
	k.unread = nil
	isInScript := func(word uint64) bool { return k.words[word] || t.words[word] }
	for step, need := range []Need{Exploring, Loading} {
		isSpent := k.isSpent(step, idleKind) && (need == Exploring || !k.words[t.name])
		for mark := range t.marks {
			isSpent = isSpent && k.traits[mark].isSpent(step, idleTrait)
		}
		mayMatter := func(word uint64) bool { return isInScript(word) && !k.parts[word].isSpent(step, idleKind) }
		for name, words := range t.names {
			counts := isInScript(words[0]) || slices.ContainsFunc(words[1:], mayMatter)
			isSpent = isSpent && (!counts || k.traits[name].isSpent(step, idleTrait))
		}
		if !isSpent {
			return need
		}
	}
	return Nothing
}

// Spare notes a page that got less than exploring, which a later [Evidence.Refute] gives back. It returns false if that has come already.
func (e *Evidence[Page]) Spare(t Traits, page Page) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	k := e.kinds[t.kind]
	k.spared = append(k.spared, page)
	return !k.isRefuted
}

// Refute ends all sparing of a kind, since a sample has brought something after all, and returns the pages that were spared.
func (e *Evidence[Page]) Refute(t Traits) (spared []Page) {
	e.mu.Lock()
	defer e.mu.Unlock()
	k := e.kinds[t.kind]
	spared, k.spared, k.isRefuted = k.spared, nil, true
	return spared
}

// Learn takes the addresses that loading or exploring a page brought beyond its markup, and reports whether any is new.
// What loading brought must be new to the page's kind, since a page that is not rendered is given the requests of another of its kind.
// What exploring brought must be new to the site, whose kinds may share a menu or a search.
func (e *Evidence[Page]) Learn(t Traits, by Need, addresses []string) (isNew bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	k := e.kindOf(t)
	if k == nil {
		return false
	}
	if len(k.addresses) > maxRemembered {
		k.isRefuted = true
		return false
	}
	for _, address := range addresses {
		h := hash(address)
		isNew = isNew || !k.addresses[h] && (by == Loading || !e.addresses[h])
		k.addresses[h] = true
		if len(e.addresses) < maxRemembered {
			e.addresses[h] = true
		}
	}
	k.note(t, int(Exploring-by), isNew)
	return isNew
}

// LearnScript takes a file that a page has asked for, before [Evidence.Learn] is told of that page.
// read returns the file if it is a script, or data that one goes by.
// It is called at most once, when the kind could first be spared.
func (e *Evidence[Page]) LearnScript(t Traits, address string, read func() []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if k := e.kindOf(t); k != nil && !k.isRefuted && !k.scripts[address] && len(k.scripts) < maxRemembered {
		k.scripts[address], k.unread = true, append(k.unread, read)
	}
}
