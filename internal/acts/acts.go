// Package acts tells an address that does something on the server from one that only shows something.
// The first request does the harm, so it must go by words. It asks what an address does, and not what its page is
// about: /orders/7/cancel is an act, and /docs/cancel.html is a page. It is pure.
package acts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/glob"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Kind is a kind of act. The empty one is none. Ledgers store the values, and users give them to --allow-act.
type Kind string

// The kinds.
const (
	Delete      Kind = "delete"
	SignOut     Kind = "sign-out"
	Unsubscribe Kind = "unsubscribe"
	Vote        Kind = "vote"
	Cart        Kind = "cart"
	Cancel      Kind = "cancel"
	Change      Kind = "change"
	Confirmed   Kind = "confirmed"
	Token       Kind = "token"
	Statistics  Kind = "statistics"
)

var reasons = map[Kind]string{
	Delete:      "it would delete something",
	SignOut:     "it would sign you out",
	Unsubscribe: "it would unsubscribe",
	Vote:        "it would vote",
	Cart:        "it would buy something or change a cart",
	Cancel:      "it would cancel something",
	Change:      "it would change a setting or a state",
	Confirmed:   "the site asks for a confirmation first",
	Token:       "it carries a one-time token",
	Statistics:  "it would count in the site's visitor statistics",
}

// Reason says why an act of this kind is left alone.
func (k Kind) Reason() string { return reasons[k] }

// Allowed is what the user allows all the same: kinds, and address globs.
type Allowed []string

// Has reports whether an act is allowed. The address may be empty.
func (a Allowed) Has(kind Kind, address string) bool {
	return slices.ContainsFunc(a, func(entry string) bool {
		if reasons[Kind(entry)] != "" {
			return Kind(entry) == kind
		}
		return entry == "*" || address != "" && glob.MatchAddress(entry, address)
	})
}

// A Link is an address that a reader could go to.
type Link struct {
	URL, Label string
	// From is the address of the document that has it.
	From string
	// IsListed says that a sitemap has it.
	IsListed bool
}

// isStatic settles most addresses at little cost: those on FTP, and files with no query that no ID comes before.
func isStatic(address string) bool {
	p := weburl.Split(address)
	if p.Scheme == "ftp" {
		return true
	}
	return p.Query == "" && p.Ext() == ".html" && !strings.ContainsAny(p.Path, "0123456789")
}

// OfLink returns what following a link would do.
func OfLink(link Link) Kind {
	if isStatic(link.URL) {
		return ""
	}
	a, l := addressOf(link.URL), labelOf(link.Label)
	kind := cmp.Or(a.act(l, link.IsListed), a.actInLabel(l))
	if kind == "" && a.hasOneTimeToken(l, link.From) {
		return Token
	}
	return kind
}

// OfRequest returns what a script's request, a picture or a redirect's target would do. A token proves nothing there:
// scripts send one with their reads too, and a redirect may lead to a signed download.
func OfRequest(address string) Kind {
	if isStatic(address) {
		return ""
	}
	return addressOf(address).act(label{}, false)
}

// OfButton returns what a button's text says that it does. "Cancel" and "Hide" alone only close something.
func OfButton(text string) Kind {
	c := commandOf(text)
	switch {
	case c.kind == Cancel && len(c.beside) == 0:
	case c.isPlain, c.kind == Vote && len(c.beside) == 0, c.kind == Cart && len(c.beside) == 0:
		return c.kind
	}
	return ""
}

// OfForm returns what sending a form by GET would do, going by where it is sent and the texts of its buttons.
func OfForm(action string, buttons []string) Kind {
	for _, text := range buttons {
		// A list's filters often have "Reset" or "Cancel" beside the button that sends them.
		if c := commandOf(text); OfButton(text) != "" || c.kind == Change {
			return c.kind
		}
	}
	if a := addressOf(action); settings[a.name()] {
		return Change
	}
	return ""
}

// SaysYes reports whether a button's text agrees to something.
func SaysYes(text string) bool {
	words := wordsOf(text)
	return len(words) > 0 && agreements[words[0]]
}

// Consents reports whether a button's text agrees to cookies or terms, as "Accept all" does.
func Consents(text string) bool { return SaysYes(text) || consents.hasAny(wordsOf(text)) }

// AsksToConfirm reports whether a dialog's text asks for the confirmation of an act, and not for consent or a choice.
func AsksToConfirm(text string) bool {
	spaced := strings.Join(wordsOf(text), " ")
	isWarning := func(phrase string) bool { return strings.Contains(spaced, strings.Join(wordsOf(phrase), " ")) }
	if slices.ContainsFunc(warnings, isWarning) {
		return true
	}
	for sentence := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(".!\n。", r) }) {
		words := wordsOf(sentence)
		for i := range words {
			c := commandOf(strings.Join(words[i:min(i+2, len(words))], " "))
			if c.isPlain && (strings.ContainsAny(sentence, "?？") || c.kind != Cancel && len(words) <= maxPhrase) {
				return true
			}
		}
	}
	return false
}

// OnlyShows reports whether an address is safe to ask for even behind a confirmation or an act's button, since
// it is a file or a manual's page: the picture behind "Show the spoiler?", or the archive behind "Download 2 GB?".
func OnlyShows(address string) bool {
	a := addressOf(address)
	if a.isFile() {
		return a.subjects() == 0 || mediatype.IsImage(a.mediaType) && a.mediaType != "image/gif"
	}
	hasVerb := slices.ContainsFunc(a.segments, func(segment string) bool { return commandOf(segment).kind != "" })
	switch {
	case a.subjects() > 0, a.isProgram:
		return false
	case a.mediaType != "":
		return !hasVerb
	}
	return len(a.parameters) == 0 && a.isBelow(manuals, len(a.segments)) && !slices.ContainsFunc(a.segments, isNumber)
}

// Declines reports whether a button's text gives the least consent, as "Reject all" and "Only necessary" do.
func Declines(text string) bool { return declines.hasAny(wordsOf(text)) }
