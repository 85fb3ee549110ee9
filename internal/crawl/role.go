package crawl

import (
	"strings"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Role says why an address is wanted. Roles are bits, since one address can have several.
// Ledgers store the values, so they never change.
type Role uint16

// The roles.
const (
	// Start is an address that the user gave, or where one redirects.
	Start Role = 1 << iota
	// Linked is a page or download that a link leads to.
	Linked
	// Popup is a page that a script opens in a window of its own.
	Popup
	// Frame is a document shown inside another.
	Frame
	// Resource is a picture, style sheet, script or the like that a page displays.
	Resource
	// Data is what a script asks for with fetch or XMLHttpRequest.
	Data
	// Blocking marks what a script reads with no chance to wait: synchronous Data, or a style sheet's rules.
	Blocking
	// Module marks a Resource that is loaded as an ES module.
	Module
	// Worker marks a Resource that runs in a worker.
	Worker
	// Guess is a name in a script that may or may not be a file.
	Guess
	// Action is where a form is sent. It is never fetched for that reason.
	Action
	// Sitemap is a list of pages. It is read and not kept.
	Sitemap
	// Sprite marks a Resource that an SVG <use> draws from.
	Sprite
	// ImageMap is a server-side image map that was not converted. It is never fetched.
	ImageMap
	// Listed marks a Guess that a playlist, a manifest, a map or a range in a start address names.
	// It is wanted outside the start folder too.
	Listed
	// Chosen marks a Guess that a form leads to, with one of its choices.
	Chosen
)

var roleNames = []string{
	"start", "link", "popup", "frame", "resource", "data", "blocking",
	"module", "worker", "guess", "form", "sitemap", "sprite", "image-map", "listed", "chosen",
}

// Has reports whether r includes any of some.
func (r Role) Has(some Role) bool { return r&some != 0 }

// IsPage reports whether r includes a role in which a reader sees the address as a document.
func (r Role) IsPage() bool { return r.Has(Start | Linked | Popup | Frame) }

// ShowsAsPage reports whether a file of some type counts as a page in these roles,
// and not as a fragment that a script loads.
func (r Role) ShowsAsPage(mediaType string) bool {
	return mediatype.IsPage(mediaType) && (r.IsPage() || r.Has(Guess))
}

// IsLinkTo reports whether an address in this role is like a link, and not something that a page needs.
func (r Role) IsLinkTo(address weburl.Parts) bool {
	return r.Has(Linked|Chosen) || r.Has(Guess) && !r.Has(Listed) && MayBePage(address)
}

// LeadsToPage reports whether a reader would come to an address in this role by leaving the page that names it.
func (r Role) LeadsToPage(address weburl.Parts) bool {
	return r.Has(Start|Popup) || r.IsLinkTo(address)
}

// ReadsAsData reports whether a file in these roles is searched for the names of others.
func (r Role) ReadsAsData(mediaType, ext string) bool {
	switch kind := mediatype.OfData(mediaType, ext); kind {
	case mediatype.Flash, mediatype.JavaClass:
		return true
	default: // a text that is only linked to is for a reader
		return kind != "" && (r.Has(Data|Guess) || ext == ".ram")
	}
}

func (r Role) String() string {
	var names []string
	for bit, name := range roleNames {
		if r.Has(1 << bit) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}
