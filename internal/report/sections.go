package report

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// A Section is the findings of one kind, with what the table says of that kind.
type Section struct {
	Kind  Kind   `json:"kind"`
	Cause Cause  `json:"cause"`
	Title string `json:"title"`
	// Sentence is the title with the count, as in "Could not be fetched: 3 addresses".
	Sentence string `json:"sentence"`
	// Advice says what to do about it, if anything, to someone at a terminal.
	Advice string `json:"advice,omitempty"`
	// Serious marks what makes the run exit 3.
	Serious  bool      `json:"serious,omitempty"`
	Count    int       `json:"count"`
	Findings []Finding `json:"findings"`
}

// Sections returns the report's findings by kind, the gravest first.
func (r *Report) Sections() (sections []Section) {
	for _, f := range r.Findings {
		if len(sections) == 0 || sections[len(sections)-1].Kind != f.Kind {
			row := f.Kind.row()
			sections = append(sections, Section{
				Kind: f.Kind, Cause: row.cause, Title: row.title, Advice: row.advice, Serious: row.cause.IsSerious(),
			})
		}
		s := &sections[len(sections)-1]
		s.Count += f.Count
		s.Findings = append(s.Findings, f)
		s.Sentence = s.Title
		if unit := f.Kind.row().unit; unit != "" {
			s.Sentence += ": " + Count(s.Count, unit)
		}
	}
	return sections
}

// Of returns all the items of a kind, whatever their subjects.
func (r *Report) Of(kind Kind) (list List) {
	for _, f := range r.Findings {
		if f.Kind == kind {
			list.Count += f.Count
			list.Items = append(list.Items, f.Items...)
		}
	}
	return list
}

// Line says a finding in one line, by its subject and its first item. It may be empty.
func (f Finding) Line() string {
	var example string
	if len(f.Items) > 0 {
		item := f.Items[0]
		if f.OnStartPage {
			item.From = "the start page"
		}
		example = item.String()
	}
	switch {
	case f.Count == 1 && f.Kind != Fault || f.Subject == "":
		return example
	case f.Count == 1:
		return f.Subject + ": " + example
	}
	return fmt.Sprintf("%s × %s, such as %s", humanize.Comma(int64(f.Count)), f.Subject, example)
}

// Count returns a number with its unit, as in "1,200 addresses".
func Count(n int, unit string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, unit, "")
}
