package frontier

import (
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"
)

// A run is letters and digits in a row.
// Every line of every page is cut into runs, so this does no more than hash bytes.
type run struct {
	text     string
	hash     uint32
	hasDigit bool
	// isClock says that it is part of something that differs in each answer: "10:42:07", or "took 0.03 s".
	isClock bool
}

var measure = regexp.MustCompile(`\d:\d\d:\d\d|\d ?ms\b|\d[.,]\d+ ?(s|secs?|seconds)\b`)

// isMeasure reports whether a text tells the time to the second, or how long something took.
func isMeasure(text string) bool {
	if len(text) >= longestMeasure {
		return false
	}
	for i := range len(text) - 2 { // a quick look first, since the pattern is slow and most numbers are no measure
		if !isDigit(rune(text[i])) {
			continue
		}
		rest := text[i+1:]
		goesOn := strings.IndexByte(":.,", rest[0]) >= 0 && isDigit(rune(rest[1]))
		if goesOn || strings.HasPrefix(rest, "ms") || strings.HasPrefix(rest, " ms") {
			return measure.MatchString(text)
		}
	}
	return false
}

// longestMeasure keeps the numbers of a paragraph that happens to name a time.
const longestMeasure = 120

func runsOf(text string) iter.Seq[run] {
	const offset, prime = 2166136261, 16777619
	return func(yield func(run) bool) {
		hasClock := isMeasure(text)
		for start := 0; start < len(text); start++ {
			r, end := run{hash: offset}, start
			for ; end < len(text) && isInRun(text[end]); end++ {
				r.hash = (r.hash ^ uint32(text[end])) * prime
				r.hasDigit = r.hasDigit || isDigit(rune(text[end]))
			}
			r.text = text[start:end]
			r.isClock = hasClock && r.hasDigit
			if end > start && !yield(r) {
				return
			}
			start = end
		}
	}
}

func isInRun(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(rune(c)) || c >= utf8.RuneSelf
}
