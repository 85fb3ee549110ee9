package capture

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// The rules by which a person leaves an address out.
const (
	// RuleMark is the rule of a [Mark].
	RuleMark = "mark"
	// RuleUnasked leaves out a link that nobody has accepted, in a copy that is made link by link.
	RuleUnasked = "unasked"
	// RuleOrphan takes out of the copy what only a page that has been taken out needed.
	RuleOrphan = "orphan"
)

// A Mark is the user's own decision about an address, which goes before the scope. It lifts neither robots.txt nor a safety rule.
type Mark struct {
	URL string `json:"url"`
	// Branch makes it cover every address below URL, which ends in a slash.
	Branch bool `json:"branch,omitempty"`
	// Copy is true to copy it, and false to keep it remote.
	Copy bool `json:"copy"`
	// Pages limits it to links and popups. What a page in the copy needs, such as a style sheet in that branch, then goes by other rules.
	Pages bool `json:"pages,omitempty"`
}

// Marks is a set of marks. The zero Marks is empty.
type Marks struct{ exact, branches map[string]Mark }

// NewMarks returns a set. A later mark on a branch replaces the earlier ones within it.
func NewMarks(marks []Mark) Marks {
	set := Marks{map[string]Mark{}, map[string]Mark{}}
	for _, mark := range marks {
		if mark.Branch {
			within := func(other string, _ Mark) bool { return strings.HasPrefix(other, weburl.Key(mark.URL)) }
			maps.DeleteFunc(set.exact, within)
			maps.DeleteFunc(set.branches, within)
		}
		set.Put(mark)
	}
	return set
}

func (m Marks) tableOf(mark Mark) map[string]Mark {
	if mark.Branch {
		return m.branches
	}
	return m.exact
}

// Put adds a mark to a set that [NewMarks] made. Narrower marks stand.
func (m Marks) Put(mark Mark) {
	mark.URL = weburl.Key(mark.URL)
	m.tableOf(mark)[mark.URL] = mark
}

// Remove takes away the mark with the same URL and Branch.
func (m Marks) Remove(mark Mark) { delete(m.tableOf(mark), weburl.Key(mark.URL)) }

// Has reports whether there is a mark with the same URL and Branch.
func (m Marks) Has(mark Mark) bool {
	_, found := m.tableOf(mark)[weburl.Key(mark.URL)]
	return found
}

// List returns the marks, in an order in which [NewMarks] gives the same set.
func (m Marks) List() []Mark {
	byURL := func(a, b Mark) int { return strings.Compare(a.URL, b.URL) }
	return append(slices.SortedFunc(maps.Values(m.branches), byURL), slices.SortedFunc(maps.Values(m.exact), byURL)...)
}

// Of returns what the nearest mark says about a link to a key, and whether there is one.
func (m Marks) Of(key string) (wanted, marked bool) { return m.For(key, Linked) }

// For is [Marks.Of] for a key that is wanted in some roles.
func (m Marks) For(key string, roles Role) (wanted, marked bool) {
	key = weburl.ParseRequestKey(key).Address
	isNeeded := roles.Has(Frame|Resource|Data) || !roles.leadsToPage(weburl.Split(key))
	if mark, found := m.exact[key]; found && (!mark.Pages || !isNeeded) {
		return mark.Copy, true
	}
	for end := len(key); end > 0 && len(m.branches) > 0; end = strings.LastIndexByte(key[:end-1], '/') + 1 {
		if mark, found := m.branches[key[:end]]; found && (!mark.Pages || !isNeeded) {
			return mark.Copy, true
		}
	}
	return false, false
}

// KeptRemote returns the refusal of an address that a mark keeps remote.
func KeptRemote() *Failure { return leftOut(RuleMark, "you marked it to stay remote") }

// markOf looks among the marks that the crawl began with and those that Ask has added.
// A page that the user gave, or that an accepted link redirects to, is covered by no branch.
func (c *Crawler) markOf(t Task) (wanted, marked bool) {
	c.bounds()
	c.marking.RLock()
	defer c.marking.RUnlock()
	if t.Accepted && !c.marks.Has(Mark{URL: t.Key}) {
		return true, true
	}
	if wanted, marked = c.marks.For(t.Key, t.Role); !wanted && (marked || c.OnlyAccepted) && c.isRoot(t.Key) {
		return true, true
	}
	return wanted, marked
}

func (c *Crawler) isRoot(key string) bool {
	return slices.ContainsFunc(c.Roots, func(root string) bool { return weburl.Key(root) == key })
}

// inScope returns why the scope, as the marks amend it, leaves a task out, or nil.
func (c *Crawler) inScope(t Task) *Failure {
	refusal := c.bounds().admit(t)
	switch wanted, marked := c.markOf(t); {
	case !marked || t.Role.Has(Start|Action|ImageMap):
		return refusal
	case !wanted:
		return KeptRemote()
	case t.Role.Has(Guess | Sitemap):
		return refusal
	}
	return nil
}

// Reaches reports whether a link to an address would be followed.
func (c *Crawler) Reaches(address string) bool {
	return c.inScope(Task{Key: weburl.Key(address), URL: address, Role: Linked}) == nil
}

// hold keeps a new link waiting until Ask has decided about it, and returns a refusal if nobody is there to ask.
// One link is asked about at a time, so that an answer for a branch covers the next.
func (c *Crawler) hold(ctx context.Context, t Task) (*Failure, error) {
	if c.Ask == nil && !c.OnlyAccepted || !t.Role.leadsToPage(weburl.Split(t.Key)) || t.Role.Has(Start) || t.Recorded ||
		strings.Contains(t.Key, writtenMark) || c.refuseAct(t) != nil || c.isRoot(t.Key) {
		return nil, nil
	}
	if _, marked := c.markOf(t); marked {
		return nil, nil
	}
	if t.Role.Has(Guess) { // nobody is asked about a wrong one
		if _, response, err := c.follow(ctx, t, nil); err != nil || response.Failure != nil || !mediatype.IsPage(response.Type) {
			return nil, err
		}
	}
	unlock, err := c.visiting.lock(ctx, "")
	if err != nil {
		return nil, err
	}
	defer unlock()
	inScope := c.bounds().admit(t) == nil
	switch _, marked := c.markOf(t); {
	case marked, !c.OnlyAccepted && c.wasKept(ctx, t.Key), c.Ask == nil && !inScope:
		return nil, nil
	case !c.NoRobots && inScope && c.Network.Allows(ctx, Request{URL: t.URL, From: t.Via}) != nil:
		return nil, nil // no answer could change that
	case c.Ask == nil:
		return leftOut(RuleUnasked, "this copy is made link by link, and nobody has accepted it"), nil
	}
	mark, err := c.Ask(ctx, t)
	if err == nil {
		c.marking.Lock()
		defer c.marking.Unlock()
		c.marks.Put(mark)
	}
	return nil, err
}
