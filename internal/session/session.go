// Package session is the capture stage. It opens the store, the client and the browser that a configuration asks
// for, and fills the store from the site: by crawling, or by recording what a person does.
package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/fallback"
	"github.com/sitekeep/sitekeep/internal/archive"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/glob"
	"github.com/sitekeep/sitekeep/internal/imagemap"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/secret"
	"github.com/sitekeep/sitekeep/internal/store"
)

// A Session is all that is open during a run. Its fields do not change once [Open] has returned.
type Session struct {
	Config config.Config
	Store  *store.Store
	// Browser is nil under --browser never.
	Browser *browser.Browser
	Teller  *progress.Teller

	// links are the start addresses with their schemes chosen. They may hold secrets, which starts have as stand-ins.
	links, starts []string
	secrets       *secret.Set
	access        fetch.Options
	client        *fetch.Client
	network       *secret.Network  // the client as the crawl sees it
	archive       *archive.Archive // nil unless one stands in for the network
	maps          *imagemap.Loader
	crew          Crew // nil on one machine
	notices       notices
	closers       []func()
}

// Setup is what a session needs besides its configuration.
type Setup struct {
	// Join, if not nil, connects to the other machines that share the crawl.
	Join func(ctx context.Context, c config.Config, starts []string, last store.State) (Crew, error)
	// World, if not nil, has the browser hold pages still in it, for a snapshot.
	World *browser.World
}

// Open checks a configuration, reads the files that it names, and opens what a run needs.
// Wrong usage is found before anything is written, and before any request.
func Open(ctx context.Context, c config.Config, setup Setup) (_ *Session, err error) {
	s := &Session{Config: c.WithArchivesNamed(), Teller: &progress.Teller{Notify: c.OnEvent}}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	starts, err := s.readInputs(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.openStore(); err != nil {
		return nil, err
	}
	if s.archive == nil {
		s.links = chooseSchemes(ctx, starts, s.access)
	} else if s.links, err = s.anchorArchive(ctx, starts); err != nil {
		return nil, err
	}
	if err := s.hideStarts(ctx); err != nil {
		return nil, err
	}
	if setup.Join != nil {
		if err := s.join(ctx, setup, starts); err != nil {
			return nil, err
		}
	}
	s.connect(setup.World)
	return s, nil
}

// readInputs checks the configuration, reads the files that it names, and returns the start addresses.
func (s *Session) readInputs(ctx context.Context) ([]config.Start, error) {
	if err := s.Config.Validate(); err != nil {
		return nil, err
	}
	if err := s.openArchiveFiles(ctx); err != nil {
		return nil, err
	}
	starts, err := config.ParseStarts(s.Config.URLs)
	if err != nil {
		return nil, err
	}
	if s.access, err = accessOf(s.Config, starts); err != nil {
		return nil, err
	}
	if err := s.openSpareArchive(ctx); err != nil {
		return nil, err
	}
	s.maps = &imagemap.Loader{Probe: s.Config.ProbeMaps}
	if dir := s.Config.MapsDir; dir != "" {
		if s.maps.Files, err = imagemap.ReadDir(dir); err != nil {
			return nil, config.Usagef("--maps: %w", err)
		}
	}
	s.Config.Output = cmp.Or(s.Config.Output, starts[0].FolderName())
	return starts, nil
}

func (s *Session) openStore() error {
	c := &s.Config
	if links := c.Copy.HardLinks; links != nil && *links && !c.DryRun { // or opening would part those of an older copy
		if err := store.KeepHardLinks(c.Output); err != nil {
			return err
		}
	}
	opened, closer, err := createStore(c.Output, c.DryRun, c.Copy.Overwrite)
	if err != nil {
		return err
	}
	s.Store = opened
	s.closers = append(s.closers, closer)
	stored, err := config.Load(s.Store)
	c.Copy = c.Copy.Over(stored.Copy)
	return err
}

// connect makes the client and the browser.
func (s *Session) connect(world *browser.World) {
	s.access.Starts = s.starts
	s.access.KeepCookies = !s.isSignedIn() && s.archive == nil
	options := s.Config.BrowserOptions()
	if world != nil {
		options.Still, options.World = true, *world
		s.access.Language = world.Locale
	}
	if !s.asksTheSite() { // no server is there to be changed
		options.AllowPost = glob.Addresses([]string{"*"})
	}
	s.client = fetch.New(s.access)
	s.closers = append(s.closers, s.client.Close)
	s.network = s.hidingNetwork()
	s.maps.Loader = fallback.Loader{Rules: s.Config.Rules}
	if s.Config.Browser.Mode != "never" {
		options.Jar = s.network
		s.Browser = browser.New(options)
		s.closers = append(s.closers, s.Browser.Close)
	}
}

// Close releases all that is open, the store too.
func (s *Session) Close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
}

func (s *Session) isSignedIn() bool {
	return s.Config.IsSignedIn() || s.archive == nil && s.secrets.SignedIn()
}

// policy returns how the configuration has a crawl go in some pass. It has no roots and no marks yet.
func (s *Session) policy(epoch crawl.Epoch) crawl.Policy {
	c := s.Config
	policy := crawl.Policy{
		Scope:        c.Scope,
		Limits:       c.Limits,
		NoRobots:     c.Network.NoRobots,
		StrictRobots: c.Network.StrictRobots,
		RenderAll:    c.Browser.Mode == "always" || c.Browser.Script != "",
		Explore:      crawl.ExploreFully,
		SignedIn:     s.isSignedIn(),
		Rounds:       !c.Scope.NoCut,
		Epoch:        epoch,
	}
	if asked := c.Browser.Explore; asked != nil && !*asked {
		policy.Explore = crawl.ExploreNothing
	} else if asked == nil && policy.SignedIn {
		policy.Explore = crawl.ExploreGently
	}
	if !s.asksTheSite() { // no server is there to be changed
		policy.Scope.AllowActs = []string{"*"}
	}
	policy.Shares = !policy.RenderAll && c.Copy.Save != "frozen"
	if b := c.Browser; b.Script != "" || b.MaxActions != 0 || b.PageTimeout != 0 || c.AllowPost != nil {
		policy.Recipe = store.Digest(fmt.Append(nil, b.Script, b.MaxActions, b.PageTimeout, c.AllowPost))[:16]
	}
	return policy
}

// parts returns what a crawl on this machine alone works with.
func (s *Session) parts() crawl.Parts {
	parts := crawl.Parts{Network: s.network, Ledger: s.Store, Bodies: s.Store, Static: s.maps, Meter: &s.Teller.Meter}
	if s.Browser != nil {
		parts.Browser = secret.Loader{Loader: s.Browser, Secrets: s.secrets}
	}
	return parts
}

// Schedule returns how visits are made: enough at a time to keep every connection and tab busy while others parse.
func (s *Session) Schedule() capture.Schedule {
	workers := 3 * cmp.Or(s.Config.Network.Parallel, fetch.DefaultParallel)
	if s.Browser != nil {
		workers += s.Browser.Tabs()
	}
	return capture.Schedule{Workers: workers, Began: s.Teller.Began, Ended: s.Teller.Ended}
}

// notices are remarks on the run as a whole.
type notices []string

func (n *notices) add(format string, args ...any) { *n = append(*n, fmt.Sprintf(format, args...)) }
