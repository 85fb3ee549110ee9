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

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// list reads what the archive has of the era in the folder of a start address. A part that fails is noted, and passed
// over: what pages link to is found without it.
func (w *wayback) list(ctx context.Context, start string, tell func(pagesLeft int)) {
	if w.cdx == "" || w.hasListed(start) {
		return
	}
	p := weburl.Split(start)
	prefix := p.Origin() + p.Folder()
	query := w.cdx + "?output=json&matchType=prefix&url=" + url.QueryEscape(prefix)
	if e := w.archive.era; e.end != 0 {
		query += "&from=" + stampOf(e.begin) + "&to=" + stampOf(e.end)
	}
	isWhole := true
	note := func(err error) {
		if err != nil && ctx.Err() == nil {
			isWhole = false
			_ = w.archive.noteLoss(fmt.Errorf("%s gave only part of its list of %s: %w", w.base, prefix, err))
		}
	}
	pages := 0
	_, err := w.read(ctx, query+"&showNumPages=true", func(r io.Reader) error {
		text, err := io.ReadAll(io.LimitReader(r, 1<<10))
		if found := pageCount.FindSubmatch(text); found != nil {
			pages, _ = strconv.Atoi(string(found[1]))
		}
		return err
	})
	for page := 0; page < pages && ctx.Err() == nil; page++ {
		tell(pages - page)
		_, err = w.readCDX(ctx, fmt.Sprint(query, "&page=", page))
		note(err)
	}
	for resume, isFirst := "", true; pages == 0 && err == nil && (isFirst || resume != ""); isFirst = false {
		tell(1)
		resume, err = w.readCDX(ctx, query+"&showResumeKey=true"+resume)
	}
	note(err)
	if isWhole {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.listed = append(w.listed, placeOf(prefix)+"/")
	}
}

// The Wayback Machine gives a number, also inside a table, and pywb an object.
var pageCount = regexp.MustCompile(`^\s*(?:\{.*"pages":\s*|\[\["numpages"\],\s*\[")?(\d+)`)

// readHistory takes one capture a day of an address. It is asked first, and so finds the CDX API, where the Wayback
// Machine has it or where pywb does. A base without a path is the former's.
func (w *wayback) readHistory(ctx context.Context, address string) error {
	w.cdx = ""
	origin := weburl.Split(w.base).Origin()
	endpoints := []string{w.base + "cdx", origin + "/cdx/search/cdx"}
	if w.base == origin+"/" || w.base == origin+"/web/" {
		slices.Reverse(endpoints)
	}
	for _, endpoint := range endpoints {
		query := endpoint + "?output=json&collapse=timestamp:8&url=" + url.QueryEscape(address)
		_, err := w.read(ctx, query, func(r io.Reader) error {
			if _, err := eachRow(r, w.taker(false)); err == nil {
				w.cdx = endpoint
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("asking %s about %s: %w", w.base, address, err)
		}
		if w.cdx == origin+"/cdx/search/cdx" && w.base == origin+"/" {
			w.base += "web/"
		}
		if w.cdx != "" {
			w.looked.Store(addressOf(address), true)
			break
		}
	}
	return nil
}

func (w *wayback) hasListed(address string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	place := placeOf(address) + "/"
	return slices.ContainsFunc(w.listed, func(prefix string) bool { return strings.HasPrefix(place, prefix) })
}

// look asks about the address of a request, unless that is known: for its nearest capture, or if thorough for more.
func (w *wayback) look(ctx context.Context, req crawl.Request, isThorough bool) (err error) {
	if req.Method != "" && req.Method != http.MethodHead {
		return nil
	}
	address := weburl.Key(req.URL)
	wasThorough, wasAsked := w.looked.Load(addressOf(address))
	if wasThorough == true || wasAsked && !isThorough {
		return nil
	}
	// The list has only the era, and a file may have been captured before or after.
	if w.hasListed(address) && (req.Role.Has(crawl.Guess|crawl.Sitemap) ||
		!isThorough && w.archive.candidates(req) != nil) {
		return nil
	}
	switch {
	case w.cdx == "":
		isThorough, err = true, w.readTimeMap(ctx, address)
	case isThorough: // a shared script may have millions of captures
		query := "?output=json&sort=closest&limit=20&closest=" + stampOf(w.archive.At.Unix())
		_, err = w.readCDX(ctx, w.cdx+query+"&url="+url.QueryEscape(address))
	default:
		err = w.findNearest(ctx, address)
	}
	if err == nil {
		w.looked.Store(addressOf(address), isThorough)
	}
	return err
}

// findNearest asks for an address at the copy's time, and so learns when it was captured without asking the index.
func (w *wayback) findNearest(ctx context.Context, address string) error {
	asked := w.base + stampOf(w.archive.At.Unix()) + "id_/" + address
	answer, err := w.client.Get(ctx, asked, nil)
	if err != nil {
		return err
	}
	location, _ := weburl.Resolve(asked, answer.Header.Get("Location"))
	if at, err := http.ParseTime(answer.Header.Get("Memento-Datetime")); err == nil {
		w.add(&memento{url: address, time: at.Unix(), record: w})
	} else if _, at, original, ok := ParseReplay(location); ok && answer.StatusCode/100 == 3 {
		w.add(&memento{url: original, time: at.Unix(), record: w})
	}
	return cmp.Or(exclusion(answer), answer.Body.Close())
}

// add takes a memento, unless an earlier answer has had it.
func (w *wayback) add(m *memento) bool {
	_, isKnown := w.known.LoadOrStore(digestOf(fmt.Sprint(":", m.time, m.url)), true)
	return !isKnown && w.archive.add(m)
}

// taker returns what takes the rows of the index. If it thins, the nearest of a run of like captures will do.
func (w *wayback) taker(thins bool) func(row map[string]string) {
	var last *memento
	return func(row map[string]string) {
		status, _ := strconv.ParseInt(cmp.Or(row["statuscode"], row["status"]), 10, 16)
		declared, _ := mediatype.Parse(cmp.Or(row["mimetype"], row["mime"]))
		m := &memento{
			url: cmp.Or(row["original"], row["url"]), time: timeOf(row["timestamp"]).Unix(), status: int16(status),
			mediaType: declared, digest: digestOf(row["digest"]), record: w,
		}
		address, _ := weburl.Parse(m.url)
		isAlike := last != nil && last.url == address && last.digest == m.digest && m.digest != 0 &&
			last.status == m.status
		switch {
		case row["method"] != "" && row["method"] != http.MethodGet:
		case isAlike && thins:
			if w.archive.distanceOf(m) < w.archive.distanceOf(last) {
				last.time = m.time
			}
		case w.add(m):
			last = m
		}
	}
}

// readCDX returns what to add to the query for more, if the archive has held some back.
func (w *wayback) readCDX(ctx context.Context, query string) (resume string, err error) {
	found, err := w.read(ctx, query, func(r io.Reader) (err error) {
		resume, err = eachRow(r, w.taker(strings.Contains(query, "matchType=prefix")))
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
			w.add(&memento{url: original, time: at.Unix(), record: w})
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
	at := w.archive.At.UTC().Format(http.TimeFormat)
	answer, err := w.client.Get(ctx, w.base+address, http.Header{"Accept-Datetime": {at}})
	if err != nil {
		return err
	}
	location, _ := weburl.Resolve(w.base, cmp.Or(answer.Header.Get("Location"), answer.Header.Get("Content-Location")))
	take(location)
	takeLinks(strings.Join(answer.Header.Values("Link"), ","))
	return answer.Body.Close()
}
