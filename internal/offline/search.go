package offline

// This file gives the copy a search in place of the server's, and a page for what else only the server has.

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/parallel"
	"github.com/sitekeep/sitekeep/internal/search"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// Search describes a copy's own search.
type Search struct {
	Pages int
	Bytes int64
	// Actions are where the forms that now lead to it were sent.
	Actions []string
}

// needsRuntimeForForms reports whether a form would otherwise lead to the live site or to the wrong page.
// It also notes the search boxes.
func (d *document) needsRuntimeForForms() (needs bool) {
	for _, form := range d.parsed.Forms {
		action := weburl.Key(form.Action)
		isOurs := d.site.isHome(action)
		fields := form.SearchFields()
		switch {
		case fields != nil && d.site.options.Search != "never" && (isOurs || d.site.isNamedIn(form)) &&
			!d.searchesByItself(form):
			d.mu.Lock()
			d.searches[action] = sortedSet(append(d.searches[action], fields...))
			d.mu.Unlock()
			needs = true
		case isOurs || d.site.hasVariants[action]: // only the runtime can find a file from a query
			needs = true
		}
	}
	return needs
}

func (s *site) isHome(address string) bool {
	return slices.Contains(s.options.Layout.Homes, weburl.Split(s.options.Names.Own(address)).Host)
}

// isNamedIn reports whether a form asks another site to search this one, as with sitesearch=example.com.
func (s *site) isNamedIn(form rewrite.Form) bool {
	host := strings.TrimPrefix(weburl.Split(s.options.Start).Hostname(), "www.")
	namesHost := func(value *string) bool { return value != nil && strings.Contains(*value, host) }
	return slices.ContainsFunc(form.Fields, func(f rewrite.Field) bool {
		return slices.ContainsFunc(f.Values, namesHost)
	})
}

// searchesByItself reports whether a form leads to a file with scripts. A file is the same for every query, so its
// scripts must search.
func (d *document) searchesByItself(form rewrite.Form) bool {
	target, _ := d.site.find(weburl.Key(form.Action))
	if d.site.options.Search == "always" || form.IsPost || target == nil || !target.hasBody || !target.scripted {
		return false
	}
	start, _ := d.site.find(d.site.options.Start)
	// A cache in front of a blog gives its front page a tag too.
	return strings.Contains(weburl.Split(target.Key).Ext(), "htm") || target.hasTag && target != start ||
		!form.HasAction && target.hasTag
}

// writeOwnPages writes the search and the page for what is absent, if anything leads to them.
func (w *writer) writeOwnPages(ctx context.Context) (result *Search, err error) {
	hasSearch := (len(w.searches) > 0 || w.site.options.Search == "always") && !w.site.options.Verbatim
	if !hasSearch && !w.absentUsed.Load() && !w.runtimeUsed.Load() {
		return nil, nil
	}
	about := w.site.describe(ctx)
	about.HasSearch = hasSearch
	if hasSearch {
		if result, err = w.writeIndex(ctx); err == nil {
			err = w.disk.put("", search.ResultsPath, about.Results(), 0)
		}
	}
	return result, cmp.Or(err, w.disk.put("", search.AbsentPath, about.Absent(), 0))
}

// describe takes the site's name and style sheets from its start page.
func (s *site) describe(ctx context.Context) search.Site {
	about := search.Site{Title: weburl.Split(s.options.Start).Host, Home: "../" + layout.Index}
	start, _ := s.find(s.options.Start)
	if start == nil || !start.hasBody {
		return about
	}
	parsed := s.parseShown(ctx, start)
	about.Title = cmp.Or(parsed.Title, about.Title)
	for _, ref := range parsed.Refs {
		r, _ := s.find(weburl.Key(ref.URL))
		if r != nil && r.hasBody && r.Type == mediatype.CSS && ref.IsScreenSheet {
			about.Sheets = append(about.Sheets, layout.Relative(search.ResultsPath, r.Path, s.top))
		}
	}
	return about
}

// parseShown parses a page as the browser showed it, or else its source. One that is damaged is empty.
func (s *site) parseShown(ctx context.Context, r *record) *rewrite.Document {
	entry, good := s.good(ctx, r)
	if good == nil || good.Size > s.options.MaxParseSize {
		return &rewrite.Document{}
	}
	source, digest := good.Source(nil), good.Digest
	if entry.Rendering != nil && entry.Rendering.Source == digest && entry.Rendering.DOM != "" {
		source.ContentType, digest = r.Type+"; charset=utf-8", entry.Rendering.DOM
	}
	source.WantsLines = true
	return rewrite.Parse(s.read(ctx, digest), source)
}

