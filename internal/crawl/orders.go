package crawl

// An Offer is the controls of one family that a page has as it loads.
//
// A family is the controls of one kind that run the same code, such as a gallery's thumbnails. A signature is a hash
// of one control with its code and values. It is the same on every page that has that control.
type Offer struct {
	Family     uint32   `json:"f"`
	Signatures []uint32 `json:"s"`
}

// Orders say which of a page's controls to explore.
type Orders struct {
	// Try has the signatures that are claimed for this page.
	Try []uint32 `json:"try,omitempty"`
	// Test has families whose controls were tried on other pages. One of each is tried here too, and the rest if that
	// brings something.
	Test []uint32 `json:"test,omitempty"`
	// Routes are the keys of pages to which a link is to be followed by the site's router.
	Routes []string `json:"routes,omitempty"`
}

// An Outing is what came of some orders.
type Outing struct {
	// Orders is a hash of them.
	Orders uint32 `json:"orders"`
	// Met has the signatures that were dealt with, and Asking those of them that asked for something.
	Met    []uint32 `json:"met,omitempty"`
	Asking []uint32 `json:"asking,omitempty"`
	// Fruitful has the families that brought the site something new, or led to a control that did.
	Fruitful []uint32 `json:"fruitful,omitempty"`
	// Routed has the keys of the loaded pages that a router led to. RoutesBring says that this brought something new.
	Routed      []string `json:"routed,omitempty"`
	RoutesBring bool     `json:"routesBring,omitempty"`
}

// A Fact is a hash of something that is known of a site, such as "this control has been tried".
type Fact uint32
