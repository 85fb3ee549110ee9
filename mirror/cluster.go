package mirror

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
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

// join connects to the cluster, takes over how far it has got, and returns its bodies.
func (j *job) join(ctx context.Context) (bodies capture.Bodies, err error) {
	if j.cluster, err = connect(ctx, j.options.Cluster.Database); err != nil {
		return nil, err
	}
	if bodies, err = j.openBlobs(ctx); err != nil {
		return nil, err
	}
	plan, err := j.cluster.Plan(ctx)
	switch {
	case plan == nil:
		return bodies, err
	case weburl.Split(plan.Starts[0]).Host != weburl.Split(j.starts[0]).Host || !plan.Finished && !slices.Equal(plan.Starts, j.starts):
		return nil, usagef("that database holds a crawl of %s: give the same addresses, or use another database", plan.Starts[0])
	case plan.Finished && j.state.Finished && j.state.Pass >= plan.Policy.Epoch.Pass: // this copy has it all, so it is time for an update
	default:
		j.rejoined = plan
		j.state.Epoch, j.state.Finished = capture.Epoch{Run: plan.Policy.Epoch.Run, Pass: plan.Policy.Epoch.Pass - 1}, false // start counts this pass
	}
	return bodies, nil
}

func (j *job) openBlobs(ctx context.Context) (capture.Bodies, error) {
	place := &j.options.Cluster.Blobs
	if cluster.IsFolder(*place) {
		*place, _ = filepath.Abs(*place)
	}
	blobs, err := cluster.OpenBlobs(ctx, *place)
	if err != nil {
		return nil, fmt.Errorf("--blobs: %w", err)
	}
	return blobs, nil
}

// adopt takes the options of a crawl that has begun, and refuses a machine that would spoil it. It returns how to make requests.
func (j *job) adopt(ctx context.Context, plan *cluster.Plan, starts []start, bodies capture.Bodies) (network fetch.Options, err error) {
	var s shared
	if err := json.Unmarshal(plan.Options, &s); err != nil {
		return network, err
	}
	o := &j.options
	if store.Encode(s) != store.Encode(o.shared()) {
		j.report.notice("The crawl had already begun with other network, browser or script options, which it kept.")
	}
	s.takeOwn(*o)
	o.Rules, o.Network, o.Browser = s.Rules, s.Network, s.Browser
	if network, err = o.networkOptions(starts); err != nil {
		return network, err
	}
	if plan.Policy.Wary && !o.policy(network).Wary {
		return network, usagef("this crawl is signed in: give this machine its --user, --header or --cookies too")
	}
	// With another place for its bodies, a machine would record pages that nobody else can read.
	for _, root := range plan.Policy.Roots {
		if entry, _ := j.cluster.Entry(ctx, weburl.Key(root)); entry.Response.Good() != nil && !bodies.Intact(ctx, entry.Response.Good().Digest) {
			return network, usagef("this machine cannot see the crawl's bodies in %s: name the same place with --blobs", o.Cluster.Blobs)
		}
	}
	return network, nil
}

// crawlTogether begins or rejoins the cluster's crawl, works on it to its end, and brings the result into the copy's store.
func (j *job) crawlTogether(ctx context.Context) error {
	options, _ := json.Marshal(j.options.shared())
	plan := cluster.Plan{Starts: j.starts, Policy: j.crawler.Policy, Blobs: j.options.Cluster.Blobs, Options: options}
	if j.rejoined == nil {
		if err := j.cluster.Begin(ctx, plan, j.crawler.Seeds(ctx, j.starts)); err != nil {
			return err
		}
	} else if err := j.cluster.Rejoin(ctx); err != nil {
		return err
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
func Work(ctx context.Context, options Options) (err error) {
	// Its own files are tried first, since the wait for a crawl may be long.
	if _, err = options.networkOptions(nil); err == nil {
		err = options.Browser.validate()
	}
	if err != nil {
		return err
	}
	j := &job{options: options, report: &Report{}, events: &events{notify: options.OnEvent}}
	defer j.close()
	if j.cluster, err = connect(ctx, options.Cluster.Database); err != nil {
		return err
	}
	plan, err := awaitPlan(ctx, j.cluster)
	if err != nil {
		return err
	}
	j.starts, j.options.Cluster.Blobs = plan.Starts, cmp.Or(options.Cluster.Blobs, plan.Blobs)
	bodies, err := j.openBlobs(ctx)
	if err != nil {
		return err
	}
	network, err := j.adopt(ctx, plan, nil, bodies)
	if err != nil {
		return err
	}
	j.wire(network, j.cluster, bodies, fallback.Loader{Rules: j.options.Rules})
	j.crawler.Policy = plan.Policy
	if j.browser != nil {
		// Without a browser, its pages would lack what the other machines find.
		if err := j.browser.Show(ctx, browser.View{URL: "about:blank"}, func(*browser.Window) error { return nil }); err != nil {
			return err
		}
	}
	return j.cluster.Work(ctx, j.crawler, j.workers(), j.events.ended)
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
