package worth

import (
	"regexp"

	"github.com/sitekeep/sitekeep/internal/terms"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Text is what a page says, as hashes.
type Text struct {
	// Words leaves out those with a digit, such as dates and tokens. It has the addresses of the page's pictures too.
	Words []uint32 `json:"words,omitempty"`
	Lines []Line   `json:"lines,omitempty"`
}

// A Line is a piece of text between two tags.
type Line struct {
	Hash uint32 `json:"h"`
	// Form is the hash of its words alone: "Made in 0.02 s" and "Made in 0.31 s" have one form.
	Form    uint32 `json:"f"`
	HasYear bool   `json:"y,omitempty"`
	// NamesPage says that it has the last number of its page's path, as "Plate 17" has on /plates/17.html.
	NamesPage bool `json:"n,omitempty"`
}

// maxLines bounds what is kept of a huge page.
const maxLines = 4000

var (
	year       = regexp.MustCompile(`^(19|2[01])\d\d$`)
	lastNumber = regexp.MustCompile(`0*(\d+)\D*$`)
)

// TextOf sums up the lines and pictures of the page at a key.
func TextOf(key string, lines, pictures []string) (t Text) {
	own := ""
	if p := weburl.Split(key); p.Query == "" && hasDigit(p.Path) {
		own = lastNumber.FindStringSubmatch(p.Path)[1]
	}
	var recent [2048]uint32 // drops most repeats, for much less than sorting would take
	lines = lines[:min(len(lines), maxLines)]
	t.Lines = make([]Line, 0, len(lines))
	for _, text := range lines {
		line := Line{Hash: weburl.Hash(text)}
		for term := range terms.Of(text) {
			if hasDigit(term) {
				line.HasYear = line.HasYear || len(term) == 4 && year.MatchString(term)
				line.NamesPage = line.NamesPage || term == own
				continue
			}
			word := weburl.Hash(term)
			if line.Form = line.Form*31 + word; recent[word%uint32(len(recent))] != word {
				recent[word%uint32(len(recent))], t.Words = word, append(t.Words, word)
			}
		}
		t.Lines = append(t.Lines, line)
	}
	for _, address := range pictures {
		t.Words = append(t.Words, weburl.Hash(address))
	}
	return t
}

func hasDigit(s string) bool {
	for i := range len(s) {
		if s[i] >= '0' && s[i] <= '9' {
			return true
		}
	}
	return false
}

// gist is the same for two pages that say the same.
func (t Text) gist() (sum uint32) {
	for _, line := range t.Lines {
		sum = sum*31 + line.Hash
	}
	return sum
}

// AreTwins reports whether two pages' lines are the same but for a few short ones, such as "Cancel reply".
func AreTwins(a, b []string) bool {
	counts := map[string]int{}
	for _, line := range a {
		counts[line]++
	}
	for _, line := range b {
		counts[line]--
	}
	differing := 0
	for line, n := range counts {
		if n != 0 {
			differing += 1 + len(line)/40
		}
	}
	return differing <= min(4, len(a)/10)
}
