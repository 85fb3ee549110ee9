package secret

// This file finds values in a text, in every spelling.

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A replacer reads a text once, however many values it looks for: a site may set a new session cookie with each page.
type replacer struct {
	anchors map[uint32][]anchor // by the four bytes in their middle
	mayBe   [1 << 16]bool       // by slotOf those bytes
	others  []anchor            // too short for that
}

// An anchor is a piece of a value that no escaping changes. Only a text that has it is searched for the value.
type anchor struct {
	text []byte
	*target
	isBase64 bool
}

type target struct {
	*secret
	sought string
	// spellings is nil for a value that has only one.
	spellings *regexp.Regexp
}

const anchorKeySize = 4

func slotOf(key uint32) uint32 { return key * 2654435761 >> 16 }

func (a anchor) middle() int { return (len(a.text) - anchorKeySize) / 2 }

func (r *replacer) add(s *secret, sought string) {
	t := &target{secret: s, sought: sought}
	if run.FindString(sought) != sought {
		t.spellings = spellingsOf(sought)
	}
	r.addAnchor(anchor{longestPart(sought), t, false})
	for _, spelled := range slices.Compact([]string{sought, url.QueryEscape(sought)}) {
		for skip := range 3 { // base64 takes three bytes at a time, and the value may begin at any of them
			rest := spelled[min(skip, len(spelled)):]
			whole := rest[:len(rest)/3*3]
			if piece := longestPart(base64.StdEncoding.EncodeToString([]byte(whole))); len(piece) > 0 {
				r.addAnchor(anchor{piece, t, true})
			}
		}
	}
}

func (r *replacer) addAnchor(a anchor) {
	if len(a.text) < anchorKeySize {
		r.others = append(r.others, a)
		return
	}
	if r.anchors == nil {
		r.anchors = map[uint32][]anchor{}
	}
	key := binary.LittleEndian.Uint32(a.text[a.middle():])
	r.anchors[key] = append(r.anchors[key], a)
	r.mayBe[slotOf(key)] = true
}

func longestPart(value string) []byte {
	parts := append(part.FindAllString(value, -1), "")
	return []byte(slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) }))
}

// spellingsOf matches a value with any of its characters escaped, as addresses, JSON, scripts and HTML escape them.
func spellingsOf(value string) *regexp.Regexp {
	var pattern strings.Builder
	for _, r := range value {
		if r < 0x80 && isAlphanumeric(byte(r)) {
			pattern.WriteRune(r)
			continue
		}
		var inAddress, inScript string
		for _, b := range []byte(string(r)) {
			inAddress += fmt.Sprintf(`%%(?:25)*%02x`, b)
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			inScript += fmt.Sprintf(`\\+u%04x`, unit)
		}
		fmt.Fprintf(&pattern, `(?:(?i:%s|%s|%%%02x|\\x%02[3]x|&#0*%[3]d;|&#x0*%[3]x;|&[a-z]+;)|\\*%s`,
			inAddress, inScript, r, regexp.QuoteMeta(string(r)))
		if r == ' ' {
			pattern.WriteString(`|\+|%2[Bb]`)
		}
		pattern.WriteString(")")
	}
	return regexp.MustCompile(pattern.String())
}

// anchorsIn returns the anchors that a text has, those of the longest values first, since one value may hold another.
func (r *replacer) anchorsIn(text []byte) (found []anchor) {
	note := func(a anchor) {
		isSame := func(other anchor) bool { return other.target == a.target && bytes.Equal(other.text, a.text) }
		if !slices.ContainsFunc(found, isSame) {
			found = append(found, a)
		}
	}
	for i := 0; r.anchors != nil && i+anchorKeySize <= len(text); i++ {
		key := binary.LittleEndian.Uint32(text[i:])
		if !r.mayBe[slotOf(key)] {
			continue
		}
		for _, a := range r.anchors[key] {
			if i >= a.middle() && bytes.HasPrefix(text[i-a.middle():], a.text) {
				note(a)
			}
		}
	}
	for _, a := range r.others {
		if bytes.Contains(text, a.text) {
			note(a)
		}
	}
	slices.SortStableFunc(found, func(a, b anchor) int { return cmp.Compare(len(b.sought), len(a.sought)) })
	return found
}

