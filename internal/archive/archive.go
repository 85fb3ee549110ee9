// Package archive lets WARC, ARC, WACZ and HAR files, and Wayback-style web archives, stand in for the network.
//
// Files are indexed once, and their records are read in place.
// A request gets the good capture that is nearest to the chosen time.
package archive

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sitekeep/sitekeep/internal/match"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A memento is one archived answer.
type memento struct {
	url    string
	method string // empty for GET
	time   int64  // in seconds since 1970
	status int16  // 0 if it is not known before it is opened
	// mediaType is "" if it is not known. forScript says that it answered a script's GET with headers of its own.
	mediaType string
	forScript bool
	digest    uint64 // a hash of its payload's digest, or 0
	record
	posted atomic.Pointer[match.Fields] // see fields
}

// A record is where a memento lies.
type record interface {
	// open returns the answer with its body as it was sent, less any chunking.
	open(ctx context.Context, m *memento) (*http.Response, error)
	// requestBody returns that of a POST.
	requestBody() []byte
}

// Archive answers requests from its sources. Once they have been added, it is safe for concurrent use.
type Archive struct {
	// At is the time to be near. If it is zero, [Archive.Anchor] sets it.
	At time.Time

	files  []interface{ Close() error }
	listed []string // the pages that the files name as theirs
	remote []*wayback
	era    era
	// Notices are for the user. They are complete once Anchor has returned.
	Notices []string

	mu        sync.Mutex
	all       []*memento            // in the order in which they were met
	byPlace   map[string][]*memento // see placeOf
	byAddress map[uint64][]*memento // see addressOf
	byDigest  map[uint64][]*memento // those that have a payload of their own
	damage    []string
}

// New returns an empty archive. Call Close to release its files.
func New(at time.Time) *Archive {
	return &Archive{
		At:        at,
		byPlace:   map[string][]*memento{},
		byAddress: map[uint64][]*memento{},
		byDigest:  map[uint64][]*memento{},
	}
}

// Close closes the files.
func (a *Archive) Close() {
	for _, file := range a.files {
		_ = file.Close()
	}
}

// Damage returns a sentence for each place at which a file could not be read.
func (a *Archive) Damage() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.damage)
}

const maxDamage = 100

func (a *Archive) noteDamage(file string, offset int64, cause error) error {
	return a.noteLoss(fmt.Errorf("%s is damaged at offset %d: %w", file, offset, cause))
}

func (a *Archive) noteLoss(err error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.damage) < maxDamage && !slices.Contains(a.damage, err.Error()) {
		a.damage = append(a.damage, err.Error())
	}
	return err
}

// add takes a memento, unless it is not of a web address, as a crawler's log is not.
func (a *Archive) add(m *memento) bool {
	address, ok := weburl.Parse(strings.Trim(m.url, "<> "))
	if !ok {
		return false
	}
	m.url = weburl.WithoutFragment(address)
	if m.method == http.MethodGet {
		m.method = ""
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	place := placeOf(m.url)
	a.all = append(a.all, m)
	a.byPlace[place] = append(a.byPlace[place], m)
	a.byAddress[addressOf(m.url)] = append(a.byAddress[addressOf(m.url)], m)
	if m.digest != 0 && m.mediaType != revisitType {
		a.byDigest[m.digest] = append(a.byDigest[m.digest], m)
	}
	return true
}

var www = regexp.MustCompile(`^www\d*\.`)

// placeOf returns an address without its query, as archives know it: whatever its scheme, its www, its letter case, its
// escapes and its trailing slash.
func placeOf(address string) string {
	p := weburl.Split(weburl.Key(address))
	return www.ReplaceAllString(p.Host, "") + strings.TrimSuffix(folded(p.Path), "/")
}

func folded(text string) string { return strings.ToLower(weburl.Unescape(text)) }

// addressOf returns a hash of an address's place and of its parameters, in any order.
func addressOf(address string) uint64 {
	parameters := strings.Split(strings.TrimPrefix(folded(weburl.Split(weburl.Key(address)).Query), "?"), "&")
	slices.Sort(parameters)
	return digestOf(":" + placeOf(address) + "?" + strings.Join(parameters, "&"))
}

// isSpelledAlike reports whether two addresses have the very same path and query.
func isSpelledAlike(a, b string) bool {
	first, second := weburl.Split(weburl.Key(a)), weburl.Split(weburl.Key(b))
	return first.Path == second.Path && first.Query == second.Query
}

// fields returns those of its request. A body is read only once.
func (m *memento) fields() match.Fields {
	if m.method == "" {
		return match.FieldsOf(weburl.NewRequestKey("", m.url, nil), nil)
	}
	if m.posted.Load() == nil {
		body := m.requestBody()
		m.posted.Store(new(match.FieldsOf(weburl.NewRequestKey(m.method, m.url, body), body)))
	}
	return *m.posted.Load()
}

func (a *Archive) at(place string) []*memento {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.byPlace[place])
}

func digestOf(text string) uint64 {
	text = text[strings.IndexByte(text, ':')+1:]
	if text == "" || text == "-" {
		return 0
	}
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:])
}

func (m *memento) isGood() bool { return m.status == 0 || m.status/100 == 2 }

func (m *memento) isPage() bool {
	return m.method == "" && !m.forScript && mediatype.IsPage(m.mediaType)
}

// An Item is something that an archive has.
type Item struct {
	Method, URL string
	Body        []byte
	// Type is "" if it is not known.
	Type string
}

// Items returns each good answer of the files, and of what has been listed of a web archive, sorted by address.
func (a *Archive) Items() (items []Item) {
	a.mu.Lock()
	all := slices.Clone(a.all)
	a.mu.Unlock()
	slices.SortStableFunc(all, func(a, b *memento) int { return cmp.Compare(a.url, b.url) })
	for _, m := range all {
		last := len(items) - 1
		switch {
		case !m.isGood() || m.forScript || !a.era.has(m):
		case m.method == http.MethodPost:
			items = append(items, Item{m.method, m.url, m.requestBody(), m.mediaType})
		case m.method != "":
		case last < 0 || items[last].URL != m.url || items[last].Method != "":
			items = append(items, Item{URL: m.url, Type: strings.TrimPrefix(m.mediaType, revisitType)})
		}
	}
	return items
}
