package capture

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/sitekeep/sitekeep/internal/template"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/internal/worth"
)

// Policy is the part of a crawl's set-up that is plain data, and the same on every machine that works on it.
type Policy struct {
	Scope  Scope  `json:"scope"`
	Limits Limits `json:"limits"`
	Marks  []Mark `json:"marks,omitempty"`
	// OnlyAccepted leaves out the pages that no mark accepts, and has [Crawler.Ask] decide about each of them if it can.
	OnlyAccepted bool `json:"onlyAccepted,omitempty"`
	// Roots are the start addresses and where they redirect. [Crawler.Start] fills them in.
	Roots []string `json:"roots"`
	// NoRobots ignores robots.txt. StrictRobots applies it also to what pages display.
	NoRobots     bool `json:"noRobots,omitempty"`
	StrictRobots bool `json:"strictRobots,omitempty"`
	// RenderAll gives the browser pages that can run nothing, too.
	RenderAll bool `json:"renderAll,omitempty"`
	// Spares stops exploring, and then rendering, the pages of a template that has stopped bringing anything new.
	Spares  bool        `json:"spares,omitempty"`
	Explore Exploration `json:"explore,omitempty"`
	// SignedIn says that the run has credentials, so that the cookies which it gets are not kept.
	SignedIn bool `json:"wary,omitempty"`
	// Recipe is a hash of the browser's options, such as --script. A page rendered under another hash is rendered again.
	Recipe string `json:"recipe,omitempty"`
	Epoch  Epoch  `json:"epoch"`
	// KeepsHeld does not ask again for what this run has found to be bad. Reuses asks for nothing that has a good answer.
	KeepsHeld bool `json:"-"`
	Reuses    bool `json:"-"`
	// Rounds has visits hold their links back for [Crawler.NextRound], which cuts those that are not worth a request.
	Rounds bool `json:"rounds,omitempty"`
}

// Crawler visits addresses. Set its fields before the first call.
type Crawler struct {
	Policy
	Network Network
	Ledger  Ledger
	Bodies  Bodies
	// Static reads every document. Browser, if not nil, also renders the pages that can run something.
	Static, Browser Loader
	// Tabs is how many pages Browser loads at a time. With it, fewer pages of one template are rendered.
	Tabs int
	// Ask, if not nil, decides about each link that is new and has no mark, while the link waits.
	Ask func(ctx context.Context, link Task) (Mark, error)
	// Recording is what people have shown the crawl. [Crawler.Run] keeps it if it is given its Tasks.
	Recording Recording

	once               sync.Once
	boundary           boundary
	marking            sync.RWMutex
	marks              Marks
	fetching, visiting keyLocks
	stale              sync.Map // keys whose redirect may have ended with a new cookie
	confirmed          sync.Map // see markActs
	bytes              atomic.Int64
	guesses            guesses
	templates          template.Evidence[Task]
	models             sync.Map            // a rendering of each kind of page
	tabs               *semaphore.Weighted // see awaitTab
	tabsMade           sync.Once
	planner            *worth.Planner[Task]
	round              int
}

// ErrNoBrowser is what a browser's Load wraps when it cannot start at all.
var ErrNoBrowser = errors.New("no browser")

// Downloaded returns the size of the bodies that have come from the network.
func (c *Crawler) Downloaded() int64 { return c.bytes.Load() }

func (c *Crawler) bounds() boundary {
	c.once.Do(func() { c.boundary, c.marks = newBoundary(c.Scope, c.Roots), NewMarks(c.Marks) })
	return c.boundary
}

// admit returns why a task is not to be fetched, or nil.
func (c *Crawler) admit(ctx context.Context, t Task) *Failure {
	if t.Recorded && c.wasAnswered(ctx, t.Key) {
		if wanted, marked := c.markOf(t); marked && !wanted {
			return KeptRemote()
		}
		return nil
	}
	if !t.Role.Has(Start) {
		if refusal := c.inScope(t); refusal != nil {
			return refusal
		}
		if refusal := c.Limits.WithDefaults().trap(t); refusal != nil {
			return refusal
		}
		if refusal := c.refuseAct(t); refusal != nil {
			return refusal
		}
	}
	if c.NoRobots || !c.StrictRobots && t.Role.Has(Frame|Resource|Data) {
		return nil
	}
	return c.Network.Allows(ctx, Request{URL: t.URL, From: t.Via})
}

// follow fetches a task and its redirects, and returns the last task with its answer.
// It calls onward with the first redirect's target. A refusal is returned as a failed answer.
func (c *Crawler) follow(ctx context.Context, t Task, onward func(Task)) (Task, *Response, error) {
	met := map[string]int{}
	for {
		if refusal := c.admit(ctx, t); refusal != nil {
			return t, &Response{URL: t.URL, Failure: refusal}, ctx.Err()
		}
		response, err := c.answer(ctx, t)
		if err != nil || response.Location == "" || response.Failure != nil {
			return t, response, err
		}
		// An address may occur twice: /a can redirect to /login, which sends Set-Cookie and redirects to /a.
		if met[t.Key]++; met[t.Key] > 2 || len(met) > c.Limits.WithDefaults().MaxNesting {
			return t, &Response{URL: t.URL, Failure: &Failure{Outcome: Dead, Rule: RuleTrap, Reason: "its redirects never end"}}, nil
		}
		if t.Role.Has(Linked | Popup) { // not for a start address, whose redirects have yet to settle the scope
			t.Accepted, _ = c.markOf(t)
		}
		t = t.redirectedTo(response.Location)
		if onward != nil {
			onward(t)
			onward = nil
		}
	}
}

