package offline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"html"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/replay"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/rewrite"
)

// A writer turns records into files. It is safe for concurrent use.
type writer struct {
	site  *site
	disk  *disk
	index func() *replay.Index // made when the first page needs it

	runtimeUsed atomic.Bool
	absentUsed  atomic.Bool
	playerUsed  atomic.Bool
	answerBytes atomic.Int64
	imports     sync.Map // the addresses that each module imports, by its key
	cycles      sync.Map // whether each module is in a cycle of imports, by its key

	mu       sync.Mutex
	notes    map[string]string
	lost     []string            // as in [Result]
	searches map[string][]string // as in [replay.Site]
}

func (w *writer) note(address, text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.notes[address] = text
}

func (w *writer) lose(name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lost = append(w.lost, name)
}

// write writes the files of one record.
func (w *writer) write(ctx context.Context, r *record) error {
	switch {
	case r.hasErrorBody:
		return w.writeErrorAnswer(ctx, r)
	case r.Path == "":
		return nil
	case !r.hasBody:
		return w.disk.put(r.Key, r.Path, w.forwarder(r.Path, r.Key), 0)
	}
	entry, err := w.site.store.Entry(ctx, r.Key)
	if err != nil {
		return err
	}
	response := entry.Response.Good()
	modified := modifiedAt(response)
	rewrites := w.rewrites(r, response) || r.convertedFrom != ""
	file := ""
	if !rewrites {
		file = w.site.store.BodyFile(response.Digest, response.Size)
	}
	if file != "" && !r.shared {
		if err := w.disk.share(r.Key, r.Path, file, response, modified); err != nil {
			w.lose(r.Path)
			return w.survive(r, response, err)
		}
	}
	if file != "" && (w.site.answerID(r) == "" || response.Size > w.site.options.MaxParseSize) {
		return nil
	}
	body, err := crawl.ReadBody(ctx, w.site.store, response.Digest)
	if err != nil {
		if _, absent := w.disk.root.Stat(w.disk.inRoot(r.Path)); absent != nil { // or else the last one still serves
			w.lose(r.Path)
		}
		return w.survive(r, response, err)
	}
	if err := w.writeAnswer(r, response, body); err != nil || r.shared || file != "" {
		return err
	}
	if source := w.site.sources[r.Key]; source != nil {
		if err := w.disk.put(r.Key, source.Path, body, modified); err != nil {
			return err
		}
	}
	content := body
	if r.convertedFrom != "" {
		content, err = convertPicture(body, r.Type)
	} else if rewrites {
		content, err = w.rewrite(ctx, r, entry, body)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", response.URL, err)
	}
	if w.site.options.Originals && !bytes.Equal(content, body) {
		if err := w.disk.put(r.Key, r.Path+".orig", body, modified); err != nil {
			return err
		}
	}
	return w.disk.put(r.Key, r.Path, content, modified)
}

// modifiedAt returns the server's date for an answer in nanoseconds, or 0.
func modifiedAt(response *crawl.Response) int64 {
	when, err := http.ParseTime(response.Header.Get("Last-Modified"))
	if err != nil {
		return 0
	}
	return when.UnixNano()
}

// survive lets writing go on past a body that is damaged, or was edited through a hard link.
func (w *writer) survive(r *record, response *crawl.Response, err error) error {
	if !errors.Is(err, store.ErrDamaged) {
		return err
	}
	w.disk.spare(r.Key)
	w.note(response.URL, err.Error())
	return nil
}

func (w *writer) rewrites(r *record, response *crawl.Response) bool {
	options := w.site.options
	if options.Verbatim || response.Size > options.MaxParseSize {
		return false
	}
	return Rewrites(r.Type, r.roles) && (r.Type != mediatype.Script || !options.AllFrozen)
}

// Rewrites reports whether a file's references are rewritten. Those of markup that only a
// script loads are not, since they are relative to the page that it goes into.
func Rewrites(mediaType string, roles crawl.Role) bool {
	switch {
	case mediatype.IsPage(mediaType):
		return roles.IsPage() || roles.Has(crawl.Guess)
	case mediaType == mediatype.Script: // one that is only linked to is somebody's download
		return roles.Has(crawl.Resource | crawl.Guess)
	}
	return rewrite.Parses(mediaType) && roles&^(crawl.Data|crawl.Blocking) != 0
}

// writeEntry makes index.html open the start page, and returns its name.
func (w *writer) writeEntry() (string, error) {
	start, _ := w.site.find(w.site.options.Start)
	switch {
	case start == nil || !start.hasBody:
		return "", nil
	case start.Path == layout.Index:
		return layout.Index, nil
	}
	return layout.Index, w.disk.put(start.Key, layout.Index, w.forwarder(layout.Index, w.site.options.Start), 0)
}

// forwarder returns a page for one path that leads on to the file of a key.
func (w *writer) forwarder(from, key string) []byte {
	target, fragment := w.site.find(key)
	link := html.EscapeString(layout.Relative(from, target.Path, w.site.top) + fragment)
	return fmt.Appendf(nil, `<!doctype html>
<meta charset="utf-8">
<title>%s</title>
<script data-to="%s">%s</script>
<meta http-equiv="refresh" content="0; url=%[2]s">
<p><a href="%[2]s">Continue</a>
`, html.EscapeString(target.Path[strings.LastIndexByte(target.Path, '/')+1:]), link, replay.Forward)
}
