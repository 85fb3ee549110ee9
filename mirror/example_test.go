package mirror_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"testing/fstest"

	"github.com/sitekeep/sitekeep/mirror"
)

func ExampleRun() {
	site := httptest.NewServer(http.FileServerFS(fstest.MapFS{
		"index.html": {Data: []byte(`<h1>Tides</h1> <a href="/today.html">Today</a>`)},
		"today.html": {Data: []byte(`<h1>Today</h1> <p>High water is at noon.`)},
	}))
	defer site.Close()
	dir, err := os.MkdirTemp("", "tides")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	report, err := mirror.Run(context.Background(), mirror.Options{URLs: []string{site.URL}, Output: dir})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Pages, "pages.", report.Headline())
	// Output: 2 pages. The copy is complete and passed verification.
}
