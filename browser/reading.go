package browser

import (
	"bytes"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/match"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

var (
	graphQLField = regexp.MustCompile(`^:(\d+\.)?query$`)
	graphQLQuery = regexp.MustCompile(`^(\s|#.*)*(query\b|\{|fragment\b)`)
	graphQLWrite = regexp.MustCompile(`\b(mutation|subscription)\b`)
	batchMember  = regexp.MustCompile(`^:\d+\.`)
	secretField  = regexp.MustCompile(`(?i)passw|pwd`)
	placeInList  = regexp.MustCompile(
		`(?i)page|offset|start|skip|from|first|limit|length|size|rows|draw|order|sort|[:.?]p$`,
	)
	number = regexp.MustCompile(`^-?\d+$`)
)

// maxRecalled bounds the answers that a page's cursors are looked for in, in bytes.
const maxRecalled = 4 << 20

// readings are what a page has read by POST.
type readings struct {
	atLoad  map[string][]match.Fields // by place
	answers []byte
}

func fieldsOf(req crawl.Request) match.Fields {
	return match.FieldsOf(weburl.NewRequestKey(req.Method, req.URL, req.Body), req.Body)
}

func placeOf(address string) string { return weburl.NewRequestKey("", address, nil).Place() }

// maySend reports whether a request that one of our actions caused is known only to read, or the user has allowed it.
// It needs the lock.
func (l *load) maySend(req crawl.Request) bool {
	switch allowed := l.tab.options.AllowPost; {
	case req.Method == "" || req.Method == http.MethodHead:
		return l.actOfRequest(req) == ""
	case req.Method != http.MethodPost:
		return false
	case allowed != nil && allowed.Match(placeOf(req.URL)):
		return true
	}
	fields := fieldsOf(req)
	if l.actOfRequest(req) != "" || bytes.Contains(req.Body, []byte("; filename=")) ||
		slices.ContainsFunc(slices.Collect(maps.Keys(fields)), secretField.MatchString) {
		return false
	}
	if reads, isGraphQL := readsByGraphQL(fields); isGraphQL {
		return reads
	}
	isScrolling := l.action.gesture == crawl.GestureScroll
	isPagedBy := func(first match.Fields) bool { return l.readings.pages(first, fields, isScrolling) }
	return slices.ContainsFunc(l.readings.atLoad[placeOf(req.URL)], isPagedBy)
}

// readsByGraphQL reports whether every operation of a GraphQL request is a query.
func readsByGraphQL(fields match.Fields) (reads, isGraphQL bool) {
	for name, text := range fields {
		if !graphQLField.MatchString(name) || !strings.Contains(text, "{") {
			continue
		}
		if graphQLWrite.MatchString(text) {
			return false, true
		}
		reads = reads || graphQLQuery.MatchString(text)
	}
	// A batch may also hold an operation that is only named, which could be anything.
	for name := range fields {
		member := batchMember.FindString(name)
		if reads && member != "" && !graphQLQuery.MatchString(fields[member+"query"]) {
			return false, true
		}
	}
	return reads, reads
}

// pages reports whether a request repeats one that the page made at load, for another part of the same list.
// All that may differ is a cursor that an earlier answer gave, or a number. Unless scrolling caused the request, that
// number must be named as a place in a list: {id: 2} after {id: 1} may well be a vote.
func (r *readings) pages(first, next match.Fields, isScrolling bool) bool {
	for name, value := range next {
		before, had := first[name]
		wasEmpty := before == "" || before == "null"
		isCursor := len(value) > 1 && bytes.Contains(r.answers, []byte(`"`+weburl.Unescape(value)+`"`)) &&
			(wasEmpty || len(value) > 7)
		isCount := had && number.MatchString(value) && (number.MatchString(before) || wasEmpty) &&
			(isScrolling || placeInList.MatchString(name))
		if value != before && !isCursor && !isCount {
			return false
		}
	}
	return len(next) >= len(first) && len(next) > 0
}

func (r *readings) noteAnswer(body []byte) {
	r.answers = append(r.answers[max(0, len(r.answers)-maxRecalled):], body...)
}
