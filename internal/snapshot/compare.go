package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/parallel"
	"github.com/sitekeep/sitekeep/internal/shell"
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
	// Pixels counts those that differ, anti-aliasing aside, and Share is that count over all pixels.
	Pixels int     `json:"pixels,omitempty"`
	Share  float64 `json:"share,omitempty"`
	// Resized gives both sizes, if they differ.
	Resized string `json:"resized,omitempty"`
	// Regions are where it differs once the rows have been aligned, and Edits say what the text there was and is.
	Regions []Region `json:"regions,omitempty"`
	Edits   []Edit   `json:"edits,omitempty"`
	// Why is a cause of the difference that lies outside the site, if one is known.
	Why string `json:"why,omitempty"`
	// Group is shared by the pictures that have the very same changes. It can be approved like a file.
	Group string `json:"group,omitempty"`
}

// Detail says how much differs, in words of our own.
func (o Outcome) Detail() string {
	switch {
	case o.Status == Unstable:
		return "it differs only where it would not hold still"
	case o.Status != Changed:
		return ""
	}
	counts, rows := map[Kind]int{}, map[Kind]int{}
	for _, r := range o.Regions {
		counts[r.Kind]++
		rows[r.Kind] += max(r.Before[3], r.After[3])
	}
	var parts []string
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
		parts = append(
			parts,
			fmt.Sprintf("%s, or 1 in %s", english.Plural(o.Pixels, "pixel", ""), humanize.Comma(int64(1/o.Share))),
		)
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

const maxSaid = 8

// Words returns the first of its edits as sentences. They hold a site's text.
func (o Outcome) Words() (sentences []string) {
	for _, e := range o.Edits[:min(len(o.Edits), maxSaid)] {
		sentences = append(sentences, e.String())
	}
	if more := len(o.Edits) - maxSaid; more > 0 {
		sentences = append(sentences, fmt.Sprintf("and %d more", more))
	}
	return sentences
}

// Comparison is the result of Compare, differences first.
type Comparison struct {
	Match    bool           `json:"match"`
	Counts   map[Status]int `json:"counts"`
	Warnings []string       `json:"warnings,omitempty"`
	Pictures []Outcome      `json:"pictures"`

	baseline, shots string
}

func readShots(dir string) (Manifest, error) {
	m, err := ReadManifest(dir)
	if err == nil && len(m.Pictures) == 0 {
		err = fmt.Errorf("%s holds no snapshot: take one with `sitekeep snapshot URL --output %[1]s`", dir)
	}
	return m, err
}

// Compare compares two folders of pictures. One has changed if more than the threshold's share of its pixels differ.
func Compare(baseline, shots string, threshold float64) (*Comparison, error) {
	before, err := ReadManifest(baseline)
	if err == nil && len(before.Pictures) == 0 {
		err = fmt.Errorf(
			"there is no baseline in %s: make one from the new pictures with `sitekeep compare %[1]s %s --approve`",
			baseline,
			shots,
		)
	}
	if err != nil {
		return nil, err
	}
	after, err := readShots(shots)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Match: true, Counts: map[Status]int{}, baseline: baseline, shots: shots}
	if before.Browser != after.Browser {
		c.Warnings = append(c.Warnings, fmt.Sprintf(
			"The baseline was taken with %s and the new pictures with %s, which may draw differently.",
			before.Browser, after.Browser))
	}
	if after.Incomplete {
		c.Warnings = append(c.Warnings, "The new snapshot is incomplete, so a missing page may still be on the site. "+
			"--approve keeps its picture unless a glob names it.")
	}
	old, current := before.byFile(), after.byFile()
	outcomes := make([]*Outcome, len(after.Pictures))
	for i, p := range after.Pictures {
		outcomes[i] = new(outcomeOf(p, New))
	}
	err = parallel.Each(context.Background(), min(runtime.NumCPU(), 4),
		parallel.Items(outcomes), func(_ context.Context, o *Outcome) error {
			if was, is := old[o.File], current[o.File]; was != nil {
				return c.measure(o, *was, *is, *cmp.Or(is.Threshold, &threshold))
			}
			return nil
		})
	if err != nil {
		return nil, err
	}
	groups := map[string]int{}
	for _, o := range outcomes {
		groups[o.Group]++
	}
	for _, o := range outcomes {
		if groups[o.Group] == 1 {
			o.Group = ""
		}
		c.Pictures = append(c.Pictures, *o)
	}
	for _, p := range before.Pictures {
		if current[p.File] == nil {
			c.Pictures = append(c.Pictures, outcomeOf(p, Missing))
		}
	}
	for _, status := range statuses {
		c.Counts[status] = 0
	}
	for _, o := range c.Pictures {
		c.Counts[o.Status]++
		c.Match = c.Match && !o.Status.Differs()
	}
	if c.Counts[Changed] > 0 {
		c.Warnings = append(c.Warnings, otherCauses(before, after)...)
	}
	slices.SortStableFunc(
		c.Pictures,
		func(a, b Outcome) int { return slices.Index(statuses, a.Status) - slices.Index(statuses, b.Status) },
	)
	return c, nil
}

// otherCauses says how two snapshots were taken differently.
func otherCauses(before, after Manifest) (causes []string) {
	if before.World == nil && after.World != nil {
		causes = append(
			causes,
			"The baseline is from a release that showed pages no mouse, and left their workers the real clock. "+
				"A page that asks about hover or uses a worker may differ for that reason alone.",
		)
	}
	describe := func(m Manifest) string {
		w := cmp.Or(m.World, &browser.World{}).WithDefaults()
		return fmt.Sprintf("%s, in %s and %s", w.Time.Format("2006-01-02 15:04 MST"), w.Zone, w.Locale)
	}
	if was, is := describe(before), describe(after); was != is {
		causes = append(causes, fmt.Sprintf("The baseline was taken at %s, and the new pictures at %s.", was, is))
	}
	return causes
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

// An Entry is one thing to review: a picture that is not the same, with the others of its group.
type Entry struct {
	Outcome
	Others []Outcome
	// Approve is the command that accepts it.
	Approve string
}

// Entries returns them in the order of Pictures.
func (c *Comparison) Entries() (entries []Entry) {
	at := map[string]int{}
	for _, o := range c.Pictures[:len(c.Pictures)-c.Counts[Same]] {
		name := cmp.Or(o.Group, o.File)
		if i, found := at[name]; found {
			entries[i].Others = append(entries[i].Others, o)
			continue
		}
		at[name] = len(entries)
		command := fmt.Sprint(
			"sitekeep compare ",
			shell.Quote(c.baseline),
			" ",
			shell.Quote(c.shots),
			" --approve=",
			shell.Quote(name),
		)
		entries = append(entries, Entry{Outcome: o, Approve: command})
	}
	return entries
}
