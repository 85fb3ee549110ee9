package cluster

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
)

func idOf(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:16]
}

// Entry implements [crawl.Ledger].
func (c *Cluster) Entry(ctx context.Context, key string) (crawl.Entry, error) {
	row := store.Row{Key: key}
	_, err := c.queryRow(ctx, "SELECT response, visit, rendering FROM sitekeep_entries WHERE id = $1",
		[]any{idOf(key)}, &row.Response, &row.Visit, &row.Rendering)
	if err != nil {
		return crawl.Entry{}, err
	}
	return row.Decode()
}

// PutResponse implements [crawl.Ledger].
func (c *Cluster) PutResponse(ctx context.Context, key string, response *crawl.Response) error {
	return c.exec(
		ctx,
		"INSERT INTO sitekeep_entries (id, key, response) VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET "+
			"response = $3",
		idOf(key),
		key,
		store.Encode(response),
	)
}

// PutRendering implements [crawl.Ledger].
func (c *Cluster) PutRendering(ctx context.Context, key string, rendering *crawl.Rendering) error {
	return c.exec(
		ctx,
		"INSERT INTO sitekeep_entries (id, key, rendering) VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET "+
			"rendering = $3",
		idOf(key),
		key,
		store.Encode(rendering),
	)
}

// Record implements [crawl.Ledger]. The tasks that it returns have been queued.
func (c *Cluster) Record(ctx context.Context, visit *crawl.Visit, found []crawl.Task) (fresh []crawl.Task, err error) {
	err = c.transaction(ctx, func(tx pgx.Tx) error {
		if visit != nil {
			if err := merge(ctx, tx, visit); err != nil {
				return err
			}
		}
		fresh, err = c.enqueue(ctx, tx, found)
		return err
	})
	return fresh, err
}

func merge(ctx context.Context, tx pgx.Tx, visit *crawl.Visit) error {
	var row store.Row
	// The update that changes nothing locks the row.
	err := tx.QueryRow(ctx, "INSERT INTO sitekeep_entries (id, key) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET "+
		"key = $2 RETURNING "+"visit", idOf(visit.Key), visit.Key).Scan(&row.Visit)
	if err != nil {
		return err
	}
	before, err := row.Decode()
	if err != nil {
		return fmt.Errorf("%w for %s: %w", errDamaged, visit.Key, err)
	}
	_, err = tx.Exec(
		ctx,
		"UPDATE sitekeep_entries SET visit = $2 WHERE id = $1",
		idOf(visit.Key),
		store.Encode(visit.Merge(before.Visit)),
	)
	return err
}

// enqueue makes a job of each task that is new. River's own uniqueness lapses when a job is cleaned away, so we keep
// our own table.
func (c *Cluster) enqueue(ctx context.Context, tx pgx.Tx, tasks []crawl.Task) ([]crawl.Task, error) {
	if len(tasks) == 0 {
		return nil, nil
	}
	ids, depths := make([][]byte, len(tasks)), make([]int, len(tasks))
	for i, task := range tasks {
		ids[i], depths[i] = idOf(task.Identity()), task.Depth
	}
	// Most links are on every page, so known ones are passed over without a lock. The others go in order, which rules
	// out deadlock.
	rows, _ := tx.Query(ctx, `
		INSERT INTO sitekeep_tasks AS known
		SELECT id, min(depth) FROM unnest($1::bytea[], $2::integer[]) AS found (id, depth)
		WHERE coalesce((SELECT t.depth FROM sitekeep_tasks t WHERE t.id = found.id) > found.depth, true) GROUP BY
		id ORDER BY id
		ON CONFLICT (id) DO UPDATE SET depth = excluded.depth WHERE excluded.depth < known.depth RETURNING id,
		depth`, ids, depths)
	var (
		id    []byte
		depth int
		added = map[string]int{}
	)
	if _, err := pgx.ForEachRow(
		rows,
		[]any{&id, &depth},
		func() error { added[string(id)] = depth; return nil },
	); err != nil {
		return nil, err
	}
	var fresh []crawl.Task
	var jobs []river.InsertManyParams
	for i, task := range tasks {
		if depth, ok := added[string(ids[i])]; ok && depth == task.Depth {
			delete(added, string(ids[i]))
			fresh = append(fresh, task)
			options := &river.InsertOpts{Priority: 1 + int(capture.PriorityOf(task)), MaxAttempts: maxAttempts}
			jobs = append(jobs, river.InsertManyParams{Args: visitArgs{task}, InsertOpts: options})
		}
	}
	if len(jobs) == 0 {
		return nil, nil
	}
	_, err := c.inserter.InsertManyFastTx(ctx, tx, jobs)
	return fresh, err
}
