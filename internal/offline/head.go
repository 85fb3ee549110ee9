package offline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/replay"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// runtimeTags returns the elements that load the runtime, and the answers that must be there before the page's own
// scripts run.
func (d *document) runtimeTags(rendering *crawl.Rendering) string {
	d.runtimeUsed.Store(true)
	page := replay.Page{
		URL:        d.response.URL,
		Was:        d.was,
		Table:      replay.Table{},
		ImportMaps: d.parsed.ImportMaps,
		Cookies:    d.response.Cookies,
		Live:       d.usesLive,
		IsXML:      d.record.Type != mediatype.HTML,
		Specifiers: slices.Clone(d.parsed.BareImports),
	}
	if d.parsed.Base != page.URL {
		page.Base = d.parsed.Base
	}
	if rendering != nil {
		page.Language, page.Seeds = rendering.Language, rendering.Seeds
		page.Cookies = slices.Concat(page.Cookies, rendering.Preset.Cookies)
		page.Storage = rendering.Preset.Storage
	}
	if d.wantsPlayer(rendering) {
		d.addPlayer(&page)
	}
	need := func(key string, list *[]string) {
		r := d.site.byKey[key]
		if r != nil && r.isListed() && !d.index().IsCommon(key) && (list != nil || !d.named[r]) {
			page.Table.Add(key, d.site.entryOf(key))
		}
		if target, _ := d.site.find(key); list != nil && target != nil && d.site.answerID(target) != "" {
			*list = append(*list, d.site.answerID(target))
		}
	}
	// A cycle of modules needs an import map. Firefox takes only the first, so a cycle that the page loads later is
	// linked at the start.
	for _, link := range linksOf(rendering) {
		if link.Role.Has(crawl.Module) && d.isInCycle(weburl.Key(link.URL)) {
			d.modules = append(d.modules, weburl.WithoutFragment(link.URL))
		}
	}
	for _, key := range slices.Concat(d.site.blocking, d.importedBy(d.modules)) {
		need(key, &page.Early)
	}
	for _, key := range d.site.workers {
		need(key, &page.ForWorkers)
	}
	for _, link := range linksOf(rendering) {
		switch key := cmp.Or(link.Key, weburl.Key(link.URL)); {
		case link.Role.Has(crawl.Worker):
			need(key, &page.ForWorkers)
		// Only an import map can resolve a bare name, and Firefox takes just one, so there every module comes early.
		case link.Role.Has(crawl.Blocking),
			link.Role.Has(crawl.Module) && len(page.ImportMaps)+len(d.parsed.BareImports) > 0:
			need(key, &page.Early)
		case !link.Explored || !link.Role.Has(crawl.Linked):
			need(key, nil)
		}
	}
	for _, address := range d.modules {
		page.Specifiers = append(page.Specifiers, replay.Specifier(address))
	}
	page.Early = sortedSet(page.Early)
	page.ForWorkers = sortedSet(page.ForWorkers)
	page.Specifiers = sortedSet(page.Specifiers)
	return page.Tags(d.relative)
}

// hidingStyle returns, in ASCII, the element that hides what the user chose and a consent banner that would not go.
func (d *document) hidingStyle(rendering *crawl.Rendering) string {
	selectors := d.site.options.Hide
	if rendering != nil {
		selectors = slices.Concat(selectors, rendering.Preset.Hide)
	}
	if len(selectors) == 0 || d.record.Type != mediatype.HTML {
		return ""
	}
	var style strings.Builder
	for _, selector := range selectors { // a rule for each, so that a bad one spoils no other
		for _, r := range selector {
			if r > '~' || r == '<' {
				fmt.Fprintf(&style, `\%x `, r)
			} else {
				style.WriteRune(r)
			}
		}
		style.WriteString("{display:none!important}")
	}
	return "<style>" + style.String() + "</style>"
}

func linksOf(rendering *crawl.Rendering) []crawl.Link {
	if rendering == nil {
		return nil
	}
	return rendering.Links
}

func sortedSet(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}

// importedBy returns the keys of some modules and of all that they import.
func (d *document) importedBy(addresses []string) []string {
	var keys []string
	seen := map[string]bool{}
	for queue := slices.Clone(addresses); len(queue) > 0; queue = queue[1:] {
		if key := weburl.Key(queue[0]); !seen[key] {
			seen[key] = true
			keys = append(keys, key)
			queue = append(queue, d.importsOf(key)...)
		}
	}
	return keys
}

// isInCycle reports whether a module imports itself, through any others.
func (d *document) isInCycle(key string) bool {
	known, ok := d.cycles.Load(key)
	if !ok {
		known = slices.Contains(d.importedBy(d.importsOf(key)), key)
		d.cycles.Store(key, known)
	}
	return known.(bool)
}

func (d *document) importsOf(key string) []string {
	if known, ok := d.imports.Load(key); ok {
		return known.([]string)
	}
	var addresses []string
	if r, _ := d.site.find(key); r != nil && r.hasBody {
		body, _ := d.site.bodyOf(r, d.site.options.MaxParseSize)
		for _, ref := range rewrite.Parse(body, rewrite.Source{URL: r.Key, ContentType: r.Type}).Refs {
			if ref.Kind == rewrite.Import && !ref.Fixed {
				addresses = append(addresses, ref.URL)
			}
		}
	}
	d.imports.Store(key, addresses)
	return addresses
}
