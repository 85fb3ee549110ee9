package cluster

// Every machine reads the lessons of each round that is over, and chooses the next. All choose the same, and a task is
// queued once.

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
)

// putLesson keeps the first, so that a job which is done again changes nothing that another machine has read.
func (c *Cluster) putLesson(ctx context.Context, task crawl.Task, lesson *capture.Lesson) error {
	return c.exec(ctx, "INSERT INTO sitekeep_findings VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
		task.Round, idOf(task.Identity()), store.Encode(lesson))
}

// round returns the one that this machine has come to.
func (c *Cluster) round(crawler *capture.Crawler) int {
	c.choosing.Lock()
	defer c.choosing.Unlock()
	return crawler.Round()
}

// catchUp has this machine learn all that came before a round, since what a page explores depends on that.
func (c *Cluster) catchUp(ctx context.Context, crawler *capture.Crawler, round int) error {
	for own := c.round(crawler); own < round; own = c.round(crawler) {
		if _, err := c.nextRound(ctx, crawler, own); err != nil {
			return err
		}
	}
	return nil
}

// nextRound queues the round after one that is over, and reports whether there may be one.
func (c *Cluster) nextRound(ctx context.Context, crawler *capture.Crawler, over int) (more bool, err error) {
	c.choosing.Lock()
	defer c.choosing.Unlock()
	if crawler.Round() != over {
		return true, nil
	}
	var lessons []capture.Lesson
	err = c.persist(ctx, func() (err error) {
		rows, _ := c.pool.Query(ctx, "SELECT finding::json FROM sitekeep_findings WHERE round = $1", crawler.Round())
		lessons, err = pgx.CollectRows(rows, pgx.RowTo[capture.Lesson])
		return err
	})
	if err != nil {
		return false, err
	}
	next := crawler.NextRound(lessons)
	_, err = c.Record(ctx, nil, next)
	return next != nil, err
}
