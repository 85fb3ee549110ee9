package verify

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/replay"
	"github.com/sitekeep/sitekeep/internal/terms"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A page may lose this share of its words, which leaves room for a greeting or a tip of the day.
const textTolerance = 0.08

var (
	// Words that a page may take from the current time, such as "monday" or "pm".
	calendarWord = regexp.MustCompile(`^((mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|` +
		`jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(tember)?|oct(ober)?|` +
		`(nov|dec)(ember)?|` +
		`am|pm|st|nd|rd|th|morning|afternoon|evening|night|(second|minute|hour|day)s?)$`)
	addressOrNumber = regexp.MustCompile(`\b(https?|file|blob):\S+|\d+`)
)

// compare returns the ways in which a page does worse in the copy than it did at capture, and whether it lacks most of
// its words.
func (c *Checker) compare(ctx context.Context, page Page, expected, got crawl.Look) (problems []Problem, isBlank bool) {
	add := func(kind, detail string) {
		problems = append(problems, Problem{Kind: kind, Page: page.Path, Detail: detail})
	}
	excused := 0
	failed := got.Failed
	if page.followsLinks { // or else it is frozen, and asks for nothing
		failed = slices.Concat(failed, without(c.dropped(ctx, expected.Failed), failed))
	}
	for _, address := range failed {
		if what, isFault := c.failure(ctx, page, address, expected); isFault {
			add(FailedRequest, what)
		} else {
			excused++
		}
	}
	for _, message := range got.Errors {
		same := func(other string) bool {
			return addressOrNumber.ReplaceAllString(other, "") == addressOrNumber.ReplaceAllString(message, "")
		}
		// A script that was broken at capture may break a line earlier or later, and a request that failed then fails
		// in other words.
		isNew := len(got.Errors) > len(expected.Errors) && !slices.ContainsFunc(expected.Errors, same)
		if isNew && (excused == 0 || !strings.Contains(message, "Failed to fetch")) {
			add(ScriptError, message)
		}
	}
	if more := got.BrokenPictures - expected.BrokenPictures; more > 0 && more > excused-len(expected.Failed) {
		add(BrokenPicture, fmt.Sprintf("%d more than at capture", more))
	}
	if expected.WorkersHeard > 0 && got.WorkersHeard == 0 && got.WorkersSilent > 0 {
		add(SilentWorker, "it answered at capture")
	}
	for _, address := range got.Unplayed {
		if c.isKept(ctx, address) {
			add(UnplayedMovie, address)
		}
	}
	missing, total := missingWords(expected.Text, got.Text)
	if float64(len(missing)) > textTolerance*float64(total) {
		examples := strings.Join(missing[:min(len(missing), 8)], " ")
		add(MissingText, fmt.Sprintf("%d of %d words, such as %q", len(missing), total, examples))
	}
	return problems, 2*len(missing) > total
}

// failure returns what a failed request was for, and whether it is a fault of the copy's.
func (c *Checker) failure(
	ctx context.Context,
	page Page,
	address string,
	expected crawl.Look,
) (what string, isFault bool) {
	// A style names a missing file this way, and only now is that file known to be needed.
	if _, live, isNamed := strings.Cut(address, replay.Missing+"?"); isNamed {
		address = weburl.Unescape(live)
	}
	what = strings.TrimPrefix(weburl.Unescape(address), "file://"+c.absolute(".")+"/")
	return what, !c.isExcused(ctx, page, address, expected)
}

// missingWords returns the words of one text that another lacks, and how many it has in all.
func missingWords(expected, got string) (missing []string, total int) {
	present := map[string]int{}
	for _, word := range words(got) {
		present[word]++
	}
	all := words(expected)
	for _, word := range all {
		present[word]--
		if present[word] < 0 && !calendarWord.MatchString(word) {
			missing = append(missing, word)
		}
	}
	return missing, len(all)
}

// words returns the terms of a text without its numbers, which change with the time and with each visit.
func words(text string) []string {
	withoutNumbers := strings.Join(strings.FieldsFunc(text, unicode.IsNumber), " ")
	return slices.Collect(terms.Of(withoutNumbers))
}

func placeOf(address string) string { return weburl.NewRequestKey("", address, nil).Place() }
