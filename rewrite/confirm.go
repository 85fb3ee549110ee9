package rewrite

import (
	"regexp"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// confirmCall also matches a site's own helper, such as confirmDelete(7).
var confirmCall = regexp.MustCompile(`(?i)confirm\w*\s*\(`)

// asksFirst reports whether an element has a question put to the reader before it acts, or is sent by a script with
// a method that writes. Rails, Turbo, htmx and their like say so in attributes.
func asksFirst(t *tag) bool {
	for _, a := range t.attributes {
		var asks bool
		value := t.text[a.valueStart:a.valueEnd]
		switch name := strings.TrimPrefix(a.name, "data-"); {
		case strings.Contains(name, "confirm"):
			asks = string(value) != "false"
		case strings.HasPrefix(name, "on"), name == "href" && strings.HasPrefix(string(value), "javascript:"):
			asks = confirmCall.Match(value)
		case a.name == "data-method", name == "turbo-method", name == "ajax-method":
			asks = isWriting(t.keyword(a.name))
		case strings.HasPrefix(name, "hx-"):
			asks = isWriting(name[len("hx-"):])
		}
		if asks {
			return true
		}
	}
	return false
}

func isWriting(method string) bool {
	return method == "post" || method == "put" || method == "patch" || method == "delete"
}

// markConfirmed marks the links and guesses from the nth reference on.
func (s *scanner) markConfirmed(n int) {
	for i := n; i < len(s.found); i++ {
		s.found[i].IsConfirmed = s.found[i].Kind == Link || s.found[i].Kind == Guess
	}
}

// endOfBlock returns the index of the token that closes the braces around token i.
func (p program) endOfBlock(i int) int {
	open := p.tokens[i].within
	for open >= 0 && p.tokens[open].kind != js.OpenBraceToken {
		open = p.tokens[open].within
	}
	if open < 0 || p.tokens[open].partner < 0 {
		return len(p.tokens)
	}
	return int(p.tokens[open].partner)
}
