package offline

import (
	"cmp"
	"context"
	"crypto/sha256"
	"hash"
	"maps"
	"mime"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/parallel"
	"github.com/sitekeep/sitekeep/internal/replay"
	"github.com/sitekeep/sitekeep/internal/search"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// A record is the little that must be in memory about every address in order to write any page.
type record struct {
	layout.Item
	location      string           // where it redirects, if it has no body
	convertedFrom string           // the type of a picture that is written as another
	evidence      *replay.Evidence // nil for a plain GET without a query
	label         string           // of the link that named it
	absence       search.Absence   // why a link to it leads to the page for what is absent, if it does
	roles         crawl.Role
	status        int16  // of an answer that is not good
	wanted        uint16 // how many pages' scripts ask for it, up to a few
	hasBody       bool
	broken        bool // it was asked for and could not be had
	scripted      bool
	transformed   bool // it is XML that is written as the page which its XSLT made
	written       bool // a script wrote it
	hasErrorBody  bool
	hasTag        bool // its server gave it an ETag, as servers do to files
	isTwin        bool // its location is the same page, and it needs no file that forwards
	isTaken       bool // a script may take its content in, as for a texture
	shared        bool // another record writes the file
}

// site is everything that the store holds for the copy.
type site struct {
	store   *store.Store
	options Options
	records []*record // by key
	byKey   map[string]*record
	sources map[string]*layout.Item // the XML of each transformed page, which lies beside it
	top     []string                // see layout.Relative

	reads  parallel.Failures // Write returns the first
	inputs hash.Hash         // see addInput

	captured time.Time // of the latest answer
	// hasVariants holds the places at which a query, a body or a script's headers led to something that was saved.
	hasVariants map[string]bool
	selectors   []rewrite.Selector // of all style sheets
	hasScripts  bool
	hasMovies   bool
	takes       []string // as in [replay.Site]
	hasWindows  bool     // frames or popups
	// talks says that a page shows another of its origin in a frame or popup, and that some script may reach from one
	// into the other.
	talks bool
	// fetchesPages says that scripts may fetch pages which they did not at capture, as a search does for its snippets.
	fetchesPages bool
	// What an action needed, on whichever page the control was tried.
	blocking, workers []string
}

const maxRedirects = 30

func newSite(s *store.Store, options Options) (*site, error) {
	st := &site{
		store:       s,
		options:     options,
		byKey:       map[string]*record{},
		hasVariants: map[string]bool{},
		sources:     map[string]*layout.Item{},
	}
	st.inputs = sha256.New()
	wanted := map[string]uint16{}
	fetching := map[string]bool{}   // the scripts that can fetch
	var ofForms []string            // the scripts of the pages that forms lead to
	var fetched []string            // the addresses of the pages that scripts asked for
	var taken, besideTaken []string // what scripts took in, and all that their pages loaded
	for entry, err := range s.Entries() {
		if err != nil {
			return nil, err
		}
		r := newRecord(entry)
		if r == nil {
			continue
		}
		st.records = append(st.records, r)
		st.byKey[r.Key] = r
		st.addInput(r, entry)
		r.transformed = r.transformed && !options.Verbatim
		if r.transformed {
			key := weburl.RequestKey{Address: r.Key, Method: "SOURCE"}
			st.sources[r.Key] = &layout.Item{Key: key.String(), Type: r.Type, Content: r.Content}
			r.Type = mediatype.HTML
		}
		st.addEvidence(r, entry.Response)
		if !r.hasBody {
			continue
		}
		if good := entry.Response.Good(); good.Time.After(st.captured) {
			st.captured = good.Time
		}
		isPage := mediatype.IsPage(r.Type)
		st.hasWindows = st.hasWindows || isPage && r.roles.Has(crawl.Frame|crawl.Popup) && !r.written
		st.hasScripts = st.hasScripts || r.scripted && r.Type != mediatype.Script
		st.hasMovies = st.hasMovies || r.isMovie() && !options.NoFlash
		if isPage && r.roles.Has(crawl.Data) {
			fetched = append(fetched, weburl.ParseRequestKey(r.Key).Address)
		}
		if entry.Visit.Fetches && (!isPage || r.roles.Has(crawl.Action)) {
			fetching[r.Key] = true
		}
		if isPage && r.roles.Has(crawl.Action) {
			ofForms = append(ofForms, r.Key)
		}
		if entry.Rendering == nil {
			continue
		}
		takes := slices.ContainsFunc(entry.Rendering.Links, func(link crawl.Link) bool { return link.IsTaken })
		for _, link := range entry.Rendering.Links {
			key := cmp.Or(link.Key, weburl.Key(link.URL))
			if link.IsTaken {
				taken = append(taken, key)
			}
			if takes {
				besideTaken = append(besideTaken, key)
			}
			wanted[key] = min(wanted[key]+1, 1000)
			if link.Explored {
				wanted[key] = max(wanted[key], 2)
			}
			switch {
			case link.Explored && link.Role.Has(crawl.Blocking):
				st.blocking = append(st.blocking, key)
			case link.Role.Has(crawl.Worker) && link.Explored:
				st.workers = append(st.workers, key)
			case r.roles.Has(crawl.Action):
				ofForms = append(ofForms, key)
			}
		}
	}
	isLinked := func(key string) bool {
		return st.byKey[key] != nil && st.byKey[key].roles.Has(crawl.Start|crawl.Linked)
	}
	st.fetchesPages = slices.ContainsFunc(fetched, isLinked) ||
		slices.ContainsFunc(ofForms, func(key string) bool { return fetching[key] })
	st.markTaken(taken, besideTaken)
	st.blocking, st.workers = sortedSet(st.blocking), sortedSet(st.workers)
	for _, r := range st.records {
		r.wanted = wanted[r.Key]
		if target, _ := st.find(r.Key); target != nil && target != r {
			target.roles |= r.roles &^ crawl.Start
		}
	}
	return st, st.reads.Err()
}

// good returns the entry of a record that has a body, and its answer. That is nil if the ledger cannot be read.
func (s *site) good(ctx context.Context, r *record) (crawl.Entry, *crawl.Response) {
	entry, err := s.store.Entry(ctx, r.Key)
	s.reads.Add(err)
	return entry, entry.Response.Good()
}

// read returns a body, or nil if it is damaged or cannot be read.
func (s *site) read(ctx context.Context, digest string) []byte {
	body, err := s.store.ReadUnlessDamaged(ctx, digest)
	s.reads.Add(err)
	return body
}

func newRecord(entry crawl.Entry) *record {
	visit, response := entry.Visit, entry.Response
	if visit == nil {
		return nil
	}
	r := &record{Item: layout.Item{Key: entry.Key}, roles: visit.Roles, scripted: visit.Scripted}
	leftOutByUser := visit.Outcome == crawl.LeftOut && visit.Rule != crawl.RuleTrap && visit.Rule != crawl.RuleChain &&
		visit.Rule != crawl.RulePrivate
	switch good := response.Good(); {
	case visit.Kept && good != nil:
		r.hasBody = true
		r.Type = unique.Make(good.Type).Value()
		r.Content = strings.Clone(good.Digest[:min(20, len(good.Digest))])
		if rendering := entry.Rendering; rendering != nil && rendering.Source == good.Digest {
			r.transformed = rendering.Transformed && visit.Roles.IsPage()
		}
		r.written, r.hasTag = good.Written, good.Header.Get("ETag") != ""
		if visit.IsNamed {
			r.label = visit.Label
		}
		if _, params, err := mime.ParseMediaType(good.Header.Get("Content-Disposition")); err == nil {
			r.Offered = params["filename"]
		}
	case visit.Rule == crawl.RuleTwin:
		r.location, r.isTwin = visit.Twin, true
	case response != nil && response.Location != "" && (visit.Outcome != crawl.Dead || response.Failure != nil):
		r.location = response.Location
	case visit.Rule == crawl.RuleDry:
		r.absence, r.broken = search.Cut, true
	case leftOutByUser && visit.Rule == crawl.RuleRobots:
		r.absence = search.Barred
	case leftOutByUser && !visit.Roles.Has(crawl.Resource|crawl.Data):
		return nil
	default:
		// What the user left out, or has yet to fetch, stays on the live site.
		r.broken = visit.Outcome != crawl.Pending && !leftOutByUser
		if response != nil && response.Status >= 400 {
			r.status, r.hasErrorBody = int16(response.Status), len(response.ErrorBody) > 0
		}
		if visit.Rule == crawl.RuleArchive {
			r.absence = search.NotArchived
		}
	}
	return r
}

// find returns the record at the end of a key's redirects, or nil, with any fragment that they added.
func (s *site) find(key string) (r *record, fragment string) {
	for range maxRedirects {
		r = s.underAnyName(key)
		if r == nil || r.location == "" {
			return r, fragment
		}
		key, fragment = weburl.Key(r.location), cmp.Or(weburl.Split(r.location).Fragment, fragment)
	}
	return nil, ""
}

// underAnyName returns a key's own record, or else that of the same address under the site's own name.
func (s *site) underAnyName(key string) *record {
	r, own := s.byKey[key], s.byKey[s.options.Names.Own(key)]
	if r == nil {
		return own
	}
	isOutdated := s.options.Names.IsFormer(key) || !r.hasBody && r.location == ""
	if isOutdated && own != nil && own.hasBody {
		return own
	}
	return r
}

// name gives every file its path, and records them.
func (s *site) name(pin bool) error {
	pinned := map[*record]bool{}
	for name, err := range s.store.Names() {
		if err != nil {
			return err
		}
		if r := s.byKey[name.Key]; r != nil && name.Pinned && r.hasBody {
			r.Path = name.Path
			pinned[r] = true
		}
	}
	items := slices.Collect(maps.Values(s.sources))
	for _, r := range s.records {
		// A page that redirects still opens at its own path, through a file that forwards.
		target, _ := s.find(r.Key)
		leadsToFile := r.location != "" && target != nil && target.hasBody
		if leadsToFile && !r.isTwin && r.roles.Has(crawl.Start|crawl.Linked) && !s.options.Verbatim {
			r.Type, r.Yields = mediatype.HTML, true
		}
		if r.hasBody || r.Yields {
			items = append(items, &r.Item)
		}
	}
	var start *layout.Item
	if r, _ := s.find(s.options.Start); r != nil && r.hasBody {
		start = &r.Item
	}
	layout.Assign(items, start, s.options.Layout)
	writers := make(map[string]bool, len(items))
	for _, r := range s.records {
		r.shared = writers[r.Path]
		writers[r.Path] = true
	}
	return s.store.ReplaceNames(func(yield func(store.Name) bool) {
		for _, r := range s.records {
			if r.Path != "" && !yield(store.Name{Key: r.Key, Path: r.Path, Pinned: pin || pinned[r]}) {
				return
			}
		}
	})
}

// runsAsPage reports whether a record is a document that a reader opens.
func (r *record) runsAsPage() bool { return mediatype.IsPage(r.Type) && Rewrites(r.Type, r.roles) }

// isFrozen reports whether a record is written as the browser showed it, without scripts.
func (s *site) isFrozen(r *record) bool {
	source := s.options.Frozen[r.Key]
	isChosen := s.options.AllFrozen || source != "" && strings.HasPrefix(source, r.Content)
	return r.Type != mediatype.Script && (isChosen || r.written || r.transformed)
}

// runs reports whether a record is a page that is sure to get the runtime. Where windows talk, any page may be loaded
// into one.
func (s *site) runs(r *record) bool {
	return r.runsAsPage() && !s.isFrozen(r) && (r.scripted || s.talks)
}
