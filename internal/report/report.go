// Package report is the account of a run: one list of what the copy lacks, each with its cause, and the verdict that
// follows from that list. A new kind of loss is one row in kinds.go.
package report

import "time"

// Why a run stopped early.
const (
	StoppedInterrupted = "interrupted"
	StoppedMaxPages    = "max-pages"
	StoppedMaxTime     = "max-time"
	// StoppedEarlier is what is reported of a copy whose last run did not finish.
	StoppedEarlier = "earlier"
)

// Report says how a run went.
type Report struct {
	Verdict Verdict `json:"verdict"`
	// Stopped says why the crawl ended early, if it did.
	Stopped string `json:"stopped,omitempty"`
	// Cannot has a sentence for each kind of thing that a reader cannot do in the copy, and Next is the one thing to do
	// about the gravest.
	Cannot []string `json:"cannot,omitempty"`
	Next   string   `json:"next,omitempty"`
	// ComeBack is the time, in RFC 3339, before which the site has asked not to be visited again.
	ComeBack string `json:"comeBack,omitempty"`
	// Findings are all that the copy lacks, in the order of what a reader loses.
	Findings []Finding `json:"findings"`

	URLs   []string `json:"urls"`
	Output string   `json:"output"`
	// Entry is the file to open, and ReportFile this report as a page.
	Entry      string `json:"entry,omitempty"`
	ReportFile string `json:"reportFile,omitempty"`

	DryRun  bool    `json:"dryRun,omitempty"`
	Resumed bool    `json:"resumed,omitempty"`
	Updated bool    `json:"updated,omitempty"`
	Seconds float64 `json:"seconds"`
	Times   Times   `json:"times"`

	// Pages, Files and Bytes measure what the copy holds. Files includes Pages.
	Pages int   `json:"pages"`
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
	// Downloaded is the size of the bodies that this invocation fetched, and Rendered counts the pages that it loaded
	// in the browser.
	Downloaded int64 `json:"downloaded"`
	Rendered   int   `json:"rendered"`
	// AnswerBytes is the room taken by bodies that are written a second time, for scripts to fetch.
	AnswerBytes int64 `json:"answerBytes"`
	// UndoBytes is about the room that the copy's other versions take.
	UndoBytes int64 `json:"undoBytes,omitempty"`

	// New, Changed and Gone compare an update with the run before.
	New     List `json:"new"`
	Changed List `json:"changed"`
	Gone    List `json:"gone"`
	Pruned  int  `json:"pruned"`

	// Notes are remarks on single pages, and Notices on the whole run. Neither is about anything that is missing.
	Notes   List     `json:"notes"`
	Notices []string `json:"notices,omitempty"`
	Popups  List     `json:"popups"`

	// Archived is nil for a copy of the live site, and Search for one that has no search of its own.
	Archived     *Archived     `json:"archived,omitempty"`
	Search       *Search       `json:"search,omitempty"`
	Verification *Verification `json:"verification,omitempty"`
	// Listing is every file of a dry run.
	Listing []Item `json:"listing,omitempty"`
}

// Times are the seconds that each phase took.
type Times struct {
	Capture float64 `json:"capture"`
	// Fetching, Loading and Exploring are parts of Capture. Each is summed over all connections or tabs, so it may
	// well be more than Capture.
	Fetching  float64 `json:"fetching"`
	Loading   float64 `json:"loading"`
	Exploring float64 `json:"exploring"`
	Write     float64 `json:"write"`
	Verify    float64 `json:"verify"`
}

// Archived says what a copy was made from, if not from the live site.
type Archived struct {
	From []string `json:"from"`
	// Earliest and Latest are the dates of the captures that the copy has.
	Earliest time.Time `json:"earliest"`
	Latest   time.Time `json:"latest"`
}

// Search describes a copy's own search.
type Search struct {
	// Page is the file that opens it.
	Page string `json:"page"`
	// Pages counts those that it can find, and Bytes is the size of its index.
	Pages int   `json:"pages"`
	Bytes int64 `json:"bytes"`
}
