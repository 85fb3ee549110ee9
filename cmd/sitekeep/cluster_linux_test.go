package main

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/store"
)

// The library, with enough pages for every worker, one of which only a browser can read.
func largeLibrary() sitetest.Files {
	files := sitetest.Library(1)
	files["/"] = files["/"].(string) + ` <a href=/n/0.html>n</a> <a href=/scripted.html>s</a>`
	files["/scripted.html"] = `<script>document.write('<img src=/pics/' + 7 * 11 + '.png>')</script>
		<button onclick="this.after('Opening ' + 'hours')">More</button>`
	for n := range 127 {
		page := fmt.Sprintf(`Page %d <a href=%d.html>l</a> <a href=%d.html>r</a> <a href=/>top</a>`, n, 2*n+1, 2*n+2)
		files[fmt.Sprintf("/n/%d.html", n)] = page
	}
	return files
}

// graphOf returns the record of how a page was explored, as it is stored.
func graphOf(t *testing.T, dir, key string) string {
	t.Helper()
	s, err := store.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	entry, err := s.Entry(t.Context(), key)
	if err != nil || entry.Rendering == nil {
		t.Fatalf("%s has no rendering of %s: %v", dir, key, err)
	}
	graph, err := crawl.ReadBody(t.Context(), s, entry.Rendering.Graph)
	if err != nil {
		t.Fatal(err)
	}
	return string(graph)
}

func TestClusterGivesTheTreeOfOneProcess(t *testing.T) {
	t.Parallel() // most of it is waiting for a lease to lapse
	const secret, parallel = "Bearer s3cr3t", 3
	site := sitetest.ServeLive(t, largeLibrary())
	alone := filepath.Join(t.TempDir(), "alone")
	flags := []string{
		"--header",
		"Authorization: " + secret,
		"--parallel",
		fmt.Sprint(parallel),
		"--verify",
		"none",
		"--explore",
		"--search",
		"always",
		site.URL,
	}
	expectExit(t, 0, append([]string{"-o", alone}, flags...)...)

	database := sitetest.StartPostgres(t)
	var workers []*exec.Cmd
	for _, name := range []string{"doomed", "lasting"} {
		worker := newChild(
			t,
			0,
			"worker",
			"--cluster",
			database.URL,
			"--header",
			"Authorization: "+secret,
			"--header",
			"X-Worker: "+name,
		)
		startChild(t, worker)
		workers = append(workers, worker)
	}
	var requests, active, most atomic.Int32
	var killing sync.Once
	killed, restarted := make(chan struct{}), make(chan struct{})
	site.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		now := active.Add(1)
		defer active.Add(-1)
		for known := most.Load(); now > known && !most.CompareAndSwap(known, now); {
			known = most.Load()
		}
		if !strings.HasPrefix(r.URL.Path, "/n/") {
			return false
		}
		switch {
		case r.Header.Get("X-Worker") == "doomed": // it dies with a task and a connection in hand
			killing.Do(func() { _ = workers[0].Process.Kill(); close(killed) })
		case requests.Add(1) == 150:
			go func() { database.Restart(); close(restarted) }()
		}
		select { // a slow server, until the worker has had its turn
		case <-killed:
		case <-time.After(100 * time.Millisecond):
		}
		return false
	})
	together := filepath.Join(t.TempDir(), "together")
	expectExit(t, 0, append([]string{"-o", together, "--cluster", database.URL, "--blobs", t.TempDir()}, flags...)...)
	if n := requests.Load(); n < 150 {
		t.Fatalf("only %d requests came, so the database was never restarted", n)
	}
	<-restarted
	if err := workers[0].Wait(); err == nil {
		t.Error("the doomed worker never got a task")
	}
	if err := workers[1].Wait(); err != nil {
		t.Errorf("the other worker ended with %v", err)
	}
	tree := sitetest.Tree(t, alone)
	if tree["_offline/search.htm"] == "" {
		t.Error("there is no search to compare")
	}
	sitetest.WantTree(t, together, tree)
	want, got := graphOf(t, alone, site.URL+"/scripted.html"), graphOf(t, together, site.URL+"/scripted.html")
	wantText(t, want, "hours")
	if got != want {
		t.Errorf("the cluster stored the graph %s, and one process %s", got, want)
	}
	if most.Load() > parallel {
		t.Errorf("%d requests were under way at once, with --parallel %d", most.Load(), parallel)
	}
	expectExit(t, 0, "verify", together)

	conn, err := pgx.Connect(t.Context(), database.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()
	var leaks int
	err = conn.QueryRow(t.Context(), `SELECT count(*) FROM (SELECT c::text FROM sitekeep_crawl c
		UNION ALL SELECT e::text FROM sitekeep_entries e
		UNION ALL SELECT j::text FROM river_job j) AS stored (line) WHERE line LIKE '%s3cr3t%'`).Scan(&leaks)
	if err != nil || leaks > 0 {
		t.Errorf("%d rows hold the credential: %v", leaks, err)
	}
}

func TestRejoiningASignedInCrawlNeedsCredentials(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": "<p>home"})
	args := []string{
		"--browser",
		"never",
		"--cluster",
		sitetest.StartPostgres(t).URL,
		"--blobs",
		t.TempDir(),
		site.URL,
		"-o",
	}
	expectExit(t, 0, append(args, t.TempDir(), "--header", "Authorization: sesame")...)
	wantText(t, expectExit(t, exitUsage, append(args, t.TempDir())...), "signed in")
	printed := expectExit(t, 0, append(args, t.TempDir(), "--header", "Authorization: sesame", "--parallel", "1")...)
	wantText(t, printed, "already begun with other")
}
