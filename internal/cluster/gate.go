package cluster

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sitekeep/sitekeep/internal/fetch"
)

// gate is a process's share in pacing the hosts. A host has a row for each connection
// that it allows, which a request leases, and one for the time of its next turn.
type gate struct {
	local   fetch.Gate // bounds how many of our requests ask the database at once
	known   sync.Map   // the hosts that have their rows
	held    sync.Map   // our leases
	counter atomic.Int64
}

const takeSlot = `
WITH free AS (SELECT n FROM sitekeep_slots WHERE host = $1 AND n <= $2 AND until < now() LIMIT 1 FOR UPDATE SKIP
LOCKED),
turn AS (UPDATE sitekeep_hosts SET next = clock_timestamp() + $3
	WHERE host = $1 AND next <= clock_timestamp() AND EXISTS (SELECT FROM free) RETURNING 1)
UPDATE sitekeep_slots s SET holder = $4, until = now() + $5 FROM free, turn WHERE s.host = $1 AND s.n = free.n
RETURNING s.n`

// Enter implements [fetch.Gate] across all machines.
func (c *Cluster) Enter(ctx context.Context, host string, parallel int, interval time.Duration) (func(), error) {
	leaveLocal, err := c.local.Enter(ctx, host, parallel, 0)
	if err != nil {
		return nil, err
	}
	holder := fmt.Sprint(c.name, c.counter.Add(1))
	slot, err := c.lease(ctx, host, parallel, interval, holder)
	if err != nil {
		leaveLocal()
		return nil, err
	}
	c.held.Store(holder, true)
	return func() {
		defer leaveLocal()
		c.held.Delete(holder)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), beatInterval)
		defer cancel()
		_ = c.exec(ctx,
			"UPDATE sitekeep_slots SET holder = '', until = 'epoch' WHERE host = $1 AND n = $2 AND holder = $3",
			host, slot, holder) // or it lapses
	}, nil
}

func (c *Cluster) lease(
	ctx context.Context,
	host string,
	parallel int,
	interval time.Duration,
	holder string,
) (slot int, err error) {
	if _, ok := c.known.Load(host); !ok {
		err := c.exec(ctx, `WITH first AS (INSERT INTO sitekeep_hosts VALUES ($1, now()) ON CONFLICT DO NOTHING)
			INSERT INTO sitekeep_slots SELECT $1, n, '', 'epoch' FROM generate_series(1, $2::integer) n
			ON CONFLICT DO NOTHING`, host, parallel)
		if err != nil {
			return 0, err
		}
		c.known.Store(host, true)
	}
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, max(50*time.Millisecond, interval/10)) {
		if taken, err := c.queryRow(ctx, takeSlot, []any{host, parallel, interval, holder, leaseTime}, &slot); taken ||
			err != nil {
			return slot, err
		}
		select {
		case <-time.After(pause/2 + rand.N(pause)):
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
	}
}

// Pause implements [fetch.Gate] across all machines.
func (c *Cluster) Pause(ctx context.Context, host string, d time.Duration) {
	if d > 0 {
		// If this fails, the next Enter meets the same failure.
		_ = c.exec(ctx, "UPDATE sitekeep_hosts SET next = greatest(next, now() + $2) WHERE host = $1", host, d)
	}
}
