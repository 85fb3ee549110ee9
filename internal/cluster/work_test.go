//go:build unix

package cluster_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/cluster"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/sitetest"
)

func TestFaultsOfSingleRows(t *testing.T) {
	ctx, address := t.Context(), sitetest.StartPostgres(t).URL
	c, conn := connect(t, address), must(pgx.Connect(ctx, address))
	defer func() { _ = conn.Close(ctx) }()
	page := task("http://127.0.0.1/", crawl.Linked, 0)
	must(0, c.Begin(ctx, cluster.Plan{}, []crawl.Task{page}))
	must(
		conn.Exec(
			ctx,
			`UPDATE river_job SET state = 'discarded', finalized_at = now(),
				errors = ARRAY['{"error": "disk full"}'::jsonb]`,
		),
	)

	if err := c.Work(ctx, &capture.Crawler{}, 1, func(capture.Result, int) {}); err != nil {
		t.Fatalf("a task that was given up ended the crawl: %v", err)
	}
	if v := must(c.Entry(ctx, page.Key)).Visit; v == nil || v.Outcome != crawl.Failed ||
		!strings.Contains(v.Reason, "disk full") {
		t.Errorf("its visit is %+v", v)
	}
	must(0, c.Rejoin(ctx))
	if must(c.Plan(ctx)).Finished {
		t.Error("rejoining did not take it up again")
	}

	must(conn.Exec(ctx, "UPDATE sitekeep_entries SET visit = '{'"))
	if _, err := c.Record(ctx, &crawl.Visit{Task: page}, nil); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a damaged row gave %v", err)
	}
}

func TestAnUnknownSchemeIsNoFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	if _, err := cluster.OpenBlobs(t.Context(), "gs://bodies"); err == nil {
		t.Error("it was accepted")
	}
}
