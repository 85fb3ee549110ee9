package offline

import (
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/search"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// viewWords name, in an address, a view that shows an article again or tells of its past.
var viewWords = []string{
	"annotate", "backlink", "blame", "compare", "diff", "edit", "history", "info", "oldid", "print", "printable",
	"raw", "rev", "revision", "revisions", "source", "version", "versions",
}

// tierOf returns the group in which a page is listed among results.
func (s *site) tierOf(r *record) search.Tier {
	p := weburl.Split(r.Key)
	pairs := strings.Split(strings.TrimPrefix(p.Query, "?"), "&")
	// A view adds a part to its article's address: /Locks/edit to /Locks, and ?id=7&do=edit to ?id=7.
	for i, pair := range pairs {
		rest := strings.Join(slices.Delete(slices.Clone(pairs), i, i+1), "&")
		name, value, _ := strings.Cut(pair, "=")
		switch isAction := name == "action" || name == "do"; {
		case isViewWord(name), isAction && isViewWord(value):
			return search.Views
		case r.label == "" && rest != "" && s.hasPage(p.Origin()+p.Path+"?"+rest):
			return search.Views
		}
	}
	// With a title of its own, /about/history is an article.
	if r.label == "" || isViewWord(r.label) {
		segments := strings.Split(strings.Trim(p.Path, "/"), "/")
		for i, segment := range segments {
			article := p.Origin() + "/" + strings.Join(slices.Delete(slices.Clone(segments), i, i+1), "/")
			if len(segments) > 1 && isViewWord(segment) && (s.hasPage(article) || s.hasPage(article+"/")) {
				return search.Views
			}
		}
	}
	if r.label == "" && p.Query != "" {
		return search.Queries
	}
	return search.Articles
}

// isViewWord also takes spellings such as "Edit" and "_edit".
func isViewWord(word string) bool {
	return slices.Contains(viewWords, strings.ToLower(strings.Trim(word, "_+@")))
}

func (s *site) hasPage(key string) bool {
	r, _ := s.find(key)
	return r != nil && r.hasBody
}

// inSearchOrder sorts pages by their tiers. Within one, a page that a link names by a title of its own comes first.
func (s *site) inSearchOrder(pages []*record) {
	ranks := make(map[*record]int, len(pages))
	for _, r := range pages {
		ranks[r] = 2 * int(s.tierOf(r))
		if r.label == "" {
			ranks[r]++
		}
	}
	slices.SortStableFunc(pages, func(a, b *record) int { return ranks[a] - ranks[b] })
}
