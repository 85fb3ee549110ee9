package rewrite

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sitekeep/sitekeep/internal/mediatype"
)

// addressAttributes lists, by element, the attributes that hold one address.
// Those whose meaning depends on another attribute are in [markup.special].
var addressAttributes = map[string]map[string]Kind{
	"a":          {"href": Link, "xlink:href": Link},
	"area":       {"href": Link},
	"audio":      {"src": Resource},
	"bgsound":    {"src": Resource},
	"blockquote": {"cite": Link},
	"button":     {"formaction": Action},
	"del":        {"cite": Link},
	"embed":      {"src": Frame, "pluginspage": Link, "pluginurl": Link},
	"feimage":    {"href": Resource, "xlink:href": Resource},
	"form":       {"action": Action},
	"frame":      {"src": Frame, "longdesc": Link},
	"html":       {"manifest": Resource},
	"iframe":     {"src": Frame, "longdesc": Link},
	"ilayer":     {"src": Frame},
	"image":      {"src": Resource, "href": Resource, "xlink:href": Resource},
	"img":        {"src": Resource, "lowsrc": Resource, "dynsrc": Resource, "longdesc": Link, "usemap": Mention},
	"input":      {"src": Resource, "formaction": Action},
	"ins":        {"cite": Link},
	"isindex":    {"action": Action},
	"layer":      {"src": Frame},
	"object":     {"data": Frame},
	"q":          {"cite": Link},
	"script":     {"src": Resource, "href": Resource, "xlink:href": Resource},
	"source":     {"src": Resource},
	"track":      {"src": Resource},
	"use":        {"href": Sprite, "xlink:href": Sprite},
	"video":      {"src": Resource, "poster": Resource},
}

var (
	// SVG attributes that take a CSS url().
	paintAttributes = []string{
		"fill",
		"stroke",
		"filter",
		"clip-path",
		"mask",
		"marker-start",
		"marker-mid",
		"marker-end",
	}
	// Names under which plug-ins take their file in a <param>.
	fileParameters = []string{"movie", "src", "url", "filename", "href", "data", "source"}

	// Parts of a <link>'s rel that make it a resource, or only the name of a host.
	resourceRelations = []string{"stylesheet", "icon", "image", "manifest", "preload", "prefetch"}
	hostRelations     = []string{"preconnect", "dns-prefetch"}

	// Names under which a <meta> gives the picture that stands for the page where it is shared or pinned.
	previewPictures = []string{
		"og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src",
		"image", "thumbnail", "thumbnailurl", "msapplication-tileimage",
	}

	refreshSyntax    = regexp.MustCompile(`(?is)^\s*([\d.]+)\s*[;,\s]\s*(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(\S.*))`)
	charsetParameter = regexp.MustCompile(`(?i)charset\s*=\s*["']?([\w:.-]+)`)
)

// maxBase bounds a base or a codebase. Each reference repeats it, so a huge one would let a small page fill the memory.
const maxBase = 2048

// element records the references and edits of one start tag.
func (m *markup) element(t *tag) {
	// An XSLT style sheet's other references are templates, such as "{@id}.xml", and are relative to the page that it
	// makes.
	m.isXSLT = m.isXSLT || m.isXML && t.get("xmlns:xsl") != ""
	if m.isXSLT {
		if a, ok := t.find("href"); ok && (t.name == "xsl:import" || t.name == "xsl:include") {
			m.attribute(t, a, Resource)
		}
		return
	}
	if t.name == "a" {
		m.anchor = -1
	}
	if m.inForm || t.name == "form" {
		m.formControl(t)
	}
	if len(t.attributes) == 0 && t.name != "script" && t.name != "form" {
		return
	}
	known, before := addressAttributes[t.name], len(m.found)
	isModule := t.name == "script" && scriptType(t) == "module"
	for _, a := range t.attributes {
		kind, isAddress := known[a.name]
		switch {
		case isAddress && isModule:
			m.addressAttribute(t, a, ModuleScript)
		case isAddress:
			m.addressAttribute(t, a, kind)
		case a.name == "background":
			m.attribute(t, a, Resource)
		case a.name == "srcset" || a.name == "imagesrcset":
			m.keeping(t, a, m.srcset)
		case a.name == "style" || m.foreign > 0 && slices.Contains(paintAttributes, a.name):
			m.css(t.value(a))
		case a.name == "srcdoc" && m.depth < maxNesting:
			inner := t.value(a)
			inner.depth++
			m.html(inner)
		case a.name == "integrity" || a.name == "crossorigin" || a.name == "ping" || a.name == "csp":
			m.replace(t.region, a.start, a.end, forDetach, "")
			m.keepLast(t, a, "%s")
		case strings.HasPrefix(a.name, "on") && len(a.name) > 4:
			m.replace(t.region, a.start, a.end, forNoScripts, "")
			m.script(t.value(a))
		case strings.HasPrefix(a.name, "data-") || a.name == "value" && t.name == "option":
			m.guessList(string(t.value(a).text))
		}
	}
	if len(m.found) > before && len(t.attributes) > 1 && asksFirst(t) {
		m.markConfirmed(before)
	}
	m.special(t)
}

