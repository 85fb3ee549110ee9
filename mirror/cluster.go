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
	"github.com/sitekeep/sitekeep/internal/cluster"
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
	Rules     []rewrite.Rule
	Network   Network
	Browser   Browser
	AllowPost []string `json:",omitempty"`
}

func (o Options) shared() shared {
	s := shared{o.Rules, o.Network, o.Browser, o.AllowPost}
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

// A membership is this machine's part in a cluster's crawl.
type membership struct {
	*cluster.Cluster
	bodies capture.Bodies
	// underWay is the crawl that the cluster had begun already, or nil.
	underWay *cluster.Plan
}

// join connects to the cluster as the machine that holds the copy.
func join(ctx context.Context, c *config, starts []string, state runState) (_ *membership, err error) {
	m := &membership{}
	if m.Cluster, err = connect(ctx, c.Cluster.Database); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			m.Close()
		}
	}()
	if m.bodies, err = openBlobs(ctx, &c.Cluster); err != nil {
		return nil, err
	}
	plan, err := m.Plan(ctx)
	switch {
	case plan == nil:
		return m, err
	case weburl.Split(plan.Starts[0]).Host != weburl.Split(starts[0]).Host || !plan.Finished && !slices.Equal(plan.Starts, starts):
		return nil, usagef("that database holds a crawl of %s: give the same addresses, or use another database", plan.Starts[0])
	case plan.Finished && state.Finished && state.Pass >= plan.Policy.Epoch.Pass: // this copy has it all, so it is time for an update
		return m, nil
	}
	m.underWay = plan
	return m, m.adoptOptions(ctx, c)
}

// openBlobs opens the cluster's bodies. It makes the path of a folder absolute, since other machines are told of it.
func openBlobs(ctx context.Context, options *Cluster) (capture.Bodies, error) {
	if cluster.IsFolder(options.Blobs) {
		options.Blobs, _ = filepath.Abs(options.Blobs)
	}
	blobs, err := cluster.OpenBlobs(ctx, options.Blobs)
	if err != nil {
		return nil, fmt.Errorf("--blobs: %w", err)
	}
	return blobs, nil
}

// adoptOptions changes c to the options of the crawl that is under way, and refuses a machine that would spoil it.
func (m *membership) adoptOptions(ctx context.Context, c *config) (err error) {
	var s shared
	if err := json.Unmarshal(m.underWay.Options, &s); err != nil {
		return err
	}
	if store.Encode(s) != store.Encode(c.shared()) {
		c.notices.add("The crawl had already begun with other network, browser or script options, which it kept.")
	}
	s.takeOwn(c.Options)
	c.Rules, c.Network, c.Browser, c.AllowPost = s.Rules, s.Network, s.Browser, s.AllowPost
	if c.network, err = c.networkOptions(c.starts); err != nil {
		return err
	}
	if m.underWay.Policy.SignedIn && !c.policy().SignedIn {
		return usagef("this crawl is signed in: give this machine its --user, --header or --cookies too")
	}
	// With another place for its bodies, a machine would record pages that nobody else can read.
	for _, root := range m.underWay.Policy.Roots {
		entry, _ := m.Entry(ctx, weburl.Key(root))
		if good := entry.Response.Good(); good != nil && !m.bodies.Intact(ctx, good.Digest) {
			return usagef("this machine cannot see the crawl's bodies in %s: name the same place with --blobs", c.Cluster.Blobs)
		}
	}
	return nil
}

// crawlTogether begins or rejoins the cluster's crawl, works on it to its end, and brings the result into the copy's store.
func crawlTogether(ctx context.Context, s *store.Store, session *session, progress *events, result *captured) error {
	m, crawler := session.cluster, session.crawler
	options, _ := json.Marshal(session.config.shared())
	plan := cluster.Plan{Starts: session.starts, Policy: crawler.Policy, Blobs: session.config.Cluster.Blobs, Options: options}
	if m.underWay == nil {
		if err := m.Begin(ctx, plan, crawler.Seeds(ctx, session.starts)); err != nil {
			return err
		}
	} else if err := m.Rejoin(ctx); err != nil {
		return err
	} else if store.Encode(plan.Policy) != store.Encode(m.underWay.Policy) {
		crawler.Policy = m.underWay.Policy
		result.notices.add("The crawl had already begun with another scope, which it kept.")
	}
	err := m.Work(ctx, crawler, session.workers(), progress.ended)
	if ctx.Err() != nil {
		result.stopped = StoppedInterrupted
		result.notices.add("Other machines go on with the crawl.")
	} else if err != nil {
		return err
	}
	return m.CopyTo(context.WithoutCancel(ctx), m.bodies, s)
}

// Work adds this machine to a cluster's crawl, and returns when that is finished. If none is under way, it waits for one.
// Of options it uses Cluster, OnEvent, Browser.Path, and the credentials and certificates in Network. The rest come from the crawl.
func Work(ctx context.Context, options Options) (err error) {
	// Its own files are tried first, since the wait for a crawl may be long.
	own, err := options.networkOptions(nil)
	if err != nil {
		return err
	}
	if err := checkAlive(own.CookieFile); err != nil {
		return err
	}
	if err := options.Browser.validate(); err != nil {
		return err
	}
	c, m := config{Options: options}, &membership{}
	if m.Cluster, err = connect(ctx, c.Cluster.Database); err != nil {
		return err
	}
	defer m.Close()
	if m.underWay, err = awaitPlan(ctx, m.Cluster); err != nil {
		return err
	}
	c.Cluster.Blobs = cmp.Or(c.Cluster.Blobs, m.underWay.Blobs)
	if m.bodies, err = openBlobs(ctx, &c.Cluster); err != nil {
		return err
	}
	if err := m.adoptOptions(ctx, &c); err != nil {
		return err
	}
	session := m.newSession(c, m.underWay.Starts)
	defer session.close()
	session.crawler.Policy = m.underWay.Policy
	if session.browser != nil { // without one that starts, its pages would lack what the other machines find
		if err := session.browser.Show(ctx, browser.View{URL: "about:blank"}, func(*browser.Window) error { return nil }); err != nil {
			return err
		}
	}
	progress := &events{notify: options.OnEvent, downloaded: session.crawler.Downloaded}
	return m.Work(ctx, session.crawler, session.workers(), progress.ended)
}

// newSession returns a session that records into the cluster and shares its pacing.
func (m *membership) newSession(c config, starts []string) *session {
	c.network.Gate = m.Cluster
	s := newSession(c, starts, m.Cluster, m.bodies)
	s.cluster = m
	return s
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
