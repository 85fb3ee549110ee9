// Package shell writes and reads the words of a command line as a person would type them.
package shell

import (
	"regexp"
	"runtime"
	"strings"
)

var needsNoQuotes = regexp.MustCompile(`^[\w./:=+-][\w./:=+@-]*$`).MatchString

// Quote keeps a word whole in a POSIX shell or, on Windows, in PowerShell.
func Quote(word string) string {
	switch {
	case needsNoQuotes(word):
		return word
	case runtime.GOOS == "windows":
		return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’").Replace(word) + "'"
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

var (
	word   = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\S)+`)
	quotes = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
)

// Split returns the words of a line, in which quotes keep spaces. Nothing is expanded, and a backslash is a character
// like any other.
func Split(line string) []string {
	words := word.FindAllString(line, -1)
	for i := range words {
		words[i] = quotes.ReplaceAllString(words[i], "$1$2")
	}
	return words
}
