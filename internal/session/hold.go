package session

import (
	"context"
	"errors"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/judge"
	"github.com/sitekeep/sitekeep/internal/store"
)

// holdHarm keeps the good files that bad answers would replace, before anything touches the folder.
//
// A maintenance page hides the links of the page that it replaces. So the crawl walks again with the good page in its
// place, and updates what lies behind. If that brings more bad answers, the site is in trouble, and the last walk
// asks for nothing that the copy has.
func (s *Session) holdHarm(ctx context.Context, result Result, steering Steering) (Result, error) {
	head, err := s.Store.Head()
	if err != nil || result.State.Pass == 1 {
		return result, err
	}
	first := result.State.Pass
	for _, reuses := range []bool{false, true} {
		harmed, err := judge.Harms(context.WithoutCancel(ctx), s.Store, head.Number)
		if err != nil {
			return result, err
		}
		for _, h := range harmed {
			if err := s.Store.PutEntry(heldEntry(h, result.State.Epoch)); err != nil {
				return result, err
			}
		}
		if len(harmed) == 0 || result.Stopped != "" {
			break
		}
		result.State.Pass++
		again := walk{Steering: Steering{Ask: steering.Ask}, isRepeat: true, reuses: reuses}
		if result, err = s.walk(ctx, result, again); err != nil {
			return result, err
		}
	}
	if result.State.Pass == first || result.Stopped != "" {
		return result, nil
	}
	return result, dropUnmet(ctx, s.Store, head.Number, result.State.Pass)
}

// heldEntry returns a good file's entry as if the site had just said that it is unchanged.
func heldEntry(h judge.Harmed, now crawl.Epoch) crawl.Entry {
	response, visit := *h.Before.Kept(), *h.Before.Visit
	response.Epoch = now
	response.Change = crawl.Unchanged
	response.Held = &crawl.Held{Harm: string(h.Harm), Said: h.Said, Says: h.Says}
	visit.Epoch, visit.Outcome = now, crawl.Saved
	visit.Rule, visit.Reason = "", ""
	return crawl.Entry{Key: h.Before.Key, Response: &response, Visit: &visit, Rendering: h.Before.Rendering}
}

// dropUnmet forgets the new files that only a bad answer led to, such as a sign-in form and its logo.
func dropUnmet(ctx context.Context, s *store.Store, version, pass int) error {
	for pair, err := range s.Pairs(version, store.Live) {
		if err != nil {
			return err
		}
		v := pair.Now.Visit
		if v == nil || !v.Kept || v.Pass == pass || pair.Before.Visit != nil && pair.Before.Visit.Kept {
			continue
		}
		if err := s.Prune(ctx, pair.Now.Key, pass); err != nil {
			return err
		}
	}
	return nil
}

// Shrinkage returns how much of the copy an update has found gone from the site.
func (s *Session) Shrinkage(ctx context.Context, result Result) (judge.Shrinkage, error) {
	head, err := s.Store.Head()
	if err != nil || head.Number == 0 || !result.Updated {
		return judge.Shrinkage{}, err
	}
	before, beforeErr := config.LoadAt(s.Store, head.Number)
	now, nowErr := config.Load(s.Store)
	if err := errors.Join(beforeErr, nowErr); err != nil {
		return judge.Shrinkage{}, err
	}
	meetsAll := result.Stopped == "" && result.BrowserErr == nil && reachOf(before) == reachOf(now)
	return judge.Shrink(context.WithoutCancel(ctx), s.Store, head.Number, result.State.Epoch, meetsAll)
}

// reachOf returns, as one text, the options that decide which pages a run meets.
func reachOf(c config.Stored) string {
	return store.Encode([]any{c.Scope, c.Limits, c.Browser.Mode, c.URLs, c.At})
}
