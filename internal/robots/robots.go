// Package robots reads robots.txt as RFC 9309 defines it, with Crawl-delay and Sitemap.
package robots

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// MaxSize is how much of a file is read. The RFC asks for at least 500 KiB.
const MaxSize = 512 << 10

// File is what a robots.txt says to one crawler. The zero File allows everything.
type File struct {
	Delay    time.Duration
	Sitemaps []string
	rules    []rule
}

type rule struct {
	allow    bool
	length   int
	pieces   []string // the text between the stars
	anchored bool
}

var productToken = regexp.MustCompile(`^[A-Za-z_-]*`)

// Parse reads a file for the crawler with a product token. It skips lines that it cannot read.
func Parse(text, agent string) File {
	var named, anyone File
	var sitemaps []string
	var isNamed, forUs, forAnyone, inRules bool
	for _, b := range []string{"\xef", "\xbb", "\xbf"} { // a byte order mark, even one cut short
		text = strings.TrimPrefix(text, b)
	}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, ":")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		switch key {
		case "user-agent":
			if inRules {
				forUs, forAnyone, inRules = false, false, false
			}
			forAnyone = forAnyone || value == "*" || strings.HasPrefix(value, "* ")
			forUs = forUs || value != "" && strings.EqualFold(productToken.FindString(value), agent)
			isNamed = isNamed || forUs
		case "sitemap":
			if value != "" {
				sitemaps = append(sitemaps, value)
			}
		case "allow", "disallow", "crawl-delay":
			inRules = true
			if forUs {
				named.add(key, value)
			}
			if forAnyone {
				anyone.add(key, value)
			}
		}
	}
	if !isNamed {
		named = anyone
	}
	named.Sitemaps = sitemaps
	return named
}

func (f *File) add(key, value string) {
	if key == "crawl-delay" {
		if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
			f.Delay = time.Duration(min(seconds, 86400) * float64(time.Second))
		}
		return
	}
	if value == "" {
		return
	}
	pattern, anchored := strings.CutSuffix(value, "$")
	r := rule{allow: key == "allow", anchored: anchored, length: len(value) - len(pattern) + len(canonical(pattern))}
	for piece := range strings.SplitSeq(pattern, "*") {
		r.pieces = append(r.pieces, canonical(piece))
	}
	f.rules = append(f.rules, r)
}

// canonical gives a rule's text and a path the one spelling in which they are compared.
func canonical(text string) string {
	var escaped strings.Builder
	for i := range len(text) {
		if c := text[i]; c <= ' ' || c > '~' {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return weburl.FoldEscapes(escaped.String(), "*$")
}

// Allows reports whether a path, with its query, may be fetched. The longest rule wins, and Allow wins a tie.
func (f File) Allows(path string) bool {
	if path == "/robots.txt" {
		return true
	}
	path = canonical(path)
	best := rule{allow: true, length: -1}
	for _, r := range f.rules {
		if (r.length > best.length || r.length == best.length && r.allow) && r.matches(path) {
			best = r
		}
	}
	return best.allow
}

func (r rule) matches(path string) bool {
	rest, ok := strings.CutPrefix(path, r.pieces[0])
	for i, piece := range r.pieces[1:] {
		if !ok {
			return false
		}
		if r.anchored && i == len(r.pieces)-2 {
			return strings.HasSuffix(rest, piece)
		}
		_, rest, ok = strings.Cut(rest, piece)
	}
	return ok && (!r.anchored || rest == "")
}
