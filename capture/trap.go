package capture

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/internal/worth"
)

// dateWords are what differs between two months of an empty calendar.
var dateWords = regexp.MustCompile(`(?i)\d+|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)\w*|\s+`)

// trap returns why a task looks like part of an endless series, or nil.
func trap(l crawl.Limits, t crawl.Task) *crawl.Failure {
	repeatsIn := func(text, separator string) bool { return repeats(strings.Split(text, separator), l.MaxRepeats) }
	switch p := weburl.Split(t.URL); {
	case len(t.URL) > l.MaxURLLength:
		return crawl.LeaveOut(crawl.RuleTrap, "the address is longer than --max-url-length %d", l.MaxURLLength)
	case t.Nesting > l.MaxNesting:
		return crawl.LeaveOut(crawl.RuleTrap, "it is nested deeper than --max-nesting %d", l.MaxNesting)
	case t.Chain > l.MaxChain:
		return crawl.LeaveOut(crawl.RuleChain, "it ends a run of more than --max-chain %d numbered pages", l.MaxChain)
	case t.Echoes > l.MaxChain/50:
		return crawl.LeaveOut(crawl.RuleTrap,
			"it looks like an endless calendar: the %d pages before it differ only in their dates (--max-chain raises this)", t.Echoes)
	case t.Role.Has(crawl.Linked|crawl.Guess|crawl.Frame|crawl.Popup) && (repeatsIn(p.Path, "/") || repeatsIn(p.Query, "&")):
		return crawl.LeaveOut(crawl.RuleTrap, "part of the address repeats more than --max-repeats %d times", l.MaxRepeats)
	}
	return nil
}

// repeats reports whether a run of parts occurs more than most times in a row,
// or one part often anywhere, as when two relative links take turns.
func repeats(parts []string, most int) bool {
	if len(parts) <= most {
		return false
	}
	counts := map[string]int{}
	for _, part := range parts {
		if counts[part]++; counts[part] > most+2 {
			return true
		}
	}
	for period := 1; period <= 8; period++ {
		run := 0
		for i := period; i < len(parts); i++ {
			// Short numbers repeat in dates and in stores that are laid out by digit.
			if parts[i] != parts[i-period] || period == 1 && strings.Trim(parts[i], "0123456789") == "" {
				run = 0
			} else if run++; run >= period*most {
				return true
			}
		}
	}
	return false
}

// A series is the chain of numbered pages that leads to a page, such as ?page=1, ?page=2, ?page=3.
type series struct {
	last  crawl.Task
	shape string
	gist  func() uint32 // a hash of what the page says besides dates
}

func newSeries(last crawl.Task, text func() string) series {
	return series{last, shape(last.URL), sync.OnceValue(func() uint32 {
		return weburl.Hash(dateWords.ReplaceAllString(text(), ""))
	})}
}

// extend counts a link from the last page as part of the series, if it is.
func (s series) extend(t *crawl.Task) {
	if !strings.Contains(s.shape, "#") || shape(t.URL) != s.shape {
		return
	}
	t.Chain = s.last.Chain + 1
	if worth.IsDated(t.URL) {
		if t.Gist = s.gist(); t.Gist == s.last.Gist {
			t.Echoes = s.last.Echoes + 1
		}
	}
}

// shape returns an address with # for each number, and for each token such as a session ID.
func shape(address string) string {
	p := weburl.Split(address)
	out := []byte(p.Host)
	for rest := p.Path + p.Query; rest != ""; {
		end := strings.IndexFunc(rest, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if end < 0 {
			end = len(rest)
		}
		word := rest[:max(end, 1)]
		rest = rest[len(word):]
		if strings.ContainsAny(word, "0123456789") {
			word = "#"
		}
		out = append(out, word...)
	}
	return string(out)
}
