package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// shared are the options that workers take from the database, besides the crawl's policy.
type shared struct {
	Rules     []rewrite.Rule
	Network   config.Network
	Browser   config.Browser
	Script    string   `json:",omitempty"`
	AllowPost []string `json:",omitempty"`
}

// sharedOf leaves out what each machine is given for itself: credentials, and its own files.
func sharedOf(c config.Config) shared {
	s := shared{c.Rules, c.Network, c.Browser, c.Browser.Script, c.AllowPost}
	s.Network.Header, s.Network.CookieFile, s.Network.CACertFile = nil, "", ""
	return s
}

// applyTo returns a machine's configuration with the shared options.
func (s shared) applyTo(c config.Config) config.Config {
	own := c.Network
	s.Network.Header, s.Network.CookieFile, s.Network.CACertFile = own.Header, own.CookieFile, own.CACertFile
	s.Network.User, s.Network.Password = own.User, own.Password
	s.Browser.Path, s.Browser.Script = c.Browser.Path, s.Script
	c.Rules = s.Rules
	c.Network = s.Network
	c.Browser = s.Browser
	c.AllowPost = s.AllowPost
	return c
}

// A member is one machine's part in a cluster's crawl. It implements [session.Crew].
type member struct {
	cluster *Cluster
	config  config.Config
	bodies  crawl.Bodies
	// underWay is the crawl that the cluster had begun already, or nil.
	underWay *Plan
	// holdsCopy says that the result is for this machine's store.
	holdsCopy bool
	notices   []string
}

func newMember(ctx context.Context, c config.Config) (*member, error) {
	cluster, err := Connect(ctx, c.Cluster.Database)
	if errors.Is(err, ErrAddress) {
		return nil, config.Usagef("--cluster is %w", err)
	}
	return &member{cluster: cluster, config: c}, err
}

// Join connects to a cluster as the machine that holds the copy, whose last run has got so far.
func Join(ctx context.Context, c config.Config, starts []string, last store.State) (_ session.Crew, err error) {
	m, err := newMember(ctx, c)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			m.Close()
		}
	}()
	m.holdsCopy = true
	if err := m.openBlobs(ctx); err != nil {
		return nil, err
	}
	plan, err := m.cluster.Plan(ctx)
	switch {
	case plan == nil:
		return m, err
	case weburl.Split(plan.Starts[0]).Host != weburl.Split(starts[0]).Host,
		!plan.Finished && !slices.Equal(plan.Starts, starts):
		const format = "that database holds a crawl of %s: give the same addresses, or use another database"
		return nil, config.Usagef(format, plan.Starts[0])
	// this copy has it all, so it is time for an update
	case plan.Finished && last.Finished && last.Pass >= plan.Policy.Epoch.Pass:
		return m, nil
	}
	return m, m.adopt(ctx, plan)
}

// Work adds this machine to a cluster's crawl, and returns when that is finished. If none is under way, it waits for
// one. Of c it uses Cluster, OnEvent, Browser.Path, and the credentials and certificates in Network. The rest come from
// the crawl.
func Work(ctx context.Context, c config.Config) error {
	if err := session.CheckAccess(c); err != nil { // first, since the wait for a crawl may be long
		return err
	}
	m, err := newMember(ctx, c)
	if err != nil {
		return err
	}
	defer m.Close()
	plan, err := m.cluster.awaitPlan(ctx)
	if err != nil {
		return err
	}
	m.config.Cluster.Blobs = cmp.Or(c.Cluster.Blobs, plan.Blobs)
	if err := m.openBlobs(ctx); err != nil {
		return err
	}
	if err := m.adopt(ctx, plan); err != nil {
		return err
	}
	return session.Help(ctx, m, plan.Starts)
}

// planInterval is how often a machine that waits for a crawl looks for one.
const planInterval = 500 * time.Millisecond

func (c *Cluster) awaitPlan(ctx context.Context) (*Plan, error) {
	for {
		if plan, err := c.Plan(ctx); err != nil || plan != nil && !plan.Finished {
			return plan, err
		}
		select {
		case <-time.After(planInterval):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// openBlobs opens the cluster's bodies. It makes the path of a folder absolute, since other machines are told of it.
func (m *member) openBlobs(ctx context.Context) (err error) {
	place := &m.config.Cluster.Blobs
	if IsFolder(*place) {
		if *place, err = filepath.Abs(*place); err != nil {
			return err
		}
	}
	if m.bodies, err = OpenBlobs(ctx, *place); err != nil {
		return fmt.Errorf("--blobs: %w", err)
	}
	return nil
}

// adopt takes the options of a crawl that is under way, and refuses a machine that would spoil it.
func (m *member) adopt(ctx context.Context, plan *Plan) error {
	var options shared
	if err := json.Unmarshal(plan.Options, &options); err != nil {
		return err
	}
	if store.Encode(options) != store.Encode(sharedOf(m.config)) {
		m.notices = append(
			m.notices,
			"The crawl had already begun with other network, browser or script options, which it kept.",
		)
	}
	m.underWay, m.config = plan, options.applyTo(m.config)
	if plan.Policy.SignedIn && !m.config.IsSignedIn() {
		return config.Usagef("this crawl is signed in: give this machine its --user, --header or --cookies too")
	}
	// With another place for its bodies, a machine would record pages that nobody else can read.
	for _, root := range plan.Policy.Roots {
		entry, err := m.cluster.Entry(ctx, weburl.Key(root))
		if err != nil {
			return err
		}
		if good := entry.Response.Good(); good != nil && !m.bodies.Intact(ctx, good.Digest) {
			const format = "this machine cannot see the crawl's bodies in %s: name the same place with --blobs"
			return config.Usagef(format, m.config.Cluster.Blobs)
		}
	}
	return nil
}

func (m *member) Config() config.Config { return m.config }
func (m *member) Notices() []string     { return m.notices }
func (m *member) Close()                { m.cluster.Close() }

func (m *member) UnderWay() *crawl.Policy {
	if m.underWay == nil {
		return nil
	}
	return &m.underWay.Policy
}

func (m *member) Shared() (crawl.Ledger, crawl.Bodies, fetch.Gate) {
	return m.cluster, m.bodies, m.cluster
}

func (m *member) Crawl(
	ctx context.Context,
	crawler *capture.Crawler,
	starts []string,
	schedule capture.Schedule,
) (err error) {
	if m.underWay == nil {
		options := []byte(store.Encode(sharedOf(m.config)))
		plan := Plan{Starts: starts, Policy: crawler.Policy(), Blobs: m.config.Cluster.Blobs, Options: options}
		err = m.cluster.Begin(ctx, plan, crawler.Seeds(ctx, starts))
	} else if m.holdsCopy {
		err = m.cluster.Rejoin(ctx)
	}
	if err != nil {
		return err
	}
	return m.cluster.Work(ctx, crawler, schedule.Workers, schedule.Ended)
}

func (m *member) CopyTo(ctx context.Context, s *store.Store) error {
	return m.cluster.CopyTo(ctx, m.bodies, s)
}
