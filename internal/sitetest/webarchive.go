package sitetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// The kinds of web archive.
const Wayback, Pywb, MementoOnly = "wayback", "pywb", "memento"

// A Capture is one row of a web archive. The Body of a redirect is where it leads.
type Capture struct {
	Time, URL string
	Status    int
	Body      string
}

// A WebArchive is as strict as the Wayback Machine: its keys ignore the scheme, www, letter case and a trailing slash,
// a prefix keeps its slash, and a 31st request to its index gets 429.
type WebArchive struct {
	Base string
	// Troubles answer in its place where an address has their key in it.
	Troubles      map[string]http.HandlerFunc
	IndexRequests atomic.Int32

	kind     string
	captures []Capture
}

// ServeWebArchive starts one, which stops when the test ends.
func ServeWebArchive(t testing.TB, kind string, captures []Capture) *WebArchive {
	a := &WebArchive{kind: kind, captures: captures}
	server := httptest.NewServer(a)
	t.Cleanup(server.Close)
	a.Base = server.URL + "/web/"
	return a
}

var (
	beforeHost  = regexp.MustCompile(`^https?:/+(www\d*\.)?`)
	rawReplay   = regexp.MustCompile(`^/web/(\d{14})id_/(.+)`)
	indexOfKind = map[string]string{Wayback: "/cdx/search/cdx", Pywb: "/web/cdx"}
)

func prefixOf(address string) string {
	return beforeHost.ReplaceAllString(strings.ToLower(address), "")
}

func keyOf(address string) string {
	key := prefixOf(address)
	if strings.Count(key, "/") > 1 {
		return strings.TrimSuffix(key, "/")
	}
	return key
}

func (c Capture) time() time.Time {
	when, _ := time.Parse("20060102150405", c.Time)
	return when
}

func (a *WebArchive) where(holds func(Capture) bool) []Capture {
	return slices.DeleteFunc(slices.Clone(a.captures), func(c Capture) bool { return !holds(c) })
}

func (a *WebArchive) of(address string) []Capture {
	return a.where(func(c Capture) bool { return keyOf(c.URL) == keyOf(address) })
}

func (a *WebArchive) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for part, trouble := range a.Troubles {
		if strings.Contains(r.RequestURI, part) {
			trouble(w, r)
			return
		}
	}
	address, isTimeMap := strings.CutPrefix(r.RequestURI, "/web/timemap/link/")
	switch replay := rawReplay.FindStringSubmatch(r.RequestURI); {
	case r.URL.Path == indexOfKind[a.kind] && a.IndexRequests.Add(1) > 30:
		w.WriteHeader(http.StatusTooManyRequests)
	case r.URL.Path == indexOfKind[a.kind]:
		a.search(w, r.URL.Query())
	case replay != nil && len(a.of(replay[2])) > 0:
		a.replay(w, Capture{Time: replay[1], URL: replay[2]})
	case isTimeMap && len(a.of(address)) > 0:
		for _, c := range a.of(address) {
			fmt.Fprintf(w, "<http://%s/web/%s/%s>; rel=\"memento\"; datetime=\"Sun, 01 Mar\",\n", r.Host, c.Time, c.URL)
		}
	default:
		http.NotFound(w, r)
	}
}

func (a *WebArchive) replay(w http.ResponseWriter, asked Capture) {
	distance := func(c Capture) time.Duration { return c.time().Sub(asked.time()).Abs() }
	c := slices.MinFunc(a.of(asked.URL), func(x, y Capture) int { return cmp.Compare(distance(x), distance(y)) })
	if c.Time != asked.Time {
		w.Header().Set("Location", "/web/"+c.Time+"id_/"+c.URL)
		w.WriteHeader(http.StatusFound)
		return
	}
	w.Header().Set("Memento-Datetime", c.time().Format(http.TimeFormat))
	if c.Status == http.StatusFound {
		w.Header().Set("Location", "/web/"+c.Time+"id_/"+c.Body)
	}
	w.WriteHeader(c.Status)
	fmt.Fprint(w, c.Body)
}

func (a *WebArchive) search(w http.ResponseWriter, query url.Values) {
	const pageSize = 5
	found := a.of(query.Get("url"))
	if query.Get("matchType") == "prefix" {
		found = a.where(func(c Capture) bool { return strings.HasPrefix(keyOf(c.URL), prefixOf(query.Get("url"))) })
	}
	if query.Has("showNumPages") {
		format := map[string]string{Wayback: `[["numpages"], ["%d"]]`, Pywb: `{"pageSize": 5, "pages": %d}`}[a.kind]
		fmt.Fprintf(w, format, len(found)/pageSize+1)
		return
	}
	if page, err := strconv.Atoi(query.Get("page")); err == nil {
		found = found[pageSize*page : min(len(found), pageSize*(page+1))]
	}
	table := [][]string{{"timestamp", "original", "statuscode"}}
	for _, c := range found {
		status := strconv.Itoa(c.Status)
		switch {
		case c.Time < query.Get("from") || c.Time > cmp.Or(query.Get("to"), "9"):
		case a.kind == Pywb:
			_ = json.NewEncoder(w).Encode(map[string]string{"timestamp": c.Time, "url": c.URL, "status": status})
		default:
			table = append(table, []string{c.Time, c.URL, status})
		}
	}
	if a.kind == Wayback {
		_ = json.NewEncoder(w).Encode(table)
	}
}