func (m *markup) addressAttribute(t *tag, a attribute, kind Kind) {
	value := t.value(a)
	scheme, _, hasScheme := bytes.Cut(value.text, []byte(":"))
	if hasScheme && bytes.EqualFold(bytes.TrimLeft(scheme, " \t\n\f\r"), []byte("javascript")) {
		m.replace(t.region, a.start, a.end, forNoScripts, "")
		m.script(percentDecoded(value.slice(len(scheme)+1, len(value.text))))
		return
	}
	if t.name == "a" {
		m.anchor = len(m.found)
	}
	m.attribute(t, a, kind)
	if kind == Link {
		m.found[len(m.found)-1].NoFollow = strings.Contains(t.keyword("rel"), "nofollow")
	}
}

// attribute records that an attribute's whole value is an address.
func (m *markup) attribute(t *tag, a attribute, kind Kind) {
	m.keeping(t, a, func(value region) { m.address(value, kind) })
}

func (s *scanner) address(r region, kind Kind) { s.ref(r, string(r.text), kind) }

// special handles the elements whose attributes depend on each other.
func (m *markup) special(t *tag) {
	switch t.name {
	case "base":
		m.base(t)
	case "meta":
		m.meta(t)
	case "link":
		m.link(t)
	case "applet":
		m.applet(t)
		m.needs("Java")
	case "object":
		m.applet(t)
		m.notePlugin(t, t.get("data"))
	case "embed", "bgsound":
		m.notePlugin(t, t.get("src"))
	case "param":
		if a, ok := t.find("value"); ok && (slices.Contains(fileParameters, t.keyword("name")) ||
			t.keyword("valuetype") == "ref") {
			m.attribute(t, a, Resource)
			m.notePlugin(t, t.get("value"))
		} else if t.keyword("name") == "flashvars" {
			m.guessNames(t.get("value"))
		} else {
			m.guessList(t.get("value"))
		}
	case "form":
		m.inOwnForm = t.get("action") == "" && t.keyword("method") != "post"
	case "input":
		kind := t.keyword("type")
		if m.inOwnForm && t.has("name") && (kind == "" || kind == "text" || kind == "search") {
			m.inOwnForm = false
			m.fixedRef(m.source.URL, Action, "")
		}
	case "img":
		if m.anchor >= 0 && t.has("ismap") && !t.has("usemap") {
			a, _ := t.find("ismap")
			m.found[m.anchor].Kind, m.found[m.anchor].Picture = ServerMap, t.get("src")
			m.replace(t.region, a.start, a.end, forClientMap, "")
			m.edits[len(m.edits)-1].ref = m.anchor
		}
	case "script":
		if strings.Contains(t.keyword("language")+t.keyword("type"), "vbs") {
			m.needs("Internet Explorer's VBScript")
		}
		switch scriptType(t) {
		case mediatype.Script, "module":
			m.scripted = true
		case "importmap":
			a, _ := t.find("type")
			m.replace(t.region, a.start, a.end, forStandIns, `type="text/plain"`)
			m.keepLast(t, a, `type="text/plain" %s`)
		}
	}
}

func (m *markup) base(t *tag) {
	a, ok := t.find("href")
	if !ok {
		return
	}
	if href := t.get("href"); !m.sawBase && m.depth == 0 && len(href) <= maxBase {
		m.sawBase, m.baseHref = true, href
	}
	if len(t.attributes) == 1 && !m.isXML { // in XML an end tag may follow
		m.replace(t.region, 0, len(t.text), forDetach, "")
		m.keepLast(t, a, "<base %s>")
	} else {
		m.replace(t.region, a.start, a.end, forDetach, "")
		m.keepLast(t, a, "%s")
	}
}

