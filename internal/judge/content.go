package judge

import (
	"context"
	"encoding/json"
	"errors"
	"hash/fnv"
	"regexp"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/plaintext"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/terms"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// maxRead is the most of a body that is judged. No error page is this long.
const maxRead = 4 << 20

var (
	passwordField = regexp.MustCompile(`(?i)<input[^>]*type\s*=\s*["']?password`)
	// idOrTime finds what a server writes anew in each answer, such as "8f3a-77c1", "10:42:07" or "203.0.113.7".
	idOrTime = regexp.MustCompile(`[\w.:/+=-]*\d[\w.:/+=-]*`)
)

// content is what a document shows.
type content struct {
	title string
	// lines are the pieces of its text, and the addresses of the pictures and frames that it shows.
	lines []line
	// links are the addresses that it leads to.
	links        []string
	asksPassword bool
}

type line struct {
	text      string
	isAddress bool
}

// readContent reads an entry as the browser showed it, or else its source. A body that is lost shows nothing.
func readContent(ctx context.Context, s *store.Store, entry crawl.Entry) (content, error) {
	good := entry.Response.Good()
	source := good.Source(nil)
	digest := good.Digest
	if dom := entry.Shown(); dom != "" {
		digest = dom
		source.ContentType = mediatype.HTML + "; charset=utf-8"
	}
	body, err := readBody(ctx, s, digest)
	if err != nil {
		return content{}, err
	}
	if !mediatype.IsPage(good.Type) {
		return plainContent(body), nil
	}
	c := parseContent(body, source)
	if c.asksPassword && entry.Shown() != "" && entry.Rendering.Look != "" { // an app may keep its form at hand, hidden
		var look crawl.Look
		encoded, err := readBody(ctx, s, entry.Rendering.Look)
		c.asksPassword = json.Unmarshal(encoded, &look) != nil || !look.ShowsNoPassword
		return c, err
	}
	return c, nil
}

func readBody(ctx context.Context, s *store.Store, digest string) ([]byte, error) {
	body, err := crawl.ReadBodyStart(ctx, s, digest, maxRead)
	if errors.Is(err, store.ErrDamaged) {
		return nil, nil
	}
	return body, err
}

func parseContent(body []byte, source rewrite.Source) content {
	source.WantsLines = true
	doc := rewrite.Parse(body, source)
	c := content{title: doc.Title, asksPassword: doc.AsksForText && passwordField.Match(body)}
	for _, text := range doc.Lines {
		c.lines = append(c.lines, line{text: text})
	}
	for _, ref := range doc.Refs {
		isPicture := mediatype.IsImage(mediatype.ByExtension(weburl.Split(ref.URL).Ext()))
		switch {
		case ref.Kind == rewrite.Link:
			c.links = append(c.links, ref.URL)
		case ref.Kind == rewrite.Frame, ref.Kind == rewrite.Resource && isPicture:
			c.lines = append(c.lines, line{text: ref.URL, isAddress: true})
		}
	}
	return c
}

func plainContent(body []byte) content {
	var c content
	for text := range strings.Lines(strings.ToValidUTF8(string(body), "")) {
		text = strings.TrimSpace(text)
		if text != "" {
			c.lines = append(c.lines, line{text: text})
		}
	}
	return c
}

// A phrase is the hash of two words in a row. Single words would not do, since any two texts share many.
type phrase uint64

type phrases map[phrase]bool

// phrasesOf returns the phrases of some lines. All numbers count as one word, so "12 knots" has not gone when the
// page says "15 knots".
func phrasesOf(lines ...line) phrases {
	set := phrases{}
	for _, l := range lines {
		if l.isAddress {
			set[hash(l.text)] = true
			continue
		}
		last, count := "", 0
		for word := range terms.Of(idOrTime.ReplaceAllString(l.text, " 0 ")) {
			count++
			if count > 1 {
				set[hash(last, word)] = true
			}
			last = word
		}
		if count == 1 {
			set[hash(last)] = true
		}
	}
	return set
}

func hash(parts ...string) phrase {
	sum := fnv.New64a()
	for _, part := range parts {
		_, _ = sum.Write([]byte(part + "\x00")) // a hash never fails
	}
	return phrase(sum.Sum64())
}

// countNotIn returns how many of the phrases another set lacks.
func (p phrases) countNotIn(other phrases) (count int) {
	for one := range p {
		if !other[one] {
			count++
		}
	}
	return count
}

// gistOf is [plaintext.Gist] for some lines.
func gistOf(lines []line, address string) phrase {
	var texts, files []string
	for _, l := range lines {
		if l.isAddress {
			files = append(files, l.text)
		} else {
			texts = append(texts, l.text)
		}
	}
	return phrase(plaintext.Gist(texts, files, address))
}

// textOf returns the words of some lines as one text.
func textOf(lines []line) string {
	var texts []string
	for _, l := range lines {
		if !l.isAddress {
			texts = append(texts, l.text)
		}
	}
	return strings.Join(texts, " ")
}

// quoteLength is how many letters of a page are shown to the user.
const quoteLength = 160

// quote returns the start of some lines, to show the user what a page says.
func quote(lines []line) string {
	letters := []rune(textOf(lines))
	if len(letters) <= quoteLength {
		return string(letters)
	}
	return string(letters[:quoteLength]) + "…"
}
