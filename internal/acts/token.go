package acts

import (
	"regexp"
	"slices"
	"strings"
)

var (
	tokenSyntax = regexp.MustCompile(`^[\w+/=.:,\\-]{8,}$`)
	// Joomla has its token as the name: &0f3a…=1.
	tokenAsName = regexp.MustCompile(`^[0-9a-f]{32}$`)
)

// hasOneTimeToken reports whether a link has a guard against forged requests. The token of a signed download
// is none. Nor is one that the linking page came with, since the site then puts it on every link.
func (a address) hasOneTimeToken(l label, from string) bool {
	if a.isFile() {
		return false
	}
	words := slices.Concat(wordsOf(strings.Join(a.segments, " ")), l.words)
	for _, p := range a.parameters {
		words = append(words, p.words...)
		if commandNames[p.name] {
			words = append(words, wordsOf(p.value)...)
		}
	}
	hasVerb := l.kind != "" || commandOf(a.name()).kind != "" ||
		slices.ContainsFunc(a.parameters, func(p parameter) bool { return verbs[p.name].kind != "" })
	if fetchingWords.hasAny(words) && !hasVerb {
		return false
	}
	return slices.ContainsFunc(a.parameters, func(p parameter) bool {
		if tokenAsName.MatchString(p.name) {
			return p.value == "1"
		}
		if !tokenSyntax.MatchString(p.value) || strings.Contains(from, p.value) {
			return false
		}
		if slices.ContainsFunc(guardEndings, func(ending string) bool { return strings.HasSuffix(p.name, ending) }) {
			return true
		}
		isRandom := strings.ContainsAny(p.value, "0123456789") || len(p.value) >= 20
		return isRandom && (tokenNames[p.name] && (hasVerb || !l.isTitle()) || keyNames[p.name] && hasVerb)
	})
}
