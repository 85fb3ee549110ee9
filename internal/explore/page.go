// Package explore decides which controls of a site are used, and in which order. Its aim is to find requests.
//
// A [Site] reads what every page offers, and claims each control for one page. A [Search] then goes through the
// controls of one page. Neither knows a browser or a clock, so the same site always gets the same choices.
package explore

import "github.com/sitekeep/sitekeep/internal/crawl"

// A Control is something that a reader could do.
type Control struct {
	crawl.Control
	// Signature and Family are as in [crawl.Offer].
	Signature, Family uint32
	// Href is the address of a link.
	Href string
	// Delegated says that only an ancestor listens to it.
	Delegated bool
}

// An Effect is what came of using a control.
type Effect struct {
	// IsGone says that the page does not have it. DidSomething is false if the page took no notice.
	IsGone, DidSomething bool
	// Edge has what it brought, and Controls are those that have appeared or come back.
	Edge     crawl.Edge
	Controls []Control
	// IsNewHere says that it asked for something that this page had not, and IsNews that no page had.
	IsNewHere, IsNews bool
	// IsQuestion says that it sent a query or a body, on which what other controls ask may depend.
	IsQuestion bool
	// IsPending says that it has set a timer for later.
	IsPending bool
	// IsLeaf says that a router showed a page that is explored by itself, and that the window has gone back since.
	IsLeaf bool
}

// A Page is a window that a search works in.
type Page interface {
	// Use does something, and lets the page settle. typed is the text that was last typed on the way to it.
	Use(c Control, typed string) (Effect, error)
	// Survey returns the controls that have appeared since it or Use last did.
	Survey() ([]Control, error)
	// Absent reports of each control whether it has left the page.
	Absent(controls []Control) ([]bool, error)
	// Reload loads the page anew.
	Reload() error
}
