// Package cluster runs one crawl on several machines. PostgreSQL holds the ledger and
// paces the hosts, River hands out the tasks, and the bodies lie in a shared folder or bucket.
package cluster

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/store"
)

// version is that of our tables, and of the plan.
const version = 1

// Keys can be longer than an index allows, so rows are found by their hashes.
const schema = `
CREATE TABLE IF NOT EXISTS sitekeep_crawl (
	one boolean PRIMARY KEY DEFAULT true CHECK (one),
	version integer NOT NULL, plan text NOT NULL, finished boolean NOT NULL
);
CREATE TABLE IF NOT EXISTS sitekeep_entries (
	id bytea PRIMARY KEY, key text NOT NULL, response text, visit text, rendering text
);
CREATE TABLE IF NOT EXISTS sitekeep_tasks (id bytea PRIMARY KEY, depth integer NOT NULL);
CREATE TABLE IF NOT EXISTS sitekeep_findings (round integer, id bytea, finding text NOT NULL, PRIMARY KEY (round, id));
CREATE TABLE IF NOT EXISTS sitekeep_hosts (host text PRIMARY KEY, next timestamptz NOT NULL);
CREATE TABLE IF NOT EXISTS sitekeep_slots (
	host text, n integer, holder text NOT NULL, until timestamptz NOT NULL, PRIMARY KEY (host, n)
);`

// outage is how long the database may be away before a machine gives up.
const outage = 5 * time.Minute

// ErrAddress is what Connect wraps when its address is malformed.
var ErrAddress = errors.New("not a PostgreSQL address such as postgres://user@host/database")

// Cluster is one machine's connection to a crawl. It is its [crawl.Ledger], and the gate of its requests.
type Cluster struct {
	choosing sync.Mutex // held while a round is chosen

	pool     *pgxpool.Pool
	inserter *river.Client[pgx.Tx]
	name     string // of this process

	gate
	running sync.Map // the IDs of the jobs that this process is working on
	stop    context.CancelFunc
	beating sync.WaitGroup
}

// Plan is what every machine needs to know about a crawl. It holds no credential.
type Plan struct {
	Starts []string     `json:"starts"`
	Policy crawl.Policy `json:"policy"`
	Blobs  string       `json:"blobs"`
	// Options are the caller's other settings.
	Options json.RawMessage `json:"options"`
	// Finished is kept beside the plan.
	Finished bool `json:"-"`
}

// Connect joins a database, and makes the tables if they are not there.
func Connect(ctx context.Context, address string) (_ *Cluster, err error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		return nil, ErrAddress // the library's own words may quote a password
	}
	if !strings.Contains(address, "pool_max_conns") {
		config.MaxConns = 10
	}
	c := &Cluster{name: rand.Text(), gate: gate{local: fetch.NewGate()}}
	if c.pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	if err = c.migrate(ctx); err == nil {
		c.inserter, err = river.NewClient(riverpgxv5.New(c.pool), &river.Config{Logger: silent})
	}
	if err != nil {
		c.pool.Close()
		return nil, fmt.Errorf("setting up the cluster's database: %w", err)
	}
	var lifetime context.Context
	lifetime, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	c.beating.Go(func() { c.beat(lifetime) })
	return c, nil
}

var silent = slog.New(slog.DiscardHandler)

// migrate holds a lock, since machines may start at the same moment.
func (c *Cluster) migrate(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, c.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }() // which frees the lock
	if _, err := conn.Exec(ctx, "SELECT pg_advisory_lock(hashtext('sitekeep'));"+schema); err != nil {
		return err
	}
	migrator, err := rivermigrate.New(riverpgxv5.New(c.pool), &rivermigrate.Config{Logger: silent})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

// Close leaves the database.
func (c *Cluster) Close() {
	c.stop()
	c.beating.Wait()
	c.pool.Close()
}

// persist repeats an operation for as long as its failure looks like the database being away. A failure
// that reached a page would be taken for the site's own, so a restart has to be ridden out here.
func (c *Cluster) persist(ctx context.Context, operation func() error) error {
	var away bool
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := operation()
		away = isOutage(err)
		if err != nil && !away {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxElapsedTime(outage), backoff.WithBackOff(&backoff.ExponentialBackOff{
		InitialInterval: 50 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.5, MaxInterval: 2 * time.Second,
	}))
	if away && ctx.Err() == nil {
		return fmt.Errorf("the database at %s has been away for %v: %w; run the same command again once it is back",
			c.pool.Config().ConnConfig.Host, outage, err)
	}
	return err
}

// errDamaged is what an error wraps when a row does not decode.
var errDamaged = errors.New("the cluster's database has a damaged row")

func isOutage(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Connection, transaction rollback, resources, and operator intervention.
		return slices.Contains([]string{"08", "40", "53", "57"}, refusal.Code[:2])
	}
	_, unreadable := errors.AsType[pgx.ScanArgError](err)
	return err != nil && !unreadable && !errors.Is(err, errDamaged)
}

func (c *Cluster) exec(ctx context.Context, query string, args ...any) error {
	return c.persist(ctx, func() error {
		_, err := c.pool.Exec(ctx, query, args...)
		return err
	})
}

// queryRow scans one row, and reports whether there was one.
func (c *Cluster) queryRow(ctx context.Context, query string, args []any, into ...any) (found bool, err error) {
	err = c.persist(ctx, func() error {
		err := c.pool.QueryRow(ctx, query, args...).Scan(into...)
		found = err == nil
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		return err
	})
	return found, err
}

// Plan returns the database's crawl, or nil if none has begun.
func (c *Cluster) Plan(ctx context.Context) (*Plan, error) {
	var (
		plan   Plan
		stored int
		text   []byte
	)
	found, err := c.queryRow(
		ctx,
		"SELECT version, plan, finished FROM sitekeep_crawl",
		nil,
		&stored,
		&text,
		&plan.Finished,
	)
	if !found {
		return nil, err
	}
	if stored > version {
		return nil, fmt.Errorf(
			"the cluster has format version %d and this sitekeep knows only %d; upgrade sitekeep",
			stored,
			version,
		)
	}
	return &plan, json.Unmarshal(text, &plan)
}

// Begin publishes a plan and queues its first tasks, in one transaction.
func (c *Cluster) Begin(ctx context.Context, plan Plan, seeds []crawl.Task) error {
	return c.transaction(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(
			ctx,
			"TRUNCATE sitekeep_tasks, sitekeep_findings; DELETE FROM sitekeep_crawl; "+
				"DELETE FROM river_job WHERE kind = 'sitekeep_visit'",
		)
		if err == nil {
			_, err = tx.Exec(
				ctx,
				"INSERT INTO sitekeep_crawl VALUES (true, $1, $2, false)",
				version,
				store.Encode(plan),
			)
		}
		if err == nil {
			_, err = c.enqueue(ctx, tx, seeds)
		}
		return err
	})
}

// Rejoin gives the tasks that the cluster gave up on another chance.
func (c *Cluster) Rejoin(ctx context.Context) error {
	return c.exec(ctx, `WITH revived AS (
		UPDATE river_job SET state = 'available', attempt = 0, finalized_at = NULL
		WHERE kind = 'sitekeep_visit' AND state = 'discarded' RETURNING 1
	) UPDATE sitekeep_crawl SET finished = false WHERE EXISTS (SELECT FROM revived)`)
}

func (c *Cluster) transaction(ctx context.Context, do func(pgx.Tx) error) error {
	return c.persist(ctx, func() error { return pgx.BeginFunc(ctx, c.pool, do) })
}
