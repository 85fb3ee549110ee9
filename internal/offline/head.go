package offline

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// pageData tells the offline script about its page. script/index.js describes the fields.
type pageData struct {
	URL        string            `json:"url"`
	Base       string            `json:"base,omitempty"`
	Was        map[string]string `json:"was,omitempty"`
	Table      table             `json:"table,omitempty"`
	ImportMaps []string          `json:"importMaps,omitempty"`
	ForWorkers []string          `json:"forWorkers,omitempty"`
	Live       bool              `json:"live,omitempty"`
}

// scriptTags returns the offline script's element, and those of the answers that must be there before the page's own scripts run.
func (d *document) scriptTags(rendering *capture.Rendering) string {
	d.scriptUsed.Store(true)
	data := pageData{URL: d.response.URL, Was: d.was, Table: table{}, ImportMaps: d.parsed.ImportMaps, Live: d.usesLive}
	if d.parsed.Base != data.URL {
		data.Base = d.parsed.Base
	}
	var early []string
	need := func(key string, list *[]string) {
		if r := d.site.byKey[key]; r != nil && !d.script.common[r] && (list != nil || !d.named[r]) {
			data.Table.add(d.site, r)
		}
		if target, _ := d.site.find(key); list != nil && target != nil && d.site.answerID(target) != "" {
			*list = append(*list, d.site.answerID(target))
		}
	}
	for _, key := range d.site.blocking {
		need(key, &early)
	}
	for _, key := range d.site.workers {
		need(key, &data.ForWorkers)
	}
	for _, key := range d.importedBy(d.modules) {
		need(key, &early)
	}
	for _, link := range linksOf(rendering) {
		switch key := cmp.Or(link.Key, weburl.Key(link.URL)); {
		case link.Role.Has(capture.Worker):
			need(key, &data.ForWorkers)
		// Only an import map can resolve a bare name, and Firefox takes just one, so there every module comes early.
		case link.Role.Has(capture.Blocking), link.Role.Has(capture.Module) && len(data.ImportMaps) > 0:
			need(key, &early)
		case !link.Explored || !link.Role.Has(capture.Linked):
			need(key, nil)
		}
	}
	data.ForWorkers = sortedSet(data.ForWorkers)

	open := "<script"
	if d.record.Type != mediatype.HTML {
		open += ` xmlns="http://www.w3.org/1999/xhtml"`
	}
	quoted := strings.NewReplacer("&", "&amp;", "'", "&#39;").Replace(asciiJSON(data))
	tags := fmt.Sprintf(`%s src="%s" data-page='%s'></script>`, open, d.relative(scriptPath), quoted)
	for _, id := range sortedSet(early) {
		tags += fmt.Sprintf(`%s src="%s"></script>`, open, html.EscapeString(d.relative(answerPath(id))))
	}
	if len(d.modules) > 0 || len(data.ImportMaps) > 0 {
		tags += open + ">__sk.modules(" + asciiJSON(sortedSet(append([]string{}, d.modules...))) + ")</script>"
	}
	return tags
}

func linksOf(rendering *capture.Rendering) []capture.Link {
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
			seen[key], keys = true, append(keys, key)
			queue = append(queue, d.importsOf(key)...)
		}
	}
	return keys
}

func (d *document) importsOf(key string) []string {
	if known, ok := d.imports.Load(key); ok {
		return known.([]string)
	}
	var addresses []string
	if r, _ := d.site.find(key); r != nil && r.hasBody {
		body, _ := d.bodyOf(r, d.site.options.MaxParseSize)
		for _, ref := range rewrite.Parse(body, rewrite.Source{URL: r.Key, ContentType: r.Type}).Refs {
			if ref.Kind == rewrite.Import && !ref.Fixed {
				addresses = append(addresses, ref.URL)
			}
		}
	}
	d.imports.Store(key, addresses)
	return addresses
}
