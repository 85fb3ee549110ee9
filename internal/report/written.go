package report

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/search"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// AddWritten takes in what writing the copy into a folder did. whyFrozen has, by key, why a page was frozen just now.
func (t *Tally) AddWritten(ctx context.Context, dir string, w offline.Result, whyFrozen map[string]string) error {
	r := &t.Report
	r.Output, r.AnswerBytes = dir, w.AnswerBytes
	if w.Entry != "" {
		r.Entry = filepath.Join(dir, w.Entry)
	}
	if s := w.Search; s != nil {
		r.Search = &Search{Page: filepath.Join(dir, search.ResultsPath), Pages: s.Pages, Bytes: s.Bytes}
		t.forms = slices.DeleteFunc(t.forms, func(form Item) bool { // the copy's own search answers those
			place, _, _ := strings.Cut(weburl.Key(form.URL), "?")
			return slices.Contains(s.Actions, place)
		})
	}
	for _, name := range w.Blocked {
		t.Findings.Add(Blocked, "", Item{URL: name})
	}
	for _, name := range w.Lost {
		t.Findings.Add(Lost, "", Item{URL: name})
	}
	if w.NoPlayer != "" {
		t.Findings.Add(NoPlayer, "", Item{Reason: w.NoPlayer})
	}
	t.addEdited(w.Conflicts)
	for _, address := range slices.Sorted(maps.Keys(w.Notes)) {
		r.Notes.Add(Item{URL: address, Reason: w.Notes[address]})
	}
	return t.addFrozen(ctx, whyFrozen)
}

func (t *Tally) addEdited(names []string) {
	for _, name := range slices.Sorted(slices.Values(names)) {
		if t.isFirst(string(Edited), name) {
			t.Findings.Add(Edited, "", Item{URL: name})
		}
	}
}

func (t *Tally) addFrozen(ctx context.Context, whyFrozen map[string]string) error {
	options, err := offline.StoredOptions(t.store)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(options.Frozen)) {
		entry, err := t.store.Entry(ctx, key)
		if err != nil {
			return err
		}
		if entry.Rendering != nil && entry.Rendering.Source == options.Frozen[key] {
			t.Findings.Add(Frozen, "", Item{URL: key, Reason: whyFrozen[key]})
		}
	}
	return nil
}
