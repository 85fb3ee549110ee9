// Package glob matches the patterns that users type for addresses and file names.
// Unlike a shell's, * runs across slashes, and brackets are plain text, since queries are full of them.
package glob

import (
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Match reports whether all of text matches pattern, where * is any run of bytes and ? is any one.
func Match(pattern, text string) bool {
	p := 0
	t := 0
	star := -1
	resume := 0
	for t < len(text) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume = p, t
			p++
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == text[t]):
			p++
			t++
		case star >= 0:
			resume++
			p, t = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

// MatchAddress matches a resolved address, with or without its query, escaped or not.
// A pattern that starts with a slash is for the path, and one with a scheme for the
// whole address. Any other may begin after any slash. A trailing slash takes in all below it.
func MatchAddress(pattern, address string) bool {
	p := weburl.Split(address)
	if strings.HasSuffix(pattern, "/") {
		pattern += "*"
	}
	text := p.Origin() + p.Path
	switch {
	case strings.HasPrefix(pattern, "/"):
		text = p.Path
	case !strings.Contains(pattern, "://") && !strings.HasPrefix(pattern, "*"):
		pattern = "*/" + pattern
	}
	pattern, text = weburl.Unescape(pattern), weburl.Unescape(text)
	return Match(pattern, text) || p.Query != "" && Match(pattern, text+weburl.Unescape(p.Query))
}

// Addresses are patterns for [MatchAddress].
type Addresses []string

// Match reports whether any of the patterns matches an address.
func (a Addresses) Match(address string) bool {
	return slices.ContainsFunc(a, func(pattern string) bool { return MatchAddress(pattern, address) })
}
