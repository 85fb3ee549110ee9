package report

import (
	"fmt"
	"maps"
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
	// ownPaths has the hashes of the paths that the site has. linkedPaths has those that are linked on each other host.
	ownPaths    map[uint32]bool
	linkedPaths map[string][]uint32
}

type pattern struct{ flag, glob string }

func newScopeHints(scope crawl.Scope, homes []string) scopeHints {
	h := scopeHints{isChosen: scope.Reach != "" || scope.NoParent}
	h.ownPaths, h.linkedPaths = map[uint32]bool{}, map[string][]uint32{}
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
	h.addPath(v)
	if v.Rule != crawl.RuleScope || !v.Role.Has(crawl.Linked) {
		return
	}
	if p := weburl.Split(v.URL); p.Host == h.home.Host {
		h.sameHost++
	} else if p.Domain() == h.home.Domain() {
		h.sameDomain++
	}
}

// minSharedPaths is how many paths another host must share with the site to seem another name of it.
// Strangers share one or two, such as /about and /privacy.
const minSharedPaths = 3

func (h *scopeHints) addPath(v *crawl.Visit) {
	p := weburl.Split(v.Key)
	path := weburl.Hash(p.Path + p.Query)
	switch {
	case p.Path+p.Query == "/": // every site has it
	case p.Host == h.home.Host && v.Kept:
		h.ownPaths[path] = true
	case p.Host != h.home.Host && v.Rule == crawl.RuleScope && v.Role.Has(crawl.Linked):
		h.linkedPaths[p.Host] = append(h.linkedPaths[p.Host], path)
	}
}

func (h *scopeHints) notices(pages int) (notices []string) {
	add := func(format string, args ...any) { notices = append(notices, fmt.Sprintf(format, args...)) }
	for _, p := range h.unmatched {
		add("%s %s matched no address. A pattern is for a whole path: '/old/' or '/old/*' takes in a folder.",
			p.flag, p.glob)
	}
	for _, host := range slices.Sorted(maps.Keys(h.linkedPaths)) {
		shared := 0
		for _, path := range h.linkedPaths[host] {
			if h.ownPaths[path] {
				shared++
			}
		}
		if shared >= minSharedPaths {
			add("%d links lead to %s, at paths that this site has too. If that is another name of this site, "+
				"--same-site %s keeps them in the copy.", shared, host, host)
		}
	}
	switch {
	case h.isChosen:
	case h.sameHost > pages:
		add("Most of the site's links lead outside the start folder (%d), and were left out. "+
			"--scope host copies the whole host.", h.sameHost)
	case h.sameHost+h.sameDomain > pages:
		add("Most of the site's links lead to other hosts of %s (%d), and were left out. "+
			"--scope domain copies those too.", h.home.Domain(), h.sameDomain)
	}
	return notices
}
