package mirror

import (
	"fmt"
	"strings"
)

// Verdict is a run's result in one word.
type Verdict string

// The verdicts.
const (
	// Complete has everything that the site gave.
	// Its own dead links, other sites that did not answer and deliberate exclusions do not count.
	Complete Verdict = "complete"
	// Incomplete lacks something that the site has: see [Report.Cannot].
	Incomplete Verdict = "incomplete"
	// Broken failed verification.
	Broken Verdict = "broken"
	// Interrupted was stopped by the caller.
	Interrupted Verdict = "interrupted"
)

// Why a run stopped early.
const (
	StoppedInterrupted = "interrupted"
	StoppedMaxPages    = "max-pages"
	StoppedMaxTime     = "max-time"
	// StoppedEarlier is what Verify and Rebuild report for a copy whose last run did not finish.
	StoppedEarlier = "earlier"
)

// Report says how a run went.
type Report struct {
	Verdict Verdict `json:"verdict"`
	// Stopped says why the crawl ended early, if it did.
	Stopped string `json:"stopped,omitempty"`
	// Cannot says what a reader cannot do in the copy, in a reader's words, and Next is the one thing to do about that.
	Cannot []string `json:"cannot,omitempty"`
	Next   string   `json:"next,omitempty"`
	// GivenUp says what the user's own options have left the copy without.
	GivenUp []string `json:"givenUp,omitempty"`
	// Held says what was seen on the site, if good files were kept in the place of bad answers, or a whole update was not applied.
	Held []string `json:"held,omitempty"`
	// Wall is "refused", "sign-in" or "challenge" if that is what came instead of the site.
	Wall string `json:"wall,omitempty"`
	// ComeBack is the time, in RFC 3339, before which the site has asked not to be visited again.
	ComeBack string   `json:"comeBack,omitempty"`
	URLs     []string `json:"urls"`
	Output   string   `json:"output"`
	// Entry is the file to open, and ReportFile this report as a page.
	Entry      string  `json:"entry,omitempty"`
	ReportFile string  `json:"reportFile,omitempty"`
	DryRun     bool    `json:"dryRun,omitempty"`
	Resumed    bool    `json:"resumed,omitempty"`
	Updated    bool    `json:"updated,omitempty"`
	Seconds    float64 `json:"seconds"`

	// Pages, Files and Bytes measure what the copy holds. Files includes Pages.
	Pages int   `json:"pages"`
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
	// Downloaded is the size of the bodies that this invocation fetched.
	Downloaded int64 `json:"downloaded"`
	// Rendered counts the pages that this invocation loaded in the browser.
	Rendered int `json:"rendered"`
	// LikeOthers counts the pages that were not explored, since others of their template had stopped bringing anything new.
	// UnseenLikeOthers counts those among them that were not rendered either.
	LikeOthers       int `json:"likeOthers,omitempty"`
	UnseenLikeOthers int `json:"unseenLikeOthers,omitempty"`
	// AnswerBytes is the room taken by bodies that are written a second time, for scripts to fetch.
	AnswerBytes int64 `json:"answerBytes"`

	// Failed is what we could not get, Dead the site's own broken links, and Unreachable what is on other sites that did not answer.
	Failed      List `json:"failed"`
	Dead        List `json:"dead"`
	Unreachable List `json:"unreachable"`
	// Refused is what the site has and answered with 401 or 403.
	Refused List `json:"refused"`
	// NeedsServer is what no copy can do: forms that are sent, requests that may write, and live streams.
	NeedsServer List `json:"needsServer"`
	// Unrendered are the pages that the browser failed on, and Unexplored those whose budget ran out while it was finding things.
	Unrendered List `json:"unrendered"`
	Unexplored List `json:"unexplored"`
	// Pending counts the addresses that a stopped run had yet to visit.
	Pending int `json:"pending"`
	// LeftOut counts the addresses that each rule excluded.
	LeftOut map[string]int `json:"leftOut"`
	// Cut has an item for each shape of address that was not followed to its end, since its pages brought nothing new.
	// Its URL is the shape, as [capture.Scope.KeepShapes] takes it. The largest come first.
	Cut List `json:"cut"`
	// LeftAlone has one item for each kind of act that was not requested, such as deleting or voting.
	LeftAlone List `json:"leftAlone"`
	// Skipped is what a safety rule or a trap's limit kept us from.
	Skipped List `json:"skipped"`
	// Notes say where a page's budget ran out, its request was held back, or the browser failed on it.
	Notes  List `json:"notes"`
	Popups List `json:"popups"`
	// Frozen are the pages that were written without their scripts, because they failed verification with them.
	Frozen List `json:"frozen"`

	// New, Changed and Gone compare an update with the run before.
	New     List `json:"new"`
	Changed List `json:"changed"`
	Gone    List `json:"gone"`
	Pruned  int  `json:"pruned"`
	// Conflicts are the files that were left as they are, since the user added or edited them.
	Conflicts []string `json:"conflicts,omitempty"`
	// Blocked are those among them that keep the site's version out of the copy.
	Blocked []string `json:"blocked,omitempty"`
	// Lost are the files that could not be written again, since the store's originals were edited through them or damaged.
	Lost []string `json:"lost,omitempty"`
	// UndoBytes is about the room that it takes to keep the copy's other versions.
	UndoBytes int64 `json:"undoBytes,omitempty"`

	// Archived is nil for a copy of the live site.
	Archived *Archived `json:"archived,omitempty"`
	// Search is nil if the copy has none of its own.
	Search *Search `json:"search,omitempty"`

	Notices      []string      `json:"notices,omitempty"`
	Verification *Verification `json:"verification,omitempty"`
	// Listing is every file of a dry run.
	Listing []Item `json:"listing,omitempty"`
}

