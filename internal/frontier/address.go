package frontier

import (
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// An address is a key, taken apart.
type address struct {
	weburl.Parts
	key string
	// pairs are its parameters, each like "sort=date".
	pairs []string
}

func parse(key string) address {
	p := weburl.Split(key)
	separator := '&'
	if !strings.ContainsRune(p.Query, '&') { // beside an "&", as in ?id=7&show=grid;dark, a ";" is part of a value
		separator = ';'
	}
	pairs := strings.FieldsFunc(strings.TrimPrefix(p.Query, "?"), func(r rune) bool { return r == separator })
	return address{Parts: p, key: key, pairs: pairs}
}

// place returns the address up to its query.
func (a address) place() string { return a.key[:len(a.key)-len(a.Query)] }

func nameOf(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	return name
}

// namesOf returns the names of some parameters as a user sees them, such as "?reply&topic". A bare value is a "*".
func namesOf(pairs []string) string {
	var names []string
	for _, pair := range pairs {
		name := nameOf(pair)
		if name == pair && (hasDigit(name) || len(pairs) == 1) {
			name = "*"
		}
		names = append(names, withoutDigits(name)) // as in "filter[12]"
	}
	if names == nil {
		return ""
	}
	slices.Sort(names)
	return "?" + strings.Join(slices.Compact(names), "&")
}

// inOrder returns what a key shares with those that differ only in the order of their parameters.
// The values of one name keep their order, which may well matter.
func inOrder(key string) string {
	place, query, _ := strings.Cut(key, "?")
	if !strings.Contains(query, "&") {
		return key
	}
	pairs := strings.Split(query, "&")
	slices.SortStableFunc(pairs, func(a, b string) int { return strings.Compare(nameOf(a), nameOf(b)) })
	return place + "?" + strings.Join(pairs, "&")
}

// sections are the first segments of paths, with the first few names that have been seen below each.
// One with a list below it is a part of the site, as in /forum/7.
// One without may be any post's name, as in /my-post/feed.
type sections map[string][]string

func (s sections) note(a address) {
	first, rest, _ := strings.Cut(strings.TrimPrefix(a.Path, "/"), "/")
	second, _, _ := strings.Cut(rest, "/")
	if below := s[a.Host+"/"+first]; second != "" && len(below) < aList && !slices.Contains(below, second) {
		s[a.Host+"/"+first] = append(below, second)
	}
}

// patternOf returns the shape of an address's path as a user sees it, such as "/forum/*" or "/wiki/Talk:*".
func (s sections) patternOf(a address) string {
	pattern, rest := "/", strings.TrimPrefix(a.Path, "/")
	first, below, _ := strings.Cut(rest, "/")
	isScript := strings.Contains(first, ".") && (below != "" || a.Query != "" && !strings.Contains(first, ".htm"))
	if isScript || len(s[a.Host+"/"+first]) == aList && !hasDigit(first) {
		pattern, rest = "/"+first, below
		if rest != "" {
			pattern += "/"
		}
	}
	if rest == "" {
		return pattern
	}
	next, _, _ := strings.Cut(rest, "/")
	return pattern + next[:strings.IndexByte(next, ':')+1] + "*"
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func hasDigit(s string) bool { return strings.ContainsFunc(s, isDigit) }

func withoutDigits(s string) string {
	return strings.Join(strings.FieldsFunc(s, isDigit), "")
}
