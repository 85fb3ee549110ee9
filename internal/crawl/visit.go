package crawl

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sitekeep/sitekeep/internal/acts"
)

// Task is an address to visit, with how the crawl came to it.
type Task struct {
	Key  string `json:"key"`
	URL  string `json:"url"`
	Role Role   `json:"role"`
	// Via is the address of the document or redirect that led here.
	Via   string `json:"via,omitempty"`
	Label string `json:"label,omitempty"`
	// Act is what asking for it would do on the server, if anything.
	Act acts.Kind `json:"act,omitempty"`
	// Depth counts the links from a start page.
	Depth int `json:"depth,omitempty"`
	// Nesting counts the frames, popups, resources and redirects since the last link.
	Nesting int `json:"nesting,omitempty"`
	// Chain counts the links just before this one whose addresses differ from it only in their numbers.
	Chain int `json:"chain,omitempty"`
	// Name is, for a guess that is tried from the folder of each page that runs a script, the string in that script.
	// Base is that folder.
	Name string `json:"name,omitempty"`
	Base string `json:"base,omitempty"`
	// Folder is, for a script, its data or a movie, the folder of the page that uses it.
	Folder string `json:"folder,omitempty"`
	// NoFollow is as in [Link].
	NoFollow bool `json:"noFollow,omitempty"`
	// IsRevealed says that its page led to it only after a control was used.
	IsRevealed bool `json:"revealed,omitempty"`
	// Accepted says that a link which the user chose to copy redirects to it.
	Accepted bool `json:"accepted,omitempty"`
	// IsOwnFile says that it is a download on a host that has the site's pictures, and so is in scope.
	IsOwnFile bool `json:"ownFile,omitempty"`
	// Orders, if not nil, make it a visit to explore a page that has been loaded.
	Orders *Orders `json:"orders,omitempty"`
	// Recorded says that a person loaded it, or a page that needs it. See [Recording].
	Recorded bool `json:"recorded,omitempty"`
	Choice   `json:"choice,omitzero"`
}

// Identity returns what two tasks share when visiting both would be doing the same work twice.
func (t Task) Identity() string {
	identity := t.Key + " " + t.Role.String() + " " + t.Folder
	if t.Act != "" { // another page may link to it with no question
		identity += " acts"
	}
	if t.IsOwnFile {
		identity += " own"
	}
	if t.Accepted || t.Recorded {
		identity += fmt.Sprint(" ", t.Accepted, t.Recorded)
	}
	if t.Orders != nil {
		identity += fmt.Sprint(" explored in ", t.Round)
	}
	return identity
}

// Outcome is how a visit ended.
type Outcome string

// The outcomes.
const (
	// Saved is in the copy.
	Saved Outcome = "saved"
	// Redirected leads to another address.
	Redirected Outcome = "redirected"
	// Failed is something that the site has, or may have, and that we could not get.
	Failed Outcome = "failed"
	// Dead is the site's own broken link.
	Dead Outcome = "dead"
	// Unreachable is on another site that did not answer.
	Unreachable Outcome = "unreachable"
	// Pending was still to do when the crawl stopped.
	Pending Outcome = "pending"
	// LeftOut was excluded by a rule.
	LeftOut Outcome = "left-out"
	// Missed was a guess, and wrong.
	Missed Outcome = "missed"
)

// Outcomes returns every outcome. Where one address has two, the earlier is what counts.
func Outcomes() []Outcome {
	return []Outcome{Saved, Redirected, Failed, Dead, Unreachable, Pending, LeftOut, Missed}
}

// Visit is the record of a task.
type Visit struct {
	Task
	Outcome Outcome `json:"outcome"`
	// Rule names what decided, and Reason says it in words.
	Rule   string `json:"rule,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Roles are all that the address has been visited in.
	Roles Role `json:"roles"`
	// Kept reports whether any visit saved it. It then stays in the copy until it is pruned, or marked to stay remote.
	Kept bool `json:"kept,omitempty"`
	// Withdrawn says that a mark has taken it out of the copy. Its answer stays in the store, since the site may no
	// longer have it.
	Withdrawn bool   `json:"withdrawn,omitempty"`
	Title     string `json:"title,omitempty"`
	Scripted  bool   `json:"scripted,omitempty"`
	Fetches   bool   `json:"fetches,omitempty"`
	// Spared is "exploring" or "rendering" for a page that store format 2 left without that.
	Spared string `json:"spared,omitempty"`
	// Gist is the same for pages that say the same.
	Gist uint64 `json:"gist,omitempty"`
	// ShownFromElsewhere has a sample of the keys that it displays from each other host.
	// FilesElsewhere are the downloads that it links to on other hosts.
	ShownFromElsewhere []string `json:"shownFromElsewhere,omitempty"`
	FilesElsewhere     []string `json:"filesElsewhere,omitempty"`
	// Caveats say what was withheld or cut short.
	Caveats []Caveat `json:"caveats,omitempty"`
	Epoch
}

// Merge returns the record of an address after visit v, given the one before it or nil.
func (v Visit) Merge(before *Visit) Visit {
	v.Roles |= v.Role
	if before == nil {
		return v
	}
	other := *before
	if v.Orders != nil { // exploring adds to what is known of a page, and is no other way to it
		v.Task = before.Task
	} else if before.Pass == v.Pass && before.outranks(v) {
		v, other = other, v
	}
	v.Roles |= other.Roles
	v.Kept = v.Kept || other.Kept && v.Rule != RuleMark && v.Rule != RuleOrphan
	v.Withdrawn = !v.Kept && (v.Withdrawn || other.Withdrawn || other.Kept)
	if v.Outcome != Saved || other.Pass == v.Pass {
		v.Title = cmp.Or(v.Title, other.Title)
		v.Scripted = v.Scripted || other.Scripted
		v.Fetches = v.Fetches || other.Fetches
	}
	return v
}

func (v Visit) outranks(other Visit) bool {
	order := Outcomes()
	if v.Outcome == other.Outcome && v.IsUnrendered() != other.IsUnrendered() {
		return other.IsUnrendered()
	}
	return cmp.Or(
		cmp.Compare(slices.Index(order, v.Outcome), slices.Index(order, other.Outcome)),
		cmp.Compare(v.Role, other.Role), cmp.Compare(v.Depth, other.Depth)) <= 0
}

// A Choice is what was decided about a task when its round was chosen.
type Choice struct {
	// Round counts from 0, and is passed on to what a page needs. Number tells the task from all others.
	Round  int `json:"round,omitempty"`
	Number int `json:"number,omitempty"`
	// Shape is what its address shares with others, such as "/forum/*?reply&topic".
	Shape   string `json:"shape,omitempty"`
	IsNamed bool   `json:"named,omitempty"`
	IsCut   bool   `json:"cut,omitempty"`
	// Twin is the address of the same page, if it is known to have another.
	Twin string `json:"twin,omitempty"`
}

// BecomeTwin records that the visit's address is the same page as another key, and so redirects to it.
func (v *Visit) BecomeTwin(of string) {
	v.Outcome = Redirected
	v.Rule = RuleTwin
	v.Kept = false
	v.Twin = of
	v.Reason = "to " + of + ", which is the same page"
}
