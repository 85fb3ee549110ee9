package mirror_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

func undo(t *testing.T, dir string) *mirror.Report {
	t.Helper()
	r, err := mirror.Undo(t.Context(), dir, mirror.Options{Browser: noBrowser})
	mustDo(t, err)
	return r
}

func wantNothingToUndo(t *testing.T, dir string) {
	t.Helper()
	_, err := mirror.Undo(t.Context(), dir, mirror.Options{Browser: noBrowser})
	if !errors.Is(err, mirror.ErrNothingToUndo) {
		t.Errorf("undoing gave %v, want that there is nothing to undo", err)
	}
}

func TestUndoBringsBackWhatWasChangedAndPruned(t *testing.T) {
	site, options := sitetest.ServeLive(t, sitetest.Library(1)), mirror.Options{Browser: noBrowser, Prune: true}
	first := copyOf(t, site.URL, options)
	want := sitetest.Tree(t, first.Output)
	wantNothingToUndo(t, first.Output)
	site.Change(sitetest.Library(2))
	site.Change(files{"/shelf1/book4.html": nil, "/all.zip": nil})
	r := runAgain(t, first, options)
	if r.Pruned != 3 || r.New.Count == 0 || r.UndoBytes < int64(len(want["all.zip"])) {
		t.Errorf("the update gave %+v", r)
	}
	runAgain(t, first, options) // it changes nothing, so it is not the one to be undone
	site.Close()
	wantVerdict(t, undo(t, first.Output), report.Complete)
	sitetest.WantTree(t, first.Output, want)
	wantNothingToUndo(t, first.Output)
}

func TestUndoOfAnUpdateThatPrunedAndWasCutOff(t *testing.T) {
	site, options := sitetest.ServeLive(t, sitetest.Library(1)), mirror.Options{Browser: noBrowser, Prune: true}
	first := copyOf(t, site.URL, options)
	want := sitetest.Tree(t, first.Output)
	site.Change(files{"/all.zip": nil})
	first.Output = cutOff(t, first.Output, progress.Verifying, func(onEvent func(mirror.Event)) {
		runAgain(t, first, mirror.Options{Browser: noBrowser, Prune: true, OnEvent: onEvent})
	})
	runAgain(t, first, options) // it finds nothing left to prune
	undo(t, first.Output)
	sitetest.WantTree(t, first.Output, want)
}

func TestUndoThatIsCutOffGoesNoFurtherBackWhenRepeated(t *testing.T) {
	site, options := sitetest.ServeLive(t, sitetest.Library(1)), mirror.Options{Browser: noBrowser}
	first := copyOf(t, site.URL, options)
	site.Change(sitetest.Library(2))
	want := sitetest.Tree(t, runAgain(t, first, options).Output)
	site.Change(sitetest.Library(3))
	runAgain(t, first, mirror.Options{Browser: noBrowser, MaxPages: 4})
	dir := cutOff(t, first.Output, progress.Writing, func(onEvent func(mirror.Event)) {
		_, err := mirror.Undo(t.Context(), first.Output, mirror.Options{Browser: noBrowser, OnEvent: onEvent})
		mustDo(t, err)
	})
	sitetest.WantTree(t, first.Output, want)

	r, err := mirror.Verify(t.Context(), dir, options)
	mustDo(t, err)
	wantStanding(t, r, report.Incomplete, "unfinished")
	wantStanding(t, undo(t, dir), report.Complete, "passed")
	sitetest.WantTree(t, dir, want)
}

func TestReleasedCopyUndoes(t *testing.T) {
	site, dir := serveReleaseSite(t), releasedCopy(t)
	wantNothingToUndo(t, dir)
	// with today's runtime, as undoing writes it
	_, err := mirror.Rebuild(t.Context(), dir, mirror.Options{Verify: "none"})
	mustDo(t, err)
	want := sitetest.Tree(t, dir)
	site.Change(files{"/about.html": nil, "/news.html": want["news.html"] + "<p>Nothing more has happened"})
	options := mirror.Options{Prune: true, Verify: "none", Browser: mirror.Browser{Explore: new(false)}}
	r := runAgain(t, &mirror.Report{URLs: []string{releaseOrigin + "/"}, Output: dir}, options)
	if _, isKept := sitetest.Tree(t, dir)["about.html"]; isKept || r.Changed.Count == 0 {
		t.Fatalf("the update gave %+v", r)
	}
	site.Close()
	undo(t, dir)
	sitetest.WantTree(t, dir, want)
}

func TestOverwriteTakesFilesBackWithoutTheLedger(t *testing.T) {
	site, options := sitetest.ServeLive(t, sitetest.Library(2)), mirror.Options{Browser: noBrowser}
	want := sitetest.Tree(t, copyOf(t, site.URL, options).Output)
	want["notes.txt"] = "mine"
	stale := func(t *testing.T) *mirror.Report {
		site.Change(sitetest.Library(1))
		defer site.Change(sitetest.Library(2))
		r := copyOf(t, site.URL, options)
		mustDo(t, os.WriteFile(filepath.Join(r.Output, "notes.txt"), []byte("mine"), 0o666))
		return r
	}
	wantCured := func(t *testing.T, r *mirror.Report) {
		wantVerdict(
			t,
			runAgain(t, r, mirror.Options{Browser: noBrowser, Copy: mirror.Copy{Overwrite: true}}),
			report.Complete,
		)
		sitetest.WantTree(t, r.Output, want)
	}
	t.Run("lost", func(t *testing.T) {
		r := stale(t)
		mustDo(t, os.RemoveAll(filepath.Join(r.Output, ".sitekeep")))
		r = runAgain(t, r, options)
		wantStanding(t, r, report.Incomplete, "blocked")
		if !strings.Contains(r.Next, "--overwrite") || r.Entry != "" {
			t.Errorf("it advises %q, and opens %q", r.Next, r.Entry)
		}
		wantCured(t, r)
	})
	for name, from := range map[string]int{"damaged header": 0, "damaged tables": 16 << 10} {
		t.Run(name, func(t *testing.T) {
			r := stale(t)
			ledger := filepath.Join(r.Output, ".sitekeep", "ledger.db")
			content, err := os.ReadFile(ledger)
			mustDo(t, err)
			copy(content[from:], sitetest.Noise(1, len(content)))
			mustDo(t, os.WriteFile(ledger, content, 0o666))
			wantUntouched := watchFiles(t, r.Output)
			_, runErr := mirror.Run(t.Context(), mirror.Options{URLs: r.URLs, Output: r.Output, Browser: noBrowser})
			_, verifyErr := mirror.Verify(t.Context(), r.Output, options)
			for _, err := range []error{runErr, verifyErr} {
				if err == nil || !strings.Contains(err.Error(), "--overwrite") {
					t.Errorf("got %v, want an error that names --overwrite", err)
				}
			}
			wantUntouched()
			wantCured(t, r)
			if aside, _ := os.ReadFile(ledger + ".damaged"); string(aside) != string(content) {
				t.Error("the damaged ledger was not set aside as it was")
			}
		})
	}
}