// answer fetches a task's own address. What only a browser can ask for, such as a POST, is looked up.
func (c *Crawler) answer(ctx context.Context, t Task) (*Response, error) {
	if weburl.ParseRequestKey(t.Key).IsPlain() && !strings.Contains(t.Key, writtenMark) {
		return c.fetch(ctx, t.Key, Request{URL: t.URL, Role: t.Role, From: t.Via}, t.Recorded)
	}
	entry, err := c.Ledger.Entry(ctx, t.Key)
	if err == nil && entry.Response == nil {
		return &Response{URL: t.URL, Failure: leftOut(RuleScope, "only a page's script can ask for it")}, nil
	}
	if good := entry.Response.Good(); good != nil && t.Recorded {
		return good, err
	}
	return entry.Response, err
}

// Visit does one task, and returns its record and the tasks that it leads to.
// An error means that ctx ended or that the ledger or bodies failed; the task is then still to do.
func (c *Crawler) Visit(ctx context.Context, t Task) (Result, error) {
	if refusal, err := c.hold(ctx, t); err != nil || refusal != nil {
		result := Result{Visit: Visit{Task: t, Epoch: c.Epoch}}
		if refusal != nil {
			c.fail(&result.Visit, refusal)
		}
		return result, err
	}
	unlock, err := c.visiting.lock(ctx, t.Key)
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	result, err := c.visit(ctx, t)
	c.holdBack(ctx, &result)
	for _, spared := range result.recalled {
		spared.Recalled, spared.Number = true, 0
		result.Found = append(result.Found, spared)
	}
	return result, err
}

func (c *Crawler) visit(ctx context.Context, t Task) (Result, error) {
	result := Result{Visit: Visit{Task: t, Epoch: c.Epoch}}
	if c.skipCutOrTwin(ctx, &result.Visit) {
		return result, nil
	}
	if c.guesses.areHopeless(t) && !c.wasKept(ctx, t.Key) {
		result.Visit.Outcome, result.Visit.Reason = Missed, "not tried, since so many guesses beside it missed"
		return result, nil
	}
	defer func() { c.guesses.note(t, result.Visit.Outcome) }()
	var next Task
	end, response, err := c.follow(ctx, t, func(target Task) { next = target })
	if err != nil {
		return Result{}, err
	}
	result.Response = response
	looped := response.Failure != nil && response.Failure.Rule == RuleTrap && response.Failure.Outcome == Dead
	switch {
	case end.Key != t.Key && !looped:
		next.Nesting++
		result.Visit.Outcome, result.Visit.Reason = Redirected, "to "+next.URL
		result.Visit.Kept, result.Found = response.Failure == nil, []Task{next}
	case response.Failure != nil:
		c.fail(&result.Visit, response.Failure)
		if response.Status == http.StatusUnauthorized && t.Role.Has(Data) { // "signed out" is an answer like any other
			result.Visit.Outcome = Dead
		}
		if response.Failure.Outcome == Failed || response.IsRefusal() {
			result.Found, err = c.formerTasks(ctx, result.Visit)
		}
	default:
		err = c.read(ctx, &result, response, true)
	}
	return result, err
}

// formerTasks returns what an address led to when it last answered, so that
// a passing failure, such as a 503, does not make the pages behind it count as gone.
func (c *Crawler) formerTasks(ctx context.Context, v Visit) ([]Task, error) {
	entry, err := c.Ledger.Entry(ctx, v.Key)
	if err != nil || entry.Response == nil {
		return nil, err
	}
	if target := entry.Response.Location; target != "" {
		next := v.redirectedTo(target)
		next.Nesting++
		return []Task{next}, nil
	}
	good := entry.Response.Good()
	if good == nil || !c.Bodies.Intact(ctx, good.Digest) {
		return nil, context.Cause(ctx)
	}
	kept := Result{Visit: v}
	err = c.read(ctx, &kept, good, false)
	return kept.Found, err
}

// wasKept reports whether an earlier visit put a key in the copy.
func (c *Crawler) wasKept(ctx context.Context, key string) bool {
	entry, err := c.Ledger.Entry(ctx, key)
	return err == nil && entry.Visit != nil && entry.Visit.Kept
}

// Result is what a visit gave.
type Result struct {
	Visit Visit
	// Response is the last answer, after any redirects.
	Response *Response
	Found    []Task
	// Finding, if not nil, has the links that wait for a later round. See [Policy.Rounds].
	Finding *Finding

	page       *Page
	isTool     bool
	passedWall bool
	recalled   []Task
}

// IsPage reports whether the visit saved a page.
func (r Result) IsPage() bool {
	return r.Visit.Outcome == Saved && r.Visit.Role.ShowsAsPage(r.Response.Type)
}

func (c *Crawler) fail(v *Visit, failure *Failure) {
	v.Outcome, v.Rule, v.Reason = failure.Outcome, failure.Rule, failure.Reason
	switch {
	case v.Role.Has(Guess | Sitemap):
		v.Outcome = Missed
	case v.Outcome == Failed && v.Rule == "" && (!c.bounds().isHome(weburl.Split(v.URL)) || c.isOtherService(v.URL, failure)):
		v.Outcome = Unreachable
	}
}

// isOtherService reports whether a failure only shows that a site on plain HTTP has no HTTPS, though it links there.
func (c *Crawler) isOtherService(address string, failure *Failure) bool {
	isSecure := func(address string) bool { return strings.HasPrefix(address, "https:") }
	return isSecure(address) && !slices.ContainsFunc(c.Roots, isSecure) && strings.HasPrefix(failure.Reason, "cannot connect")
}
