package fetch

import (
	"archive/zip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sitekeep/sitekeep/internal/archive"
	"github.com/sitekeep/sitekeep/internal/crawl"
)

func TestArchivesAreHeldToTheLimitOnUnpacking(t *testing.T) {
	const address, size = "http://site.test/", bombSize + 1<<20
	record := func(head, body string) string {
		block := "HTTP/1.1 " + head + "\r\nContent-Type: text/html\r\n\r\n" + body
		return fmt.Sprintf("WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: %s\r\n"+
			"WARC-Date: 2020-01-01T00:00:00Z\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", address, len(block), block)
	}
	inZip := func(content string) string {
		var out strings.Builder
		packed := zip.NewWriter(&out)
		w, _ := packed.Create("archive/data.warc")
		_, _ = io.WriteString(w, content)
		_ = packed.Close()
		return out.String()
	}
	blank, noise := strings.Repeat(" ", size), make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	plain := record("200 OK", blank)
	bomb := gzipped(plain)
	asRange := fmt.Sprintf("206 Partial Content\r\nContent-Range: bytes 0-%d/%d", size-1, size)
	for name, c := range map[string]struct {
		file    string
		maxSize int64
		isKept  bool
	}{
		"warc.gz":         {file: bomb},
		"captured twice":  {file: bomb + bomb},
		"wacz":            {file: inZip(plain)},
		"range":           {file: gzipped(record(asRange, blank))},
		"coded body":      {file: record("200 OK\r\nContent-Encoding: gzip", gzipped(blank))},
		"not packed":      {file: plain, isKept: true},
		"packed as usual": {file: gzipped(record("200 OK", string(noise)+blank[len(noise):])), isKept: true},
		"allowed":         {file: bomb, maxSize: 2 * size, isKept: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file, source := filepath.Join(t.TempDir(), "saved"), archive.New(time.Now())
			defer source.Close()
			if err := os.WriteFile(file, []byte(c.file), 0o600); err != nil {
				t.Fatal(err)
			}
			if err := source.AddPath(t.Context(), file); err != nil {
				t.Fatal(err)
			}
			r := newRig(t, address, Options{Archive: source, MaxSize: c.maxSize})
			got := r.get(crawl.Request{URL: address})
			if c.isKept && len(got) != size || !c.isKept && got != "failed" {
				t.Errorf("got %d bytes: %.20q", len(got), got)
			}
		})
	}
}
