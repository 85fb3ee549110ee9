package crawl

import (
	"cmp"
	"slices"
	"strings"
)

// A Caveat says that something on a page was withheld or cut short. Programs decide by its Kind, and only String makes words of it.
type Caveat struct {
	Kind CaveatKind `json:"kind"`
	// Subject is what it is about, such as a control's label or "POST https://example.com/vote".
	Subject string `json:"subject,omitempty"`
	// Detail is the limit that was reached or the error that came, such as "500" or "the page stopped responding".
	Detail string `json:"detail,omitempty"`
}

// CaveatKind names a kind of [Caveat]. Ledgers store the values, so they never change.
type CaveatKind string

// The kinds of caveat.
const (
	NotRendered    CaveatKind = "not-rendered"
	NotParsed      CaveatKind = "not-parsed"
	TooLarge       CaveatKind = "too-large"
	NeverIdle      CaveatKind = "never-idle"
	ScriptFailed   CaveatKind = "script-failed"
	Withheld       CaveatKind = "withheld"
	NotUsed        CaveatKind = "not-used"
	LeftAlone      CaveatKind = "left-alone" // its Detail is the kind of act
	OutOfActions   CaveatKind = "out-of-actions"
	OutOfTime      CaveatKind = "out-of-time"
	OutOfRepeats   CaveatKind = "out-of-repeats"
	OutOfScrolls   CaveatKind = "out-of-scrolls"
	TooManyLinks   CaveatKind = "too-many-links"
	PopupsClosed   CaveatKind = "popups-closed"
	PopupsOrphaned CaveatKind = "popups-orphaned"
	SlowAnswer     CaveatKind = "slow-answer"
	LiveStream     CaveatKind = "live-stream"
	TooManyTiles   CaveatKind = "too-many-tiles"
	OnlyLoaded     CaveatKind = "only-loaded"
	NotRepeated    CaveatKind = "not-repeated"
	// Other is a note that a [Loader] gave only in words, which are its Detail.
	Other CaveatKind = "other"
)

// NoteFallback begins the sentence of a [NotRendered] caveat.
const NoteFallback = "copied without the browser, so what its scripts load may be missing: "

var sentences = map[CaveatKind]string{
	NotRendered:    NoteFallback + "{detail}",
	NotParsed:      "not read for references: {detail}",
	TooLarge:       "saved but not read for references: it is larger than --max-parse-size {detail}",
	NeverIdle:      "it never went idle, and was taken as it stood (--page-timeout allows more time)",
	ScriptFailed:   "--script failed: {detail}",
	Withheld:       "not sent, since it could change something: {detail} {subject}",
	NotUsed:        `did not use "{subject}": {detail}`,
	LeftAlone:      "left alone: {subject} (--allow-act {detail} allows it)",
	OutOfActions:   "exploring stopped after {detail} actions (--max-actions raises that)",
	OutOfTime:      "exploring stopped after {detail} (--page-timeout raises that)",
	OutOfRepeats:   `stopped using "{subject}" after {detail} times`,
	OutOfScrolls:   "it was still growing after being scrolled to its end {detail} times",
	TooManyLinks:   "it asks for more than {detail} addresses; the rest were not recorded",
	SlowAnswer:     "{subject} had not answered after {detail}, and was taken for a long poll (--page-timeout allows more time)",
	LiveStream:     "{subject} goes on for as long as the server does; the copy has its beginning",
	TooManyTiles:   "the map {subject} has more than {detail} tiles; the nearest were copied (a start address with ranges adds others)",
	OnlyLoaded:     "not explored, since the site marks it noindex and nofollow, as it does its tools (--no-cut explores it)",
	NotRepeated:    `the recorded use of "{subject}" could not be repeated, so it is not verified; what it loaded is in the copy`,
	PopupsClosed:   "it opens more than {detail} popups; the rest were closed",
	PopupsOrphaned: "it opens more than {detail} popups; the rest were loaded without their opener",
}

// String returns the caveat as a sentence about its page.
func (c Caveat) String() string {
	return strings.NewReplacer("{subject}", c.Subject, "{detail}", c.Detail).Replace(cmp.Or(sentences[c.Kind], "{detail}"))
}

// Sentences returns caveats in words, as the Notes fields hold them.
func Sentences(caveats []Caveat) []string {
	var notes []string
	for _, c := range caveats {
		notes = append(notes, c.String())
	}
	return notes
}

// CaveatsOf returns the caveats of a record. One that has only notes, as in a store
// of the first release, has them read back by the fixed words of each sentence.
func CaveatsOf(caveats []Caveat, notes []string) []Caveat {
	if caveats != nil {
		return caveats
	}
	for _, note := range notes {
		caveats = append(caveats, readNote(note))
	}
	return caveats
}

func readNote(note string) Caveat {
	for kind, sentence := range sentences {
		c := Caveat{Kind: kind}
		before, after, hasDetail := strings.Cut(sentence, "{detail}")
		opening, between, hasSubject := strings.Cut(before, "{subject}")
		parts := strings.TrimSuffix(strings.TrimPrefix(note, opening), after)
		switch {
		case hasSubject && hasDetail:
			c.Subject, c.Detail, _ = strings.Cut(parts, between)
		case hasSubject:
			c.Subject = parts
		case hasDetail:
			c.Detail = parts
		}
		if c.String() == note {
			return c
		}
	}
	return Caveat{Kind: Other, Detail: note}
}

// AllCaveats returns the visit's caveats, whether it was stored with them or only with Notes.
func (v Visit) AllCaveats() []Caveat { return CaveatsOf(v.Caveats, v.Notes) }

// IsUnrendered reports whether the page needed a browser, and the browser failed on it.
func (v Visit) IsUnrendered() bool {
	return slices.ContainsFunc(v.AllCaveats(), func(c Caveat) bool { return c.Kind == NotRendered })
}

func (v *Visit) AddCaveats(caveats ...Caveat) {
	v.Caveats = append(v.Caveats, caveats...)
	v.Notes = Sentences(v.Caveats)
}

func SortedCaveats(caveats []Caveat) []Caveat {
	return slices.Compact(slices.SortedFunc(slices.Values(caveats), func(a, b Caveat) int { return cmp.Compare(a.String(), b.String()) }))
}
