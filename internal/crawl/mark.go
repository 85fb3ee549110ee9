package crawl

import (
	"maps"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Mark is the user's own decision about an address, which goes before the scope. It lifts neither robots.txt nor a
// safety rule.
type Mark struct {
	URL string `json:"url"`
	// Branch makes it cover every address below URL, which ends in a slash.
	Branch bool `json:"branch,omitempty"`
	// Copy is true to copy it, and false to keep it remote.
	Copy bool `json:"copy"`
	// Pages limits it to links and popups. What a page in the copy needs, such as a style sheet in that branch, then
	// goes by other rules.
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
	isNeeded := roles.Has(Frame|Resource|Data) || !roles.LeadsToPage(weburl.Split(key))
	if mark, found := m.exact[key]; found && (!mark.Pages || !isNeeded) {
		return mark.Copy, true
	}
	return m.ofBranchAround(key, isNeeded)
}

// OfBranch returns what the nearest mark on a branch says about one, whatever the mark of its own page.
func (m Marks) OfBranch(address string) (wanted, marked bool) {
	return m.ofBranchAround(weburl.Key(address), false)
}

func (m Marks) ofBranchAround(key string, isNeeded bool) (wanted, marked bool) {
	if !strings.HasSuffix(key, "/") { // /blog belongs to /blog/
		key += "/"
	}
	for end := len(key); end > 0 && len(m.branches) > 0; end = strings.LastIndexByte(key[:end-1], '/') + 1 {
		if mark, found := m.branches[key[:end]]; found && (!mark.Pages || !isNeeded) {
			return mark.Copy, true
		}
	}
	return false, false
}

// KeptRemote returns the refusal of an address that a mark keeps remote.
func KeptRemote() *Failure { return LeaveOut(RuleMark, "you marked it to stay remote") }
