package export

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

const (
	// maxEmbedded bounds one file, and maxPerPage all that a page embeds, which repeats for each reference.
	maxEmbedded = 32 << 20
	maxPerPage  = 256 << 20
	// Chrome loads no frame from a longer address.
	maxFrameAddress = 2 << 20
	maxNesting      = 16

	// nothing stands for what is missing. An empty reference would load the page itself.
	nothing = "data:,"
	// policy holds back whatever the scanner cannot rewrite, such as an applet's archive.
	policy = `<meta http-equiv="Content-Security-Policy" content="default-src data:; ` +
		`style-src data: 'unsafe-inline'; script-src 'none'"/>`
)

// HTML writes each page as one file that has no scripts and makes no request.
func (e *Exporter) HTML(ctx context.Context, output string) error {
	return e.eachPage(ctx, output, "", func(ctx context.Context, p store.Page, file string) ([]Problem, error) {
		entry, err := e.Store.Entry(ctx, p.Key)
		if err != nil {
			return nil, err
		}
		m := &embedder{Exporter: e, ctx: ctx, page: p, embedded: map[string]string{}, open: map[string]bool{}}
		content := m.contentOf(entry)
		if err := cmp.Or(m.err, context.Cause(ctx)); err != nil {
			return nil, err
		}
		return m.omitted, atomicfile.WriteBytes(file, content)
	})
}

// An embedder turns the references of one page into data: addresses.
type embedder struct {
	*Exporter
	ctx      context.Context
	page     store.Page
	embedded map[string]string // data: addresses, by key
	open     map[string]bool   // the documents being rewritten, each inside the last
	spent    int
	omitted  []Problem
	err      error // the first failure, since rewriting cannot be stopped
}

// contentOf returns an entry's body with all that it needs embedded.
func (m *embedder) contentOf(entry crawl.Entry) []byte {
	body, contentType, err := m.shown(m.ctx, entry)
	m.err = cmp.Or(m.err, err)
	if m.err != nil || !rewrite.Parses(contentType) {
		return body
	}
	m.open[entry.Key] = true
	defer delete(m.open, entry.Key)
	good := entry.Response.Good()
	sprites := offline.NewSprites(body)
	plan := rewrite.Plan{
		Detach: true, NoScripts: true, Tail: sprites.Markup,
		Map: func(ref rewrite.Ref) string { return m.replacement(ref, entry.Key, sprites) },
	}
	if mediatype.IsPage(good.Type) {
		plan.Head = func() string { return policy }
		body = withoutOutreach(body)
	}
	return rewrite.Parse(body, rewrite.Source{URL: good.URL, ContentType: contentType}).Rewrite(plan)
}

// replacement returns what a reference becomes in the document with a key.
func (m *embedder) replacement(ref rewrite.Ref, within string, sprites *offline.Sprites) string {
	address := weburl.Split(ref.URL)
	isOwnPart := address.Fragment != "" && weburl.Key(ref.URL) == within
	switch ref.Kind {
	case rewrite.ModuleScript, rewrite.Import:
		return nothing
	case rewrite.Link, rewrite.Mention, rewrite.Action, rewrite.ServerMap:
		if isOwnPart {
			return address.Fragment
		}
		link, err := m.link(m.ctx, m.page, ref.URL)
		m.err = cmp.Or(m.err, err)
		return link
	}
	if isOwnPart && ref.Kind != rewrite.Frame {
		return address.Fragment
	}
	entry, err := m.follow(m.ctx, ref.URL)
	m.err = cmp.Or(m.err, err, context.Cause(m.ctx))
	good := entry.Response.Good()
	switch {
	case m.err != nil,
		good != nil && good.Type == mediatype.Script,
		good == nil && mediatype.ByExtension(address.Ext()) == mediatype.Script:
		return nothing
	case good == nil:
		return m.note(ref, Problem{Reason: "it is not in the copy"})
	case good.Size > maxEmbedded:
		return m.omit(ref, "it is too large to embed")
	case m.open[entry.Key]:
		return nothing // a browser would not load it inside itself either
	case len(m.open) >= maxNesting:
		return m.omit(ref, "it is nested too deeply")
	// <use> takes no data: address
	case ref.Kind == rewrite.Sprite && address.Fragment != "" && good.Type == mediatype.SVG:
		id, _ := sprites.Use(entry.Key, address.Fragment[1:], func() []byte { return m.contentOf(entry) })
		return "#" + id
	}
	text, known := m.embedded[entry.Key]
	if !known && m.spent+int(good.Size) <= maxPerPage {
		text = "data:" + typeInAddress(entry) + ";base64," + base64.StdEncoding.EncodeToString(m.contentOf(entry))
		m.embedded[entry.Key] = text
	}
	switch {
	case text == "" || m.spent+len(text) > maxPerPage:
		return m.omit(ref, "the page would be too large with it")
	case ref.Kind == rewrite.Frame && len(text) > maxFrameAddress:
		return m.omit(ref, "it is too large for an embedded frame")
	}
	m.spent += len(text)
	return text + address.Fragment
}

// omit leaves out a file that the copy has.
func (m *embedder) omit(ref rewrite.Ref, reason string) string {
	return m.note(ref, Problem{Reason: reason, IsOverLimit: true})
}

func (m *embedder) note(ref rewrite.Ref, problem Problem) string {
	problem.URL, problem.From = weburl.WithoutFragment(ref.URL), m.page.URL
	if len(m.omitted) == 0 || m.omitted[len(m.omitted)-1] != problem {
		m.omitted = append(m.omitted, problem)
	}
	return nothing
}

var plainType = regexp.MustCompile(`^[\w.+-]+/[\w.+-]+(;charset=[\w.:-]+)?$`)

// typeInAddress returns the type of an entry's content, in characters that a data: address can hold.
func typeInAddress(entry crawl.Entry) string {
	good := entry.Response.Good()
	if rewrite.Parses(good.Type) { // rewriting has declared its charset
		return good.Type
	}
	if contentType := strings.ReplaceAll(good.ContentType(), " ", ""); plainType.MatchString(contentType) {
		return contentType
	}
	return mediatype.Binary
}

var outreach = regexp.MustCompile(`(?is)^<(link\s.*\brel\s*=\s*["']?[\w\s-]*\b(preconnect|dns-prefetch|prerender)` +
	`|meta\s.*\bhttp-equiv\s*=\s*["']?refresh)\b`)

// withoutOutreach removes the elements that reach the network whatever the policy says: connection hints and refreshes.
func withoutOutreach(page []byte) []byte {
	var kept bytes.Buffer
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for at := 0; ; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return append(kept.Bytes(), page[at:]...)
		}
		raw := tokens.Raw()
		at += len(raw)
		isTag := kind == html.StartTagToken || kind == html.SelfClosingTagToken
		if !isTag || !outreach.Match(raw) {
			kept.Write(raw)
		} else if kind == html.StartTagToken { // in XHTML an end tag follows
			kept.Write(raw[:len("<link")])
			kept.WriteByte('>')
		}
		// With scripts off, the content of <noscript> is markup.
		if name, _ := tokens.TagName(); isTag && string(name) == "noscript" {
			tokens.NextIsNotRawText()
		}
	}
}
