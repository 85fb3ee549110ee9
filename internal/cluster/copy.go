package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
)

// CopyTo copies the ledger, with the bodies that it refers to, into a copy's own store.
func (c *Cluster) CopyTo(ctx context.Context, blobs crawl.Bodies, to *store.Store) error {
	for after := []byte{}; ; {
		var batch []store.Row
		err := c.persist(ctx, func() (err error) {
			rows, _ := c.pool.Query(
				ctx,
				"SELECT key, response, visit, rendering FROM sitekeep_entries WHERE id > $1 ORDER BY id LIMIT 1000",
				after,
			)
			batch, err = pgx.CollectRows(rows, pgx.RowToStructByPos[store.Row])
			return err
		})
		if err != nil || len(batch) == 0 {
			return err
		}
		after = idOf(batch[len(batch)-1].Key)
		copying, ctx := errgroup.WithContext(ctx)
		copying.SetLimit(16)
		for _, row := range batch {
			copying.Go(func() error { return copyRow(ctx, row, blobs, to) })
		}
		if err := copying.Wait(); err != nil {
			return err
		}
	}
}

func copyRow(ctx context.Context, row store.Row, blobs crawl.Bodies, to *store.Store) error {
	entry, err := row.Decode()
	if err != nil {
		return err
	}
	var digests []string
	if good := entry.Response.Good(); good != nil {
		digests = append(digests, good.Digest)
	}
	if r := entry.Rendering; r != nil {
		digests = append(digests, r.DOM, r.Look, cmp.Or(r.Graph, r.Look))
	}
	for _, digest := range digests {
		if !to.Intact(ctx, digest) {
			if err := copyBody(ctx, digest, blobs, to); err != nil {
				return fmt.Errorf("copying the body of %s from the cluster: %w", row.Key, err)
			}
		}
	}
	if entry.Response != nil {
		err = to.PutResponse(ctx, row.Key, entry.Response)
	}
	if entry.Rendering != nil && err == nil {
		err = to.PutRendering(ctx, row.Key, entry.Rendering)
	}
	if entry.Visit != nil && err == nil {
		_, err = to.Record(ctx, entry.Visit, nil)
	}
	return err
}

func copyBody(ctx context.Context, digest string, from, to crawl.Bodies) error {
	body, err := from.Open(ctx, digest)
	if err != nil {
		return err
	}
	defer body.Close()
	spool := to.Spool("")
	defer spool.Close()
	if _, err := io.Copy(spool, body); err != nil {
		return err
	}
	got, _, err := spool.Commit(ctx)
	if err == nil && got != digest {
		err = errors.New("it is damaged")
	}
	return err
}
