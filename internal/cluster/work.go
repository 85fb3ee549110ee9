package cluster

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/crawl"
)

const (
	// A living process renews its jobs and its places at the hosts this often. One that has not for leaseTime is taken
	// for dead.
	beatInterval = 3 * time.Second
	leaseTime    = 15 * time.Second
	maxAttempts  = 10
	pollInterval = 250 * time.Millisecond
)

type visitArgs struct {
	Task crawl.Task `json:"task"`
}

func (visitArgs) Kind() string { return "sitekeep_visit" }

type worker struct {
	river.WorkerDefaults[visitArgs]
	cluster  *Cluster
	crawler  *capture.Crawler
	lifetime context.Context
	results  chan capture.Result
}

func (*worker) NextRetry(*river.Job[visitArgs]) time.Time { return time.Now().Add(time.Second) }

// Work takes as long as the visit does. River's own deadline is only there to set when a silent job is rescued.
func (w *worker) Work(_ context.Context, job *river.Job[visitArgs]) error {
	w.cluster.running.Store(job.ID, true)
	defer w.cluster.running.Delete(job.ID)
	var result capture.Result
	err := w.cluster.catchUp(w.lifetime, w.crawler, job.Args.Task.Round)
	if err == nil {
		result, err = w.crawler.Visit(w.lifetime, job.Args.Task)
	}
	if err == nil && result.Lesson != nil {
		err = w.cluster.putLesson(w.lifetime, job.Args.Task, result.Lesson)
	}
	if err == nil {
		_, err = w.cluster.Record(w.lifetime, &result.Visit, result.Found)
	}
	if w.lifetime.Err() != nil {
		return river.JobSnooze(0) // for another machine, at no cost to its attempts
	}
	if err == nil {
		select {
		case w.results <- result:
		case <-w.lifetime.Done():
		}
	}
	return err
}

// beat keeps what this process holds from being taken over.
func (c *Cluster) beat(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(beatInterval):
		}
		jobs, holders := keysOf[int64](&c.running), keysOf[string](&c.held)
		// A beat that fails is made up for by the next.
		_, _ = c.pool.Exec(ctx, `UPDATE river_job SET attempted_at = now()
			WHERE id IN (SELECT id FROM river_job WHERE id = ANY($1) AND state = 'running' FOR UPDATE SKIP
			LOCKED)`, jobs)
		_, _ = c.pool.Exec(
			ctx,
			"UPDATE sitekeep_slots SET until = now() + $2 WHERE holder = ANY($1)",
			holders,
			leaseTime,
		)
	}
}

func keysOf[K any](set *sync.Map) []K {
	keys := []K{}
	set.Range(func(key, _ any) bool {
		keys = append(keys, key.(K))
		return true
	})
	return keys
}

// Work visits tasks, so many at a time, until the crawl is finished on every machine or ctx ends.
// It tells ended of each visit that it made, with the number of tasks that all have yet to do.
func (c *Cluster) Work(
	ctx context.Context,
	crawler *capture.Crawler,
	atOnce int,
	ended func(r capture.Result, waiting int),
) error {
	lifetime, stop := context.WithCancel(ctx)
	w := &worker{cluster: c, crawler: crawler, lifetime: lifetime, results: make(chan capture.Result, atOnce)}
	workers := river.NewWorkers()
	river.AddWorker(workers, w)
	client, err := river.NewClient(riverpgxv5.New(c.pool), &river.Config{
		Logger:                      silent,
		Workers:                     workers,
		Queues:                      map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: atOnce}},
		FetchCooldown:               5 * time.Millisecond,
		FetchPollInterval:           pollInterval,
		JobTimeout:                  leaseTime,
		RescueStuckJobsAfter:        leaseTime,
		CompletedJobRetentionPeriod: time.Minute,
		DiscardedJobRetentionPeriod: -1,
	})
	if err == nil {
		err = client.Start(context.WithoutCancel(ctx))
	}
	if err != nil {
		stop()
		return err
	}
	defer func() {
		stop()
		leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_ = client.Stop(leaving) // what it cannot hand back is rescued
	}()
	waiting, check := 0, time.After(0)
	for {
		select {
		case result := <-w.results:
			ended(result, waiting)
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-check:
			began := time.Now()
			waiting, err = c.waiting(ctx, crawler)
			if err != nil || waiting == 0 && len(w.results) == 0 {
				return err
			}
			check = time.After(max(pollInterval, 20*time.Since(began))) // counting a long queue takes a while
		}
	}
}

// waiting counts the tasks that are not done, and marks the crawl finished if there is none.
// A visit queues its links before its job completes, so the count cannot be 0 too early.
func (c *Cluster) waiting(ctx context.Context, crawler *capture.Crawler) (count int, err error) {
	epoch := crawler.Policy().Epoch
	plan, err := c.Plan(ctx)
	if err != nil || plan == nil || plan.Policy.Epoch != epoch {
		return 0, err
	}
	for more := true; more; {
		round := c.round(crawler)
		_, err = c.queryRow(
			ctx,
			"SELECT count(*) FROM river_job WHERE kind = 'sitekeep_visit' AND state IN ('available', 'running', "+
				"'retryable', 'scheduled')",
			nil,
			&count,
		)
		if err != nil || count > 0 {
			return count, err
		}
		if more, err = c.nextRound(ctx, crawler, round); err != nil {
			return 0, err
		}
	}
	if err := c.recordDiscarded(ctx, epoch); err != nil {
		return 0, err
	}
	return 0, c.exec(ctx, "UPDATE sitekeep_crawl SET finished = true")
}

// recordDiscarded makes a failed visit of each task that the cluster gave up on, so that it costs only its own page.
// Its job stays, for Rejoin.
func (c *Cluster) recordDiscarded(ctx context.Context, epoch crawl.Epoch) error {
	type discarded struct {
		Args   visitArgs
		Reason string
	}
	var jobs []discarded
	err := c.persist(ctx, func() (err error) {
		rows, _ := c.pool.Query(ctx, `SELECT args, coalesce(errors[array_upper(errors, 1)]->>'error', '') FROM river_job
			WHERE kind = 'sitekeep_visit' AND state = 'discarded'`)
		jobs, err = pgx.CollectRows(rows, pgx.RowToStructByPos[discarded])
		return err
	})
	if err != nil {
		return err
	}
	for _, job := range jobs {
		reason := fmt.Sprintf("the cluster gave up after %d attempts: %s", maxAttempts, job.Reason)
		visit := &crawl.Visit{Task: job.Args.Task, Outcome: crawl.Failed, Reason: reason, Epoch: epoch}
		if _, err := c.Record(ctx, visit, nil); err != nil {
			return err
		}
	}
	return nil
}
