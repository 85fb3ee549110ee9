// Package plaintext gives the text that a reader sees in a page, laid out for reading.
package plaintext

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
)

// breaks is the number of line breaks that an element puts around itself.
var breaks = map[string]int{
	"p":          2,
	"h1":         2,
	"h2":         2,
	"h3":         2,
	"h4":         2,
	"h5":         2,
	"h6":         2,
	"pre":        2,
	"table":      2,
	"blockquote": 2,
	"dl":         2,
	"hr":         2,
	"div":        1,
	"ul":         1,
	"ol":         1,
	"li":         1,
	"tr":         1,
	"dt":         1,
	"dd":         1,
	"section":    1,
	"article":    1,
	"header":     1,
	"footer":     1,
	"nav":        1,
	"aside":      1,
	"main":       1,
	"form":       1,
	"center":     1,
	"address":    1,
	"figure":     1,
	"figcaption": 1,
	"caption":    1,
	"details":    1,
	"summary":    1,
	"fieldset":   1,
	"option":     1,
}

var (
	unseen = map[string]bool{
		"head":     true,
		"script":   true,
		"style":    true,
		"template": true,
		"noscript": true,
		"noframes": true,
		"noembed":  true,
		"iframe":   true,
	}
	hiddenStyle = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)
)

// Of returns a page's text. It knows hidden attributes and inline styles, but not style sheets.
// Markup that is nested too deeply to parse has none.
func Of(page []byte, contentType string) string {
	root, err := Shown(page, contentType)
	if err != nil {
		return ""
	}
	var w writer
	w.node(root)
	return strings.TrimLeft(w.out.String(), "\ufeff\n") + "\n"
}

// Shown returns a page without what is hidden, and with a space after each control, so that the names of two tabs do
// not make one word.
func Shown(page []byte, contentType string) (*html.Node, error) {
	decoded, err := charset.NewReader(bytes.NewReader(page), contentType)
	if err != nil {
		return nil, err
	}
	root, err := html.Parse(decoded)
	if err != nil {
		return nil, err
	}
	for _, n := range slices.Collect(root.Descendants()) {
		isTab := slices.Contains(n.Attr, html.Attribute{Key: "role", Val: "tab"})
		if n.Type == html.CommentNode || n.Type == html.ElementNode && isHidden(n) {
			n.Parent.RemoveChild(n)
		} else if isTab || n.DataAtom == atom.Button || n.DataAtom == atom.Label {
			n.Parent.InsertBefore(&html.Node{Type: html.TextNode, Data: " "}, n.NextSibling)
		}
	}
	return root, nil
}

type writer struct {
	out       strings.Builder
	newlines  int    // owed before the next text
	gap       string // owed instead, if no line break is
	marker    string // of a list item that has had no text yet
	lists     int    // open lists
	preserved int    // open <pre> elements
}

func (w *writer) node(n *html.Node) {
	if n.Type == html.TextNode {
		w.text(n.Data)
		return
	}
	if w.marker == "" {
		w.newlines = max(w.newlines, breaks[n.Data])
	}
	switch n.Data {
	case "br":
		w.newlines = min(w.newlines+1, 2)
	case "td", "th":
		w.gap = "\t"
	case "li":
		w.marker = cmp.Or(w.marker, "- ")
		defer func() { w.marker = "" }()
	case "ul", "ol":
		w.lists++
		defer func() { w.lists-- }()
	case "pre":
		w.preserved++
		defer func() { w.preserved-- }()
	}
	number := 0
	for child := range n.ChildNodes() {
		if n.Data == "ol" && child.Data == "li" && child.Type == html.ElementNode {
			number++
			w.newlines, w.marker = max(w.newlines, 1), strconv.Itoa(number)+". "
		}
		w.node(child)
	}
	w.newlines = max(w.newlines, breaks[n.Data])
}

func isHidden(n *html.Node) bool {
	hidden := unseen[n.Data]
	for _, a := range n.Attr {
		if a.Key == "shadowrootmode" {
			return false
		}
		hidden = hidden || a.Key == "hidden" || a.Key == "style" && hiddenStyle.MatchString(a.Val)
	}
	return hidden
}

func (w *writer) text(s string) {
	if w.preserved > 0 {
		w.write(s)
		return
	}
	words := strings.Join(strings.Fields(s), " ")
	if w.gap == "" && strings.TrimLeftFunc(s, unicode.IsSpace) != s {
		w.gap = " "
	}
	if words != "" {
		w.write(words)
		if strings.TrimRightFunc(s, unicode.IsSpace) != s {
			w.gap = " "
		}
	}
}

func (w *writer) write(s string) {
	if w.newlines > 0 {
		w.gap = strings.Repeat("\n", w.newlines)
		if w.marker != "" {
			w.gap += strings.Repeat("  ", max(w.lists-1, 0))
		}
	}
	w.out.WriteString(w.gap + w.marker + s)
	w.newlines, w.gap, w.marker = 0, "", ""
}
