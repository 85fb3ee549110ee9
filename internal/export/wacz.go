package export

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/archive"
	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/version"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const waczArchive = "data.warc.gz"

// A resource is a file in a WACZ, as datapackage.json lists it.
type resource struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	Hash  string `json:"hash"`
	Bytes int64  `json:"bytes"`
}

type waczWriter struct {
	*zip.Writer
	resources []resource
}

// WACZ writes the WARC with an index and a list of pages, as ReplayWeb.page reads them.
func (e *Exporter) WACZ(ctx context.Context, output string) error {
	return atomicfile.Write(output, func(out io.Writer) error {
		w := &waczWriter{Writer: zip.NewWriter(out)}
		var index []string
		err := w.add("archive/"+waczArchive, func(to io.Writer) error {
			return e.writeWARC(ctx, to, waczArchive, func(a archived) error {
				shadows, err := e.shadowsPage(ctx, a)
				if shadows {
					apart := *a.response
					apart.Method = archive.ScriptMethod
					a.response = &apart
				}
				index = append(index, indexLine(a))
				return err
			})
		})
		if err != nil {
			return err
		}
		slices.Sort(index)
		if err := w.addLines("indexes/index.cdxj", index...); err != nil {
			return err
		}
		pages, err := e.pages()
		if err != nil {
			return err
		}
		pages = slices.DeleteFunc(pages, func(p store.Page) bool { return p.Written })
		if err := w.addLines("pages/pages.jsonl", pageLines(pages)...); err != nil {
			return err
		}
		return w.finish(pages)
	})
}

// shadowsPage reports whether an answer is the fragment that a script got at the address of a whole page.
// A reader tells answers apart only by address, so it could show the one for the other.
func (e *Exporter) shadowsPage(ctx context.Context, a archived) (bool, error) {
	plain := weburl.Key(a.response.URL)
	if a.response.Method != "" || a.key == plain {
		return false, nil
	}
	entry, err := e.Store.Entry(ctx, plain)
	return archivable(entry.Response) != nil, err
}

func pageLines(pages []store.Page) []string {
	lines := []string{store.Encode(map[string]string{"format": "json-pages-1.0", "id": "pages", "title": "All Pages"})}
	for _, p := range pages {
		lines = append(lines, store.Encode(map[string]string{
			"id":    store.Digest([]byte(p.Key))[:16],
			"url":   p.URL,
			"ts":    p.Time.UTC().Format(time.RFC3339),
			"title": p.Title,
		}))
	}
	return lines
}

// add stores a file uncompressed, since readers fetch ranges of it.
func (w *waczWriter) add(name string, fill func(io.Writer) error) error {
	entry, err := createEntry(w.Writer, name, zip.Store)
	if err != nil {
		return err
	}
	sum := sha256.New()
	out := &counter{to: io.MultiWriter(entry, sum)}
	err = fill(out)
	w.resources = append(w.resources, resource{path.Base(name), name, fmt.Sprintf("sha256:%x", sum.Sum(nil)), out.size})
	return err
}

func (w *waczWriter) addLines(name string, lines ...string) error {
	return w.add(name, func(to io.Writer) error {
		for _, line := range lines {
			if _, err := io.WriteString(to, line+"\n"); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *waczWriter) finish(pages []store.Page) error {
	manifest := map[string]any{
		"profile": "data-package", "wacz_version": "1.1.1", "software": "sitekeep " + version.String(),
		"created": time.Now().UTC().Format(time.RFC3339), "resources": w.resources,
	}
	if len(pages) > 0 && pages[0].Roles.Has(crawl.Start) {
		manifest["title"] = strings.TrimSpace(pages[0].Title)
		manifest["mainPageUrl"] = pages[0].URL
		manifest["mainPageDate"] = pages[0].Time.UTC().Format(time.RFC3339)
	}
	text, _ := json.MarshalIndent(manifest, "", "  ") // it holds only strings and numbers
	if err := w.addLines("datapackage.json", string(text)); err != nil {
		return err
	}
	listed := w.resources[len(w.resources)-1]
	digest := store.Encode(map[string]string{"path": listed.Path, "hash": listed.Hash})
	if err := w.addLines("datapackage-digest.json", digest); err != nil {
		return err
	}
	return w.Close()
}
