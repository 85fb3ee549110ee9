package mirror_test

import (
	"context"
	"fmt"
	"hash/fnv"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/mirror"
)

func TestStoppedRunsOpenAndResume(t *testing.T) {
	for stopped, options := range map[string]mirror.Options{
		report.StoppedInterrupted: {},
		report.StoppedMaxPages:    {MaxPages: 4},
		report.StoppedMaxTime:     {MaxTime: time.Second},
	} {
		t.Run(stopped, func(t *testing.T) {
			t.Parallel()
			site, whole := sitetest.ServeLive(t, sitetest.Library(1)), mirror.Options{Browser: noBrowser}
			want := sitetest.Tree(t, copyOf(t, site.URL, whole).Output)
			before := site.Counts()
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			site.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
				hangs := r.URL.Path == "/all.zip" && options.MaxPages == 0
				if hangs {
					if options.MaxTime == 0 {
						interrupt()
					}
					<-r.Context().Done()
				}
				return hangs
			})
			options.URLs, options.Output, options.Browser = []string{site.URL}, t.TempDir(), noBrowser
			first, err := mirror.Run(ctx, options)
			mustDo(t, err)
			if first.Stopped != stopped || first.Verdict == report.Complete || !hasPending(t, first.Output) ||
				first.Entry == "" {
				t.Errorf("the stopped run gave %+v", first)
			}
			checked, err := mirror.Verify(t.Context(), first.Output, whole)
			mustDo(t, err)
			if problems := checked.Verification.Problems; len(problems) > 0 {
				t.Errorf("the partial copy has the problems %v", problems)
			}
			var saved []string
			for record, err := range mirror.Records(first.Output) {
				mustDo(t, err)
				if record.File != "" {
					saved = append(saved, strings.TrimPrefix(record.URL, site.URL))
				}
			}
			site.Intercept(nil)
			r := runAgain(t, first, whole)
			if r.Verdict != report.Complete || !r.Resumed || r.Updated {
				t.Errorf("the second run gave %+v", r)
			}
			sitetest.WantTree(t, r.Output, want)
			for _, path := range saved {
				if n := site.Counts()[path] - before[path]; n != 1 {
					t.Errorf("%s was asked for %d times", path, n)
				}
			}
		})
	}
}

func TestLargeFileResumesByRangeInALaterRun(t *testing.T) {
	const cutAt = 400 << 10
	before := sitetest.Noise(1, 900<<10)
	for name, after := range map[string]string{"unchanged": before, "changed": sitetest.Noise(2, 800<<10)} {
		t.Run(name, func(t *testing.T) {
			var asked atomic.Value
			var cut atomic.Bool
			site := sitetest.ServeLive(
				t,
				files{"/": `<a href=all.zip>all</a>`, "/all.zip": func(w http.ResponseWriter, r *http.Request) {
					if cut.Swap(true) {
						failsAtOnce(w, r)
						return
					}
					w.Header().Set("Etag", `"unchanged"`)
					w.Header().Set("Content-Length", strconv.Itoa(len(before)))
					_, _ = io.WriteString(w, before[:cutAt])
				}},
			)
			options := mirror.Options{Browser: noBrowser}
			first := copyOf(t, site.URL, options)
			wantListed(t, "Failed", runAgain(t, first, options).Of(report.Failed), site.URL+"/all.zip")
			if _, ok := sitetest.Tree(t, first.Output)["all.zip"]; ok {
				t.Error("half a file is in the copy")
			}
			site.Change(files{"/all.zip": func(w http.ResponseWriter, r *http.Request) {
				asked.Store(r.Header.Get("Range") + r.Header.Get("If-Range"))
				w.Header().Set("Etag", strconv.Quote(name))
				http.ServeContent(w, r, "all.zip", time.Time{}, strings.NewReader(after))
			}})
			wantVerdict(t, runAgain(t, first, options), report.Complete)
			if asked.Load() != fmt.Sprintf(`bytes=%d-"unchanged"`, cutAt) ||
				sitetest.Tree(t, first.Output)["all.zip"] != after {
				t.Errorf("asked for %q, and the file may be wrong", asked.Load())
			}
		})
	}
}

