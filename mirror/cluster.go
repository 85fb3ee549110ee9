package mirror

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/fallback"
	"github.com/sitekeep/sitekeep/internal/cluster"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// Cluster spreads a crawl over several machines. The zero Cluster is one machine, which needs no server.
type Cluster struct {
	// Database is the address of PostgreSQL, such as postgres://user@host/database. One database holds one site.
	Database string
	// Blobs is where bodies lie: s3://BUCKET/PREFIX, or a folder that every machine has. A worker needs it only if its path differs.
	Blobs string
}

// shared are the options that workers take from the database, besides the crawl's policy.
type shared struct {
	Rules   []rewrite.Rule
	Network Network
	Browser Browser
}

func (o Options) shared() shared {
	s := shared{o.Rules, o.Network, o.Browser}
	s.takeOwn(Options{})
	return s
}

// takeOwn fills in what each machine is given for itself, and what never enters the database: credentials, and its own files.
func (s *shared) takeOwn(o Options) {
	n, own := &s.Network, o.Network
	n.Header, n.User, n.Password, n.CookieFile, n.CACertFile = own.Header, own.User, own.Password, own.CookieFile, own.CACertFile
	s.Browser.Path = o.Browser.Path
}

func (o Options) validateCluster() error {
	switch c := o.Cluster; {
	case c.Database == "" && c.Blobs != "":
		return usagef("--blobs is only for --cluster")
	case c.Database == "":
	case c.Blobs == "":
		return usagef("--cluster needs --blobs: s3://BUCKET/PREFIX, or a folder that every machine has")
	case o.MaxPages > 0 || o.MaxTime > 0 || o.DryRun || o.Prune || o.MapsDir != "" || o.ProbeMaps:
		return usagef("--max-pages, --max-time, --dry-run, --prune, --maps and --probe-maps work only without --cluster")
	}
	return nil
}

func connect(ctx context.Context, database string) (*cluster.Cluster, error) {
	c, err := cluster.Connect(ctx, database)
	if errors.Is(err, cluster.ErrAddress) {
		return nil, usagef("--cluster is %w", err)
	}
	return c, err
}

// join makes the cluster the job's ledger, and takes over how far it has got.
func (j *job) join(ctx context.Context) error {
	place := j.options.Cluster.Blobs
	if !strings.HasPrefix(place, "s3://") {
		place, _ = filepath.Abs(place)
	}
	blobs, err := cluster.OpenBlobs(ctx, place)
	if err != nil {
		return fmt.Errorf("--blobs: %w", err)
	}
	j.crawler.Ledger, j.crawler.Bodies, j.options.Cluster.Blobs = j.cluster, blobs, place
	plan, err := j.cluster.Plan(ctx)
	switch {
	case plan == nil:
		return err
	case weburl.Split(plan.Starts[0]).Host != weburl.Split(j.starts[0]).Host || !plan.Finished && !slices.Equal(plan.Starts, j.starts):
		return usagef("that database holds a crawl of %s: give the same addresses, or use another database", plan.Starts[0])
	case plan.Finished && j.state.Finished && j.state.Pass >= plan.Policy.Epoch.Pass: // this copy has it all, so it is time for an update
	default:
		j.rejoined = plan
		j.state.Epoch, j.state.Finished = capture.Epoch{Run: plan.Policy.Epoch.Run, Pass: plan.Policy.Epoch.Pass - 1}, false // start counts this pass
		return j.cluster.Rejoin(ctx)
	}
	return nil
}

// crawlTogether begins or rejoins the cluster's crawl, works on it to its end, and brings the result into the copy's store.
func (j *job) crawlTogether(ctx context.Context) error {
	options, _ := json.Marshal(j.options.shared())
	plan := cluster.Plan{Starts: j.starts, Policy: j.crawler.Policy, Blobs: j.options.Cluster.Blobs, Options: options}
	if j.rejoined == nil {
		if err := j.cluster.Begin(ctx, plan, j.crawler.Seeds(ctx, j.starts)); err != nil {
			return err
		}
	} else if store.Encode(plan.Policy) != store.Encode(j.rejoined.Policy) {
		j.crawler.Policy = j.rejoined.Policy
		j.report.notice("The crawl had already begun with another scope, which it kept.")
	}
	err := j.cluster.Work(ctx, j.crawler, j.workers(), j.events.ended)
	if ctx.Err() != nil {
		j.report.Stopped = StoppedInterrupted
		j.report.notice("Other machines go on with the crawl.")
	} else if err != nil {
		return err
	}
	return j.cluster.CopyTo(context.WithoutCancel(ctx), j.crawler.Bodies, j.store)
}

// Work adds this machine to a cluster's crawl, and returns when that is finished. If none is under way, it waits for one.
// Of options it uses Cluster, OnEvent, Browser.Path, and the credentials and certificates in Network. The rest come from the crawl.
func Work(ctx context.Context, options Options) error {
	c, err := connect(ctx, options.Cluster.Database)
	if err != nil {
		return err
	}
	defer c.Close()
	plan, err := awaitPlan(ctx, c)
	if err != nil {
		return err
	}
	var s shared
	if err := json.Unmarshal(plan.Options, &s); err != nil {
		return err
	}
	s.takeOwn(options)
	options.Network, options.Browser = s.Network, s.Browser
	network, err := options.networkOptions(nil)
	if err != nil {
		return err
	}
	if plan.Policy.Wary && !options.policy(network).Wary {
		return usagef("this crawl is signed in: give the worker its --user, --header or --cookies too")
	}
	blobs, err := cluster.OpenBlobs(ctx, cmp.Or(options.Cluster.Blobs, plan.Blobs))
	if err != nil {
		return fmt.Errorf("--blobs: %w", err)
	}
	// With another place for its bodies, a worker would record pages that nobody else can read.
	for _, root := range plan.Policy.Roots {
		if entry, _ := c.Entry(ctx, weburl.Key(root)); entry.Response.Good() != nil && !blobs.Intact(ctx, entry.Response.Good().Digest) {
			return usagef("this machine cannot see the crawl's bodies in %s: name the same place with --blobs", cmp.Or(options.Cluster.Blobs, plan.Blobs))
		}
	}
	network.Starts, network.Gate = plan.Starts, c
	j := &job{options: options, client: fetch.New(network), browser: newBrowser(options.Browser, network.Jar)}
	defer j.client.Close()
	crawler := &capture.Crawler{Policy: plan.Policy, Network: j.client, Ledger: c, Bodies: blobs, Static: fallback.Loader{Rules: s.Rules}}
	if j.browser != nil {
		defer j.browser.Close()
		// Without a browser, its pages would lack what the other machines find.
		if err := j.browser.Show(ctx, browser.View{URL: "about:blank"}, func(*browser.Window) error { return nil }); err != nil {
			return err
		}
		crawler.Browser = j.browser
	}
	events := &events{notify: options.OnEvent, downloaded: crawler.Downloaded}
	return c.Work(ctx, crawler, j.workers(), events.ended)
}

func awaitPlan(ctx context.Context, c *cluster.Cluster) (*cluster.Plan, error) {
	for {
		if plan, err := c.Plan(ctx); err != nil || plan != nil && !plan.Finished {
			return plan, err
		}
		select {
		case <-time.After(500 * time.Millisecond):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
