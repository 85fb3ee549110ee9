package browser

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// untyped returns a link to a page without what only our typing put into its query, as in guide.html?highlight=anchor
// after we typed "a". What we typed is a state of a page and makes no page of its own. It needs the lock.
func (l *load) untyped(link crawl.Link) crawl.Link {
	p, typed := weburl.Split(link.URL), strings.ToLower(l.action.typed)
	if p.Query == "" || !link.Role.IsPage() || !l.exploring {
		return link
	}
	isOurs := func(pair string) bool {
		name, value, isNamed := strings.Cut(pair, "=")
		if !isNamed {
			name, value = "", pair
		}
		words := strings.Fields(strings.ToLower(weburl.Unescape(strings.ReplaceAll(value, "+", " "))))
		begins := slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, typed) })
		// Any ID may begin with a digit, so only a letter shows which parameter is ours.
		// A box may also send what it held before, as a menu does that is slow to take in a new text.
		if begins && startsWithLetter(typed) || startsWithLetter(value) && slices.Contains(l.typedTexts, value) {
			l.typedNames[name] = true
		}
		return len(l.typedTexts) > 0 && l.typedNames[name]
	}
	pairs := strings.Split(p.Query[1:], "&")
	kept := slices.DeleteFunc(slices.Clone(pairs), isOurs)
	if len(kept) == len(pairs) {
		return link
	}
	// The page may not be there without it, which is no dead link.
	address := strings.TrimSuffix(p.Origin()+p.Path+"?"+strings.Join(kept, "&"), "?")
	return crawl.Link{URL: address, Role: crawl.Guess, Label: link.Label}
}

func startsWithLetter(text string) bool { return strings.IndexFunc(text, unicode.IsLetter) == 0 }

// inOrder returns an address with its parameters sorted, which is the same for two that differ only in their order.
func inOrder(address string) string {
	key := weburl.NewRequestKey("", address, nil)
	pairs := strings.Split(strings.TrimPrefix(key.Address[len(key.Place()):], "?"), "&")
	slices.Sort(pairs)
	return key.Place() + "?" + strings.Join(pairs, "&")
}
