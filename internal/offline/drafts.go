package offline

import (
	"cmp"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// Drafting ends when it holds about maxDraftMemory bytes. The pages after that are written in the ordinary way.
const (
	maxDraftMemory = 24 << 20
	bytesPerDraft  = 1000
	bytesPerGuess  = 400
	bytesPerRef    = 16
)

// Drafts writes pages without scripts into the scratch folder while the crawl waits for the network.
//
// No name is certain before the crawl ends, so a draft rests on guesses: that what a page refers to will be
// saved under its plain name, unless a visit has shown otherwise. [Write] takes a draft only if all of its
// guesses came true, so the copy is the same with drafts as without. It is safe for concurrent use.
type Drafts struct {
	root    *os.Root
	layout  layout.Options
	written func(store.File, []byte)
	cores   chan struct{} // all but one, which stays free to send the next request at once

	mu      sync.Mutex
	memory  int
	count   int
	guesses map[string]*guess // the latest for each key
	byKey   map[string]*draft
}

// A guess says where references to a key will lead.
type guess struct {
	key string
	destination
}

type draft struct {
	staged
	source  string // the digest of the page
	guesses []*guess
}

// NewDrafts returns the drafts for a store, which must stay open while they are used. It calls written, concurrently, with each.
func NewDrafts(s *store.Store, names layout.Options, written func(store.File, []byte)) *Drafts {
	return &Drafts{
		root: s.Root(), layout: names, written: written, cores: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)-1)),
		guesses: map[string]*guess{}, byKey: map[string]*draft{},
	}
}

// Learn corrects the guess about an address that has been visited.
func (d *Drafts) Learn(result capture.Result) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.memory > maxDraftMemory || result.Visit.Role.Has(capture.Guess|capture.Sitemap) {
		return
	}
	visit := result.Visit.Merge(nil)
	r := newRecord(capture.Entry{Key: visit.Key, Visit: &visit, Response: result.Response})
	if r != nil && r.hasBody {
		r.Path = d.layout.PlainPath(weburl.Key(result.Response.URL), r.Type) // which is where any redirects end
	}
	d.remember(visit.Key, destinationOf(r, ""))
}

// remember needs the lock, as does guessAbout.
func (d *Drafts) remember(key string, to destination) *guess {
	if g := d.guesses[key]; g == nil || g.destination != to {
		d.guesses[key], d.memory = &guess{key, to}, d.memory+bytesPerGuess
	}
	return d.guesses[key]
}

func (d *Drafts) guessAbout(ref rewrite.Ref) *guess {
	key := weburl.Key(ref.URL)
	if g := d.guesses[key]; g != nil {
		return g
	}
	address := weburl.Split(key)
	if ref.Kind == rewrite.Link && !slices.Contains(d.layout.Homes, address.Host) {
		return d.remember(key, destination{})
	}
	return d.remember(key, destination{path: d.layout.PlainPath(key, cmp.Or(mediatype.ByExtension(address.Ext()), mediatype.HTML))})
}

// Add drafts a document that the crawl has parsed, if it is a page whose references are all ordinary.
func (d *Drafts) Add(doc capture.Document, parsed *rewrite.Document) {
	isOrdinary := func(ref rewrite.Ref) bool {
		return ref.Fixed || ref.Kind == rewrite.Link || ref.Kind == rewrite.Resource || ref.Kind == rewrite.Frame || ref.Kind == rewrite.Action
	}
	if doc.Digest == "" || doc.Written || !mediatype.IsPage(doc.Type) || parsed.Scripted || slices.ContainsFunc(parsed.Refs, func(ref rewrite.Ref) bool { return !isOrdinary(ref) }) {
		return
	}
	d.cores <- struct{}{}
	defer func() { <-d.cores }()
	key := weburl.Key(doc.URL)
	page := d.begin(key, parsed.Refs)
	if page == nil {
		return
	}
	name, next := d.layout.PlainPath(key, doc.Type), page.guesses
	content := parsed.Rewrite(rewrite.Plan{Detach: true, Map: func(ref rewrite.Ref) string {
		text, _ := next[0].text(ref, name, nil)
		next = next[1:]
		return text
	}})
	page.source, page.file = doc.Digest, newFile(key, name, content, modifiedAt(doc.Response))
	if page.write(d.root, content) != nil {
		return // the ordinary way will meet the same fault, and report it
	}
	d.written(page.file, content)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.byKey[key] = page
}

// begin returns a draft with a guess for each reference that is rewritten, or nil if there is to be none.
func (d *Drafts) begin(key string, refs []rewrite.Ref) *draft {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.memory > maxDraftMemory || d.byKey[key] != nil {
		return nil
	}
	d.count, d.memory = d.count+1, d.memory+bytesPerDraft+bytesPerRef*len(refs)
	page := &draft{staged: staged{temp: store.Scratch + "/draft" + strconv.Itoa(d.count)}, guesses: make([]*guess, 0, len(refs))}
	for _, ref := range refs {
		if !ref.Fixed {
			page.guesses = append(page.guesses, d.guessAbout(ref))
		}
	}
	return page
}

// take returns the draft of a record, if it is the very file that writing the record would give.
func (d *Drafts) take(s *site, r *record) (staged, bool) {
	if d == nil {
		return staged{}, false
	}
	d.mu.Lock()
	page := d.byKey[r.Key]
	delete(d.byKey, r.Key)
	d.mu.Unlock()
	if page == nil {
		return staged{}, false
	}
	isWrong := func(g *guess) bool { return destinationOf(s.find(g.key)) != g.destination }
	o := s.options
	isAsUsual := !o.Verbatim && !o.Originals && !o.Annotate && !o.AllFrozen && o.Frozen[r.Key] == "" && len(s.top) == 0
	isOnlyAPage := r.hasBody && r.runsAsPage() && !r.shared && s.answerID(r) == ""
	return page.staged, isAsUsual && isOnlyAPage && r.Path == page.file.Path && strings.HasPrefix(page.source, r.Content) && !slices.ContainsFunc(page.guesses, isWrong)
}
