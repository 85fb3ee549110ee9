package report

import (
	"fmt"
	"slices"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/glob"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// scopeHints gathers the signs that the scope is not what the user meant.
type scopeHints struct {
	isChosen  bool
	home      weburl.Parts
	unmatched []pattern
	// sameHost and sameDomain count the links that were left out.
	sameHost, sameDomain int
}

type pattern struct{ flag, glob string }

func newScopeHints(scope crawl.Scope, homes []string) scopeHints {
	h := scopeHints{isChosen: scope.Reach != "" || scope.NoParent}
	if len(homes) > 0 {
		h.home.Host = homes[0]
	}
	for _, text := range scope.Include {
		h.unmatched = append(h.unmatched, pattern{"--include", text})
	}
	for _, text := range scope.Exclude {
		h.unmatched = append(h.unmatched, pattern{"--exclude", text})
	}
	return h
}

func (h *scopeHints) add(v *crawl.Visit) {
	h.unmatched = slices.DeleteFunc(h.unmatched, func(p pattern) bool { return glob.MatchAddress(p.glob, v.URL) })
	if v.Rule != crawl.RuleScope || !v.Role.Has(crawl.Linked) {
		return
	}
	if p := weburl.Split(v.URL); p.Host == h.home.Host {
		h.sameHost++
	} else if p.Domain() == h.home.Domain() {
		h.sameDomain++
	}
}

func (h *scopeHints) notices(pages int) (notices []string) {
	add := func(format string, args ...any) { notices = append(notices, fmt.Sprintf(format, args...)) }
	for _, p := range h.unmatched {
		add("%s %s matched no address. A pattern is for a whole path: '/old/' or '/old/*' takes in a folder.", p.flag, p.glob)
	}
	switch {
	case h.isChosen:
	case h.sameHost > pages:
		add("Most of the site's links lead outside the start folder (%d), and were left out. --scope host copies the whole host.",
			h.sameHost)
	case h.sameHost+h.sameDomain > pages:
		add("Most of the site's links lead to other hosts of %s (%d), and were left out. --scope domain copies those too.",
			h.home.Domain(), h.sameDomain)
	}
	return notices
}