// replace puts what to returns in place of each value, unless that is "". It never changes the bytes of text.
func (r *replacer) replace(text []byte, to func(s *secret, inBase64 bool) string, inBase64 bool) []byte {
	for _, a := range r.anchorsIn(text) {
		replacement := to(a.secret, inBase64)
		switch {
		case replacement == "":
		case !a.isBase64:
			text = a.replaceIn(text, replacement)
		case !inBase64:
			text = replaceInBase64(text, a.text, func(decoded []byte) []byte { return r.replace(decoded, to, true) })
		}
	}
	return text
}

func (t *target) replaceIn(text []byte, replacement string) []byte {
	spans := spansOf(text, []byte(t.sought))
	if t.spellings != nil {
		spans = t.spellings.FindAllIndex(text, -1)
	}
	if len(t.sought) < minLongToken { // "pass1" is not in "compass12"
		spans = slices.DeleteFunc(spans, func(span []int) bool { return !standsAlone(text, span) })
	}
	return replaceSpans(text, spans, replacement)
}

func spansOf(text, sought []byte) (spans [][]int) {
	for at := 0; ; {
		i := bytes.Index(text[at:], sought)
		if i < 0 {
			return spans
		}
		at += i + len(sought)
		spans = append(spans, []int{at - len(sought), at})
	}
}

func replaceSpans(text []byte, spans [][]int, replacement string) []byte {
	if len(spans) == 0 {
		return text
	}
	var out []byte
	done := 0
	for _, span := range spans {
		out = append(append(out, text[done:span[0]]...), replacement...)
		done = span[1]
	}
	return append(out, text[done:]...)
}

// endsWithEscape matches what ends in a letter or a digit and yet is no part of a word, such as %22 or \n.
var endsWithEscape = regexp.MustCompile(`(%(25)?[[:xdigit:]]{2}|\\[nrt]|\\u[[:xdigit:]]{4}|\\x[[:xdigit:]]{2})$`)

func standsAlone(text []byte, span []int) bool {
	isJoined := func(i int) bool {
		return i > 0 && i < len(text) && isAlphanumeric(text[i-1]) && isAlphanumeric(text[i])
	}
	before := text[max(0, span[0]-len(`\u0000`)):span[0]]
	return !isJoined(span[1]) && (!isJoined(span[0]) || endsWithEscape.Match(before))
}

func isAlphanumeric(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// isInBase64 takes in both alphabets, and the percent sign of an escaped "+", "/" or "=".
func isInBase64(b byte) bool { return isAlphanumeric(b) || strings.IndexByte("+/_-%", b) >= 0 }

// replaceInBase64 decodes each stretch of base64 that has an anchor, changes it, and encodes it as it was.
func replaceInBase64(text, anchor []byte, change func([]byte) []byte) []byte {
	var out []byte
	done := 0
	for _, span := range spansOf(text, anchor) {
		start, end := span[0], span[1]
		if start < done {
			continue
		}
		for start > done && isInBase64(text[start-1]) {
			start--
		}
		for end < len(text) && isInBase64(text[end]) {
			end++
		}
		for end < len(text) && text[end] == '=' {
			end++
		}
		out = append(append(out, text[done:start]...), recode(string(text[start:end]), change)...)
		done = end
	}
	return append(out, text[done:]...)
}

var (
	base64Stretch = regexp.MustCompile(`[\w+/-]+=*`)
	fromURLSafe   = strings.NewReplacer("-", "+", "_", "/")
)

func recode(written string, change func([]byte) []byte) string {
	plain := weburl.Unescape(written)
	recoded := base64Stretch.ReplaceAllStringFunc(plain, func(stretch string) string {
		letters := strings.TrimRight(stretch, "=")
		encoding := base64.RawStdEncoding
		if strings.ContainsAny(letters, "-_") {
			encoding = base64.RawURLEncoding
		}
		if letters != stretch || len(letters)%4 == 0 && encoding == base64.RawStdEncoding {
			encoding = encoding.WithPadding(base64.StdPadding)
		}
		for skip := range min(4, len(letters)) { // what goes before it may be of the same letters, as a path is
			decoded, err := base64.RawStdEncoding.DecodeString(fromURLSafe.Replace(letters[skip:]))
			if changed := change(decoded); err == nil && !bytes.Equal(changed, decoded) {
				return letters[:skip] + encoding.EncodeToString(changed)
			}
		}
		return stretch
	})
	switch {
	case recoded == plain:
		return written
	case plain != written:
		return url.QueryEscape(recoded)
	}
	return recoded
}
