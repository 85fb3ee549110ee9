package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/store"
)

// Rebuild writes a copy again from its store, with no network. It uses only the Copy, Browser, Verify and OnEvent of
// options. Begin with those of [Reopen] to change one thing and keep the rest.
func Rebuild(ctx context.Context, dir string, options Options) (*Report, error) {
	if err := options.Copy.Validate(); err != nil {
		return nil, err
	}
	if links := options.Copy.HardLinks; links != nil && *links { // or opening would part those of an older copy
		if err := store.KeepHardLinks(dir); err != nil {
			return nil, err
		}
	}
	c, err := beginCheck(dir, store.Open, options)
	if err != nil {
		return nil, err
	}
	defer c.close()
	w, err := rewrite(ctx, c.store, options, c.teller)
	if err != nil {
		return nil, err
	}
	r, err := c.finish(ctx, w, verifying(options, ""))
	if err != nil {
		return nil, err
	}
	return r, c.store.EndChange(store.ByRebuild) // only now, since verification may have frozen pages
}

// rewrite is the write stage of a rebuild.
func rewrite(ctx context.Context, s *store.Store, options Options, teller *progress.Teller) (written, error) {
	head, headErr := s.Head()
	stored, storedErr := config.Load(s)
	if err := errors.Join(headErr, storedErr); err != nil {
		return written{}, err
	}
	if head.UnderWay != "" && head.UnderWay != store.ByRebuild {
		const format = "the last run into %s was cut off: run it again to finish it, or `sitekeep undo` to drop it"
		return written{}, fmt.Errorf(format, s.Dir())
	}
	if err := s.BeginChange(store.ByRebuild); err != nil {
		return written{}, err
	}
	stored.Copy = options.Copy.Over(stored.Copy)
	if err := stored.Save(s); err != nil {
		return written{}, err
	}
	if stored.Copy.Save == "frozen" {
		if err := renderSpared(ctx, s, options); err != nil {
			return written{}, err
		}
	}
	return writeAgain(ctx, s, stored.Config, options.Verify != "none" && options.Browser.Mode != "never", teller)
}

// Verify checks a copy, with no network, and changes nothing in it but its report.
// It uses only the Browser, Verify and OnEvent of options.
func Verify(ctx context.Context, dir string, options Options) (*Report, error) {
	if err := config.OneOf("--verify", options.Verify, "sample", "all"); err != nil {
		return nil, err
	}
	c, err := beginCheck(dir, store.Read, options)
	if err != nil {
		return nil, err
	}
	defer c.close()
	last, lastErr := offline.LastResult(c.store)
	c.isUnfinished, err = c.store.IsUnfinished()
	if err := errors.Join(lastErr, err); err != nil {
		return nil, err
	}
	return c.finish(ctx, written{Result: last}, verifyOptions{all: options.Verify == "all"})
}

// A check is the stages after capture, run on a copy that exists.
type check struct {
	store        *store.Store
	browser      *browser.Browser // nil under --browser never
	teller       *progress.Teller
	began        time.Time
	isUnfinished bool
}

func beginCheck(dir string, open func(string) (*store.Store, error), options Options) (*check, error) {
	c := &check{teller: &progress.Teller{Notify: options.OnEvent}, began: time.Now()}
	err := cmp.Or(options.Browser.Validate(), config.OneOf("--verify", options.Verify, "sample", "all", "none"))
	if err != nil {
		return nil, err
	}
	if c.store, err = open(dir); err != nil {
		return nil, err
	}
	if options.Browser.Mode != "never" {
		c.browser = options.ForReading()
	}
	return c, nil
}

func (c *check) close() {
	if c.browser != nil {
		c.browser.Close()
	}
	_ = c.store.Close() // whoever has written has flushed
}

// finish verifies what has been written, and reports.
func (c *check) finish(ctx context.Context, w written, options verifyOptions) (*Report, error) {
	last, err := report.EarlierCapture(c.store)
	if err != nil {
		return nil, err
	}
	if c.isUnfinished {
		last.Stopped = report.StoppedEarlier
	}
	if _, err := os.Stat(filepath.Join(c.store.Dir(), w.Entry)); err != nil {
		w.Entry = ""
	}
	options.mayFreeze = options.mayFreeze && last.Stopped == ""
	v, err := verifyCopy(ctx, c.store, c.browser, options, c.teller)
	if err != nil {
		return nil, err
	}
	r, err := makeReport(ctx, c.store, last, w, v, c.began)
	return r, cmp.Or(err, c.store.Flush())
}
