package offline

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/rewrite"
)

// sprites are the SVG files that a page draws from with <use>. On file:// a
// browser loads none, so they are written into the page, out of sight.
type sprites struct {
	page    []byte
	renamed map[*record]map[string]string // the IDs that had to change
	inlined strings.Builder
}

var (
	idAttribute = regexp.MustCompile(`(\sid\s*=\s*["'])([^"']+)`)
	idReference = regexp.MustCompile(`(href\s*=\s*["']#|url\(\s*["']?#)([^"')]+)`)
)

// inlineSprite adds a sprite to the page if it is not there yet, and returns the ID that a symbol has there.
func (d *document) inlineSprite(sprite *record, id string) (string, bool) {
	s := &d.sprites
	if s.renamed[sprite] == nil {
		body, ok := d.bodyOf(sprite, d.site.options.MaxParseSize)
		if !ok || sprite.Type != mediatype.SVG {
			return "", false
		}
		renamed := map[string]string{}
		if s.renamed == nil {
			s.renamed = map[*record]map[string]string{}
		}
		s.renamed[sprite] = renamed // before rewriting, since sprites may use each other
		body = rewrite.Parse(body, rewrite.Source{URL: sprite.Key, ContentType: sprite.Type}).Rewrite(rewrite.Plan{Map: d.localText, NoScripts: true})
		s.add(body[max(0, bytes.Index(body, []byte("<svg"))):], renamed)
	}
	if renamed, ok := s.renamed[sprite][id]; ok {
		return renamed, true
	}
	return id, true
}

func (s *sprites) add(svg []byte, renamed map[string]string) {
	taken := map[string]bool{}
	for _, match := range idAttribute.FindAllStringSubmatch(string(s.page)+s.inlined.String(), -1) {
		taken[match[2]] = true
	}
	for _, match := range idAttribute.FindAllSubmatch(svg, -1) {
		if id := string(match[2]); taken[id] {
			renamed[id] = fmt.Sprintf("%s-sprite%d", id, len(s.renamed))
		}
	}
	for _, pattern := range []*regexp.Regexp{idAttribute, idReference} {
		svg = pattern.ReplaceAllFunc(svg, func(whole []byte) []byte {
			match := pattern.FindSubmatch(whole)
			if id, ok := renamed[string(match[2])]; ok {
				return []byte(string(match[1]) + id)
			}
			return whole
		})
	}
	for _, r := range string(svg) { // the page may be in any charset
		if r < 0x80 {
			s.inlined.WriteRune(r)
		} else {
			fmt.Fprintf(&s.inlined, "&#%d;", r)
		}
	}
}

func (s *sprites) markup() string {
	if s.inlined.Len() == 0 {
		return ""
	}
	// Not display:none, under which gradients stop working.
	return `<svg xmlns="http://www.w3.org/2000/svg" aria-hidden="true" width="0" height="0" style="position:absolute;overflow:hidden">` + s.inlined.String() + "</svg>"
}
