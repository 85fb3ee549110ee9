package replay

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/match"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const (
	// Every page loads a table of up to this many bytes. A larger site's whole table is split into shards, loaded as
	// needed.
	maxCommonSize   = 100_000
	entriesPerShard = 200
)

// An Entry tells the runtime about one request. runtime/archive.js describes the fields.
type Entry struct {
	File   string `json:"file,omitempty"`
	Answer string `json:"answer,omitempty"`
	Status int16  `json:"status,omitempty"`
	Runs   bool   `json:"runs,omitempty"`
	// IsFragment marks markup that only a script loaded.
	IsFragment bool `json:"isFragment,omitempty"`
	*Evidence
}

// Evidence is what matching needs to know of a request, beyond its address, to tell it from others with the same path.
type Evidence struct {
	Content  string       `json:"content,omitempty"`
	Fields   match.Fields `json:"fields,omitempty"`
	Nonces   []string     `json:"nonces,omitempty"`
	Echoes   []string     `json:"echoes,omitempty"`
	Callback string       `json:"callback,omitempty"`
}

// EvidenceOf describes a stored request. The body of its answer is nil if it cannot be one that repeats the request.
// A request's own body may hold what a user gave, so only digests of its values go into the copy.
func EvidenceOf(key weburl.RequestKey, response *crawl.Response, body []byte) *Evidence {
	fields := match.FieldsOf(key, response.RequestBody)
	e := &Evidence{Content: response.ContentID(), Fields: match.Fields{}, Nonces: fields.Nonces(response.Time)}
	if body != nil {
		echo := match.EchoOf(fields, body)
		e.Echoes, e.Callback = echo.Fields, echo.Callback
		if e.Echoes != nil || e.Callback != "" {
			sum := sha256.Sum256(echo.Rest)
			e.Content = hex.EncodeToString(sum[:])
		}
	}
	e.Content = e.Content[:min(len(e.Content), 10)]
	for name, value := range fields {
		switch name[0] {
		case ':':
			e.Fields[name] = weburl.Digest(value)
		case '@':
			e.Fields[name] = value
		}
	}
	return e
}

// A Table holds entries by place, which is a key up to its query, and then by the rest of the key.
type Table map[string]map[string]Entry

// Add adds the entry for a key.
func (t Table) Add(key string, e Entry) {
	place := weburl.ParseRequestKey(key).Place()
	if t[place] == nil {
		t[place] = map[string]Entry{}
	}
	t[place][key[len(place):]] = e
}

// A Row is a key that the runtime is to know.
type Row struct {
	Key string
	// Weight says how many pages are likely to ask for it. On a large site, a row below 2 is never in the table that
	// all pages load.
	Weight int
}

// An Index decides which rows every page knows of, and which lie in shards.
type Index struct {
	rows    []Row
	entryOf func(key string) Entry
	common  map[string]bool
	shards  int
}

// NewIndex takes rows in the order of their keys.
func NewIndex(rows []Row, entryOf func(key string) Entry) *Index {
	x := &Index{rows: rows, entryOf: entryOf}
	if x.takeCommon(rows) {
		return x
	}
	x.shards = len(rows)/entriesPerShard + 1
	likely := slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.Weight < 2 })
	slices.SortStableFunc(likely, func(a, b Row) int { return cmp.Compare(b.Weight, a.Weight) })
	x.takeCommon(likely)
	return x
}

// takeCommon makes the first rows common, and reports whether all of them fit.
func (x *Index) takeCommon(rows []Row) bool {
	x.common = map[string]bool{}
	size := 0
	for _, r := range rows {
		size += len(r.Key) + len(asciiJSON(x.entryOf(r.Key)))
		if size > maxCommonSize {
			return false
		}
		x.common[r.Key] = true
	}
	return true
}

// IsCommon reports whether every page knows a key.
func (x *Index) IsCommon(key string) bool { return x.common[key] }

// Site is what the runtime knows on every page.
type Site struct {
	// Captured is the time of the latest answer. Pages believe that it is still that day.
	Captured time.Time
	// Talks says that frames or popups use each other's variables, so that on file:// they are to share an origin.
	Talks bool
	// Reads has "image" and "media" if scripts take those in, so that on file:// they are to come from answers.
	Reads []string
	// Cookies are those that the start page set for scripts to read, by origin.
	Cookies map[string][]string
	// Storage is that of a [crawl.Session].
	Storage map[string]map[string]map[string]string
	// Searches has the fields that hold a query, by where a search box was sent. The copy's own search answers them.
	Searches map[string][]string
	// Names let a script ask under any name of the site.
	Names weburl.Names
}

// Files yields the path and the content of the runtime's own files.
func (x *Index) Files(site Site) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		common, shards := Table{}, make([][]string, x.shards)
		for _, r := range x.rows {
			if x.common[r.Key] {
				common.Add(r.Key, x.entryOf(r.Key))
			}
			if x.shards > 0 {
				n := weburl.Hash(weburl.ParseRequestKey(site.Names.Own(r.Key)).Place()) % uint32(x.shards)
				shards[n] = append(shards[n], r.Key)
			}
		}
		for n, keys := range shards {
			shard := Table{}
			for _, key := range keys {
				shard.Add(key, x.entryOf(key))
			}
			if !yield(layout.Offline+"/index/"+strconv.Itoa(n)+".js", []byte("__sk.table("+asciiJSON(shard)+")\n")) {
				return
			}
		}
		if site.Talks && !yield(historyPath, []byte(historyPage)) {
			return
		}
		data := asciiJSON(map[string]any{
			"table": asciiJSON(common), "shards": x.shards, "day": site.Captured.Unix() / 86400,
			"talks": site.Talks, "cookies": site.Cookies, "storage": site.Storage, "searches": site.Searches,
			"origins": site.Names.Origins, "reads": site.Reads,
		})
		const notice = "// Written by sitekeep. It lets this copy's scripts run without their server.\n"
		yield(scriptPath, []byte(notice+"("+pageRuntime+")("+data+")\n"))
	}
}
