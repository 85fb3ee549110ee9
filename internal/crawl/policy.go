package crawl

import (
	"sync/atomic"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Policy is the part of a crawl's set-up that is plain data, and the same on every machine that works on it.
type Policy struct {
	Scope  Scope  `json:"scope"`
	Limits Limits `json:"limits"`
	Marks  []Mark `json:"marks,omitempty"`
	// OnlyAccepted leaves out the pages that no mark accepts, and has a person decide about each of them if it can.
	OnlyAccepted bool `json:"onlyAccepted,omitempty"`
	// Roots are the start addresses and where they redirect.
	Roots []string `json:"roots"`
	// Names are those under which the site may be linked.
	Names weburl.Names `json:"names,omitzero"`
	// NoRobots ignores robots.txt. StrictRobots applies it also to what pages display.
	NoRobots     bool `json:"noRobots,omitempty"`
	StrictRobots bool `json:"strictRobots,omitempty"`
	// RenderAll gives the browser pages that can run nothing, too.
	RenderAll bool `json:"renderAll,omitempty"`
	// Shares has a control that many pages share explored on only a few of them.
	Shares  bool        `json:"shares,omitempty"`
	Explore Exploration `json:"explore,omitempty"`
	// SignedIn says that the run has credentials, so that the cookies which it gets are not kept.
	SignedIn bool `json:"signedIn,omitempty"`
	// Recipe is a hash of the browser's options, such as --script.
	// A page rendered under another hash is rendered again.
	Recipe string `json:"recipe,omitempty"`
	Epoch  Epoch  `json:"epoch"`
	// KeepsHeld does not ask again for what this run has found to be bad.
	// Reuses asks for nothing that has a good answer.
	KeepsHeld bool `json:"-"`
	Reuses    bool `json:"-"`
	// Rounds has visits hold their links back for the next round, which cuts those that are not worth a request.
	Rounds bool `json:"rounds,omitempty"`
}

// A Meter adds up what a run has spent. Its times are summed over all connections and tabs.
type Meter struct {
	// Bytes is the size of the bodies that have come from the network.
	Bytes atomic.Int64
	// Fetching, Loading and Exploring are in nanoseconds.
	Fetching, Loading, Exploring atomic.Int64
}