// pagesAtOnce are read side by side. So many are also the sample that shows which lines most pages have.
const pagesAtOnce = 100

func (w *writer) writeIndex(ctx context.Context) (*Search, error) {
	pages := slices.DeleteFunc(slices.Clone(w.site.records), func(r *record) bool {
		return !r.hasBody || r.shared || !r.runsAsPage() || !w.site.isHome(r.Key) && !r.roles.Has(crawl.Linked)
	})
	w.site.inSearchOrder(pages)
	usual, err := w.site.usualOf(ctx, pages)
	if err != nil {
		return nil, err
	}
	index := search.NewIndex(func(path string, content []byte) error { return w.disk.put("", path, content, 0) })
	defer index.Close()
	seen := map[string]bool{}
	for batch := range slices.Chunk(pages, pagesAtOnce) {
		documents, err := w.site.parseAll(ctx, batch)
		for i, parsed := range documents {
			page := usual.pageOf(batch[i], parsed)
			page.Tier = w.site.tierOf(batch[i])
			page.Link = layout.Relative(layout.Index, batch[i].Path, w.site.top)
			digest := weburl.Digest(page.Text + parsed.Title)
			if err == nil && (usual.noIndex || !saysNoIndex(parsed)) && !seen[digest] {
				seen[digest] = true
				err = index.Add(page)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	err = index.Finish()
	return &Search{Pages: index.Pages(), Bytes: index.Bytes, Actions: slices.Sorted(maps.Keys(w.searches))}, err
}

func saysNoIndex(page *rewrite.Document) bool {
	return strings.Contains(strings.ToLower(page.Robots), "noindex")
}

// usual is what most pages of a site share, such as a menu. It tells nothing about any one page.
type usual struct {
	lines, titleParts map[string]bool
	noIndex           bool // the start page has noindex, so the whole site probably does
}

var titleSeparator = regexp.MustCompile(` (?:[-–—|·•»«]|::) `)

func (s *site) usualOf(ctx context.Context, pages []*record) (usual, error) {
	var sample []*record
	for i := range min(len(pages), pagesAtOnce) {
		sample = append(sample, pages[i*len(pages)/min(len(pages), pagesAtOnce)])
	}
	documents, err := s.parseAll(ctx, sample)
	common := func(partsOf func(*rewrite.Document) []string) map[string]bool {
		counts, most := map[string]int{}, map[string]bool{}
		for _, parsed := range documents {
			for _, part := range sortedSet(partsOf(parsed)) {
				counts[part]++
				if counts[part] > max(3, len(sample)/2) {
					most[part] = true
				}
			}
		}
		return most
	}
	start, _ := s.find(s.options.Start)
	return usual{
		lines:      common(func(d *rewrite.Document) []string { return d.Lines }),
		titleParts: common(func(d *rewrite.Document) []string { return titleSeparator.Split(d.Title, -1) }),
		noIndex:    start != nil && saysNoIndex(s.parseShown(ctx, start)),
	}, err
}

// pageOf returns what is a page's own: "Locks" of the title "Locks - Canal wiki", and its text without the menus.
func (u usual) pageOf(r *record, parsed *rewrite.Document) search.Page {
	lines := slices.DeleteFunc(parsed.Lines, func(line string) bool { return u.lines[line] || line == parsed.Title })
	isUsual := func(part string) bool { return u.titleParts[part] }
	title := slices.DeleteFunc(titleSeparator.Split(parsed.Title, -1), isUsual)
	path := weburl.Unescape(strings.TrimPrefix(r.Key, weburl.Split(r.Key).Origin()))
	return search.Page{
		Title: cmp.Or(strings.Join(title, " – "), r.label, path), Text: strings.Join(lines, " "),
	}
}

func (s *site) parseAll(ctx context.Context, pages []*record) ([]*rewrite.Document, error) {
	documents, numbers := make([]*rewrite.Document, len(pages)), make([]int, len(pages))
	for i := range numbers {
		numbers[i] = i
	}
	err := parallel.Each(ctx, runtime.NumCPU(), parallel.Items(numbers), func(ctx context.Context, i int) error {
		documents[i] = s.parseShown(ctx, pages[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	return documents, nil
}
