package offline

import (
	"context"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/parallel"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// Drafts writes pages without scripts into the scratch folder while the crawl waits for the network.
//
// No name is certain before the crawl ends, so a draft rests on guesses. [Write] takes it only if
// all of them came true, so the copy is the same with drafts as without. It is safe for concurrent use.
type Drafts struct {
	store   *store.Store
	written func(store.File, []byte)
	cores   chan struct{} // all but one, which stays free to send the next request at once
	guesses guesses
	count   atomic.Int64
	failed  atomic.Bool
	list    *store.Notes[draft]
}

type draft struct {
	Temp    string
	File    store.File
	Source  string // the digest of the page
	Guesses []guess
}

// AllowDrafts reports whether a page without scripts is written as a draft is.
func (o Options) AllowDrafts() bool {
	return !o.Verbatim && !o.Originals && !o.Annotate && !o.AllFrozen && len(o.Frozen) == 0 && len(o.Layout.Redirects) == 0
}

// NewDrafts returns the drafts for a store. It calls written, concurrently, with each. Close them before the store.
func NewDrafts(s *store.Store, names layout.Options, written func(store.File, []byte)) *Drafts {
	return &Drafts{
		store: s, written: written, cores: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)-1)),
		guesses: guesses{layout: names}, list: store.NewNotes[draft](s),
	}
}

// Close releases the list of drafts. Any that are left go with the scratch folder.
func (d *Drafts) Close() { d.list.Close() }

// Learn corrects the guess about an address that has been visited.
func (d *Drafts) Learn(result capture.Result) {
	if !result.Visit.Role.Has(capture.Guess | capture.Sitemap | capture.Action | capture.ImageMap) { // which fail even where a link would not
		d.guesses.learn(result)
	}
}

// Add drafts a document that the crawl has parsed, if it is a page whose references are all ordinary.
func (d *Drafts) Add(doc capture.Document, parsed *rewrite.Document) {
	if d.failed.Load() || doc.Digest == "" || doc.Written || !mediatype.IsPage(doc.Type) || parsed.Scripted || slices.ContainsFunc(parsed.Refs, isSpecial) {
		return
	}
	d.cores <- struct{}{}
	defer func() { <-d.cores }()
	key := weburl.Key(doc.URL)
	name, guessed := d.guesses.layout.PlainPath(key, doc.Type), make([]guess, 0, len(parsed.Refs))
	content := parsed.Rewrite(rewrite.Plan{Detach: true, Map: func(ref rewrite.Ref) string {
		guessed = append(guessed, d.guesses.about(ref))
		text, _ := guessed[len(guessed)-1].To.text(ref, name, nil)
		return text
	}})
	s := staged{store.Scratch + "/draft" + strconv.FormatInt(d.count.Add(1), 10), newFile(key, name, content, modifiedAt(doc.Response))}
	if s.write(d.store.Root(), content) != nil { // if the fault lasts, the ordinary way reports it
		d.failed.Store(true)
		return
	}
	d.list.Add(draft{s.temp, s.file, doc.Digest, guessed})
	d.written(s.file, content)
}

// isSpecial reports whether what a reference becomes depends on more than its [destination].
func isSpecial(ref rewrite.Ref) bool {
	return !ref.Fixed && ref.Kind != rewrite.Link && ref.Kind != rewrite.Resource && ref.Kind != rewrite.Frame && ref.Kind != rewrite.Action
}

// place puts the drafts that turned out right into the copy, and marks their records. It removes the others, whose room is needed.
func (d *Drafts) place(ctx context.Context, s *site, out *disk) error {
	if d == nil {
		return nil
	}
	right := func(yield func(draft, error) bool) {
		for page := range d.list.Take() {
			if r := s.byKey[page.File.Key]; r == nil || r.drafted || !s.options.AllowDrafts() || !page.isRightFor(s, r) {
				_ = d.store.Root().Remove(page.Temp) // or else it goes with the scratch folder
			} else if r.drafted = true; !yield(page, nil) {
				return
			}
		}
	}
	return parallel.Each(ctx, runtime.NumCPU(), right, func(_ context.Context, page draft) error { return out.adopt(page.Temp, page.File) })
}

// isRightFor reports whether a draft is all that writing a record would give.
func (d draft) isRightFor(s *site, r *record) bool {
	isOnlyAPage := r.hasBody && r.runsAsPage() && !r.shared && s.answerID(r) == ""
	return isOnlyAPage && r.Path == d.File.Path && strings.HasPrefix(d.Source, r.Content) &&
		!slices.ContainsFunc(d.Guesses, func(g guess) bool { return destinationOf(s.find(g.Key)) != g.To })
}
