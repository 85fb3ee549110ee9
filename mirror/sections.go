package mirror

import "slices"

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
	return slices.DeleteFunc([]Section{
		{"problems", "Problems in the copy", "`sitekeep rebuild` writes missing files again; --save frozen keeps a page's look without its scripts.", true, problems},
		{"failed", "Could not be fetched", "The same command tries these again.", true, r.Failed},
		{"need-server", "Need a web server", "Browsers forbid something that these do from disk. Open them through `sitekeep serve`.", false, paths(v.NeedServe)},
		{"frozen", "Saved without their scripts", "They passed verification only so. --save live keeps their scripts.", false, r.Frozen},
		{"conflicts", "Your own files, left as they are", "Delete one and run `sitekeep rebuild` to get the site's version.", false, paths(r.Conflicts)},
		{"edited", "Edited since they were written", "", false, paths(slices.DeleteFunc(slices.Clone(v.Edited), func(name string) bool { return slices.Contains(r.Conflicts, name) }))},
		{"dead", "Dead links on the site itself", "", false, r.Dead},
		{"unreachable", "On other sites that did not answer", "", false, r.Unreachable},
		{"skipped", "Skipped for safety, or as endless", "", false, r.Skipped},
		{"notes", "Notes on pages", "", false, r.Notes},
		{"popups", "Popups", "", false, r.Popups},
		{"new", "New", "", false, r.New},
		{"changed", "Changed", "", false, r.Changed},
		{goneKind, "Gone from the site", goneAdvice, false, r.Gone},
	}, func(s Section) bool { return s.Count == 0 })
}
