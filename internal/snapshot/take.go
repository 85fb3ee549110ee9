package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/parallel"
	"github.com/sitekeep/sitekeep/internal/photo"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Photographer takes the pictures of a store's pages.
type Photographer struct {
	Store *store.Store
	// Homes are the start hosts, and Start is the address against which a scenario's page is resolved.
	Homes []string
	Start string
	// Origin, if set, is recorded in place of that of Start, whose port is a matter of chance.
	Origin string
	// Base is the path at which a folder is served, such as "/shed". It is no part of the pictures' names.
	Base string
	// Browser must be a still one, in World.
	Browser *browser.Browser
	World   browser.World
	// Live, if not nil, gives the Fetcher for a page. Otherwise only the store answers.
	Live      func(address string) crawl.Fetcher
	Screens   []browser.Screen
	Pose      photo.Pose
	Scenarios []Scenario
	// Stories, if any, are photographed in place of the store's pages.
	Stories []story
	Shard   Shard
	// FindsStates also photographs what each page's controls open. Explore says which of them may be used.
	FindsStates bool
	Explore     crawl.Exploration
	// Incomplete says that the store may lack pages that the site has.
	Incomplete bool
	// Progress is told of each picture, from one goroutine at a time.
	Progress func(address string, left int)

	mu     sync.Mutex
	result Result
	// families are the values of font-family that the pictures have.
	families map[string]bool
}

// A Scenario is a state that is written down.
type Scenario struct {
	// Name names its pictures. Page is an address, or a reference from the start address.
	Name, Page string
	Steps      []photo.Step
	// Element and WindowOnly are as in [photo.Pose]. Mask and Hide add to those of every picture.
	Element    string
	WindowOnly bool
	Mask, Hide []string
	// Threshold, if not nil, is the share of its pixels that may differ.
	Threshold *float64
}

// Slug returns what its files are named by.
func (s Scenario) Slug() string { return slug(s.Name) }

// A Remark is about a page.
type Remark struct{ URL, Reason string }

// Result is what taking pictures gave.
type Result struct {
	Manifest
	// Failures are the pages that gave no good picture, and Notes say what was left untried or withheld.
	Failures, Notes []Remark
	// Unmatched are the selectors to mask or hide that matched nothing anywhere.
	Unmatched []string
	// Removed are the pictures of an earlier snapshot in the same folder that this one does not have.
	Removed []string
}

// A job is one picture to take.
type job struct {
	page    store.Page
	screen  browser.Screen
	pose    photo.Pose
	picture Picture // as far as it is known beforehand
	// loadsAlike says that the page is known to be the same at each load.
	loadsAlike bool
}

// Take writes the pictures and their manifest into a folder.
func (p *Photographer) Take(ctx context.Context, dir string) (Result, error) {
	before, err := ReadManifest(dir)
	if err != nil {
		return Result{}, err
	}
	p.result = Result{Manifest: Manifest{Version: Version, World: new(p.World.WithDefaults()), Pictures: []Picture{}}}
	p.result.Shard = p.Shard
	p.families = map[string]bool{}
	jobs, err := p.jobs(ctx)
	if err != nil {
		return Result{}, err
	}
	for _, j := range jobs {
		selectors := slices.Concat(p.result.Unmatched, j.pose.Mask, j.pose.Hide)
		p.result.Unmatched = slices.Compact(slices.Sorted(slices.Values(selectors)))
	}
	err = p.takeAll(ctx, dir, jobs)
	if err == nil {
		p.result.Fonts, err = p.fonts(ctx)
	}
	if err != nil {
		return Result{}, err
	}
	r := p.result
	r.Browser = p.Browser.Version()
	r.Incomplete = p.Incomplete || len(r.Failures) > 0
	r.Removed = r.lacking(before)
	for _, remarks := range []*[]Remark{&r.Failures, &r.Notes} {
		slices.SortFunc(*remarks, func(a, b Remark) int {
			return cmp.Or(cmp.Compare(a.URL, b.URL), cmp.Compare(a.Reason, b.Reason))
		})
		*remarks = slices.Compact(*remarks)
	}
	if before.Pictures != nil {
		_ = os.Remove(filepath.Join(dir, ReportName)) // it was about other pictures, if there is one
	}
	return r, r.replace(dir, before)
}

