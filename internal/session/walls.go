package session

import (
	"context"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/judge"
	"github.com/sitekeep/sitekeep/internal/store"
)

// takeDownWalls turns the answers that stood for many pages into failures, so that they are not saved as content and
// the next run asks for them again. If a wall has lifted already, the crawl walks once more at once.
func (s *Session) takeDownWalls(ctx context.Context, result Result, steering Steering, first int) (Result, error) {
	for isLast := false; ctx.Err() == nil; isLast = true {
		pass := judge.Pass{Number: result.State.Pass, First: first, Homes: result.Homes, Ask: result.Crawler.AskAside}
		walls, gotFurther, err := judge.Walls(ctx, s.Store, pass)
		if err != nil && ctx.Err() == nil {
			return result, err
		}
		for _, wall := range walls {
			if err := failBehind(context.WithoutCancel(ctx), s.Store, wall); err != nil {
				return result, err
			}
		}
		// A wall that never lifts must not keep the other pages from being updated.
		result.IsWalled = len(walls) > 0 && (gotFurther || !result.Resumed)
		hasLifted := slices.ContainsFunc(walls, func(wall judge.Wall) bool { return wall.HasLifted })
		if isLast || !hasLifted || result.Stopped != "" {
			break
		}
		result.State.Pass++
		if result, err = s.walk(ctx, result, walk{Steering: Steering{Ask: steering.Ask}, isRepeat: true}); err != nil {
			return result, err
		}
	}
	return result, nil
}

func failBehind(ctx context.Context, s *store.Store, wall judge.Wall) error {
	for _, key := range wall.Keys {
		entry, err := s.Entry(ctx, key)
		if err != nil {
			return err
		}
		r, v := entry.Response, entry.Visit
		entry.Response = &crawl.Response{
			URL: r.URL, Status: r.Status, Time: r.Time, Former: r.Former, Epoch: r.Epoch,
			Failure: &crawl.Failure{Outcome: crawl.Failed, Rule: wall.Rule, Reason: wall.Reason},
		}
		if r.Former == nil {
			entry.Rendering = nil
		}
		v.Outcome, v.Rule, v.Reason = crawl.Failed, wall.Rule, wall.Reason
		v.Kept = r.Former != nil
		v.Gist = 0
		v.Caveats = nil
		if err := s.PutEntry(entry); err != nil {
			return err
		}
	}
	return nil
}
