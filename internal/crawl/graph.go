package crawl

import "slices"

// A Graph records how a page was explored. Its states are the page as it loaded, and what each edge led to.
type Graph struct {
	Edges   []Edge    `json:"edges,omitempty"`
	Untried []Untried `json:"untried,omitempty"`
	// Offers are the controls that the page had as it loaded. Outings say what came of those that were ordered.
	Offers  []Offer  `json:"offers,omitempty"`
	Outings []Outing `json:"outings,omitempty"`
}

// An Edge is an action that did something, with what it brought.
type Edge struct {
	// After is the number of the edge, counting from 1, that must be taken first. It is 0 for an action on the page as
	// it loaded.
	After   int     `json:"after,omitempty"`
	Control Control `json:"control"`
	// Requests are the addresses that it caused to be asked for. Words and Pictures are a sample of what it brought
	// into view.
	Requests []string `json:"requests,omitempty"`
	Words    []string `json:"words,omitempty"`
	Pictures []string `json:"pictures,omitempty"`
	// To is where it led, if anywhere. Route says that the page stayed and only its address changed.
	To    string `json:"to,omitempty"`
	Route bool   `json:"route,omitempty"`
	// Withheld says that it asked for something which was not sent, since that might have written to the server.
	Withheld bool `json:"withheld,omitempty"`
	// Drifted says that other actions than those of its path had changed the page by then.
	Drifted bool `json:"drifted,omitempty"`
	// Recorded says that a person took it first.
	Recorded bool `json:"recorded,omitempty"`
}

// A Control is one gesture on one element.
type Control struct {
	// Gesture is one of the Gesture constants.
	Gesture string `json:"gesture"`
	// Locator finds the element by its role, label and place, in the site and in its copy alike.
	Locator string `json:"locator,omitempty"`
	// Kind is shared by controls that differ only in their text and values, such as the rows of a table.
	Kind  string `json:"kind,omitempty"`
	Label string `json:"label,omitempty"`
	// Value is the text to type, the index of the option to choose, the direction or key, the fragment, or the address
	// of the link to follow.
	Value string `json:"value,omitempty"`
}

// IsTyping reports whether its Value is a text to type.
func (c Control) IsTyping() bool { return c.Gesture == GestureType || c.Gesture == GestureSubmit }

// IsPassive reports whether it only points at its element.
func (c Control) IsPassive() bool {
	return c.Gesture == GestureHover || c.Gesture == GestureUnhover || c.Gesture == GestureFocus
}

// The gestures.
const (
	GestureClick       = "click"
	GestureDoubleClick = "dblclick"
	GestureContextMenu = "contextmenu"
	GestureHover       = "hover"
	GestureUnhover     = "unhover"
	GestureFocus       = "focus"
	GestureChange      = "change"
	GestureType        = "type"
	GestureSubmit      = "submit" // typing, and then Enter
	GestureKey         = "key"
	GestureDrag        = "drag"
	GestureRoute       = "route"
	GestureScroll      = "scroll"
	// GestureWait lets the timers run that an action has set for later. GestureChance loads the page with other random
	// numbers, and is in no graph.
	GestureWait   = "wait"
	GestureChance = "chance"
	// GestureFollow is a click on a link that is allowed to navigate. Only verification makes it.
	GestureFollow = "follow"
)

// Untried counts the controls that exploring left for one reason.
type Untried struct {
	Reason UntriedReason `json:"reason"`
	Count  int           `json:"count"`
	// Example is the label of one of them.
	Example string `json:"example,omitempty"`
}

// UntriedReason says why a control was left.
type UntriedReason string

// The reasons.
const (
	// LeftAsShared was tried on another page.
	LeftAsShared UntriedReason = "shared"
	// LeftAsBarren is like many that brought nothing new.
	LeftAsBarren UntriedReason = "barren"
	// LeftAsUnreachable could not be found again by taking the edges that had brought it.
	LeftAsUnreachable UntriedReason = "unreachable"
	// LeftAsUnsafe might have changed something, or is beyond the level of exploration.
	LeftAsUnsafe UntriedReason = "unsafe"
	// LeftByBudget was still waiting when the actions or the time ran out.
	LeftByBudget UntriedReason = "budget"
)

// Path returns the controls to use, from the page as it loaded, in order to take the edge with an index.
func (g Graph) Path(edge int) []Control {
	var path []Control
	for n := edge + 1; n > 0; n = min(g.Edges[n-1].After, n-1) {
		path = append(path, g.Edges[n-1].Control)
	}
	slices.Reverse(path)
	return path
}

// Leave counts some more controls as untried.
func (g *Graph) Leave(reason UntriedReason, label string, count int) {
	i := slices.IndexFunc(g.Untried, func(u Untried) bool { return u.Reason == reason })
	if i < 0 {
		i = len(g.Untried)
		g.Untried = append(g.Untried, Untried{Reason: reason, Example: label})
	}
	g.Untried[i].Count += count
}

// Add takes in another graph of the same page, without the edges that it has already.
func (g *Graph) Add(other Graph) {
	numbers := []int{0}
	for _, edge := range other.Edges {
		edge.After = numbers[edge.After]
		isSame := func(e Edge) bool {
			return e.After == edge.After && e.Control == edge.Control && e.Recorded == edge.Recorded
		}
		i := slices.IndexFunc(g.Edges, isSame)
		if i < 0 {
			i = len(g.Edges)
			g.Edges = append(g.Edges, edge)
		}
		numbers = append(numbers, i+1)
	}
	for _, u := range other.Untried {
		g.Leave(u.Reason, u.Example, u.Count)
	}
	g.Outings = append(g.Outings, other.Outings...)
}

// Unordered counts the offers that no outing was sent for.
func (g Graph) Unordered() (count int) {
	ordered := map[uint32]bool{}
	for _, outing := range g.Outings {
		for _, signature := range outing.Met {
			ordered[signature] = true
		}
	}
	for _, offer := range g.Offers {
		for _, signature := range offer.Signatures {
			if !ordered[signature] {
				count++
			}
		}
	}
	return count
}