// takeAll takes the pictures of the first screen first. A page that gave one picture twice there is loaded only once on
// the others.
func (p *Photographer) takeAll(ctx context.Context, dir string, jobs []job) error {
	left, isSteady := len(jobs), map[[2]string]bool{}
	take := func(ctx context.Context, j job) error {
		taken, err := p.steady(ctx, j)
		if isFatal(ctx, err) {
			return cmp.Or(err, ctx.Err())
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		left--
		p.Progress(j.page.URL, left)
		if err != nil {
			p.fail(j, err.Error())
			return nil
		}
		isSteady[[2]string{j.picture.URL, j.picture.State}] = !taken.Unstable
		return p.keep(dir, j, taken)
	}
	first := slices.DeleteFunc(slices.Clone(jobs), func(j job) bool { return j.screen != p.Screens[0] })
	if err := parallel.Each(ctx, p.Browser.Tabs(), parallel.Items(first), take); err != nil {
		return err
	}
	others := jobs[len(first):]
	for i, j := range others {
		others[i].loadsAlike = isSteady[[2]string{j.picture.URL, j.picture.State}]
	}
	return parallel.Each(ctx, p.Browser.Tabs(), parallel.Items(others), take)
}

// jobs returns the pictures of this shard.
func (p *Photographer) jobs(ctx context.Context) (jobs []job, err error) {
	pages, err := p.pages()
	if err != nil {
		return nil, err
	}
	for _, screen := range p.Screens {
		plain := p.storyJobs(screen)
		if plain == nil {
			for _, page := range pages {
				plain = append(plain, p.jobFor(page, screen))
			}
		}
		states, err := p.findStates(ctx, plain)
		if err != nil {
			return nil, err
		}
		jobs = slices.Concat(jobs, plain, states, p.scenarioJobs(screen))
	}
	return slices.DeleteFunc(jobs, func(j job) bool { return !p.Shard.has(j.picture.File) }), nil
}

// fonts asks a blank page which of the machine's fonts stand for the pictures' font families.
func (p *Photographer) fonts(ctx context.Context) (fonts map[string]string, err error) {
	if len(p.families) == 0 {
		return nil, nil
	}
	err = p.Browser.Show(ctx, browser.View{URL: "about:blank"}, func(w *browser.Window) (err error) {
		fonts, err = w.Fonts(slices.Sorted(maps.Keys(p.families)))
		return err
	})
	return fonts, err
}

func isFatal(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.Is(err, crawl.ErrNoBrowser) || errors.Is(err, browser.ErrSelector)
}

func (p *Photographer) jobFor(page store.Page, screen browser.Screen) job {
	picture := Picture{
		File:     fileName(p.withoutBase(page.Key), p.Homes, screen),
		URL:      page.URL,
		Popup:    page.Roles.Has(crawl.Popup),
		Viewport: fmt.Sprintf("%dx%d", screen.Width, screen.Height),
		Scale:    screen.Scale,
		Dark:     screen.Dark,
		Touch:    screen.Touch,
	}
	if path, isHome := strings.CutPrefix(page.URL, weburl.Split(p.Start).Origin()+"/"); isHome && p.Origin != "" {
		picture.URL = p.Origin + "/" + path
	}
	return job{page: page, screen: screen, pose: p.Pose, picture: picture}
}

func (p *Photographer) withoutBase(address string) string {
	origin := weburl.Split(p.Start).Origin()
	if rest, isBelow := strings.CutPrefix(address, origin+p.Base+"/"); isBelow {
		return origin + "/" + rest
	}
	return address
}

func (p *Photographer) scenarioJobs(screen browser.Screen) (jobs []job) {
	for _, s := range p.Scenarios {
		page := s.Page
		if strings.HasPrefix(page, "/") && !strings.HasPrefix(page, p.Base+"/") {
			page = p.Base + page
		}
		address, _ := weburl.Resolve(p.Start, page)
		j := p.jobFor(store.Page{Key: weburl.Key(address), URL: address}, screen)
		_, size, _ := strings.Cut(j.picture.File, "@")
		j.picture.File = "scenario--" + s.Slug() + "@" + size
		j.picture.State = s.Name
		j.picture.Threshold = s.Threshold
		j.pose.Steps, j.pose.Element, j.pose.WindowOnly = s.Steps, s.Element, s.WindowOnly
		j.pose.Mask, j.pose.Hide = slices.Concat(p.Pose.Mask, s.Mask), slices.Concat(p.Pose.Hide, s.Hide)
		jobs = append(jobs, j)
	}
	return jobs
}

// fail and keep need the lock.
func (p *Photographer) fail(j job, reason string) {
	if j.picture.State != "" {
		reason = fmt.Sprintf("in %q: %s", j.picture.State, reason)
	}
	p.result.Failures = append(p.result.Failures, Remark{j.picture.URL, reason})
}

func (p *Photographer) keep(dir string, j job, shot shot) error {
	if shot.NotReady {
		p.fail(j, "nothing matched --wait-for "+j.pose.WaitFor)
	}
	for _, caveat := range shot.Caveats {
		if caveat.Kind == crawl.ScriptFailed {
			p.fail(j, caveat.String())
		} else if caveat.Kind == crawl.Withheld && j.pose.Steps != nil {
			p.result.Notes = append(p.result.Notes, Remark{j.picture.URL, caveat.String() + " (see --allow-post)"})
		}
	}
	p.result.Unmatched = slices.DeleteFunc(p.result.Unmatched,
		func(selector string) bool { return slices.Contains(shot.Matched, selector) })
	picture, content := j.picture, described(shot.PNG, shot.Description)
	picture.Title = cmp.Or(picture.Title, shot.Title)
	picture.Width = shot.Width
	picture.Height = shot.Height
	picture.SHA256 = store.Digest(content)
	picture.Unstable = shot.Unstable
	picture.Moving = shot.moving
	picture.Lacks = shot.lacks
	picture.Cut = shot.Cut
	picture.Unrolled = shot.Unrolled
	for _, style := range shot.Styles {
		if family := style["font-family"]; family != "" {
			p.families[family] = true
		}
	}
	p.result.Pictures = append(p.result.Pictures, picture)
	return atomicfile.WriteBytes(filepath.Join(dir, picture.File), content)
}

// pages returns the pages and popups, those with the shortest addresses first. A frame is part of its page's picture.
func (p *Photographer) pages() ([]store.Page, error) {
	var pages []store.Page
	names := map[string]bool{} // http and https may give one page twice
	for entry, err := range p.Store.Entries() {
		if err != nil {
			return nil, err
		}
		s, ok := store.PageOf(entry)
		if !ok || !s.StandsAlone() || !strings.HasPrefix(s.URL, "http") ||
			names[fileName(s.Key, p.Homes, browser.Screen{})] {
			continue
		}
		names[fileName(s.Key, p.Homes, browser.Screen{})] = true
		pages = append(pages, s)
	}
	if len(pages) == 0 {
		return nil, errors.New("there is no page to photograph")
	}
	slices.SortStableFunc(pages, func(a, b store.Page) int { return len(a.Key) - len(b.Key) })
	return pages, nil
}

func (p *Photographer) viewOf(j job) browser.View {
	view := browser.View{URL: j.page.URL, Opener: j.page.Opener, Fetcher: p.Store, Screen: j.screen}
	view.FindsPreset = true
	if p.Live != nil && !j.page.Written {
		view.Fetcher, view.SignedIn = p.Live(j.page.URL), true
	}
	return view
}
