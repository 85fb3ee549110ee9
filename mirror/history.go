package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/history"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/shell"
	"github.com/sitekeep/sitekeep/internal/store"
)

// ErrNothingToUndo is what [Undo] wraps for a copy that has no earlier version.
var ErrNothingToUndo = errors.New("has nothing to undo")

// Undo takes back the last run that changed a copy, with no network. Called again, it takes back the one before.
// The version that it leaves is kept, for [Restore]. If it is cut off, calling it again completes it.
// It uses only the Browser, Verify and OnEvent of options.
func Undo(ctx context.Context, dir string, options Options) (*Report, error) {
	return changeVersion(ctx, dir, options, func(s *store.Store, teller *progress.Teller) (written, error) {
		target, what, err := planUndo(s)
		if err != nil {
			return written{}, err
		}
		if err := s.BeginChange(store.ByUndo); err != nil {
			return written{}, err
		}
		result, err := goBack(ctx, s, target, teller)
		result.notices = []string{what}
		return result, err
	})
}

// planUndo returns the version that undoing leads to, and a sentence about what that takes back.
func planUndo(s *store.Store) (target int, what string, err error) {
	head, err := s.Head()
	if err != nil {
		return 0, "", err
	}
	if head.Number == 0 {
		return 0, "", fmt.Errorf("%s %w", s.Dir(), ErrNothingToUndo)
	}
	current, err := s.Version(head.Number)
	switch {
	case err != nil:
		return 0, "", err
	case head.UnderWay == store.ByUndo:
		return head.Number, fmt.Sprintf("Finished going back to version %d.", head.Number), nil
	case head.UnderWay != "":
		return head.Number, fmt.Sprintf("Took back the %s that was cut off.", history.Noun(head.UnderWay)), nil
	case current.Parent == 0:
		return 0, "", fmt.Errorf("%s %w", s.Dir(), ErrNothingToUndo)
	}
	const format = "Took back %s. `sitekeep restore %s %d` brings that back."
	return current.Parent, fmt.Sprintf(format, history.Describe(current), shell.Quote(s.Dir()), current.Number), nil
}

// Restore brings back any version of a copy, with no network. That is a change like any other, which [Undo] takes back.
// It uses only the Browser, Verify and OnEvent of options.
func Restore(ctx context.Context, dir string, version int, options Options) (*Report, error) {
	return changeVersion(ctx, dir, options, func(s *store.Store, teller *progress.Teller) (written, error) {
		wanted, err := s.Version(version)
		if err != nil {
			return written{}, err
		}
		if err := s.BeginChange(store.ByRestore); err != nil {
			return written{}, err
		}
		if err := s.Load(version); err != nil {
			return written{}, err
		}
		result, err := writeRestored(ctx, s, teller)
		if err != nil {
			return result, err
		}
		result.notices = []string{fmt.Sprintf("Brought back version %d, from %s.", version, history.Describe(wanted))}
		return result, s.EndChange(store.ByRestore)
	})
}

// Prune removes the files that the last run listed as gone from the site, with no network.
// It uses only the Browser, Verify and OnEvent of options.
func Prune(ctx context.Context, dir string, options Options) (*Report, error) {
	c, err := beginCheck(dir, store.Open, options)
	if err != nil {
		return nil, err
	}
	defer c.close()
	last, err := report.EarlierCapture(c.store)
	if err != nil || last.Stopped != "" {
		return nil, cmp.Or(err, fmt.Errorf("the last run into %s did not finish: resume it first", dir))
	}
	if err := c.store.BeginChange(store.ByPruning); err != nil {
		return nil, err
	}
	pruned, err := prune(ctx, c.store, last)
	if err != nil {
		return nil, err
	}
	w, err := writeRestored(ctx, c.store, c.teller)
	if err != nil {
		return nil, err
	}
	w.pruned, w.notices = pruned.pruned, pruned.notices
	r, err := c.finish(ctx, w, verifyOptions{skip: options.Verify == "none"})
	if err != nil {
		return nil, err
	}
	return r, errors.Join(c.store.EndChange(store.ByPruning), c.store.PutSetting(reportSetting, r), c.store.Flush())
}

// changeVersion opens a copy, has its files changed to those of another version, and verifies them.
func changeVersion(ctx context.Context, dir string, options Options,
	change func(*store.Store, *progress.Teller) (written, error),
) (*Report, error) {
	c, err := beginCheck(dir, store.Open, options)
	if err != nil {
		return nil, err
	}
	defer c.close()
	w, err := change(c.store, c.teller)
	if err != nil {
		return nil, err
	}
	// Verification freezes no page, so the files are just those of the version.
	return c.finish(ctx, w, verifyOptions{skip: options.Verify == "none", all: options.Verify == "all"})
}

// goBack makes a version the current one, in the ledger and in the folder.
func goBack(ctx context.Context, s *store.Store, version int, teller *progress.Teller) (written, error) {
	if err := s.GoBack(version); err != nil {
		return written{}, err
	}
	result, err := writeRestored(ctx, s, teller)
	if err != nil {
		return result, err
	}
	return result, s.Settle()
}

// writeRestored brings the files into line with a ledger that has gone back to a version.
func writeRestored(ctx context.Context, s *store.Store, teller *progress.Teller) (written, error) {
	stored, err := config.Load(s)
	if err != nil {
		return written{}, err
	}
	return writeAgain(context.WithoutCancel(ctx), s, stored.Config, false, teller)
}
