package history

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/glob"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/plaintext"
	"github.com/sitekeep/sitekeep/internal/store"
)

// Diff is what differs between two versions.
type Diff struct {
	From  int          `json:"from"`
	To    int          `json:"to"`
	Files []Difference `json:"files"`
}

// Difference is one address that is new, changed or gone.
type Difference struct {
	URL    string       `json:"url"`
	Change crawl.Change `json:"change"`
	// Lines are the text that a changed page has lost, each after "- ", and gained, each after "+ ".
	Lines []string `json:"lines,omitempty"`
}

// maxCompared is the most of a page whose text is compared.
const maxCompared = 4 << 20

// Compare returns what differs between two versions of the copy in a folder, for the addresses that match any of some
// globs, or for all. A to of 0 is the current version, and a from of 0 the version that to began from.
func Compare(ctx context.Context, dir string, from, to int, globs []string) (*Diff, error) {
	s, err := store.Read(dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	diff := &Diff{Files: []Difference{}}
	if diff.From, diff.To, err = chooseVersions(s, from, to); err != nil {
		return nil, err
	}
	for pair, err := range s.Pairs(diff.From, diff.To) {
		if err != nil {
			return nil, err
		}
		matches := func(pattern string) bool { return glob.MatchAddress(pattern, pair.Now.Key) }
		if len(globs) > 0 && !slices.ContainsFunc(globs, matches) {
			continue
		}
		d, err := differenceOf(ctx, s, pair)
		if err != nil {
			return nil, err
		}
		if d.Change != "" {
			diff.Files = append(diff.Files, d)
		}
	}
	return diff, nil
}

func chooseVersions(s *store.Store, from, to int) (int, int, error) {
	head, err := s.Head()
	if err != nil {
		return 0, 0, err
	}
	if to == 0 {
		to = head.Number
	}
	later, err := s.Version(to)
	switch {
	case err != nil:
		return 0, 0, err
	case from == 0 && later.Parent == 0:
		return 0, 0, fmt.Errorf("%s has no version before %d to compare it with", s.Dir(), to)
	case from == 0:
		return later.Parent, to, nil
	}
	_, err = s.Version(from)
	return from, to, err
}

func differenceOf(ctx context.Context, s *store.Store, pair store.Pair) (Difference, error) {
	before, now := pair.Before.Kept(), pair.Now.Kept()
	switch change := pair.Change(); {
	case change == crawl.New:
		return Difference{URL: now.URL, Change: change}, nil
	case change == crawl.Gone:
		return Difference{URL: before.URL, Change: change}, nil
	case now == nil || change == "" && pair.Before.Shown() == pair.Now.Shown():
		return Difference{}, nil
	}
	d := Difference{URL: now.URL, Change: pair.Change()}
	if !mediatype.IsPage(before.Type) || !mediatype.IsPage(now.Type) {
		return d, nil
	}
	was, err := textOf(ctx, s, pair.Before)
	if err != nil {
		return d, err
	}
	is, err := textOf(ctx, s, pair.Now)
	if err != nil {
		return d, err
	}
	d.Lines = changedLines(was, is)
	if d.Lines != nil { // also where only the data that its script shows has changed
		d.Change = crawl.Changed
	}
	return d, nil
}

// textOf returns the text of a page as the browser showed it, or else of its source.
func textOf(ctx context.Context, s *store.Store, entry crawl.Entry) (string, error) {
	digest, contentType := entry.Kept().Digest, entry.Kept().ContentType()
	if dom := entry.Shown(); dom != "" {
		digest, contentType = dom, mediatype.HTML+"; charset=utf-8"
	}
	body, err := crawl.ReadBodyStart(ctx, s, digest, maxCompared)
	if err != nil {
		return "", fmt.Errorf("reading %s: %w", entry.Key, err)
	}
	return plaintext.Of(body, contentType), nil
}

func changedLines(before, now string) (changed []string) {
	signs := map[diffmatchpatch.Operation]string{diffmatchpatch.DiffDelete: "- ", diffmatchpatch.DiffInsert: "+ "}
	differ := diffmatchpatch.New()
	a, b, lines := differ.DiffLinesToRunes(before, now)
	for _, part := range differ.DiffCharsToLines(differ.DiffMainRunes(a, b, false), lines) {
		for line := range strings.Lines(part.Text) {
			line = strings.TrimSpace(line)
			if line != "" && part.Type != diffmatchpatch.DiffEqual {
				changed = append(changed, signs[part.Type]+line)
			}
		}
	}
	return changed
}
