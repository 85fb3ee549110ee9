package weburl

import (
	"hash/fnv"
	"regexp"
	"slices"
	"strings"
)

// The copy's runtime computes the same keys, in internal/replay/runtime/keys.js. A test there holds the two together.
var (
	sessionInPath  = regexp.MustCompile(`(?i);jsessionid=[^/;]*|/\(S\([a-z0-9]{24}\)\)`)
	sessionInQuery = regexp.MustCompile(
		`(?i)^(phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid|_zopeid)=`,
	)
)

// Key returns the string that all spellings of a resolved address share: no
// fragment, no session ID, and escapes folded. It names a resource and is not itself requested.
// Only names that can be nothing else count as session IDs here: ?sid= may name a story.
func Key(address string) string {
	address = WithoutFragment(address)
	if !strings.ContainsAny(address, "%?;(") {
		return address
	}
	p := Split(address)
	path := FoldEscapes(sessionInPath.ReplaceAllString(p.Path, ""), "!$&'()*+,:=@[]")
	return p.Origin() + path + withoutParameters(FoldEscapes(p.Query, ""), sessionInQuery)
}

// Hash is the 32-bit FNV-1a hash, which a page's script can compute without waiting.
func Hash(s string) uint32 {
	h := fnv.New32a()
	_, _ = h.Write([]byte(s))
	return h.Sum32()
}

func withoutParameters(query string, unwanted *regexp.Regexp) string {
	kept := strings.Join(
		slices.DeleteFunc(strings.Split(strings.TrimPrefix(query, "?"), "&"), unwanted.MatchString),
		"&",
	)
	if kept == "" {
		return ""
	}
	return "?" + kept
}

// Settings returns an address once for each parameter, with only that one. Values such as ?theme=dark&size=2 combine
// without end, and there are only so many of them alone.
func Settings(address string) (settings []string) {
	place, query, _ := strings.Cut(WithoutIndex(address), "?")
	for pair := range strings.SplitSeq(strings.ReplaceAll(Unescape(query), ";", "&"), "&") {
		settings = append(settings, place+"?"+pair)
	}
	return settings
}

// WithoutIndex returns /app/?id=7 for /app/index.html?id=7, which is nearly always the same page.
func WithoutIndex(address string) string {
	place, _, _ := strings.Cut(address, "?")
	if folder, isIndex := strings.CutSuffix(place, "/index.html"); isIndex {
		return folder + "/" + address[len(place):]
	}
	return address
}
