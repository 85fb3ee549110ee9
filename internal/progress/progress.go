// Package progress turns the steps of a run into events with totals, for a terminal or the web page.
package progress

import (
	"cmp"
	"hash/fnv"
	"slices"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/crawl"
)

// Phase is a stage of a run.
type Phase string

// The phases, in order.
const (
	// Recording is first in a recording, and lasts as long as the person browses.
	Recording Phase = "recording"
	// Listing is first in a copy from a web archive.
	Listing   Phase = "listing"
	Capturing Phase = "capturing"
	Writing   Phase = "writing"
	Verifying Phase = "verifying"
	// Photographing follows the crawl of a snapshot.
	Photographing Phase = "photographing"
)

// Event is a step of a run, with the totals so far.
type Event struct {
	Phase Phase `json:"phase"`
	// URL is the address that a visit has begun or ended on. While verifying, it is the path of the page just opened.
	URL string `json:"url,omitempty"`
	// Outcome is how a visit ended, and empty for one that has only begun.
	Outcome crawl.Outcome `json:"outcome,omitempty"`
	Reason  string        `json:"reason,omitempty"`
	IsPage  bool          `json:"isPage,omitempty"`
	// Again says that this address has ended in this way before, in another role.
	Again bool `json:"again,omitempty"`

	// Pages and Files count what has been saved; Files includes Pages.
	Pages  int `json:"pages"`
	Files  int `json:"files"`
	Failed int `json:"failed"`
	// Bytes is what has been downloaded.
	Bytes int64 `json:"bytes"`
	// Queued counts the addresses still to visit, or the pages still to open.
	Queued int `json:"queued"`
	// Shapes are those that most pages so far have had, the largest first.
	Shapes []ShapeCount `json:"shapes,omitempty"`
}

// ShapeCount is the number of pages whose addresses have one shape, such as "/forum/*?topic".
type ShapeCount struct {
	Shape string `json:"shape"`
	Pages int    `json:"pages"`
}

// A Teller tells of a run's progress. It is not safe for concurrent use.
type Teller struct {
	// Notify is told of each event, unless it is nil. Meter counts the bytes.
	Notify func(Event)
	Meter  crawl.Meter

	totals Event
	phase  Phase // of the visits, if it is not Capturing
	shapes map[string]int
	seen   map[uint64]bool // hashes of key and outcome: an address can be visited in several roles
}

// Send tells of an event, with the totals so far.
func (e *Teller) Send(event Event) {
	if e.Notify != nil {
		event.Pages = e.totals.Pages
		event.Files = e.totals.Files
		event.Failed = e.totals.Failed
		event.Bytes = e.totals.Bytes
		event.Shapes = e.totals.Shapes
		e.Notify(event)
	}
}

// Began tells of a visit that has begun.
func (e *Teller) Began(t crawl.Task) {
	if t.Role.IsPage() {
		e.Send(Event{Phase: Capturing, URL: t.URL, Queued: e.totals.Queued})
	}
}

// Ended tells of a visit that has ended, and of how many are still to do.
func (e *Teller) Ended(r capture.Result, waiting int) {
	if e.Notify == nil {
		return
	}
	if e.seen == nil {
		e.seen, e.shapes = map[uint64]bool{}, map[string]int{}
	}
	e.totals.Bytes, e.totals.Queued = max(e.totals.Bytes, e.Meter.Bytes.Load()), waiting
	event := Event{
		Phase: cmp.Or(e.phase, Capturing), Queued: waiting,
		URL: r.Visit.URL, Outcome: r.Visit.Outcome, Reason: r.Visit.Reason, IsPage: r.IsPage(),
	}
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(r.Visit.Key + string(r.Visit.Outcome)))
	if page := ^sum.Sum64(); event.IsPage && !e.seen[page] { // a script may have fetched it before a link led to it
		e.seen[page] = true
		e.totals.Pages++
		e.countShape(r.Visit.Shape)
	}
	if e.seen[sum.Sum64()] {
		event.Again = true
	} else {
		e.seen[sum.Sum64()] = true
		e.count(event)
	}
	e.Send(event)
}

// Recorded counts an answer that a person got.
func (e *Teller) Recorded(t crawl.Task, response *crawl.Response) {
	e.totals.Bytes += response.Size
	e.phase = Recording
	e.Ended(capture.Result{Visit: crawl.Visit{Task: t, Outcome: crawl.Saved}, Response: response}, 0)
	e.phase = ""
}

func (e *Teller) count(event Event) {
	switch event.Outcome {
	case crawl.Saved:
		e.totals.Files++
	case crawl.Failed:
		e.totals.Failed++
	}
}

const largestShapes = 2

func (e *Teller) countShape(shape string) {
	if shape == "" {
		return
	}
	e.shapes[shape]++
	largest := slices.DeleteFunc(slices.Clone(e.totals.Shapes), func(s ShapeCount) bool { return s.Shape == shape })
	largest = append(largest, ShapeCount{shape, e.shapes[shape]})
	slices.SortStableFunc(largest, func(a, b ShapeCount) int { return b.Pages - a.Pages })
	e.totals.Shapes = largest[:min(len(largest), largestShapes)]
}
