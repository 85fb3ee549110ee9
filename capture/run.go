package capture

import (
	"context"
	"errors"

	"github.com/sitekeep/sitekeep/internal/crawl"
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
	Began func(t crawl.Task)
	Ended func(r Result, waiting int)
	// Then, if not nil, is called once when all else has been visited, and gives further tasks.
	Then func() ([]crawl.Task, error)
}

// ErrMaxPages is what [Crawler.Run] returns when it stopped at [Schedule.MaxPages].
var ErrMaxPages = errors.New("the page limit was reached")

// Run visits the seeds and all that they lead to. When it stops early, it records the tasks left as [crawl.Pending].
func (c *Crawler) Run(ctx context.Context, seeds []crawl.Task, schedule Schedule) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	fresh, err := c.parts.Ledger.Record(ctx, nil, seeds)
	if err != nil {
		return err
	}
	q := queue{pagesLeft: schedule.MaxPages, limited: schedule.MaxPages > 0}
	q.add(fresh)
	workers := max(1, schedule.Workers)
	todo, done := make(chan crawl.Task, workers), make(chan finished, workers)
	defer close(todo)
	for range workers {
		go c.work(ctx, todo, done)
	}
	var unrendered []crawl.Task // for one more try at the end, when the machine is idle
	var lessons []Lesson
	for retried, later := false, 0; ; {
		for ctx.Err() == nil && q.awaitsRound() {
			next := c.NextRound(lessons)
			lessons = nil
			if next == nil {
				break
			}
			if fresh, err = c.parts.Ledger.Record(ctx, nil, next); err != nil {
				stop(err)
			}
			q.add(fresh)
			later = c.frontier.Promising()
		}
		if then := schedule.Then; q.active()+q.size() == 0 && then != nil && ctx.Err() == nil {
			schedule.Then = nil
			if fresh, err = then(); err == nil {
				fresh, err = c.parts.Ledger.Record(ctx, nil, fresh)
			}
			q.add(fresh)
			if err != nil {
				stop(err)
			}
		}
		if q.active()+q.size() == 0 && !retried {
			if browser, ok := c.parts.Browser.(interface{ Retry() }); ok && unrendered != nil {
				browser.Retry()
			}
			q.add(unrendered)
			retried = true
		}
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
		if q.active() == 0 && q.size() > 0 && ctx.Err() == nil { // at the limit, the pages so far are still explored
			c.learn(lessons)
			lessons = nil
			if outings := c.nextOutings(); outings != nil {
				q.add(outings)
				continue
			}
		}
		if q.active() == 0 {
			break
		}
		f := <-done
		if f.err != nil {
			stop(f.err)
			q.finish(f.task, false)
			q.add([]crawl.Task{f.task})
			continue
		}
		q.finish(f.task, f.result.IsPage() && f.result.Response.Pass == c.policy.Epoch.Pass && q.countOnce(f.task.Key))
		q.add(f.result.Found)
		if f.result.Lesson != nil {
			lessons = append(lessons, *f.result.Lesson)
		}
		if f.result.Visit.IsUnrendered() && f.task.Orders == nil {
			unrendered = append(unrendered, f.task)
		}
		if schedule.Ended != nil {
			schedule.Ended(f.result, q.size()+later)
		}
	}
	c.learn(lessons)
	q.add(c.nextLinks())
	q.add(c.frontier.Waiting())
	c.frontier = nil // it is most of a large crawl's memory, which writing the copy now needs
	return c.leave(ctx, &q)
}

type finished struct {
	task   crawl.Task
	result Result
	err    error
}

func (c *Crawler) work(ctx context.Context, todo <-chan crawl.Task, done chan<- finished) {
	for task := range todo {
		result, err := c.Visit(ctx, task)
		if err == nil {
			result.Found, err = c.parts.Ledger.Record(context.WithoutCancel(ctx), &result.Visit, result.Found)
		}
		done <- finished{task, result, err}
	}
}

// leave records the queued tasks as [crawl.Pending], and returns why the crawl stopped.
func (c *Crawler) leave(ctx context.Context, q *queue) error {
	cause := context.Cause(ctx)
	for _, tasks := range q.waiting {
		for _, task := range tasks {
			if task.Orders != nil { // its page is saved, and the next pass orders it again
				continue
			}
			visit := crawl.Visit{
				Task:    task,
				Outcome: crawl.Pending,
				Reason:  "the run stopped before it",
				Epoch:   c.policy.Epoch,
			}
			if refusal := c.inScope(task); refusal != nil {
				c.fail(&visit, refusal)
			} else if task.Role.Has(crawl.Guess | crawl.Sitemap) {
				visit.Outcome = crawl.Missed
			} else if cause == nil {
				cause = ErrMaxPages
			}
			if _, err := c.parts.Ledger.Record(context.WithoutCancel(ctx), &visit, nil); err != nil {
				return errors.Join(cause, err)
			}
		}
	}
	return cause
}