func (m *markup) meta(t *tag) {
	declared := t.get("charset")
	if t.keyword("name") == "robots" {
		m.robots += t.get("content")
	}
	isPreview := func(attribute string) bool { return slices.Contains(previewPictures, t.keyword(attribute)) }
	if t.get("content") != "" && (isPreview("property") || isPreview("name") || isPreview("itemprop")) {
		a, _ := t.find("content")
		m.address(t.value(a), Resource)
	}
	switch t.keyword("http-equiv") {
	case "content-type":
		if match := charsetParameter.FindStringSubmatch(t.get("content")); match != nil {
			declared = match[1]
		}
	case "content-security-policy":
		a, _ := t.find("http-equiv")
		m.replace(t.region, a.start, a.end, forDetach, `name="original-policy"`)
	case "refresh":
		a, _ := t.find("content")
		value := t.value(a)
		match := refreshSyntax.FindSubmatchIndex(value.text)
		for i := 4; i < len(match); i += 2 {
			if match[i] >= 0 {
				m.address(value.slice(match[i], match[i+1]), Link)
			}
		}
	}
	if m.declaredCharset == "" && !m.isXML && m.depth == 0 {
		m.declaredCharset = declared
	}
}

func (m *markup) link(t *tag) {
	a, ok := t.find("href")
	switch rel := t.keyword("rel"); {
	case !ok || containsAny(rel, hostRelations):
	case rel == "modulepreload":
		m.attribute(t, a, ModuleScript)
	case containsAny(rel, resourceRelations):
		m.attribute(t, a, Resource)
		media := t.keyword("media")
		m.found[len(m.found)-1].IsScreenSheet = rel == "stylesheet" &&
			(media == "" || media == "all" || strings.HasPrefix(media, "screen"))
	default:
		m.attribute(t, a, Link)
		ref := &m.found[len(m.found)-1]
		ref.NoFollow = rel != "next" && rel != "prev"
	}
}

func containsAny(s string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// applet finds the files below a codebase. Their names stay, and the codebase is what moves.
func (m *markup) applet(t *tag) {
	codebase := t.get("codebase")
	if strings.Contains(codebase, ".cab") || len(codebase) > maxBase { // a .cab is where ActiveX fetched its installer
		codebase = ""
	}
	if codebase != "" {
		codebase = strings.TrimSuffix(codebase, "/") + "/"
		a, _ := t.find("codebase")
		m.ref(t.value(a), codebase, Mention)
		m.fixedRef(t.get("data"), Guess, codebase)
	}
	archives := strings.FieldsFunc(t.get("archive"), func(r rune) bool { return r == ',' || r == ' ' })
	for _, archive := range archives {
		m.fixedRef(archive, Resource, codebase)
	}
	code := t.get("code")
	if class, ok := strings.CutPrefix(t.get("classid"), "java:"); ok {
		code = class
	}
	if code == "" {
		return
	}
	if ext := path.Ext(code); ext == ".class" || mediatype.ByExtension(ext) == "" {
		code = strings.ReplaceAll(strings.TrimSuffix(code, ".class"), ".", "/") + ".class"
	}
	if len(archives) > 0 { // the class is probably inside one
		m.fixedRef(code, Guess, codebase)
	} else {
		m.fixedRef(code, Resource, codebase)
	}
}

// srcset splits a list of candidates as the HTML standard does: an address runs
// to the next space, so it may have commas of its own.
func (s *scanner) srcset(r region) {
	b := r.text
	for i := 0; i < len(b); {
		if isSpace(b[i]) || b[i] == ',' {
			i++
			continue
		}
		start := i
		for i < len(b) && !isSpace(b[i]) {
			i++
		}
		end := start + len(bytes.TrimRight(b[start:i], ","))
		s.address(r.slice(start, end), Resource)
		if end == i {
			for i < len(b) && b[i] != ',' {
				i++
			}
		}
	}
}

func percentDecoded(r region) region {
	return r.quotedBy(func(s string) string { return strings.ReplaceAll(s, "%", "%25") }).
		unquoted('%', func(b []byte) (string, int) {
			if len(b) >= 3 {
				if c, err := strconv.ParseUint(string(b[1:3]), 16, 8); err == nil {
					return string([]byte{byte(c)}), 3
				}
			}
			return "", 0
		})
}
