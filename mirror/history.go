package mirror

import (
	"context"
	"errors"
	"fmt"

	"github.com/sitekeep/sitekeep/internal/history"
	"github.com/sitekeep/sitekeep/internal/shell"
	"github.com/sitekeep/sitekeep/internal/store"
)

// ErrNothingToUndo is what [Undo] wraps for a copy that has no earlier version.
var ErrNothingToUndo = errors.New("has nothing to undo")

// Undo takes back the last run that changed a copy, with no network. Called again, it takes back the one before.
// The version that it leaves is kept, for [Restore]. If it is cut off, calling it again completes it.
// It uses only the Browser, Verify and OnEvent of options.
func Undo(ctx context.Context, dir string, options Options) (*Report, error) {
	return changeVersion(ctx, dir, options, func(s *store.Store, progress *events) (written, error) {
		target, what, err := planUndo(s)
		if err != nil {
			return written{}, err
		}
		if err := s.BeginChange(store.ByUndo); err != nil {
			return written{}, err
		}
		result, err := goBack(ctx, s, target, progress)
		result.notices.add("%s", what)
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
	return changeVersion(ctx, dir, options, func(s *store.Store, progress *events) (written, error) {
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
		result, err := writeRestored(ctx, s, progress)
		if err != nil {
			return result, err
		}
		result.notices.add("Brought back version %d, from %s.", version, history.Describe(wanted))
		return result, s.EndChange(store.ByRestore)
	})
}

func changeVersion(ctx context.Context, dir string, options Options, change writeStage) (*Report, error) {
	if err := oneOf("--verify", options.Verify, "sample", "all", "none"); err != nil {
		return nil, err
	}
	options.Copy = Copy{Save: "live"} // verification freezes no page, so the files are just those of the version
	return recheck(ctx, dir, store.Open, options, change)
}

// goBack makes a version the current one, in the ledger and in the folder.
func goBack(ctx context.Context, s *store.Store, version int, progress *events) (written, error) {
	if err := s.GoBack(version); err != nil {
		return written{}, err
	}
	result, err := writeRestored(ctx, s, progress)
	if err != nil {
		return result, err
	}
	return result, s.Settle()
}

// writeRestored brings the files into line with a ledger that has gone back to a version.
func writeRestored(ctx context.Context, s *store.Store, progress *events) (written, error) {
	var state runState
	if err := s.Setting(stateSetting, &state); err != nil {
		return written{}, err
	}
	return writeAgain(context.WithoutCancel(ctx), s, earlierCapture(state, false), Copy{}, false, progress)
}

// ForgetUndo drops every version but the current one, and returns about how many bytes that freed.
func ForgetUndo(dir string) (freed int64, err error) {
	h, err := history.Of(dir)
	if err != nil {
		return 0, err
	}
	return history.Forget(dir, h.Others(0))
}

// beginChange lets the ledger change. abandon puts it back, unless it holds the work of a run that was cut off.
func beginChange(s *store.Store, cause store.Cause) (abandon func() error, err error) {
	head, err := s.Head()
	if err != nil {
		return nil, err
	}
	abandon = func() error {
		if head.UnderWay != "" {
			return nil
		}
		if err := s.Load(head.Number); err != nil {
			return err
		}
		return s.Settle()
	}
	return abandon, s.BeginChange(cause)
}

// isCutOff reports whether a change has begun and not ended, other than one of a kind that may simply be made again.
func isCutOff(s *store.Store, but store.Cause) (bool, error) {
	head, err := s.Head()
	return head.UnderWay != "" && head.UnderWay != but, err
}
