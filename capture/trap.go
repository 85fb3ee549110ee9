package capture

import (
	"strings"
	"unicode"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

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
	case t.Role.Has(crawl.Linked|crawl.Guess|crawl.Frame|crawl.Popup) &&
		(repeatsIn(p.Path, "/") || repeatsIn(p.Query, "&")):
		const format = "part of the address repeats more than --max-repeats %d times"
		return crawl.LeaveOut(crawl.RuleTrap, format, l.MaxRepeats)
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
		counts[part]++
		if counts[part] > most+2 {
			return true
		}
	}
	for period := 1; period <= 8; period++ {
		run := 0
		for i := period; i < len(parts); i++ {
			// Short numbers repeat in dates and in stores that are laid out by digit.
			if parts[i] != parts[i-period] || period == 1 && strings.Trim(parts[i], "0123456789") == "" {
				run = 0
				continue
			}
			run++
			if run >= period*most {
				return true
			}
		}
	}
	return false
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
