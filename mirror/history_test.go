package mirror_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/history"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

func historyOf(t *testing.T, dir string) *history.History {
	t.Helper()
	h, err := history.Of(dir)
	mustDo(t, err)
	return h
}

func restore(t *testing.T, dir string, version int) {
	t.Helper()
	_, err := mirror.Restore(t.Context(), dir, version, mirror.Options{Verify: "none"})
	mustDo(t, err)
}

// A life is a copy to which things happen, with the files that each of its versions had.
type life struct {
	*testing.T
	random   *rand.Rand
	site     *sitetest.Live
	dir      string
	versions map[int]map[string]string
}

func (l *life) options(onEvent func(mirror.Event)) mirror.Options {
	return mirror.Options{
		URLs: []string{l.site.URL}, Output: l.dir, Browser: noBrowser, OnEvent: onEvent,
		Prune: l.random.IntN(2) == 0, MaxPages: l.random.IntN(4) / 3 * 5,
	}
}

// act does one thing that changes a copy.
func (l *life) act(onEvent func(mirror.Event)) (err error) {
	book := l.random.IntN(12)
	page := fmt.Sprintf("/shelf%d/book%d.html", book%3, book)
	switch l.random.IntN(7) {
	case 0, 1:
		l.site.Change(sitetest.Library(1 + l.random.IntN(4)))
		_, err = mirror.Run(l.Context(), l.options(onEvent))
	case 2:
		l.site.Change(files{page: []any{nil, maintenance, failsAtOnce}[l.random.IntN(3)], "/all.zip": "<html>Error"})
		_, err = mirror.Run(l.Context(), l.options(onEvent))
	case 3:
		mark := crawl.Mark{URL: l.site.URL + page, Copy: l.random.IntN(3) == 0}
		_, err = mirror.RunSteered(l.Context(), l.options(onEvent), session.Steering{Marks: []crawl.Mark{mark}})
	case 4:
		numbers := slices.Sorted(maps.Keys(l.versions))
		_, err = mirror.Restore(l.Context(), l.dir, numbers[l.random.IntN(len(numbers))], l.options(onEvent))
	default:
		_, err = mirror.Undo(l.Context(), l.dir, l.options(onEvent))
		if err != nil && strings.Contains(err.Error(), "nothing") {
			return nil
		}
	}
	return err
}

// note holds the folder to what its version was before, or remembers a new one.
func (l *life) note() {
	switch h := historyOf(l.T, l.dir); {
	case h.CutOff != "":
	case l.versions[h.Current] == nil:
		l.versions[h.Current] = sitetest.Tree(l.T, l.dir)
	default:
		sitetest.WantTree(l.T, l.dir, l.versions[h.Current])
	}
}

func TestEveryVersionComesBackByteForByte(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			l := &life{T: t, random: rand.New(rand.NewPCG(seed, 26)), versions: map[int]map[string]string{}}
			l.site = sitetest.ServeLive(t, sitetest.Library(1))
			l.dir = copyOf(t, l.site.URL, mirror.Options{Browser: noBrowser}).Output
			l.note()
			for range 12 {
				if l.random.IntN(4) > 0 {
					mustDo(t, l.act(nil))
				} else if left := l.killed(); left != "" {
					l.dir = left
				}
				l.note()
			}
			if len(l.versions) > 2 { // which must cost the others nothing
				h := historyOf(t, l.dir)
				_, err := history.Forget(l.dir, h.Others(0)[:1])
				mustDo(t, err)
				delete(l.versions, h.Others(0)[0])
			}
			l.site.Close()
			for _, number := range slices.Sorted(maps.Keys(l.versions)) {
				restore(t, l.dir, number)
				sitetest.WantTree(t, l.dir, l.versions[number])
			}
		})
	}
}

// killed acts, and returns the folder as a kill would have left it before or after writing, if the act got so far.
func (l *life) killed() string {
	phase := []progress.Phase{progress.Writing, progress.Verifying}[l.random.IntN(2)]
	return cutOff(l.T, l.dir, phase, func(onEvent func(mirror.Event)) { mustDo(l.T, l.act(onEvent)) })
}

func TestHistoryTellsWhatEachRunDid(t *testing.T) {
	site, options := sitetest.ServeLive(t, harbour(article)), mirror.Options{Browser: noBrowser}
	first := copyOf(t, site.URL, options)
	site.Change(files{"/fees.html": article("", "Yachts pay by length while dinghies pay a coin")})
	runAgain(t, first, options)
	runAgain(t, first, options)
	if h := historyOf(t, first.Output); len(h.Versions) != 2 || h.Versions[1].Changed != 1 || h.Bytes == 0 {
		t.Errorf("after one change, the history is %+v", h)
	}
	diff, err := history.Compare(t.Context(), first.Output, 0, 0, nil)
	mustDo(t, err)
	wantText(
		t,
		"the difference",
		fmt.Sprint(diff.Files),
		"/fees.html changed [- Yachts pay by length while dinghies moor free + Yachts pay by length while dinghies "+
			"pay a coin]}]",
	)
	wantText(
		t,
		"undoing",
		fmt.Sprint(undo(t, first.Output).Notices),
		"Took back the update",
		"1 changed",
		" 2` brings that back",
	)
	restore(t, first.Output, 2)
	wantText(t, "the page", sitetest.Tree(t, first.Output)["fees.html"], "a coin")
	undo(t, first.Output)
	wantText(t, "the page", sitetest.Tree(t, first.Output)["fees.html"], "moor free")
}

// The second release copied a site, updated it with --prune, and stopped in one more update. Each folder is the copy
// after one of those, without _offline/.
func TestTheSecondReleasesStoresOpenWithTheirUndo(t *testing.T) {
	const released = "../testdata/stores/v2/"
	wantAs := func(t *testing.T, dir, folder string) {
		t.Helper()
		tree := sitetest.Tree(t, dir)
		for name, content := range sitetest.Tree(t, released+folder) {
			if got, isThere := tree[name]; !isThere || got != content && !strings.Contains(content, "<script") {
				t.Errorf("%s is %q, and was %q", name, got, content)
			}
		}
		if _, hasFerry := tree["ferry.html"]; hasFerry != (folder == "first") {
			t.Errorf("the pruned page is there: %v", hasFerry)
		}
	}
	for folder, earlier := range map[string][]string{"updated": {"first"}, "stopped": {"updated", "first"}} {
		t.Run(folder, func(t *testing.T) {
			dir := t.TempDir()
			mustDo(t, os.CopyFS(dir, os.DirFS(released+folder)))
			if h := historyOf(t, dir); len(h.Versions) != 2 || h.Versions[1].Gone != 1 {
				t.Errorf("its history is %+v", h)
			}
			for _, want := range earlier {
				r, err := mirror.Undo(t.Context(), dir, mirror.Options{})
				mustDo(t, err)
				wantStanding(t, r, report.Complete, "passed")
				wantAs(t, dir, want)
			}
			wantNothingToUndo(t, dir)
			restore(t, dir, 2)
			wantAs(t, dir, "updated")
		})
	}
}
