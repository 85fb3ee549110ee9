package explore

import (
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Brief is a page's orders, in the form in which a search asks about them.
type Brief struct {
	orders       crawl.Orders
	knows        func(crawl.Fact) bool
	offered, try map[uint32]bool
}

// NewBrief takes a page's orders, its offers, and what is known of the site.
func NewBrief(orders crawl.Orders, offers []crawl.Offer, knows func(crawl.Fact) bool) Brief {
	b := Brief{orders: orders, knows: knows, offered: map[uint32]bool{}, try: map[uint32]bool{}}
	for _, offer := range offers {
		for _, signature := range offer.Signatures {
			b.offered[signature] = true
		}
	}
	for _, signature := range orders.Try {
		b.try[signature] = true
	}
	return b
}

// Admit is for [Search.Admit].
func (b Brief) Admit(c Control, _ []Control, isAfterNews bool) Admission {
	key := ""
	if c.Href != "" && c.Gesture == crawl.GestureClick {
		key = weburl.Key(c.Href)
	}
	switch {
	case b.try[c.Signature], key != "" && slices.Contains(b.orders.Routes, key):
		return Try
	case key != "" && b.knows(routed(key)):
		return Ignore
	case b.offered[c.Signature] && slices.Contains(b.orders.Test, c.Family):
		return Test
	case b.offered[c.Signature]: // the graph's offers count it
		return Ignore
	case !b.knows(tried(c.Signature)), isAfterNews: // as a lightbox's "Next" is after a thumbnail
		return Try
	case b.knows(asks(c.Signature)): // what it asks for may depend on the page
		return Test
	}
	return Shared
}

// Has reports whether the orders take in a control that only the caller knows how to use.
func (b Brief) Has(offer crawl.Offer) bool {
	return slices.Contains(b.orders.Test, offer.Family) || b.try[offer.Signatures[0]]
}
