package weburl

import (
	"regexp"
	"strings"
)

// Spellings returns the addresses that a person may mean by what they typed, the likeliest first.
// It may lack its scheme, or be a path on the site of the address home, if that is not "".
func Spellings(typed, home string) []string {
	candidates := []string{typed, "https://" + typed, "http://" + typed}
	if strings.HasPrefix(typed, "/") && home != "" {
		candidates = []string{Split(home).Origin() + typed}
	}
	var addresses []string
	for _, candidate := range candidates {
		if address, ok := Parse(candidate); ok {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

var typedScheme = regexp.MustCompile(`^[a-zA-Z][\w+.-]*://`)

// WithoutUser drops all that may be a password from text that is to be shown, and need not parse.
// An @ that begins a segment of a path, as in /@ann, is left.
func WithoutUser(text string) string {
	at := strings.LastIndexByte(text, '@')
	scheme := typedScheme.FindString(text)
	if at < 0 ||
		strings.HasSuffix(text[:at], "/") && strings.Count(text, "@") == 1 &&
			!strings.Contains(text[len(scheme):at], ":") {
		return text
	}
	return scheme + text[at+1:]
}
