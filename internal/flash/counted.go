package flash

// This file finds the names that a movie puts together from a stem, a number and an extension.

import (
	"regexp"
	"slices"
)

const (
	// A compiler lists strings as the code first uses them,
	// so only a counter's name or two lie between stem and extension.
	stemReach = 3
	// mostCounted bounds the requests that one movie can cause with names that are no files.
	mostCounted = 60
)

var (
	stem      = regexp.MustCompile(`^[\w./-]{1,100}$`)
	extension = regexp.MustCompile(`(?i)^\.(jpe?g|png|gif|swf|flv|mp3|mp4|xml|txt)$`)
)

// noteCounting takes a movie's next string.
func (m *Movie) noteCounting(text []byte) {
	if !stem.Match(text) {
		return
	}
	if !extension.Match(text) {
		m.recent = append(m.recent[max(0, len(m.recent)+1-stemReach):], string(text))
		return
	}
	for _, start := range m.recent {
		for _, first := range []string{"0", "1", "01"} {
			name := start + first + string(text)
			if len(m.Counted) < mostCounted && !slices.Contains(m.Counted, name) {
				m.Counted = append(m.Counted, name)
			}
		}
	}
}
