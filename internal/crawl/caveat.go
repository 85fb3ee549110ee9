package crawl

import (
	"cmp"
	"slices"
	"strings"
)

// A Caveat says that something on a page was withheld or cut short. Programs decide by its Kind, and only String makes
// words of it.
type Caveat struct {
	Kind CaveatKind `json:"kind"`
	// Subject is what it is about, such as a control's label or the address of a request that was withheld.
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
	Withheld       CaveatKind = "withheld" // its Detail is the method
	NotUsed        CaveatKind = "not-used"
	LeftAlone      CaveatKind = "left-alone" // its Detail is the kind of act
	OutOfActions   CaveatKind = "out-of-actions"
	OutOfTime      CaveatKind = "out-of-time"
	BrokeOff       CaveatKind = "broke-off"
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
	Switched       CaveatKind = "switched"
	Dropped        CaveatKind = "dropped" // its Subject is a technology that browsers no longer have
	// Other is a remark that shows no loss. Its Detail is the whole sentence.
	Other CaveatKind = "other"
)

// NoteFallback begins the sentence of a [NotRendered] caveat.
const NoteFallback = "copied without the browser, so what its scripts load may be missing: "

var sentences = map[CaveatKind]string{
	NotRendered:  NoteFallback + "{detail}",
	NotParsed:    "not read for references: {detail}",
	TooLarge:     "saved but not read for references: it is larger than --max-parse-size {detail}",
	NeverIdle:    "it never went idle, and was taken as it stood (--page-timeout allows more time)",
	ScriptFailed: "--script failed: {detail}",
	Withheld:     "not sent, since it could change something: {detail} {subject}",
	NotUsed:      `did not use "{subject}": {detail}`,
	LeftAlone:    "left alone: {subject} (--allow-act {detail} allows it)",
	OutOfActions: "exploring stopped after {detail} actions (--max-actions raises that)",
	OutOfTime:    "exploring stopped after {detail} (--page-timeout raises that)",
	BrokeOff:     "exploring broke off: {detail}",
	OutOfRepeats: `stopped using "{subject}" after {detail} times`,
	OutOfScrolls: "it was still growing after being scrolled to its end {detail} times",
	TooManyLinks: "it asks for more than {detail} addresses; the rest were not recorded",
	SlowAnswer: "{subject} had not answered after {detail}, and was taken for a long poll (--page-timeout " +
		"allows more time)",
	LiveStream: "{subject} goes on for as long as the server does; the copy has its beginning",
	TooManyTiles: "the map {subject} has more than {detail} tiles; the nearest were copied (a start address with " +
		"ranges adds others)",
	OnlyLoaded: "not explored, since the site marks it noindex and nofollow, as it does its tools (--no-cut " +
		"explores it)",
	NotRepeated: `the recorded use of "{subject}" could not be repeated, so it is not verified; ` +
		`what it loaded is in the copy`,
	Switched:       "{subject} read differently after this link was followed, and so may the pages that came later",
	Dropped:        "it needs {subject}, which no browser has any more",
	PopupsClosed:   "it opens more than {detail} popups; the rest were closed",
	PopupsOrphaned: "it opens more than {detail} popups; the rest were loaded without their opener",
}

// String returns the caveat as a sentence about its page.
func (c Caveat) String() string {
	blanks := strings.NewReplacer("{subject}", c.Subject, "{detail}", c.Detail)
	return blanks.Replace(cmp.Or(sentences[c.Kind], "{detail}"))
}

// IsUnrendered reports whether the page needed a browser, and the browser failed on it.
func (v Visit) IsUnrendered() bool {
	return slices.ContainsFunc(v.Caveats, func(c Caveat) bool { return c.Kind == NotRendered })
}

// AddCaveats appends some caveats to those that the visit has.
func (v *Visit) AddCaveats(caveats ...Caveat) {
	v.Caveats = append(v.Caveats, caveats...)
}

// SortedCaveats returns some caveats in the order of their sentences, each once.
func SortedCaveats(caveats []Caveat) []Caveat {
	bySentence := func(a, b Caveat) int { return cmp.Compare(a.String(), b.String()) }
	return slices.Compact(slices.SortedFunc(slices.Values(caveats), bySentence))
}
