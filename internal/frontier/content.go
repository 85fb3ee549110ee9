package frontier

import (
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/terms"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Content is what a page holds, as hashes.
type Content struct {
	Lines []Line `json:"lines,omitempty"`
	// Files are the pictures, frames and downloads that it has, or the digest of what is no page.
	Files []uint32 `json:"files,omitempty"`
	// Words are only known of a page that has views, or is one.
	Words []uint32 `json:"words,omitempty"`
	// Source is a hash of its bytes, if no script adds to them.
	Source uint32 `json:"source,omitempty"`
	// Ways is a hash of where it leads.
	Ways uint32 `json:"ways,omitempty"`
}

// A Line is a piece of text between two tags.
type Line struct {
	// Exact is the hash of all of it but any time of day.
	Exact uint32 `json:"e"`
	// News leaves out what any page of an endless series would have: years, and the parts of its own address.
	News uint32 `json:"n"`
	// Form leaves out all numbers too, so "Made in 0.02 s" and "Made in 0.31 s" have one form.
	// It is 0 for a bare number.
	Form uint32 `json:"f"`
}

func (c Content) isEmpty() bool { return len(c.Lines)+len(c.Files) == 0 }

// Text is a page as it was read.
type Text struct {
	Key   string
	Lines []string
	// Files are the addresses of its pictures, frames and downloads.
	Files []string
	// Links are the addresses of its other links, and Labels their texts.
	Links, Labels []string
}

// ContentOf sums a page up.
func ContentOf(t Text) Content {
	own := parse(t.Key)
	parts := partsOf(own)
	// The numbers of a pager's links go on for as long as the pager does.
	isNoNumber := func(label string) bool { return label == "" || withoutDigits(label) != "" }
	pagers := slices.DeleteFunc(slices.Clone(t.Labels), isNoNumber)
	slices.Sort(pagers)
	c := Content{Lines: make([]Line, 0, len(t.Lines))}
	for _, text := range t.Lines {
		line := lineOf(text, parts)
		if _, isPager := slices.BinarySearch(pagers, text); isPager {
			line.News = 0
		}
		c.Lines = append(c.Lines, line)
	}
	for _, file := range t.Files {
		c.Files = append(c.Files, weburl.Hash(file))
	}
	var hasViews bool
	c.Ways, hasViews = waysOf(own, t.Links)
	if hasViews || own.Query != "" {
		c.Words = wordsOf(t.Lines, parts)
	}
	return c
}

// waysOf hashes where a page's links lead, and reports whether any is to a view of it. A query counts only in a list,
// such as show.php?id=1, 2 and 3: other links may merely hand on where the reader came from.
func waysOf(own address, links []string) (ways uint32, hasViews bool) {
	queries := map[string]int{}
	for _, link := range links {
		if place, _, hasQuery := strings.Cut(link, "?"); hasQuery {
			queries[place]++
		}
	}
	for _, link := range links {
		place, _, _ := strings.Cut(link, "?")
		if place != own.place() {
			ways += weburl.Hash(place)
		}
		if queries[place] < aList {
			continue
		}
		for _, pair := range parse(link).pairs {
			if !slices.Contains(own.pairs, pair) {
				ways += weburl.Hash(pair)
			}
		}
	}
	return ways, queries[own.place()] > 0
}

// partsOf returns the words and numbers of an address, without zeros in front.
func partsOf(a address) (parts []string) {
	for run := range runsOf(weburl.Unescape(a.Path + a.Query)) {
		parts = append(parts, strings.TrimLeft(run.text, "0"))
	}
	return parts
}

func isAmong(parts []string, word string) bool {
	word = strings.TrimLeft(word, "0")
	isSame := func(part string) bool { return len(part) == len(word) && strings.EqualFold(part, word) }
	return slices.ContainsFunc(parts, isSame)
}

func isYear(word string) bool {
	return len(word) == 4 && (word[:2] == "19" || word[:2] == "20") && isDigit(rune(word[2])) && isDigit(rune(word[3]))
}

func lineOf(text string, ownParts []string) (line Line) {
	const prime = 16777619
	for run := range runsOf(text) {
		if run.isClock {
			continue
		}
		line.Exact = line.Exact*prime + run.hash
		if isYear(run.text) || isAmong(ownParts, run.text) {
			continue
		}
		line.News = line.News*prime + run.hash
		if !run.hasDigit {
			line.Form = line.Form*prime + run.hash
		}
	}
	return line
}

func wordsOf(lines, ownParts []string) (words []uint32) {
	for _, text := range lines {
		if isMeasure(text) {
			continue
		}
		for word := range terms.Of(text) {
			if !isYear(word) && !isAmong(ownParts, word) {
				words = append(words, weburl.Hash(word))
			}
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}
