package snapshot

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Status is how a picture compares with its baseline.
type Status string

// The statuses. The first three are differences.
const (
	Changed  Status = "changed"
	New      Status = "new"
	Missing  Status = "missing"
	Unstable Status = "unstable"
	Same     Status = "same"
)

var statuses = []Status{Changed, New, Missing, Unstable, Same}

// Differs reports whether a status fails a comparison.
func (s Status) Differs() bool { return s == Changed || s == New || s == Missing }

// Outcome is the comparison of one picture.
type Outcome struct {
	Status   Status `json:"status"`
	File     string `json:"file"`
	URL      string `json:"url"`
	Title    string `json:"title"`
	Viewport string `json:"viewport"`
	// Screen is Viewport with what else tells the screen apart, as in "390x844, touch, dark". State is as in [Picture].
	Screen string `json:"screen"`
	State  string `json:"state,omitempty"`
	// Pixels counts those that differ, and Share is that count over all pixels.
	Pixels int     `json:"pixels,omitempty"`
	Share  float64 `json:"share,omitempty"`
	// Resized gives both sizes, if they differ.
	Resized string `json:"resized,omitempty"`
	// Regions are where it differs once the rows have been aligned, and Edits say what the text there was and is.
	Regions []Region `json:"regions,omitempty"`
	Edits   []Edit   `json:"edits,omitempty"`
	// Styles are the properties that have changed there.
	Styles []Restyling `json:"styles,omitempty"`
	// Lacks are the files that the page did not get, and had in the baseline, as in "/wheel.svg: 404".
	Lacks []string `json:"lacks,omitempty"`
	// RenamedFrom is the address of the missing page that a new one was compared with.
	RenamedFrom string `json:"renamedFrom,omitempty"`
	// Why is a cause of the difference that lies outside the site, if one is known.
	Why string `json:"why,omitempty"`
	// Group is shared by the pictures that have the very same changes. It can be approved like a file.
	Group string `json:"group,omitempty"`

	was, is  *Picture // nil if it is new, or missing
	restyled map[Region]bool
}

// Detail says how much differs, in words of our own.
func (o Outcome) Detail() string {
	switch {
	case o.Status == Unstable:
		return "it differs only where it would not hold still"
	case o.RenamedFrom != "" && o.Pixels == 0:
		return "renamed, and the same"
	case o.Status != Changed && o.RenamedFrom == "":
		return ""
	}
	counts, rows := map[Kind]int{}, map[Kind]int{}
	for _, r := range o.Regions {
		counts[r.Kind]++
		rows[r.Kind] += max(r.Before[3], r.After[3])
	}
	var parts []string
	if o.RenamedFrom != "" {
		parts = append(parts, "renamed")
	}
	for _, kind := range []Kind{Inserted, Removed} {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%d px of height %s", rows[kind], kind))
		}
	}
	if n := counts[Altered]; n > 0 {
		parts = append(parts, english.Plural(n, "place", "")+" changed")
	}
	switch {
	case o.Resized != "":
		parts = append(parts, o.Resized)
	case o.Pixels == 0:
		parts = append(parts, "text that is out of view changed")
	case o.Share < 0.01:
		pixels := english.Plural(o.Pixels, "pixel", "")
		parts = append(parts, fmt.Sprintf("%s, or 1 in %s", pixels, humanize.Comma(int64(1/o.Share))))
	default:
		parts = append(parts, fmt.Sprintf("%.0f%% of the picture", 100*o.Share))
	}
	if o.Why != "" {
		parts = append(parts, o.Why)
	}
	return strings.Join(parts, "; ")
}

// Place says which picture it is, as in "https://example.com/ (click Menu) at 390x844, touch".
func (o Outcome) Place() string {
	if o.State != "" {
		return fmt.Sprintf("%s (%s) at %s", o.URL, o.State, o.Screen)
	}
	return o.URL + " at " + o.Screen
}

func outcomeOf(p Picture, status Status) Outcome {
	screen := p.Viewport
	if p.Touch {
		screen += ", touch"
	}
	if p.Dark {
		screen += ", dark"
	}
	return Outcome{
		Status:   status,
		File:     p.File,
		URL:      p.URL,
		Title:    p.Title,
		Viewport: p.Viewport,
		Screen:   screen,
		State:    p.State,
	}
}
