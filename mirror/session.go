package mirror

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/fallback"
	"github.com/sitekeep/sitekeep/internal/archive"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/glob"
	"github.com/sitekeep/sitekeep/internal/imagemap"
	"github.com/sitekeep/sitekeep/internal/secret"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/version"
)

// config is Options that have been checked, with the files that they name read.
type config struct {
	Options
	starts   []start
	network  fetch.Options
	mapFiles map[string][]imagemap.Area
	notices  notices
	archive  *archive.Archive // nil unless one stands in for the network
	secrets  *secret.Set
	links    []string // the start addresses with any secrets that they have
}

// configure makes no request and writes nothing, so that wrong usage costs nothing.
func configure(ctx context.Context, options Options) (c config, err error) {
	c.Options = options.withArchivesNamed()
	if err := c.validate(); err != nil {
		return c, err
	}
	if err := c.openFiles(ctx); err != nil {
		return c, err
	}
	options = c.Options
	if c.starts, err = parseStarts(options.URLs); err != nil {
		return c, err
	}
	if c.network, err = options.networkOptions(c.starts); err != nil {
		return c, err
	}
	if options.MapsDir != "" {
		if c.mapFiles, err = imagemap.ReadDir(options.MapsDir); err != nil {
			return c, usagef("--maps: %w", err)
		}
	}
	c.Output = cmp.Or(options.Output, c.starts[0].folderName())
	return c, nil
}

func (c config) policy() capture.Policy {
	signedIn := hasSecrets(c.network) || c.Network.CookieFile != "" || c.archive == nil && c.secrets != nil && c.secrets.SignedIn()
	explore := capture.ExploreFully
	switch asked := c.Browser.Explore; {
	case asked != nil && !*asked:
		explore = capture.ExploreNothing
	case asked == nil && signedIn:
		explore = capture.ExploreGently
	}
	policy := capture.Policy{
		Scope: c.Scope, Limits: c.Limits, NoRobots: c.Network.NoRobots, StrictRobots: c.Network.StrictRobots,
		RenderAll: c.Browser.Mode == "always" || c.Browser.Script != "", Explore: explore, SignedIn: signedIn,
		Rounds: !c.Scope.NoCut,
	}
	if c.archive != nil && !c.FillGaps { // no server is there to be changed
		policy.Scope.AllowActs = []string{"*"}
	}
	policy.Spares = !policy.RenderAll && c.Copy.Save != "frozen"
	if b := c.Browser; b.Script != "" || b.MaxActions != 0 || b.PageTimeout != 0 || c.AllowPost != nil {
		policy.Recipe = store.Digest(fmt.Append(nil, b.Script, b.MaxActions, b.PageTimeout, c.AllowPost))[:16]
	}
	if allowed := c.Scope.AllowActs; allowed != nil {
		policy.Recipe = store.Digest(fmt.Append(nil, policy.Recipe, allowed))[:16]
	}
	return policy
}

// closers release what was opened, the last first.
type closers []func()

func (c *closers) close() {
	for _, closer := range slices.Backward(*c) {
		closer()
	}
}

// A session is the client, the browser and the crawler that talk to a site.
type session struct {
	config  config
	starts  []string // with their schemes chosen, and stand-ins for their secrets
	client  *fetch.Client
	network *secret.Network  // the client as the crawl sees it
	browser *browser.Browser // nil under --browser never
	crawler *capture.Crawler
	maps    *imagemap.Loader
	cluster *membership // nil on one machine
	closers
}

func newSession(c config, starts []string, ledger capture.Ledger, bodies capture.Bodies) *session {
	c.network.Starts, c.network.KeepCookies = starts, !c.policy().SignedIn && c.archive == nil
	browsing := c.Options
	if c.archive != nil && !c.FillGaps { // no server is there to be changed
		browsing.AllowPost = []string{"*"}
	}
	if c.secrets == nil { // a worker of a cluster has no store
		c.secrets = secret.NewSet(c.Cluster.Blobs)
	}
	client := fetch.New(c.network)
	network := c.hidingNetwork(client, starts)
	s := &session{
		config: c, starts: starts, client: client, network: network, browser: newBrowser(browsing, network),
		maps: &imagemap.Loader{Loader: fallback.Loader{Rules: c.Rules}, Files: c.mapFiles, Probe: c.ProbeMaps},
	}
	s.crawler = &capture.Crawler{Policy: c.policy(), Network: network, Ledger: ledger, Bodies: bodies, Static: s.maps}
	s.closers = closers{s.client.Close}
	if s.browser != nil {
		s.crawler.Browser, s.crawler.Tabs = secret.Loader{Loader: s.browser, Secrets: c.secrets}, s.browser.Tabs()
		s.closers = append(s.closers, s.browser.Close)
	}
	return s
}

// openRun opens the store and the session for a run. Closing the session closes the store too.
func openRun(ctx context.Context, options Options) (_ *store.Store, _ *session, err error) {
	c, err := configure(ctx, options)
	opened := closers{c.closeArchive}
	defer func() {
		if err != nil {
			opened.close()
		}
	}()
	if err != nil {
		return nil, nil, err
	}
	s, closeStore, err := createStore(c.Output, c.DryRun, c.Copy.Overwrite)
	if err != nil {
		return nil, nil, err
	}
	opened = append(opened, closeStore)
	var starts []string
	if c.archive == nil {
		starts = chooseSchemes(ctx, c.starts, c.network)
	} else if starts, err = c.anchorArchive(ctx, &opened); err != nil {
		return nil, nil, err
	}
	if starts, err = c.hideStarts(ctx, s, starts); err != nil {
		return nil, nil, err
	}
	if c.Cluster.Database == "" {
		alone := newSession(c, starts, s, s)
		alone.closers = append(opened, alone.closers...)
		return s, alone, nil
	}
	var m *membership
	state, err := readState(s)
	if err == nil {
		m, err = join(ctx, &c, starts, state)
	}
	if err != nil {
		return nil, nil, err
	}
	joined := m.newSession(c, starts)
	joined.closers = slices.Concat(opened, closers{m.Close}, joined.closers)
	return s, joined, nil
}

// workers returns enough visits at a time to keep every connection and tab busy while others parse.
func (s *session) workers() int {
	workers := 3 * cmp.Or(s.config.Network.Parallel, fetch.DefaultParallel)
	if s.browser != nil {
		workers += s.browser.Tabs()
	}
	return workers
}

func newBrowser(o Options, jar browser.Jar) *browser.Browser {
	options := o.Browser
	if options.Mode == "never" {
		return nil
	}
	return browser.New(browser.Options{
		Path: options.Path, Script: options.Script, PageTimeout: options.PageTimeout, MaxActions: options.MaxActions,
		AllowPost: glob.Addresses(o.AllowPost), UserAgent: cmp.Or(o.Network.UserAgent, version.UserAgent()), Jar: jar,
		Still: options.still, World: options.world,
	})
}
