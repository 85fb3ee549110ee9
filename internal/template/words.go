package template

import (
	"regexp"
	"strings"
)

// Words are hashes of the words of scripts, by which they may know a class, an ID or a page.
type Words map[uint64]bool

var word = regexp.MustCompile(`[\w-]+`)

// Add takes those of a script. One that ends in a hyphen, as in "chart-" + n, counts without it too.
func (w Words) Add(script string) {
	for _, found := range word.FindAllString(script, -1) {
		w[hash(found)], w[hash(strings.Trim(found, "-_"))] = true, true
	}
}
