package capture

import (
	"context"
	"errors"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Schedule says how [Crawler.Run] works through the tasks on one machine.
type Schedule struct {
	// Workers is the number of visits at a time.
	Workers int
	// MaxPages stops following links once this many pages have been fetched; 0 means no limit.
	// Pages that an earlier pass of the same run fetched do not count.
	MaxPages int
	// Began and Ended, if not nil, are told of each visit. They are called from
	// one goroutine and hold up the crawl. Waiting counts the tasks still to do.
	Began func(t Task)
	Ended func(r Result, waiting int)
}

// ErrMaxPages is what [Crawler.Run] returns when it stopped at [Schedule.MaxPages].
var ErrMaxPages = errors.New("the page limit was reached")

// Run visits the seeds and all that they lead to. When it stops early, it records the tasks left as [Pending].
func (c *Crawler) Run(ctx context.Context, seeds []Task, schedule Schedule) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	fresh, err := c.Ledger.Record(ctx, nil, seeds)
	if err != nil {
		return err
	}
	q := queue{pagesLeft: schedule.MaxPages, limited: schedule.MaxPages > 0}
	q.add(fresh)
	workers := max(1, schedule.Workers)
	todo, done := make(chan Task, workers), make(chan finished, workers)
	defer close(todo)
	for range workers {
		go c.work(ctx, todo, done)
	}
	for {
		for ctx.Err() == nil && q.active() < workers {
			task, ok := q.take()
			if !ok {
				break
			}
			if schedule.Began != nil {
				schedule.Began(task)
			}
			todo <- task
		}
		if q.active() == 0 {
			break
		}
		f := <-done
		if f.err != nil {
			stop(f.err)
			q.finish(f.task, false)
			q.add([]Task{f.task})
			continue
		}
		q.finish(f.task, f.result.IsPage() && f.result.Response.Pass == c.Epoch.Pass && q.countOnce(f.task.Key))
		q.add(f.result.Found)
		if schedule.Ended != nil {
			schedule.Ended(f.result, q.size())
		}
	}
	return c.leave(ctx, &q)
}

type finished struct {
	task   Task
	result Result
	err    error
}

func (c *Crawler) work(ctx context.Context, todo <-chan Task, done chan<- finished) {
	for task := range todo {
		result, err := c.Visit(ctx, task)
		if err == nil {
			result.Found, err = c.Ledger.Record(context.WithoutCancel(ctx), &result.Visit, result.Found)
		}
		done <- finished{task, result, err}
	}
}

// leave records what is still queued, and returns why it is.
func (c *Crawler) leave(ctx context.Context, q *queue) error {
	cause := context.Cause(ctx)
	for _, tasks := range q.waiting {
		for _, task := range tasks {
			visit := Visit{Task: task, Outcome: Pending, Reason: "the run stopped before it", Epoch: c.Epoch}
			if refusal := c.inScope(task); refusal != nil {
				c.fail(&visit, refusal)
			} else if task.Role.Has(Guess | Sitemap) {
				visit.Outcome = Missed
			} else if cause == nil {
				cause = ErrMaxPages
			}
			if _, err := c.Ledger.Record(context.WithoutCancel(ctx), &visit, nil); err != nil {
				return errors.Join(cause, err)
			}
		}
	}
	return cause
}

// Priority orders tasks, lowest first, so that a crawl which is cut short leaves whole pages.
type Priority int

// The priorities.
const (
	PriorityDisplayed Priority = iota // what pages that we have need
	PriorityPage
	PriorityBulky // downloads, sound and video
)

// Priority returns when the task should be done.
func (t Task) Priority() Priority {
	p := weburl.Split(t.URL)
	switch named := mediatype.ByExtension(p.Ext()); {
	case !mayBePage(p) && !mediatype.IsDisplayed(named) && !mediatype.IsText(named):
		return PriorityBulky
	case t.Role.Has(Start|Linked|Guess) && mayBePage(p):
		return PriorityPage
	}
	return PriorityDisplayed
}

// A queue hands out tasks by priority, and within one in the order they came.
type queue struct {
	waiting   [PriorityBulky + 1][]Task
	running   [PriorityBulky + 1]int
	limited   bool
	pagesLeft int
	counted   map[string]bool
}

func (q *queue) add(tasks []Task) {
	for _, t := range tasks {
		priority := t.Priority()
		q.waiting[priority] = append(q.waiting[priority], t)
	}
}

func (q *queue) take() (Task, bool) {
	for priority, tasks := range q.waiting {
		switch {
		case len(tasks) == 0:
		case Priority(priority) == PriorityPage && q.limited && q.running[PriorityPage] >= q.pagesLeft:
		case Priority(priority) == PriorityBulky && q.active() > q.running[PriorityBulky]:
		default:
			t := tasks[0]
			tasks[0], q.waiting[priority] = Task{}, tasks[1:]
			q.running[priority]++
			return t, true
		}
	}
	return Task{}, false
}

func (q *queue) finish(t Task, counts bool) {
	priority := t.Priority()
	if q.running[priority]--; counts && priority == PriorityPage {
		q.pagesLeft--
	}
}

// countOnce reports whether a page is new to the limit: one page can be visited in several roles.
func (q *queue) countOnce(key string) bool {
	if !q.limited || q.counted[key] {
		return false
	}
	if q.counted == nil {
		q.counted = map[string]bool{}
	}
	q.counted[key] = true
	return true
}

func (q *queue) active() int { return q.running[0] + q.running[1] + q.running[2] }
func (q *queue) size() int   { return len(q.waiting[0]) + len(q.waiting[1]) + len(q.waiting[2]) }
