package photo

import "image"

// A Description says what a picture shows where, so that a difference can be put into words.
type Description struct {
	Blocks []Block
	Styling
}

// A Box is the left, top, width and height of a part of a picture, in pixels.
type Box [4]int

// Bounds returns it as a rectangle.
func (b Box) Bounds() image.Rectangle { return image.Rect(b[0], b[1], b[0]+b[2], b[1]+b[3]) }

// A Block is a paragraph, a cell, a picture or the like.
type Block struct {
	// Element is a short selector, such as "main > p.lead".
	Element string `json:"element"`
	Text    string `json:"text,omitempty"`
	Box     `json:"box"`
	// OutOfView says that a reader would have to scroll an inner box to see it.
	OutOfView bool `json:"outOfView,omitempty"`
	// Varies says that its text differed from one load to the next.
	Varies bool `json:"varies,omitempty"`
}

// Styling has the computed styles of all that is drawn, in the document's order.
type Styling struct {
	Styles []Style `json:"styles"`
	Parts  []Part  `json:"parts"`
}

// A Style has the values of some CSS properties, such as "color": "#364bff".
type Style map[string]string

// A Part is the box of an element, or a run of its text.
type Part struct {
	// Element is as in "a.button", or "a.button text".
	Element string `json:"element"`
	Box     `json:"box"`
	// Style is an index into [Styling.Styles].
	Style int `json:"style"`
	// Varies names the properties that differed from one load to the next.
	Varies []string `json:"varies,omitempty"`
}

// StyleOf returns the style of a part, or nil if a damaged file gives it none.
func (s Styling) StyleOf(p Part) Style {
	if p.Style < 0 || p.Style >= len(s.Styles) {
		return nil
	}
	return s.Styles[p.Style]
}
