package archive

// This file asks a web archive what it has: by its CDX API, or else by Memento (RFC 7089).

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// list reads all that the archive has in the folder of a start address.
func (w *wayback) list(ctx context.Context, start string) error {
	if err := w.probe(ctx, start); err != nil || w.cdx == "" || w.hasListed(start) {
		return err
	}
	p := weburl.Split(start)
	prefix := p.Origin() + p.Folder()
	query := w.cdx + "?output=json&matchType=prefix&url=" + url.QueryEscape(prefix)
	pages := 0
	_, err := w.read(ctx, query+"&showNumPages=true", func(r io.Reader) error {
		text, err := io.ReadAll(io.LimitReader(r, 1<<10))
		if found := pageCount.FindSubmatch(text); found != nil {
			pages, _ = strconv.Atoi(string(found[1]))
		}
		return err
	})
	for page := 0; page < pages && err == nil; page++ {
		_, err = w.readCDX(ctx, fmt.Sprint(query, "&page=", page))
	}
	for resume, isFirst := "", true; pages == 0 && err == nil && (isFirst || resume != ""); isFirst = false {
		resume, err = w.readCDX(ctx, query+"&showResumeKey=true"+resume)
	}
	if err != nil {
		return fmt.Errorf("listing %s in %s: %w", prefix, w.base, err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.listed = append(w.listed, placeOf(prefix))
	return nil
}

// The Wayback Machine gives a number, also inside a table, and pywb an object.
var pageCount = regexp.MustCompile(`^\s*(?:\{.*"pages":\s*|\[\["numpages"\],\s*\[")?(\d+)`)

// probe finds the CDX API, where the Wayback Machine has it or where pywb does. A base without a path is the former's.
func (w *wayback) probe(ctx context.Context, start string) error {
	if w.isProbed {
		return nil
	}
	w.isProbed = true
	origin := weburl.Split(w.base).Origin()
	endpoints := []string{w.base + "cdx", origin + "/cdx/search/cdx"}
	if w.base == origin+"/" || w.base == origin+"/web/" {
		slices.Reverse(endpoints)
	}
	for _, endpoint := range endpoints {
		_, err := w.read(ctx, endpoint+"?output=json&limit=1&url="+url.QueryEscape(start), func(r io.Reader) error {
			if _, err := eachRow(r, func(map[string]string) {}); err == nil {
				w.cdx = endpoint
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("asking %s: %w", w.base, err)
		} else if w.cdx == origin+"/cdx/search/cdx" && w.base == origin+"/" {
			w.base += "web/"
		}
		if w.cdx != "" {
			break
		}
	}
	return nil
}

func (w *wayback) hasListed(address string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.ContainsFunc(
		w.listed,
		func(prefix string) bool { return strings.HasPrefix(placeOf(address), prefix) },
	)
}

// look asks about the address of a request, unless that is known.
func (w *wayback) look(ctx context.Context, req crawl.Request) (err error) {
	if req.Method != "" && req.Method != http.MethodHead || w.hasListed(req.URL) {
		return nil
	}
	address := weburl.Key(req.URL)
	if _, isKnown := w.looked.Load(address); isKnown {
		return nil
	}
	if w.cdx == "" {
		err = w.readTimeMap(ctx, address)
	} else { // a shared script may have millions of captures
		at := cmp.Or(w.archive.At, time.Now()).UTC().Format(timestamp)
		_, err = w.readCDX(ctx, w.cdx+"?output=json&sort=closest&limit=20&closest="+at+"&url="+url.QueryEscape(address))
	}
	if err == nil {
		w.looked.Store(address, true)
	}
	return err
}

// readCDX returns what to add to the query for more, if the archive has held some back.
func (w *wayback) readCDX(ctx context.Context, query string) (resume string, err error) {
	var last *memento
	found, err := w.read(ctx, query, func(r io.Reader) (err error) {
		resume, err = eachRow(r, func(row map[string]string) {
			status, _ := strconv.ParseInt(cmp.Or(row["statuscode"], row["status"]), 10, 16)
			declared, _ := mediatype.Parse(cmp.Or(row["mimetype"], row["mime"]))
			m := &memento{
				url: cmp.Or(row["original"], row["url"]), time: timeOf(row["timestamp"]).Unix(), status: int16(status),
				mediaType: declared, digest: digestOf(row["digest"]), record: w,
			}
			// Of a run of like captures, one will do.
			at := cmp.Or(w.archive.At, time.Now()).Unix()
			address, _ := weburl.Parse(m.url)
			isAlike := last != nil && last.url == address && last.digest == m.digest && m.digest != 0 &&
				last.status == m.status
			switch {
			case row["method"] != "" && row["method"] != http.MethodGet:
			case isAlike && strings.Contains(query, "matchType=prefix"):
				if max(m.time-at, at-m.time) < max(last.time-at, at-last.time) {
					last.time = m.time
				}
			case w.archive.add(m):
				last = m
			}
		})
		return err
	})
	if !found && err == nil && (strings.Contains(query, "&page=") || strings.Contains(query, "&resumeKey=")) {
		err = errors.New("a page of its list is missing")
	}
	if resume != "" {
		resume = "&resumeKey=" + url.QueryEscape(weburl.Unescape(resume))
	}
	if resume != "" && strings.HasSuffix(query, resume) {
		err = errors.New("its list goes round in a circle")
	}
	return resume, err
}

// eachRow reads the Wayback Machine's table, whose first row has the names and whose last may have a key to resume by,
// or pywb's objects, one to a line.
func eachRow(r io.Reader, take func(map[string]string)) (resume string, err error) {
	text := bufio.NewReader(r)
	first, _ := text.Peek(1)
	decoder := json.NewDecoder(text)
	if string(first) == "[" {
		_, err = decoder.Token()
	}
	var names []string
	for err == nil && decoder.More() {
		var value any
		err = decoder.Decode(&value)
		row := map[string]string{}
		switch value := value.(type) {
		case map[string]any:
			for name, cell := range value {
				row[name] = fmt.Sprint(cell)
			}
		case []any:
			isHead := names == nil
			for i, cell := range value {
				if isHead {
					names = append(names, fmt.Sprint(cell))
				} else if len(value) == len(names) {
					row[names[i]] = fmt.Sprint(cell)
				} else {
					resume = fmt.Sprint(cell)
				}
			}
		}
		if row["timestamp"] != "" {
			take(row)
		}
	}
	if err == nil && string(first) == "[" {
		_, err = decoder.Token()
	}
	return resume, err
}

var (
	link        = regexp.MustCompile(`<([^>]*)>((?:\s*;\s*\w+\s*=\s*(?:"[^"]*"|[^,;]*))*)`)
	isToMemento = regexp.MustCompile(`rel\s*=\s*"?[^";]*\bmemento\b`).MatchString
)

// readTimeMap takes the mementos of an address from its TimeMap, or else the one that its TimeGate leads to.
func (w *wayback) readTimeMap(ctx context.Context, address string) error {
	take := func(uri string) {
		if _, at, original, ok := ParseReplay(uri); ok {
			w.archive.add(&memento{url: original, time: at.Unix(), record: w})
		}
	}
	takeLinks := func(links string) {
		for _, found := range link.FindAllStringSubmatch(links, -1) {
			if isToMemento(found[2]) {
				take(found[1])
			}
		}
	}
	found, err := w.read(ctx, w.base+"timemap/link/"+address, func(r io.Reader) error {
		links, err := io.ReadAll(io.LimitReader(r, 64<<20))
		takeLinks(string(links))
		return err
	})
	if found || err != nil {
		return err
	}
	at := cmp.Or(w.archive.At, time.Now()).UTC().Format(http.TimeFormat)
	answer, err := w.get(ctx, w.base+address, http.Header{"Accept-Datetime": {at}})
	if err != nil {
		return err
	}
	location, _ := weburl.Resolve(w.base, cmp.Or(answer.Header.Get("Location"), answer.Header.Get("Content-Location")))
	take(location)
	takeLinks(strings.Join(answer.Header.Values("Link"), ","))
	return answer.Body.Close()
}
