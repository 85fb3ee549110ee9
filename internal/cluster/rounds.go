package cluster

// Every machine reads the findings of each round that is over, and chooses the next. All choose the same, and a task is queued once.

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
)

// putFinding keeps the first, so that a job which is done again changes nothing that another machine has read.
func (c *Cluster) putFinding(ctx context.Context, task crawl.Task, finding *capture.Finding) error {
	return c.exec(ctx, "INSERT INTO sitekeep_findings VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
		task.Round, idOf(task.Identity()), store.Encode(finding))
}

// nextRound queues the round after the crawler's, which must be over, and reports whether there is one.
func (c *Cluster) nextRound(ctx context.Context, crawler *capture.Crawler) (more bool, err error) {
	var findings []capture.Finding
	err = c.persist(ctx, func() (err error) {
		rows, _ := c.pool.Query(ctx, "SELECT finding::json FROM sitekeep_findings WHERE round = $1", crawler.Round())
		findings, err = pgx.CollectRows(rows, pgx.RowTo[capture.Finding])
		return err
	})
	if err != nil {
		return false, err
	}
	next := crawler.NextRound(findings)
	_, err = c.Record(ctx, nil, next)
	return next != nil, err
}
