package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/fallback"
	"github.com/sitekeep/sitekeep/internal/cluster"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/imagemap"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/verify"
)

// A job is one invocation, with the parts that it has wired together.
type job struct {
	options   Options
	starts    []string
	steering  Steering
	isRebuild bool
	// hasSecrets says that it was given a password or a header that may be one, which are never stored.
	hasSecrets bool

	store    *store.Store // nil for a worker
	client   *fetch.Client
	jar      *fetch.Jar
	browser  *browser.Browser // nil if none is to be used
	crawler  *capture.Crawler
	maps     *imagemap.Loader
	cluster  *cluster.Cluster // nil on one machine
	rejoined *cluster.Plan    // the crawl that the cluster had already
	drafts   *offline.Drafts  // nil if the crawl makes none
	readings *verify.Readings // of the drafts
	checker  *verify.Checker
	events   *events

	state     state
	copy      offline.Options
	report    *Report
	failing   []verify.Page
	frozenFor map[string]string // why each page was frozen in this invocation, by key
	// discard is a folder to remove at the end: a dry run's, or a new one into which nothing came.
	discard string
	onClose func()
}

// state is how far a copy has got.
type state struct {
	capture.Epoch
	Finished bool     `json:"finished"`
	URLs     []string `json:"urls"`
}

const stateSetting = "state"

// home returns the first start address, or "".
func (s state) home() string {
	if len(s.URLs) == 0 {
		return ""
	}
	return s.URLs[0]
}

// newJob checks the options and reads the files that they name, before any request.
func newJob(ctx context.Context, options Options) (_ *job, err error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	starts, err := parseStarts(options.URLs)
	if err != nil {
		return nil, err
	}
	network, err := options.networkOptions(starts)
	if err != nil {
		return nil, err
	}
	maps := &imagemap.Loader{Loader: fallback.Loader{Rules: options.Rules}, Probe: options.ProbeMaps}
	if options.MapsDir != "" {
		if maps.Files, err = imagemap.ReadDir(options.MapsDir); err != nil {
			return nil, usagef("--maps: %w", err)
		}
	}
	j := &job{options: options, maps: maps, report: &Report{Output: cmp.Or(options.Output, starts[0].folderName())}, events: &events{notify: options.OnEvent}}
	if err := j.openStore(); err != nil {
		return nil, err
	}
	j.starts = chooseSchemes(ctx, starts, network)
	var ledger capture.Ledger = j.store
	var bodies capture.Bodies = j.store
	if options.Cluster.Database != "" {
		if bodies, err = j.join(ctx); err == nil && j.rejoined != nil {
			network, err = j.adopt(ctx, j.rejoined, starts, bodies)
		}
		if err != nil {
			j.close()
			return nil, err
		}
		ledger, maps.Loader = j.cluster, fallback.Loader{Rules: j.options.Rules}
	}
	j.wire(network, ledger, bodies, maps)
	return j, nil
}

// wire makes the client, the browser and the crawler.
func (j *job) wire(network fetch.Options, ledger capture.Ledger, bodies capture.Bodies, static capture.Loader) {
	network.Starts = j.starts
	if j.cluster != nil {
		network.Gate = j.cluster
	}
	j.jar, j.hasSecrets = network.Jar, hasSecrets(network)
	j.client, j.browser = fetch.New(network), newBrowser(j.options.Browser, network.Jar)
	j.crawler = &capture.Crawler{Policy: j.options.policy(network), Network: j.client, Ledger: ledger, Bodies: bodies, Static: static}
	if j.browser != nil {
		j.crawler.Browser = j.browser
	}
	j.events.downloaded = j.crawler.Downloaded
}

// openJob returns a job on a copy that exists, which has no network.
func openJob(dir string, open func(string) (*store.Store, error), options Options) (*job, error) {
	if err := options.Browser.validate(); err != nil {
		return nil, err
	}
	s, err := open(dir)
	if err != nil {
		return nil, err
	}
	j := &job{options: options, store: s, report: &Report{Output: dir}, events: &events{notify: options.OnEvent}, browser: newBrowser(options.Browser, nil)}
	if err := j.loadState(); err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

// readJob is openJob for those who only read, and need no browser.
func readJob(dir string) (*job, error) {
	return openJob(dir, store.Read, Options{Browser: Browser{Mode: "never"}})
}

func (j *job) openStore() (err error) {
	dir := j.report.Output
	if j.options.DryRun {
		if dir, err = os.MkdirTemp("", "sitekeep-dry-run-"); err != nil {
			return err
		}
		j.discard, j.report.DryRun = dir, true
	} else if _, err := os.Stat(dir); err != nil {
		j.discard = dir
	} else if _, err := os.Lstat(filepath.Join(dir, store.Folder)); err != nil {
		j.discard = filepath.Join(dir, store.Folder)
	}
	if j.store, err = store.Create(dir); err != nil {
		return err
	}
	if err := j.loadState(); err != nil {
		_ = j.store.Close()
		return err
	}
	return nil
}

func (j *job) loadState() (err error) {
	j.copy, err = offline.StoredOptions(j.store)
	err = errors.Join(err, j.store.Setting(stateSetting, &j.state))
	j.report.URLs = j.state.URLs
	return err
}

func (j *job) entryFile() string { return filepath.Join(j.report.Output, layout.Index) }

func (j *job) close() {
	if j.browser != nil {
		j.browser.Close()
	}
	if j.cluster != nil {
		j.cluster.Close()
	}
	if j.client != nil {
		j.client.Close()
	}
	if j.drafts != nil {
		j.drafts.Close()
	}
	if j.readings != nil {
		j.readings.Close()
	}
	if j.store != nil {
		_ = j.store.Close() // whoever has written has flushed
	}
	if j.onClose != nil {
		j.onClose()
	}
	if j.discard != "" {
		_ = os.RemoveAll(j.discard)
	}
}

// workers returns enough visits at a time to keep every connection and tab busy while others parse.
func (j *job) workers() int {
	workers := 3 * cmp.Or(j.options.Network.Parallel, fetch.DefaultParallel)
	if j.browser != nil {
		workers += j.browser.Tabs()
	}
	return workers
}

func newBrowser(options Browser, jar browser.Jar) *browser.Browser {
	if options.Mode == "never" {
		return nil
	}
	return browser.New(browser.Options{Path: options.Path, Script: options.Script, PageTimeout: options.PageTimeout, MaxActions: options.MaxActions, Jar: jar, Still: options.still})
}

func (o Options) policy(network fetch.Options) capture.Policy {
	signedIn := hasSecrets(network) || o.Network.CookieFile != ""
	explore := capture.ExploreFully
	switch asked := o.Browser.Explore; {
	case asked != nil && !*asked:
		explore = capture.ExploreNothing
	case asked == nil && signedIn:
		explore = capture.ExploreGently
	}
	policy := capture.Policy{
		Scope: o.Scope, Limits: o.Limits, NoRobots: o.Network.NoRobots, StrictRobots: o.Network.StrictRobots,
		RenderAll: o.Browser.Mode == "always" || o.Browser.Script != "", Explore: explore, Wary: signedIn,
	}
	if b := o.Browser; b.Script != "" || b.MaxActions != 0 || b.PageTimeout != 0 {
		policy.Recipe = store.Digest(fmt.Append(nil, b.Script, b.MaxActions, b.PageTimeout))[:16]
	}
	return policy
}