// Search describes a copy's own search.
type Search struct {
	// Page is the file that opens it.
	Page string `json:"page"`
	// Pages counts those that it can find, and Bytes is the size of its index.
	Pages int   `json:"pages"`
	Bytes int64 `json:"bytes"`
}

// List is a count with its first thousand items.
type List struct {
	Count int    `json:"count"`
	Items []Item `json:"items,omitempty"`
}

const maxListed = 1000

func (l *List) add(item Item) {
	if l.Count++; len(l.Items) < maxListed {
		l.Items = append(l.Items, item)
	}
}

// Item is an address in a report.
type Item struct {
	URL    string `json:"url"`
	Reason string `json:"reason,omitempty"`
	// From is the page that refers to it.
	From string `json:"from,omitempty"`
	// Allow is, for a POST that was withheld, what [Options.AllowPost] would need in order to send it.
	Allow string `json:"allow,omitempty"`
}

// Verification is what checking the copy found.
type Verification struct {
	Files      int `json:"files"`
	References int `json:"references"`
	// Opened and NotOpened count the scripted pages.
	Opened    int `json:"opened"`
	NotOpened int `json:"notOpened"`
	// NoBrowser says why none of them could be opened, if so.
	NoBrowser string `json:"noBrowser,omitempty"`
	// Tried counts the actions that were repeated in the copy, of those that were recorded.
	Tried    int       `json:"tried"`
	Actions  int       `json:"actions"`
	Problems []Problem `json:"problems,omitempty"`
	// NeedServe are the pages that work from a web server, such as `sitekeep serve`, and not from disk.
	NeedServe []string `json:"needServe,omitempty"`
	// Edited are the files that have changed since they were written.
	Edited []string `json:"edited,omitempty"`
}

// Problem is one thing that is wrong with a copy.
type Problem struct {
	// Kind is missing-file, would-not-open, failed-request, script-error, broken-picture, silent-worker, missing-text or failed-action.
	Kind string `json:"kind"`
	// Page is the file that shows the problem or asks for what is missing, if one is known.
	Page string `json:"page,omitempty"`
	// URL is that page's address, if it was opened.
	URL    string `json:"url,omitempty"`
	Detail string `json:"detail"`
	// Action is what failed, such as "Search", and Steps how to do it, a line for each.
	Action string `json:"action,omitempty"`
	Steps  string `json:"steps,omitempty"`
}

func (p Problem) String() string {
	text := map[string]string{
		"missing-file": "missing file", "would-not-open": "would not open", "failed-request": "failed to load",
		"script-error": "script error", "broken-picture": "broken pictures", "missing-text": "missing text",
		"silent-worker": "a worker says nothing",
		"failed-action": strings.ReplaceAll(p.Steps, "\n", ", then "),
	}[p.Kind] + ": " + p.Detail
	switch {
	case p.Page == "":
		return text
	case p.Kind == "missing-file":
		return fmt.Sprintf("%s (asked for by %s)", text, p.Page)
	}
	return p.Page + ": " + text
}

// notices are a stage's remarks on the run as a whole.
type notices []string

func (n *notices) add(format string, args ...any) { *n = append(*n, fmt.Sprintf(format, args...)) }
