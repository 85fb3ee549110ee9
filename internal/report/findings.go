package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// A Finding is something that a copy lacks, such as "the 280 vote buttons do nothing", with the places where it does.
type Finding struct {
	Kind  Kind  `json:"kind"`
	Cause Cause `json:"cause"`
	// Subject is what its items share, such as "POST /vote/*" or "Search does not work". It may be empty.
	Subject string `json:"subject,omitempty"`
	// OnStartPage says that a start page leads to one of its items, so that every reader will meet it.
	OnStartPage bool `json:"onStartPage,omitempty"`
	List
}

// List is a count with its first items.
type List struct {
	Count int    `json:"count"`
	Items []Item `json:"items,omitempty"`
}

// maxListed bounds the items of a list, and the findings and items of a kind. `sitekeep list` has them all.
const maxListed = 1000

// Add counts an item, and lists it if there is room.
func (l *List) Add(item Item) {
	l.Count++
	if len(l.Items) < maxListed {
		l.Items = append(l.Items, item)
	}
}

// Item is an address or a file in a report.
type Item struct {
	URL    string `json:"url,omitempty"`
	Reason string `json:"reason,omitempty"`
	// From is the page that refers to it.
	From string `json:"from,omitempty"`
	// Allow is, for a POST that was withheld, what --allow-post would need in order to send it.
	Allow string `json:"allow,omitempty"`
	// Held is, for a file that was not updated, what the site gave in its place.
	Held *crawl.Held `json:"held,omitempty"`
}

func (item Item) String() string {
	parts := slices.DeleteFunc([]string{item.URL, item.Reason}, func(part string) bool { return part == "" })
	text := strings.Join(parts, ": ")
	if item.From != "" {
		text += " (from " + item.From + ")"
	}
	return text
}

// Findings gathers what a copy lacks. The zero Findings is ready for use.
type Findings struct {
	// IsStart, if not nil, reports whether an address is that of a start page.
	IsStart func(address string) bool

	byKind map[Kind]*findingsOfKind
}

type findingsOfKind struct {
	bySubject map[string]*Finding
	items     int
}

// Add counts an item with the others of its kind and subject.
func (f *Findings) Add(kind Kind, subject string, item Item) { f.AddMany(kind, subject, item, 1) }

// AddMany is Add for an item that stands for a number of things.
func (f *Findings) AddMany(kind Kind, subject string, item Item, count int) {
	if f.byKind == nil {
		f.byKind = map[Kind]*findingsOfKind{}
	}
	if f.byKind[kind] == nil {
		f.byKind[kind] = &findingsOfKind{bySubject: map[string]*Finding{}}
	}
	all := f.byKind[kind]
	onStartPage := item.From != "" && f.IsStart != nil && f.IsStart(item.From)
	if all.bySubject[subject] == nil && len(all.bySubject) >= maxListed && !onStartPage {
		subject = ""
	}
	if all.bySubject[subject] == nil {
		all.bySubject[subject] = &Finding{Kind: kind, Cause: kind.Cause(), Subject: subject}
	}
	finding := all.bySubject[subject]
	finding.Count += count
	switch {
	case onStartPage && !finding.OnStartPage:
		finding.OnStartPage = true
		finding.Items = slices.Insert(finding.Items, 0, item)
	case all.items < maxListed || len(finding.Items) == 0:
		finding.Items = append(finding.Items, item)
	}
	all.items++
}

// Has reports whether there is a finding of any of some kinds.
func (f *Findings) Has(kinds ...Kind) bool {
	return slices.ContainsFunc(kinds, func(kind Kind) bool { return f.byKind[kind] != nil })
}

// Sorted returns the findings in the order of what a reader loses.
func (f *Findings) Sorted() []Finding {
	sorted := []Finding{}
	for _, all := range f.byKind {
		for finding := range maps.Values(all.bySubject) {
			sorted = append(sorted, *finding)
		}
	}
	slices.SortFunc(sorted, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(a.Kind.rank(), b.Kind.rank()),
			cmp.Compare(a.distance(), b.distance()),
			cmp.Compare(b.Count, a.Count),
			cmp.Compare(a.Subject, b.Subject))
	})
	return sorted
}

// distance guesses how far a reader must go to meet a finding. A tab of the start page is near. A list under
// three filters is far, however many such lists there are.
func (f Finding) distance() int {
	if f.OnStartPage {
		return 0
	}
	return 1 + strings.Count(f.Subject, "?") + strings.Count(f.Subject, "&")
}
