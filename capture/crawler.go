// Package capture is the crawl: it decides which addresses belong to a copy,
// has each fetched once, has pages loaded, and records what happened.
//
// It does no I/O of its own. A network fetches, a loader reads pages, and a ledger keeps the results.
// Package mirror is what most programs want.
package capture

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/explore"
	"github.com/sitekeep/sitekeep/internal/frontier"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// New returns a crawler. Its policy and its parts never change.
func New(policy crawl.Policy, parts crawl.Parts) *Crawler {
	boundary := newBoundary(policy.Scope, policy.Roots)
	boundary.site = policy.Names
	return &Crawler{
		policy:   policy,
		parts:    parts,
		boundary: boundary,
		marks:    crawl.NewMarks(policy.Marks),
	}
}

// Policy returns what the crawler was made with.
func (c *Crawler) Policy() crawl.Policy { return c.policy }

// Crawler visits addresses.
type Crawler struct {
	policy crawl.Policy
	parts  crawl.Parts

	boundary           boundary
	marking            sync.RWMutex
	marks              crawl.Marks
	fetching, visiting keyLocks
	stale              sync.Map // keys whose redirect may have ended with a new cookie
	confirmed          sync.Map // see markActs
	guesses            guesses
	sessionIDs         sessionIDs
	site               explore.Site
	unread             []frontier.Page[crawl.Task] // the lessons that the frontier has yet to see
	frontier           *frontier.Frontier[crawl.Task]
	round              int
}

// admit returns why a task is not to be fetched, or nil.
func (c *Crawler) admit(ctx context.Context, t crawl.Task) (*crawl.Failure, error) {
	if !t.Recorded {
		return c.applyRules(ctx, t), nil
	}
	entry, err := c.parts.Ledger.Entry(ctx, t.Key)
	if err != nil {
		return nil, err
	}
	if entry.Response == nil {
		return c.applyRules(ctx, t), nil
	}
	if wanted, marked := c.markOf(t); marked && !wanted {
		return crawl.KeptRemote(), nil
	}
	return nil, nil
}

// applyRules is admit for a task that no recording has answered.
func (c *Crawler) applyRules(ctx context.Context, t crawl.Task) *crawl.Failure {
	if !t.Role.Has(crawl.Start) {
		if refusal := c.inScope(t); refusal != nil {
			return refusal
		}
		if refusal := trap(c.policy.Limits.WithDefaults(), t); refusal != nil {
			return refusal
		}
		if refusal := c.refuseAct(t); refusal != nil {
			return refusal
		}
	}
	if c.policy.NoRobots || !c.policy.StrictRobots && t.Role.Has(crawl.Frame|crawl.Resource|crawl.Data) {
		return nil
	}
	return c.parts.Network.Allows(ctx, crawl.Request{URL: t.URL, From: t.Via})
}

// follow fetches a task and its redirects, and returns the last task with its answer.
// It calls onward with the first redirect's target. A refusal is returned as a failed answer.
func (c *Crawler) follow(
	ctx context.Context,
	t crawl.Task,
	onward func(crawl.Task),
) (crawl.Task, *crawl.Response, error) {
	met := map[string]int{}
	for {
		refusal, err := c.admit(ctx, t)
		if err != nil {
			return t, nil, err
		}
		if refusal != nil {
			return t, &crawl.Response{URL: t.URL, Failure: refusal}, ctx.Err()
		}
		response, err := c.answer(ctx, t)
		if err != nil || response.Location == "" || response.Failure != nil {
			return t, response, err
		}
		// An address may occur twice: /a can redirect to /login, which sends Set-Cookie and redirects to /a.
		met[t.Key]++
		if met[t.Key] > 2 || len(met) > c.policy.Limits.WithDefaults().MaxNesting {
			loop := &crawl.Failure{Outcome: crawl.Dead, Rule: crawl.RuleTrap, Reason: "its redirects never end"}
			return t, &crawl.Response{URL: t.URL, Failure: loop}, nil
		}
		// This leaves out a start address, whose redirects have yet to settle the scope.
		if t.Role.Has(crawl.Linked | crawl.Popup) {
			t.Accepted, _ = c.markOf(t)
		}
		t = redirected(t, c.targetOf(t, response.Location))
		if onward != nil {
			onward(t)
			onward = nil
		}
	}
}

// answer fetches a task's own address. What only a browser can ask for, such as a POST, is looked up.
func (c *Crawler) answer(ctx context.Context, t crawl.Task) (*crawl.Response, error) {
	if weburl.ParseRequestKey(t.Key).IsPlain() && !strings.Contains(t.Key, crawl.WrittenMark) {
		return c.fetch(ctx, t.Key, crawl.Request{URL: t.URL, Role: t.Role, From: t.Via}, t.Recorded)
	}
	entry, err := c.parts.Ledger.Entry(ctx, t.Key)
	if err == nil && entry.Response == nil {
		return &crawl.Response{
			URL:     t.URL,
			Failure: crawl.LeaveOut(crawl.RuleScope, "only a page's script can ask for it"),
		}, nil
	}
	if good := entry.Response.Good(); good != nil && t.Recorded {
		return good, err
	}
	return entry.Response, err
}

