package browser

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

const restlessAddress = "http://before.test/"

const restlessPage = `<script>
	const code = "onmessage = () => { for (;;) try { importScripts('http://before.test/more.js') } catch {} }";
	window.worker = new Worker(URL.createObjectURL(new Blob([code])));
</script>`

// restlessSite has that page and nothing else.
type restlessSite struct{}

func (restlessSite) Fetch(_ context.Context, req crawl.Request) (*crawl.Response, error) {
	if req.URL != restlessAddress {
		return nil, &crawl.Failure{Outcome: crawl.Failed, Reason: "it is not there"}
	}
	return &crawl.Response{
		URL:    req.URL,
		Status: http.StatusOK,
		Type:   "text/html",
		Digest: "page",
		Size:   int64(len(restlessPage)),
	}, nil
}

func (restlessSite) Open(context.Context, string) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader(restlessPage)), nil
}

func TestAPageFromDiskIsNotBlamedForAnEarlierPagesWorker(t *testing.T) {
	const own = "http://own.test/script.js"
	file := filepath.Join(t.TempDir(), "next.html")
	if err := os.WriteFile(file, []byte(`<script src="`+own+`"></script>`), 0o600); err != nil {
		t.Fatal(err)
	}
	b := New(Options{Tabs: 1})
	defer b.Close()
	show := func(address string, use func(*Window) error) {
		t.Helper()
		if err := b.Show(t.Context(), View{URL: address, Fetcher: restlessSite{}}, use); err != nil {
			t.Fatal(err)
		}
	}
	for range 3 {
		show(restlessAddress, func(w *Window) error {
			return cmp.Or(
				w.Wait(200*time.Millisecond),
				w.load.tab.ask(t.Context(), w.window.top(), nil, "run", "worker.postMessage('go')"),
			)
		})
		show("file://"+file, func(w *Window) error {
			look, err := w.Look()
			if !slices.Equal(look.Failed, []string{own}) {
				t.Errorf("%q failed, want only %s", look.Failed, own)
			}
			return err
		})
	}
}
