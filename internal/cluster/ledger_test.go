//go:build unix

package cluster_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/sitekeep/sitekeep/internal/cluster"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func connect(t testing.TB, address string) *cluster.Cluster {
	c := must(cluster.Connect(t.Context(), address))
	t.Cleanup(c.Close)
	return c
}

func localStore(t *testing.T) *store.Store {
	s := must(store.Create(t.TempDir()))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func task(key string, role crawl.Role, depth int) crawl.Task {
	return crawl.Task{Key: key, URL: key, Role: role, Depth: depth}
}

// Both ledgers are held to the same contract.
func TestLedgers(t *testing.T) {
	for name, ledger := range map[string]crawl.Ledger{"SQLite": localStore(t),
		"PostgreSQL": connect(t, sitetest.StartPostgres(t).URL)} {
		t.Run(name+"/parts are kept apart", func(t *testing.T) {
			key := "http://h/" + strings.Repeat("long", 2000)
			entry := must(ledger.Entry(t.Context(), key))
			if entry.Response != nil || entry.Visit != nil || entry.Rendering != nil {
				t.Errorf("an unknown key has %+v", entry)
			}
			want := crawl.Entry{
				Key: key,
				Response: &crawl.Response{
					URL: key, Header: http.Header{"A": {"b"}}, Time: time.Unix(9, 0).UTC(), RequestBody: []byte{0, 255},
				},
				Rendering: &crawl.Rendering{Title: "\x00 é"},
				Visit: &crawl.Visit{
					Task:    task(key, crawl.Linked, 0),
					Outcome: crawl.Saved,
					Roles:   crawl.Linked,
					Kept:    true,
				},
			}
			must(0, ledger.PutResponse(t.Context(), key, want.Response))
			must(ledger.Record(t.Context(), want.Visit, nil))
			must(0, ledger.PutRendering(t.Context(), key, want.Rendering))
			if diff := cmp.Diff(want, must(ledger.Entry(t.Context(), key))); diff != "" {
				t.Error(diff)
			}
			must(ledger.Record(t.Context(), &crawl.Visit{Task: task(key, crawl.Guess, 0), Outcome: crawl.Missed}, nil))
			if v := must(ledger.Entry(t.Context(), key)).Visit; v.Outcome != crawl.Saved ||
				v.Roles != crawl.Linked|crawl.Guess {
				t.Errorf("the merged visit is %+v", v)
			}
		})
		t.Run(name+"/a task is new in another role or at a lesser depth", func(t *testing.T) {
			first, nearer, framed := task("a", crawl.Linked, 3), task("a", crawl.Linked, 2), task("a", crawl.Frame, 3)
			for i, step := range [][2][]crawl.Task{
				{{first, first}, {first}},
				{{first}, nil},
				{{nearer, framed}, {nearer, framed}},
				{{first, nearer}, nil},
			} {
				if diff := cmp.Diff(step[1], must(ledger.Record(t.Context(), nil, step[0]))); diff != "" {
					t.Errorf("step %d: %s", i, diff)
				}
			}
		})
		t.Run(name+"/of many who find a task, one gets it", func(t *testing.T) {
			var fresh atomic.Int32
			var finders sync.WaitGroup
			for n := range 8 {
				finders.Go(func() {
					var found []crawl.Task
					for i := range 50 {
						found = append(found, task(fmt.Sprint("shared", (i+7*n)%50), crawl.Linked, 0))
					}
					fresh.Add(int32(len(must(ledger.Record(t.Context(), nil, found)))))
				})
			}
			finders.Wait()
			if fresh.Load() != 50 {
				t.Errorf("%d tasks were new, want 50", fresh.Load())
			}
		})
	}
}

func TestBodies(t *testing.T) {
	backend := s3mem.New()
	must(0, backend.CreateBucket("bodies"))
	s3 := httptest.NewServer(gofakes3.New(backend).Server())
	defer s3.Close()
	t.Setenv("AWS_ENDPOINT_URL_S3", s3.URL)
	t.Setenv("AWS_ACCESS_KEY_ID", "id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "key")
	for name, bodies := range map[string]crawl.Bodies{
		"store":  localStore(t),
		"folder": must(cluster.OpenBlobs(t.Context(), t.TempDir())),
		"bucket": must(cluster.OpenBlobs(t.Context(), "s3://bodies/crawl")),
	} {
		for _, body := range []string{"", "small", strings.Repeat("large", 100_000)} {
			want := store.Digest([]byte(body))
			if bodies.Intact(t.Context(), want) {
				t.Errorf("%s has a body before it was put", name)
			}
			digest := must(crawl.PutBody(t.Context(), bodies, []byte(body)))
			got := must(crawl.ReadBody(t.Context(), bodies, digest))
			if digest != want || string(got) != body || !bodies.Intact(t.Context(), digest) {
				t.Errorf("%s gave back %d of %d bytes", name, len(got), len(body))
			}
		}
	}
}

// BenchmarkLedger does what one plain page costs the database, with no network and no rendering:
// its turn at the host, its answer, and its visit with twenty links, of which one is new.
func BenchmarkLedger(b *testing.B) {
	c := connect(b, sitetest.StartPostgres(b).URL)
	var pages atomic.Int64
	b.SetParallelism(8)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			n := pages.Add(1)
			key := fmt.Sprint("http://h/", n)
			links := []crawl.Task{task(key+"/next", crawl.Linked, 0)}
			for i := range 19 {
				links = append(links, task(fmt.Sprint("http://h/menu", i), crawl.Linked, 0))
			}
			must(c.Entry(b.Context(), key))
			must(c.Enter(b.Context(), fmt.Sprint("h", n%8), 6, 0))()
			must(0, c.PutResponse(b.Context(), key, &crawl.Response{URL: key}))
			must(c.Record(b.Context(), &crawl.Visit{Task: task(key, crawl.Linked, 0)}, links))
		}
	})
	b.ReportMetric(float64(pages.Load())/b.Elapsed().Seconds(), "pages/s")
}