// Visit does one task, and returns its record and the tasks that it leads to.
// An error means that ctx ended or that the ledger or bodies failed; the task is then still to do.
func (c *Crawler) Visit(ctx context.Context, t crawl.Task) (Result, error) {
	if refusal, err := c.hold(ctx, t); err != nil || refusal != nil {
		result := Result{Visit: crawl.Visit{Task: t, Epoch: c.policy.Epoch}}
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
	if err != nil {
		return result, err
	}
	if err := c.dropSessionIDs(ctx, &result); err != nil {
		return result, err
	}
	c.noteGist(&result)
	c.noteOtherHosts(&result)
	c.holdBack(&result)
	return result, err
}

func (c *Crawler) visit(ctx context.Context, t crawl.Task) (Result, error) {
	result := Result{Visit: crawl.Visit{Task: t, Epoch: c.policy.Epoch}}
	if isSkipped, err := c.skip(ctx, &result.Visit); isSkipped || err != nil {
		return result, err
	}
	defer func() { c.guesses.note(t, result.Visit.Outcome) }()
	var next crawl.Task
	end, response, err := c.follow(ctx, t, func(target crawl.Task) { next = target })
	if err != nil {
		return Result{}, err
	}
	result.Response = response
	looped := response.Failure != nil && response.Failure.Rule == crawl.RuleTrap &&
		response.Failure.Outcome == crawl.Dead
	switch {
	case end.Key != t.Key && !looped:
		next.Nesting++
		result.Visit.Outcome, result.Visit.Reason = crawl.Redirected, "to "+next.URL
		result.Visit.Kept = response.Failure == nil
		result.Found = []crawl.Task{next}
		err = c.checkSwitch(ctx, &result.Visit, end, response)
	case response.Failure != nil:
		c.fail(&result.Visit, response.Failure)
		// To a script, "signed out" is an answer like any other.
		if response.Status == http.StatusUnauthorized && t.Role.Has(crawl.Data) {
			result.Visit.Outcome = crawl.Dead
		}
		if response.Failure.Outcome == crawl.Failed || response.IsRefusal() {
			result.Found, err = c.formerTasks(ctx, result.Visit)
		}
	default:
		err = c.read(ctx, &result, response, true)
	}
	return result, err
}

// formerTasks returns what an address led to when it last answered, so that
// a passing failure, such as a 503, does not make the pages behind it count as gone.
func (c *Crawler) formerTasks(ctx context.Context, v crawl.Visit) ([]crawl.Task, error) {
	entry, err := c.parts.Ledger.Entry(ctx, v.Key)
	if err != nil || entry.Response == nil {
		return nil, err
	}
	if target := entry.Response.Location; target != "" {
		next := redirected(v.Task, c.targetOf(v.Task, target))
		next.Nesting++
		return []crawl.Task{next}, nil
	}
	good := entry.Response.Good()
	if good == nil || !c.parts.Bodies.Intact(ctx, good.Digest) {
		return nil, context.Cause(ctx)
	}
	kept := Result{Visit: v}
	err = c.read(ctx, &kept, good, false)
	return kept.Found, err
}

// wasKept reports whether an earlier visit put a key in the copy.
func (c *Crawler) wasKept(ctx context.Context, key string) (bool, error) {
	entry, err := c.parts.Ledger.Entry(ctx, key)
	return entry.Visit != nil && entry.Visit.Kept, err
}

// Result is what a visit gave.
type Result struct {
	Visit crawl.Visit
	// Response is the last answer, after any redirects.
	Response *crawl.Response
	Found    []crawl.Task
	// Lesson, if not nil, is for the choice of later rounds.
	Lesson *Lesson

	page       *crawl.Page
	passedWall bool
	rendering  *crawl.Rendering
	controls   *explore.Lesson
}

// IsPage reports whether the visit saved a page.
func (r Result) IsPage() bool {
	return r.Visit.Outcome == crawl.Saved && r.Visit.Role.ShowsAsPage(r.Response.Type)
}

func (c *Crawler) fail(v *crawl.Visit, failure *crawl.Failure) {
	v.Outcome, v.Rule, v.Reason = failure.Outcome, failure.Rule, failure.Reason
	switch {
	case v.Role.Has(crawl.Guess | crawl.Sitemap):
		v.Outcome = crawl.Missed
	case v.Outcome != crawl.Failed || v.Rule != "" && v.Rule != crawl.RuleShutOut:
	case !c.boundary.isHome(weburl.Split(v.URL)) || c.isOtherService(v.URL, failure):
		v.Outcome = crawl.Unreachable
	}
}

// isOtherService reports whether a failure only shows that a site on plain HTTP has no HTTPS, though it links there.
func (c *Crawler) isOtherService(address string, failure *crawl.Failure) bool {
	isSecure := func(address string) bool { return strings.HasPrefix(address, "https:") }
	return isSecure(address) && !slices.ContainsFunc(c.policy.Roots, isSecure) && failure.NotListening
}
