package offline

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/replay"
	"github.com/sitekeep/sitekeep/internal/search"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// A mask is written into its style sheet up to this size.
const maxInlineSize = 1 << 20

// A document is one file being rewritten.
type document struct {
	*writer
	record   *record
	response *crawl.Response
	parsed   *rewrite.Document
	runs     bool // whether it gets the runtime

	was      map[string]string
	named    map[*record]bool // what its own markup refers to
	modules  []string         // their addresses
	sprites  *Sprites
	maps     strings.Builder
	usesLive bool
}

func (w *writer) rewrite(ctx context.Context, r *record, entry crawl.Entry, body []byte) ([]byte, error) {
	response, options := entry.Response.Good(), w.site.options
	source := response.Source(options.Rules)
	rendering := entry.Rendering
	if rendering != nil && rendering.Source != response.Digest {
		rendering = nil
	}
	isFrozen := w.site.isFrozen(r)
	if isFrozen && rendering != nil && rendering.DOM != "" {
		var err error
		if body, err = crawl.ReadBody(ctx, w.site.store, rendering.DOM); err != nil {
			return nil, err
		}
		source.ContentType = r.Type + "; charset=utf-8"
	}
	d := &document{
		writer: w, record: r, response: response, parsed: rewrite.Parse(body, source),
		was: map[string]string{}, named: map[*record]bool{}, sprites: NewSprites(body),
	}
	isServed := func(plugin string) bool { return plugin != rewrite.Flash || !options.NoFlash }
	hasPlugins := slices.ContainsFunc(d.parsed.Plugins, isServed)
	d.runs = !isFrozen && r.Type != mediatype.Script &&
		(d.needsRuntimeForForms() || d.parsed.Scripted || w.site.runs(r) || hasPlugins)
	plan := rewrite.Plan{
		Map: d.local, Keep: d.keeps, ClientMap: d.clientMap, Tail: d.tail,
		Detach: true, NoScripts: isFrozen, StandIns: d.parsed.Scripted && !isFrozen,
	}
	hiding := d.hidingStyle(rendering)
	if d.runs {
		plan.Head = func() string { return d.runtimeTags(rendering) + hiding }
	} else if hiding != "" {
		plan.Head = func() string { return hiding }
	}
	return d.parsed.Rewrite(plan), nil
}

// keeps reports whether a rewritten attribute's original is needed: by scripts, or by a selector that would otherwise
// change its mind.
func (d *document) keeps(attribute, original, now string) bool {
	notices := func(s rewrite.Selector) bool {
		return s.Attribute == attribute && now != "" && s.Matches(original) != s.Matches(now)
	}
	return d.runs || slices.ContainsFunc(d.parsed.Selectors, notices) || slices.ContainsFunc(d.site.selectors, notices)
}

// local returns what a reference becomes in the copy.
func (d *document) local(ref rewrite.Ref) string {
	if ref.In == rewrite.InScript && ref.Kind != rewrite.Import { // the runtime maps it when it is used
		return ref.Text
	}
	text := d.localText(ref)
	_, known := d.was[text]
	if d.runs && ref.In == rewrite.InStyle && text != ref.Text && !known && ref.Kind != rewrite.Mask {
		d.was[text] = ref.Text
	}
	return text
}

func (d *document) localText(ref rewrite.Ref) string {
	address := weburl.Split(ref.URL)
	target, fragment := d.site.find(weburl.Key(ref.URL))
	isSaved := target != nil && target.hasBody
	switch {
	case ref.Kind == rewrite.ServerMap && d.clientMap(ref) != "":
		return "#" // for a click outside every area
	case ref.Kind == rewrite.Link && target != nil && target.absence != "":
		d.absentUsed.Store(true)
		return d.relative(search.AbsentPath) + search.AbsentFragment(target.absence, ref.URL)
	case ref.Kind == rewrite.Import && !d.runs:
		return ref.Text // only a module's answer is ever run
	case ref.Kind == rewrite.Import:
		d.modules = append(d.modules, weburl.WithoutFragment(ref.URL))
		return replay.Specifier(ref.URL)
	case ref.Kind == rewrite.ModuleScript && d.runs && (isSaved || target != nil && target.broken):
		d.modules = append(d.modules, weburl.WithoutFragment(ref.URL))
		return replay.ModuleSource(ref.URL)
	case ref.Kind == rewrite.Mention && (!isSaved || strings.HasSuffix(address.Path, "/") && !d.isOnlyAPage(address)):
		return d.folder(ref, address)
	case isSaved:
		d.named[target] = true
		if text, ok := d.embedded(ref, target, cmp.Or(address.Fragment, fragment)); ok {
			return text
		}
	}
	text, loadsLive := destinationOf(target, fragment).text(ref, d.record.Path, d.site.top)
	d.usesLive = d.usesLive || loadsLive
	return text
}

// embedded returns the text of a reference whose target is written into the document, since file:// would not load it.
func (d *document) embedded(ref rewrite.Ref, target *record, fragment string) (text string, ok bool) {
	switch {
	case ref.Kind == rewrite.Sprite && target == d.record:
		return fragment, true
	case ref.Kind == rewrite.Sprite && fragment != "":
		id, ok := d.inlineSprite(target, fragment[1:])
		return "#" + id, ok
	case ref.Kind == rewrite.Mask && fragment == "":
		body, ok := d.site.bodyOf(target, maxInlineSize)
		mediaType := cmp.Or(target.convertedFrom, target.Type)
		return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(body), ok
	}
	return "", false
}

func (d *document) relative(to string) string { return layout.Relative(d.record.Path, to, d.site.top) }

// below reports whether any saved file lies below a folder's address.
func (s *site) below(folder string) bool {
	byKey := func(r *record, key string) int { return cmp.Compare(r.Key, key) }
	i, _ := slices.BinarySearchFunc(s.records, folder, byKey)
	for ; i < len(s.records) && strings.HasPrefix(s.records[i].Key, folder); i++ {
		if s.records[i].hasBody && s.records[i].Key != folder {
			return true
		}
	}
	return false
}

func (d *document) isOnlyAPage(address weburl.Parts) bool {
	return !d.site.below(weburl.Key(address.Origin() + address.Path))
}

// folder returns the local form of a mention that is the start of other addresses, such as an applet's codebase.
func (d *document) folder(ref rewrite.Ref, address weburl.Parts) string {
	key := strings.TrimSuffix(weburl.Key(address.Origin()+address.Path), "/") + "/"
	folder, ok := d.site.options.Layout.FolderOf(key)
	if !ok || address.Query != "" || !d.site.below(key) {
		return ref.URL
	}
	if folder != "" {
		folder += "/"
	}
	text := cmp.Or(d.relative(folder), "./")
	if strings.HasSuffix(address.Path, "/") {
		return text
	}
	return strings.TrimSuffix(text, "/")
}

func (s *site) bodyOf(r *record, limit int64) ([]byte, bool) {
	ctx := context.Background()
	_, good := s.good(ctx, r)
	if good == nil || good.Size > limit {
		return nil, false
	}
	body := s.read(ctx, good.Digest)
	return body, body != nil || good.Size == 0
}

func (d *document) tail() string {
	tail := d.sprites.Markup() + d.maps.String()
	if d.site.options.Annotate && mediatype.IsPage(d.record.Type) {
		// Two hyphens would end the comment in XML.
		address := strings.ReplaceAll(d.response.URL, "--", "%2D%2D")
		tail += fmt.Sprintf("<!-- Copied by sitekeep from %s on %s -->", address, d.response.Time.Format(time.RFC3339))
	}
	return tail
}
