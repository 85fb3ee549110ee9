package report

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// A summary that is not in full fits a screen. The examples get the lines that the sentences leave.
const (
	screenLines     = 24
	mostExamples    = 5
	mostExampleSize = 200
)

// Summary returns the report as lines for a terminal. In full, it has every item and the time of each phase.
// The lines hold a site's text as it came, control characters too.
func (r *Report) Summary(inFull bool) []string {
	var lines []string
	for _, item := range r.Listing {
		lines = append(lines, item.URL)
	}
	closing := r.closingLines(inFull)
	if inFull {
		return append(append(lines, r.everyItem()...), closing...)
	}
	return append(append(lines, r.findingLines(screenLines-len(closing))...), closing...)
}

// findingLines has a line for each kind, and as many examples as there is room for.
func (r *Report) findingLines(room int) (lines []string) {
	sections := r.Sections()
	examples := make([][]string, len(sections))
	room -= len(sections)
	for turn := range mostExamples { // each kind gets its first example before any gets a second
		for i, s := range sections {
			example := s.example(turn)
			isWorthMore := s.Serious || s.Cause == ByManners || s.Kind == Cut || s.Kind == GivenUp
			if example != "" && (turn == 0 || isWorthMore) && (room > 0 || turn == 0 && s.Serious) {
				examples[i] = append(examples[i], "  "+shorten(example))
				room--
			}
		}
	}
	for i, s := range sections {
		sentence := s.Sentence + "."
		if s.Advice != "" && (i > 0 || !s.Serious) { // that of the gravest is Next
			sentence += " " + s.Advice
		}
		lines = append(append(lines, sentence), examples[i]...)
	}
	return lines
}

// example returns the nth line about a section, or "". Findings without a subject show their items one by one.
func (s Section) example(n int) string {
	first := s.Findings[0]
	switch {
	case len(s.Findings) == 1 && first.Subject == "" && n < len(first.Items):
		return first.Items[n].String()
	case n < len(s.Findings):
		return s.Findings[n].Line()
	}
	return ""
}

func shorten(text string) string {
	letters := []rune(text)
	if len(letters) <= 2*mostExampleSize {
		return text
	}
	return string(letters[:mostExampleSize]) + "…" + string(letters[len(letters)-mostExampleSize:])
}

func (r *Report) everyItem() (lines []string) {
	addItems := func(indent string, list List) {
		for _, item := range list.Items {
			if text := item.String(); text != "" {
				lines = append(lines, indent+text)
			}
		}
	}
	for _, s := range r.Sections() {
		lines = append(lines, s.Sentence+". "+s.Advice)
		for _, f := range s.Findings {
			if f.Subject != "" {
				lines = append(lines, fmt.Sprintf("  %s (%d)", f.Subject, f.Count))
			}
			addItems("    ", f.List)
		}
	}
	for _, l := range r.Lists() {
		lines = append(lines, fmt.Sprintf("%s (%d). %s", l.Title, l.Count, l.Advice))
		addItems("    ", l.List)
	}
	return lines
}

// A NamedList is a list of a report that is not about anything missing.
type NamedList struct {
	Kind   string `json:"kind"`
	Title  string `json:"title"`
	Advice string `json:"advice,omitempty"`
	List
}

// Lists returns the report's other lists that have something in them.
func (r *Report) Lists() (lists []NamedList) {
	gone := NamedList{"gone", "Gone from the site", "They stay in the copy until a run with --prune.", r.Gone}
	if r.Pruned > 0 {
		gone.Kind, gone.Advice = "pruned", "They were pruned."
	}
	all := []NamedList{
		{"notes", "Notes on pages", "", r.Notes},
		{"popups", "Popups", "", r.Popups},
		{"new", "New", "", r.New},
		{"changed", "Changed", "", r.Changed},
		gone,
	}
	for _, l := range all {
		if l.Count > 0 {
			lists = append(lists, l)
		}
	}
	return lists
}

func (r *Report) closingLines(inFull bool) (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for _, notice := range r.Notices {
		say("Note: %s", notice)
	}
	say("%s and %s in all, %s, in %.1f s.", Count(r.Pages, "page"), Count(r.Files, "file"), size(r.Bytes), r.Seconds)
	if t := r.Times; inFull {
		say("Capturing took %.1f s, writing %.1f s and verifying %.1f s.", t.Capture, t.Write, t.Verify)
		say("Over all connections and tabs, fetching took %.1f s, loading %.1f s and exploring %.1f s.",
			t.Fetching, t.Loading, t.Exploring)
	}
	if r.Updated {
		fate := "which stay until --prune"
		if r.Pruned > 0 {
			fate = "and pruned"
		}
		gone := fmt.Sprintf("%d gone, %s", r.Gone.Count, fate)
		if r.Gone.Count == 0 {
			gone = "0 gone"
		}
		say("Since the last run: %d new, %d changed, %s; %s downloaded.",
			r.New.Count, r.Changed.Count, gone, size(r.Downloaded))
	}
	if r.UndoBytes > 0 {
		say("Earlier versions take %s: see `sitekeep history`, `diff`, `undo` and `forget`.", size(r.UndoBytes))
	}
	if r.AnswerBytes >= 1<<20 {
		say("A further %s holds what scripts may fetch, in a form that they can read from disk.", size(r.AnswerBytes))
	}
	if s := r.Search; s != nil {
		say("The copy has a search of its own, over %s (%s): %s", Count(s.Pages, "page"), size(s.Bytes), s.Page)
	}
	if v := r.Verification; v != nil {
		say("Checked every file and %s; opened %d of %s offline, and tried %d of %s.", Count(v.References, "reference"),
			v.Opened, Count(v.Opened+v.NotOpened, "scripted page"), v.Tried, Count(v.Actions, "action"))
	}
	say("%s", r.Headline())
	if r.Next != "" && r.Next != goesOn { // the headline has said that
		say("Next: %s", r.Next)
	}
	if r.ReportFile != "" {
		say("Report: %s", r.ReportFile)
	}
	if r.Entry != "" {
		say("Open:   %s", r.Entry)
	} else if !r.DryRun {
		say("Folder: %s", r.Output)
	}
	return lines
}

func size(bytes int64) string { return humanize.Bytes(uint64(bytes)) }
