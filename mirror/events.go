package mirror

import (
	"cmp"
	"hash/fnv"
	"slices"

	"github.com/sitekeep/sitekeep/capture"
)

// Phase is a stage of a run.
type Phase string

// The phases, in order.
const (
	// Recording is first in [RunRecorded], and lasts as long as the person browses.
	Recording Phase = "recording"
	Capturing Phase = "capturing"
	Writing   Phase = "writing"
	Verifying Phase = "verifying"
)

// Event is a step of a run, with the totals so far.
type Event struct {
	Phase Phase `json:"phase"`
	// URL is the address that a visit has begun or ended on. While verifying, it is the path of the page just opened.
	URL string `json:"url,omitempty"`
	// Outcome is how a visit ended, and empty for one that has only begun.
	Outcome capture.Outcome `json:"outcome,omitempty"`
	Reason  string          `json:"reason,omitempty"`
	IsPage  bool            `json:"isPage,omitempty"`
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
	// Shapes are those that most pages so far have had, the largest first. Unused places are zero.
	// It is an array so that Events can be compared.
	Shapes [largestShapes]ShapeCount `json:"shapes,omitzero"`
}

// ShapeCount is the number of pages whose addresses have one shape, such as "/forum/*?topic".
type ShapeCount struct {
	Shape string `json:"shape"`
	Pages int    `json:"pages"`
}

// events turns a crawl's callbacks into Events.
type events struct {
	notify     func(Event)
	downloaded func() int64
	totals     Event
	phase      Phase // of the visits, if it is not Capturing
	shapes     map[string]int
	seen       map[uint64]bool // hashes of key and outcome: an address can be visited in several roles
}

func (e *events) send(event Event) {
	if e.notify != nil {
		event.Pages, event.Files, event.Failed, event.Bytes = e.totals.Pages, e.totals.Files, e.totals.Failed, e.totals.Bytes
		event.Shapes = e.totals.Shapes
		e.notify(event)
	}
}

func (e *events) began(t capture.Task) {
	if t.Role.IsPage() {
		e.send(Event{Phase: Capturing, URL: t.URL, Queued: e.totals.Queued})
	}
}

func (e *events) ended(r capture.Result, waiting int) {
	if e.notify == nil {
		return
	}
	if e.seen == nil {
		e.seen, e.shapes = map[uint64]bool{}, map[string]int{}
	}
	e.totals.Bytes, e.totals.Queued = max(e.totals.Bytes, e.downloaded()), waiting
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
	e.send(event)
}

// recorded counts an answer that a person got.
func (e *events) recorded(t capture.Task, response *capture.Response) {
	e.totals.Bytes += response.Size
	e.phase = Recording
	e.ended(capture.Result{Visit: capture.Visit{Task: t, Outcome: capture.Saved}, Response: response}, 0)
	e.phase = ""
}

func (e *events) count(event Event) {
	switch event.Outcome {
	case capture.Saved:
		e.totals.Files++
	case capture.Failed:
		e.totals.Failed++
	}
}

const largestShapes = 2

func (e *events) countShape(shape string) {
	if shape == "" {
		return
	}
	e.shapes[shape]++
	largest := slices.DeleteFunc(slices.Clone(e.totals.Shapes[:]), func(s ShapeCount) bool { return s.Shape == shape })
	largest = append(largest, ShapeCount{shape, e.shapes[shape]})
	slices.SortStableFunc(largest, func(a, b ShapeCount) int { return b.Pages - a.Pages })
	copy(e.totals.Shapes[:], largest)
}
