package mirror

import (
	"cmp"
	"slices"

	"github.com/sitekeep/sitekeep/capture"
)

// A Section is one of a report's lists, with what it means.
type Section struct {
	// Kind names the list for programs, and stays when the words change.
	Kind  string `json:"kind,omitempty"`
	Title string `json:"title"`
	// Advice says what to do about it, if anything, to someone at a terminal.
	Advice string `json:"advice,omitempty"`
	// Serious marks what counts against the verdict.
	Serious bool `json:"serious,omitempty"`
	List
}

// Sections returns the report's lists that have something in them, problems first.
func (r *Report) Sections() []Section {
	paths := func(names []string) (list List) {
		for _, name := range names {
			list.add(Item{URL: name})
		}
		return list
	}
	var v Verification
	if r.Verification != nil {
		v = *r.Verification
	}
	var problems List
	for _, problem := range v.Problems {
		problems.add(Item{URL: problem.String()})
	}
	goneKind, goneAdvice := "gone", "They stay in the copy until a run with --prune."
	if r.Pruned > 0 {
		goneKind, goneAdvice = "pruned", "They were pruned."
	}
	edited := slices.DeleteFunc(slices.Clone(v.Edited), func(name string) bool { return slices.Contains(r.Conflicts, name) })
	return slices.DeleteFunc([]Section{
		{
			Kind: "problems", Title: "Problems in the copy", List: problems, Serious: true,
		},
		{
			Kind: "failed", Title: "Could not be fetched", List: r.Failed, Serious: true,
			Advice: "The same command tries these again.",
		},
		{
			Kind: "need-server", Title: "Work only from a web server", List: paths(v.NeedServe), Serious: true,
			Advice: "Browsers forbid something that these do from disk. Open them through `sitekeep serve`.",
		},
		{Kind: "unrendered", Title: "Copied without the browser", List: r.Unrendered, Serious: true},
		{
			Kind: "frozen", Title: "Saved without their scripts", List: r.Frozen, Serious: true,
			Advice: "With their scripts they showed next to nothing. --save live keeps those.",
		},
		{Kind: "unexplored", Title: "Not explored to the end", List: r.Unexplored, Serious: true},
		{Kind: "live-only", Title: "Need the site's own server", List: r.NeedsServer},
		{
			Kind: "conflicts", Title: "Your own files, left as they are", List: paths(r.Conflicts), Serious: len(r.Blocked) > 0,
			Advice: "Delete one and run `sitekeep rebuild` to get the site's version, or add --overwrite to get it for all.",
		},
		{
			Kind: "not-archived", Title: "Not in the archive", List: cmp.Or(r.Archived, &Archived{}).Lacks,
			Advice: "Another --from may have them. If the site still runs, --fill-gaps asks it.",
		},
		{Kind: "refused", Title: "Refused by the site", List: r.Refused},
		{Kind: "edited", Title: "Edited since they were written", List: paths(edited)},
		{Kind: "dead", Title: "Dead links on the site itself", List: r.Dead},
		{Kind: "unreachable", Title: "On other sites that did not answer", List: r.Unreachable},
		{
			Kind: "cut", Title: "Shapes of address that were cut", List: r.Cut,
			Advice: "Their pages brought nothing new. --keep-shape takes one back, and --no-cut all.",
		},
		{
			Kind: "left-alone", Title: "Left alone, to change nothing on the server", List: r.LeftAlone,
			Advice: "If one is only a page, --allow-act also takes its address.",
		},
		{Kind: "skipped", Title: "Skipped for safety, or as endless", List: r.Skipped},
		{Kind: "notes", Title: "Notes on pages", List: r.otherNotes()},
		{Kind: "popups", Title: "Popups", List: r.Popups},
		{Kind: "new", Title: "New", List: r.New},
		{Kind: "changed", Title: "Changed", List: r.Changed},
		{Kind: goneKind, Title: "Gone from the site", List: r.Gone, Advice: goneAdvice},
	}, func(s Section) bool { return s.Count == 0 })
}

// otherNotes returns the notes that no other section says in its own words.
func (r *Report) otherNotes() List {
	items := slices.DeleteFunc(slices.Clone(r.Notes.Items), func(item Item) bool {
		switch (capture.Visit{Notes: []string{item.Reason}}).AllCaveats()[0].Kind {
		case capture.NotRendered:
			return r.Unrendered.Count > 0
		case capture.Withheld, capture.LiveStream:
			return r.NeedsServer.Count > 0
		}
		return slices.Contains(r.Unexplored.Items, item)
	})
	return List{Count: r.Notes.Count - len(r.Notes.Items) + len(items), Items: items}
}
