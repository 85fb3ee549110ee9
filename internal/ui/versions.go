package ui

// This file has the routes for a copy's history.

import (
	"context"
	"slices"

	"github.com/sitekeep/sitekeep/internal/history"
	"github.com/sitekeep/sitekeep/mirror"
)

// undoneBy names what undoing would take back, or returns "" if there is nothing.
func undoneBy(copied *mirror.Reopened) string {
	if !copied.CanUndo {
		return ""
	}
	h, err := history.Of(copied.Options.Output)
	if err != nil {
		return ""
	}
	i := slices.IndexFunc(h.Versions, func(v history.Version) bool { return v.Number == h.Current })
	if h.CutOff != "" || i < 0 {
		return "the " + history.Noun(h.CutOff) + " that was cut off"
	}
	return history.Describe(h.Versions[i])
}

type versionRow struct {
	history.Version
	Text      string `json:"text"`
	IsCurrent bool   `json:"isCurrent"`
}

// listVersions has the newest first.
func (s *desk) listVersions(context.Context, struct{}) (any, error) {
	h, err := history.Of(s.snapshot().options.Output)
	if err != nil {
		return nil, err
	}
	rows := []versionRow{}
	for _, v := range slices.Backward(h.Versions) {
		rows = append(rows, versionRow{v, history.Describe(v), v.Number == h.Current})
	}
	return rows, nil
}

type versionRequest struct{ Version int }

func (s *desk) changesOf(ctx context.Context, request versionRequest) (any, error) {
	diff, err := history.Compare(ctx, s.snapshot().options.Output, 0, request.Version, nil)
	if err != nil {
		return nil, err
	}
	shown := diff.Files[:min(len(diff.Files), rowsPerPage)]
	return map[string]any{"files": shown, "more": len(diff.Files) - len(shown)}, nil
}

func (s *desk) undo(context.Context, struct{}) (any, error) { return s.rework("undo", mirror.Undo) }

func (s *desk) prune(context.Context, struct{}) (any, error) { return s.rework("prune", mirror.Prune) }

func (s *desk) restore(_ context.Context, request versionRequest) (any, error) {
	return s.rework("restore", func(ctx context.Context, dir string, options mirror.Options) (*mirror.Report, error) {
		return mirror.Restore(ctx, dir, request.Version, options)
	})
}

// rework begins a change that needs no network.
func (s *desk) rework(
	did deed, work func(context.Context, string, mirror.Options) (*mirror.Report, error),
) (any, error) {
	return s.change(func() error {
		if s.options.Output == "" {
			return errNoCopy
		}
		s.begin(did, func(ctx context.Context, options mirror.Options) (*mirror.Report, error) {
			defer s.adoptStoredScope()
			return work(ctx, options.Output, options)
		})
		return nil
	})
}
