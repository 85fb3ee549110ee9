// Package template tells how the pages of one template differ in what they ask of a browser. It does no I/O.
package template

import (
	"maps"
	"regexp"
	"slices"
)

var (
	number = regexp.MustCompile(`\d+`)
	// A string with other characters than those of a plain name stays, since escaping them is what may go wrong.
	literal = regexp.MustCompile(`\d+|'[\w.-]*'|"[\w.-]*"`)
)

// ConstructsOf returns hashes of what a page asks of a browser: its tags, its attributes, its inline scripts without
// their numbers and names, and the classes that they or the site's scripts name. Pages that differ only in their text,
// or as show(7) does from show(8), have the same. The hashes hold only within one process.
func ConstructsOf(page []byte, site Words) []uint64 {
	features, own := map[feature]bool{}, Words{}
	for f := range featuresOf(page) {
		if f.sort != anID && f.sort != aScriptAddress {
			features[f] = true
		}
		if f.sort == aScript && f.name == "" {
			own.Add(f.value)
		}
	}
	constructs := map[uint64]bool{}
	for f := range features {
		if f.sort == aClass {
			named := slices.DeleteFunc(
				wordsOfClass(f.name),
				func(word uint64) bool { return !site[word] && !own[word] },
			)
			if len(named) == 0 {
				continue
				// "post-417" and "post-418" are both just "post"
			} else if isGenerated(f.name) && named[0] != hash(f.name) {
				constructs[named[0]] = true
				continue
			}
		}
		f.name = number.ReplaceAllString(f.name, "")
		switch {
		case f.sort == aScript:
			f.value = literal.ReplaceAllString(f.value, "")
		case f.name != "rel" && f.name != "type":
			f.value = ""
		}
		constructs[f.hash()] = true
	}
	return slices.Collect(maps.Keys(constructs))
}

var stem = regexp.MustCompile(`[a-zA-Z\d_-]+(\.[a-zA-Z\d]+$)?`)

// ConstructOfRequest returns a hash that is the same for requests in one role and folder whose names differ only in
// letters and digits.
func ConstructOfRequest(role, folder, name, query string) uint64 {
	return hash(role + " " + number.ReplaceAllString(folder, "") + stem.ReplaceAllString(name,
		"_$1") + stem.ReplaceAllString(query, "_"))
}