func TestFlakyServerGivesTheSameCopy(t *testing.T) {
	faults := []http.HandlerFunc{
		sitetest.Status(500), sitetest.Status(502), sitetest.Status(503), sitetest.Status(429), sitetest.Status(408),
		func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "5000")
			_, _ = io.WriteString(w, "short")
		},
		func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, "a first chunk")
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		},
		sitetest.Status(200, "Content-Encoding", "gzip"),
	}
	for seed := range 3 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			site, options := sitetest.ServeLive(t, sitetest.Library(1)), mirror.Options{Browser: noBrowser}
			want := sitetest.Tree(t, copyOf(t, site.URL, options).Output)
			var failed atomic.Int32
			site.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
				draw := fnv.New32a() // of the request alone, so that the order of requests does not matter
				fmt.Fprint(draw, site.Counts()[r.URL.Path], r.URL.Path, seed)
				n := int(draw.Sum32()>>8) % (3 * len(faults))
				if n < len(faults) {
					failed.Add(1)
					faults[n](w, r)
				}
				return n < len(faults)
			})
			r := copyOf(t, site.URL, options)
			wantVerdict(t, r, report.Complete)
			sitetest.WantTree(t, r.Output, want)
			wantVerdict(t, runAgain(t, r, options), report.Complete)
			sitetest.WantTree(t, r.Output, want)
			if failed.Load() < 15 {
				t.Errorf("only %d answers failed", failed.Load())
			}
		})
	}
}

// storeOfVersion1 returns a folder with the store that the first release wrote, and no files.
func storeOfVersion1(t *testing.T) string {
	dir := t.TempDir()
	mustDo(t, os.CopyFS(filepath.Join(dir, ".sitekeep"), os.DirFS("../testdata/stores/v1/.sitekeep")))
	return dir
}

func TestStoreOfVersion1(t *testing.T) {
	dir, listed := storeOfVersion1(t), ""
	for record, err := range mirror.Records(dir) {
		mustDo(t, err)
		listed += fmt.Sprintln(record.Status, record.File, record.Title)
	}
	wantText(
		t,
		"the list",
		listed,
		"saved index.html Tides",
		"saved tides.json",
		"saved chart.zip",
		"redirected old.html",
		"dead",
	)
	_, err := mirror.Rebuild(t.Context(), dir, mirror.Options{Verify: "none"})
	mustDo(t, err)
	r, err := mirror.Verify(t.Context(), dir, mirror.Options{})
	mustDo(t, err)
	wantVerdict(t, r, report.Complete)
	if r.Verification.Opened != 1 || len(sitetest.Tree(t, dir)["chart.zip"]) != 270_000 {
		t.Errorf("verification gave %+v, or the large file is wrong", r.Verification)
	}
}

func TestRebuildWithOtherOptions(t *testing.T) {
	dir := storeOfVersion1(t)
	rebuild := func(c mirror.Copy) map[string]string {
		r, err := mirror.Rebuild(t.Context(), dir, mirror.Options{Copy: c, Browser: noBrowser})
		mustDo(t, err)
		wantVerdict(t, r, report.Complete)
		return sitetest.Tree(t, dir)
	}
	want := rebuild(mirror.Copy{})
	for _, names := range []string{"8.3", "flat"} {
		_, stays := rebuild(mirror.Copy{Names: names})["harbours/north-harbour.html"]
		if stays || want["harbours/north-harbour.html"] == "" {
			t.Errorf("--names %s did not rename a page", names)
		}
	}
	rebuild(mirror.Copy{Names: "url", Save: "frozen"})
	if page := rebuild(mirror.Copy{})["index.html"]; !strings.Contains(page, "High water at noon") ||
		strings.Contains(page, "fetch(") {
		t.Errorf("the frozen page is %q", page)
	}
	rebuild(mirror.Copy{Save: "live"})
	sitetest.WantTree(t, dir, want)
}

func TestNewerStoreIsRefusedUntouched(t *testing.T) {
	dir := storeOfVersion1(t)
	folder := filepath.Join(dir, ".sitekeep")
	ledger, err := os.ReadFile(filepath.Join(folder, "ledger.db"))
	mustDo(t, err)
	ledger[63] = 99 // the last byte of SQLite's user_version
	mustDo(t, os.WriteFile(filepath.Join(folder, "ledger.db"), ledger, 0o666))
	want, site := sitetest.Tree(t, folder), sitetest.Serve(t, nil)
	_, runErr := mirror.Run(t.Context(), mirror.Options{URLs: []string{site.URL}, Output: dir})
	_, rebuildErr := mirror.Rebuild(t.Context(), dir, mirror.Options{})
	_, verifyErr := mirror.Verify(t.Context(), dir, mirror.Options{})
	for _, err := range []error{runErr, rebuildErr, verifyErr} {
		wantText(t, "the error", fmt.Sprint(err), "version 99", "upgrade")
	}
	sitetest.WantTree(t, folder, want)
	sitetest.WantTree(t, dir, nil)
}

func hasPending(t *testing.T, dir string) bool {
	for record, err := range mirror.Records(dir) {
		mustDo(t, err)
		if record.Status == crawl.Pending {
			return true
		}
	}
	return false
}
