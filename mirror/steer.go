package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// Steering lets a person guide a run.
type Steering struct {
	// Marks are added to those that the copy has, which every later run honours.
	// A run with marks amends a finished copy: it fetches only what they add, and updates nothing.
	Marks []capture.Mark
	// Ask, if not nil, decides about each new link, one at a time, while the link waits. Its answers are kept as marks.
	Ask func(ctx context.Context, link Question) (capture.Mark, error)
	// OnPreviewer, if not nil, is given a Previewer when the crawl begins.
	OnPreviewer func(Previewer)
}

// Question is a link that waits for a decision.
type Question struct {
	URL   string `json:"url"`
	Label string `json:"label,omitempty"`
	From  string `json:"from"`
}

// A Previewer returns a JPEG of the top of a page, through the run's own connections and rules. It fails once the run is over.
type Previewer func(ctx context.Context, address string) ([]byte, error)

const (
	marksSetting  = "marks"
	recipeSetting = "recipe"
	reportSetting = "report"
)

// recipe is what a copy remembers of its options, for Reopen. It holds no credential and no script.
type recipe struct {
	Scope      capture.Scope  `json:"scope"`
	Limits     capture.Limits `json:"limits"`
	Rules      []rewrite.Rule `json:"rules,omitempty"`
	Browser    string         `json:"browser,omitempty"`
	Explore    *bool          `json:"explore,omitempty"`
	NoRobots   bool           `json:"noRobots,omitempty"`
	Wait       time.Duration  `json:"wait,omitempty"`
	CookieFile string         `json:"cookieFile,omitempty"`
	// SignedIn says that it was made with a password, a header or a script, which are not here.
	SignedIn bool `json:"signedIn,omitempty"`
}

// Reopened is an earlier copy.
type Reopened struct {
	// Options would resume or update it.
	Options Options
	// NeedsCredentials says that it was made with a password, a header or a script, which Options lacks.
	NeedsCredentials bool
	// Report is that of its last run, or nil if none has ended.
	Report *Report
	Marks  []capture.Mark
}

// Reopen reads how a copy was made, and how that went.
func Reopen(dir string) (*Reopened, error) {
	s, err := store.Read(dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	var r recipe
	j, copied := &job{store: s, report: &Report{}}, &Reopened{}
	if err := errors.Join(j.loadState(), s.Setting(recipeSetting, &r), s.Setting(reportSetting, &copied.Report), s.Setting(marksSetting, &copied.Marks)); err != nil {
		return nil, err
	}
	copied.NeedsCredentials = r.SignedIn
	copied.Options = Options{
		URLs: j.state.URLs, Output: dir, Scope: r.Scope, Limits: r.Limits, Rules: r.Rules,
		Browser: Browser{Mode: r.Browser, Explore: r.Explore}, Network: Network{NoRobots: r.NoRobots, Wait: r.Wait, CookieFile: r.CookieFile},
		Copy: Copy{Verbatim: j.copy.Verbatim, Annotate: j.copy.Annotate, Originals: j.copy.Originals},
	}
	return copied, nil
}

// steer applies the copy's marks and the new ones, and connects whoever is watching. It comes before any visit.
func (j *job) steer(ctx context.Context) error {
	o := j.options
	var marks []capture.Mark
	if err := j.store.Setting(marksSetting, &marks); err != nil {
		return err
	}
	for _, mark := range j.steering.Marks {
		address, ok := weburl.Parse(mark.URL)
		if !ok {
			return usagef("cannot mark %q, which is not a web address", mark.URL)
		}
		mark.URL = address
		marks = append(marks, mark)
	}
	set := capture.NewMarks(marks)
	j.crawler.Marks = set.List()
	err := errors.Join(j.store.PutSetting(marksSetting, j.crawler.Marks), j.store.PutSetting(recipeSetting, recipe{
		o.Scope, o.Limits, o.Rules, o.Browser.Mode, o.Browser.Explore, o.Network.NoRobots, o.Network.Wait, o.Network.CookieFile,
		o.Network.User != "" || len(o.Network.Header) > 0 || o.Browser.Script != "" || slices.ContainsFunc(o.URLs, func(u string) bool { return withoutUser(u) != u }),
	}))
	if len(j.steering.Marks) > 0 && err == nil {
		err = j.release(ctx, set)
	}
	if ask := j.steering.Ask; ask != nil {
		j.crawler.Ask = func(ctx context.Context, t capture.Task) (capture.Mark, error) {
			mark, err := ask(ctx, Question{t.URL, t.Label, t.Via})
			if err != nil {
				return mark, err
			}
			marks = append(marks, mark)
			return mark, j.store.PutSetting(marksSetting, marks)
		}
	}
	if j.steering.OnPreviewer != nil {
		j.steering.OnPreviewer(j.previewer(ctx))
	}
	return err
}

// release takes out of the copy what is now marked to stay remote, even where no link will lead the crawl to it again.
func (j *job) release(ctx context.Context, marks capture.Marks) error {
	for entry, err := range j.store.Entries() {
		if err != nil {
			return err
		}
		if wanted, marked := marks.Of(entry.Key); !marked || wanted || entry.Visit == nil || !entry.Visit.Kept || entry.Visit.Roles.Has(capture.Start) {
			continue
		}
		refusal := capture.KeptRemote()
		visit := capture.Visit{Task: entry.Visit.Task, Outcome: refusal.Outcome, Rule: refusal.Rule, Reason: refusal.Reason, Epoch: j.state.Epoch}
		if _, err := j.store.Record(ctx, &visit, nil); err != nil {
			return err
		}
	}
	return nil
}

// previewer has a tab of its own, so that a picture does not wait behind the crawl.
func (j *job) previewer(runCtx context.Context) Previewer {
	b := browser.New(browser.Options{Path: j.options.Browser.Path, Tabs: 1, Jar: j.jar})
	runCtx, cancel := context.WithCancel(runCtx)
	var inUse sync.RWMutex
	j.onClose = func() {
		cancel()
		inUse.Lock()
		defer inUse.Unlock()
		b.Close()
	}
	return func(ctx context.Context, address string) (jpeg []byte, err error) {
		inUse.RLock()
		defer inUse.RUnlock()
		if named := mediatype.ByExtension(weburl.Split(address).Ext()); named != "" && !mediatype.IsPage(named) && !mediatype.IsImage(named) {
			return nil, fmt.Errorf("a file of type %s has no preview", named)
		}
		if runCtx.Err() != nil {
			return nil, errors.New("the run is over")
		}
		if !j.options.Network.NoRobots {
			if refusal := j.client.Allows(runCtx, capture.Request{URL: address, From: j.starts[0]}); refusal != nil {
				return nil, refusal
			}
		}
		showCtx, done := context.WithCancel(runCtx)
		defer done()
		defer context.AfterFunc(ctx, done)()
		view := browser.View{URL: address, Fetcher: j.crawler.FetcherFor(address), SignedIn: true, Screen: browser.Screen{Scale: 0.75}}
		err = b.Show(showCtx, view, func(w *browser.Window) (err error) {
			jpeg, err = w.Glimpse()
			return err
		})
		return jpeg, err
	}
}
