package mirror

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/judge"
	"github.com/sitekeep/sitekeep/internal/store"
)

// A walk is one more pass of a run over the answers that it has. With reuses, those of earlier runs do too.
type walk func(last captured, reuses bool) (captured, error)

// holdHarm keeps the good files that bad answers would replace, before anything touches the folder.
//
// A maintenance page hides the links of the page that it replaces. So the crawl walks again with the good page in its
// place, and updates what lies behind. If that brings more bad answers, the site is in trouble, and the last walk
// asks for nothing that the copy has.
func holdHarm(ctx context.Context, s *store.Store, c captured, again walk) (captured, error) {
	head, err := s.Head()
	if err != nil {
		return c, err
	}
	first := c.state.Pass
	for _, reuses := range []bool{false, true} {
		harmed, err := judge.Harms(context.WithoutCancel(ctx), s, head.Number)
		if err != nil {
			return c, err
		}
		for _, h := range harmed {
			if err := s.PutEntry(heldEntry(h, c.state.Epoch)); err != nil {
				return c, err
			}
		}
		if len(harmed) == 0 || c.stopped != "" {
			break
		}
		if c, err = again(c, reuses); err != nil {
			return c, err
		}
	}
	if c.state.Pass == first || c.stopped != "" {
		return c, nil
	}
	return c, dropUnmet(ctx, s, head.Number, c.state.Pass)
}

// heldEntry returns a good file's entry as if the site had just said that it is unchanged.
func heldEntry(h judge.Harmed, now capture.Epoch) capture.Entry {
	response, visit := *h.Before.Kept(), *h.Before.Visit
	response.Epoch, response.Change = now, capture.Unchanged
	response.Held = &capture.Held{Harm: string(h.Harm), Said: h.Said, Says: h.Says}
	visit.Epoch, visit.Outcome = now, capture.Saved
	visit.Rule, visit.Reason = "", ""
	return capture.Entry{Key: h.Before.Key, Response: &response, Visit: &visit, Rendering: h.Before.Rendering}
}

// dropUnmet forgets the new files that only a bad answer led to, such as a sign-in form and its logo.
func dropUnmet(ctx context.Context, s *store.Store, version, pass int) error {
	for pair, err := range s.Pairs(version, store.Live) {
		if err != nil {
			return err
		}
		if v := pair.Now.Visit; v == nil || !v.Kept || v.Pass == pass || pair.Before.Visit != nil && pair.Before.Visit.Kept {
			continue
		}
		if err := s.Prune(ctx, pair.Now.Key, pass); err != nil {
			return err
		}
	}
	return nil
}

// holdCollapse takes a whole update back if half of the site has gone, and then says what was seen.
// Applied, it would leave most of the copy's pages with no link to them.
func holdCollapse(ctx context.Context, s *store.Store, c captured) (seen []string, err error) {
	head, err := s.Head()
	if err != nil || head.Number == 0 || !c.updated {
		return nil, err
	}
	before, err := choicesAt(s, head.Number)
	if err != nil {
		return nil, err
	}
	now, err := choicesAt(s, store.Live)
	if err != nil {
		return nil, err
	}
	meetsAll := c.stopped == "" && c.browserErr == nil && before == now
	shrinkage, err := judge.Shrink(context.WithoutCancel(ctx), s, head.Number, c.state.Epoch, meetsAll)
	if err != nil || !shrinkage.IsCollapse() {
		return nil, err
	}
	if _, err := goBack(ctx, s, head.Number, &events{}); err != nil {
		return nil, err
	}
	const format = "On the site, %d of the copy's %s have gone. One is %s."
	return []string{fmt.Sprintf(format, shrinkage.Gone, english.Plural(shrinkage.Pages, "page", ""), shrinkage.Example)}, nil
}

// choicesAt returns, as one text, the options of a version that decide which pages a run meets.
func choicesAt(s *store.Store, version int) (string, error) {
	var o storedOptions
	if err := s.SettingAt(version, optionsSetting, &o); err != nil {
		return "", err
	}
	var state runState
	if err := s.SettingAt(version, stateSetting, &state); err != nil {
		return "", err
	}
	return store.Encode([]any{o.Scope, o.Limits, o.Options.Browser.Mode, state.URLs, o.At}), nil
}

// describeHeld says what the site now gives for the files that were held, in a sentence for each kind of harm.
func (t *tally) describeHeld() (sentences []string) {
	byHarm := map[string][]capture.Entry{}
	for _, entry := range t.held {
		harm := entry.Response.Held.Harm
		byHarm[harm] = append(byHarm[harm], entry)
	}
	for _, harm := range slices.Sorted(maps.Keys(byHarm)) {
		entries := byHarm[harm]
		text := fmt.Sprintf("The site now gives %s for %s, such as %s", harm, english.Plural(len(entries), "file", ""), entries[0].Visit.URL)
		if says := entries[0].Response.Held.Says; says != "" {
			text += ": “" + says + "”"
		}
		sentences = append(sentences, text+".")
	}
	return sentences
}
