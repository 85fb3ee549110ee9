package capture

import (
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/glob"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// boundary is a Scope together with the start addresses that it is measured from.
type boundary struct {
	crawl.Scope
	folders map[string][]string // by host, without trailing slashes
	names   map[string][]string // the same by host name, for FTP
	domains map[string]bool
	site    weburl.Names
}

func newBoundary(scope crawl.Scope, roots []string) boundary {
	b := boundary{
		Scope:   scope,
		folders: map[string][]string{},
		names:   map[string][]string{},
		domains: map[string]bool{},
	}
	for _, root := range roots {
		p := weburl.Split(weburl.Key(root))
		if folder := strings.TrimSuffix(crawl.FolderOf(root), "/"); !slices.Contains(b.folders[p.Host], folder) {
			b.folders[p.Host] = append(b.folders[p.Host], folder)
			b.names[p.Hostname()] = append(b.names[p.Hostname()], folder)
		}
		b.domains[p.Domain()] = true
	}
	return b
}

func (b boundary) startFolders(p weburl.Parts) []string {
	if p.Scheme == "ftp" {
		return b.names[p.Hostname()]
	}
	if folders := b.folders[p.Host]; folders != nil {
		return folders
	}
	return b.folders[weburl.Split(b.site.Origins[p.Host]).Host]
}

// isHome reports whether an address is on a start host.
func (b boundary) isHome(p weburl.Parts) bool { return b.startFolders(p) != nil }

// isOurs reports whether an address is on a host whose pages are copied.
func (b boundary) isOurs(p weburl.Parts) bool { return b.isHome(p) || b.reaches(p) }

func (b boundary) inDomains(p weburl.Parts) bool {
	return slices.ContainsFunc(b.Domains, func(domain string) bool {
		domain = strings.ToLower(strings.TrimLeft(domain, "*."))
		return p.Host == domain || strings.HasSuffix("."+p.Hostname(), "."+domain)
	})
}

// reaches reports whether links to an address are followed.
func (b boundary) reaches(p weburl.Parts) bool {
	switch folders := b.startFolders(p); {
	case b.Reach == crawl.ReachPage:
		return false
	case folders != nil && (b.NoParent || b.Reach == crawl.ReachFolder || b.Reach == ""):
		isAbove := func(folder string) bool { return strings.HasPrefix(p.Path+"/", folder+"/") }
		return slices.ContainsFunc(folders, isAbove)
	case folders != nil:
		return true
	case len(b.Domains) > 0:
		return b.inDomains(p)
	}
	return b.Reach == crawl.ReachAny || b.Reach == crawl.ReachDomain && b.domains[p.Domain()]
}

// admit returns why a task is not to be fetched, going by its address alone, or nil.
func (b boundary) admit(t crawl.Task) *crawl.Failure {
	if t.Role.Has(crawl.Start) {
		return nil
	}
	address := weburl.ParseRequestKey(t.Key).Address
	p := weburl.Split(address)
	matches := func(pattern string) bool { return glob.MatchAddress(pattern, address) }
	if i := slices.IndexFunc(b.Exclude, matches); i >= 0 {
		return crawl.LeaveOut(crawl.RuleExclude, "it matches --exclude %s", b.Exclude[i])
	}
	asLink := t.Role.IsLinkTo(p) || t.Role.Has(crawl.Frame|crawl.Popup) && b.NoResources
	switch {
	case t.Role.Has(crawl.Action):
		return crawl.LeaveOut(crawl.RuleForm, "forms are never submitted")
	case t.Role.Has(crawl.ImageMap):
		const reason = "this server-side image map was not converted (see --maps and --probe-maps)"
		return crawl.LeaveOut(crawl.RuleImageMap, reason)
	case t.Role.Has(crawl.Sitemap):
		if !b.isOurs(p) {
			return crawl.LeaveOut(crawl.RuleSitemap, "it is another site's sitemap")
		}
		return nil
	case t.Role.Has(crawl.Popup|crawl.Guess) && !b.isOurs(p):
		return crawl.LeaveOut(crawl.RuleScope, "it is on another site")
	case asLink && !b.reaches(p) && !t.IsOwnFile:
		return crawl.LeaveOut(crawl.RuleScope, "it is outside the scope")
	case asLink && b.MaxDepth > 0 && t.Depth > b.MaxDepth:
		return crawl.LeaveOut(crawl.RuleDepth, "it is more than --max-depth %d links away", b.MaxDepth)
	case asLink && len(b.Include) > 0 && !slices.ContainsFunc(b.Include, matches):
		return crawl.LeaveOut(crawl.RuleInclude, "it matches no --include")
	case len(b.Domains) > 0 && !b.isHome(p) && !b.inDomains(p):
		return crawl.LeaveOut(crawl.RuleScope, "its host is not in --domains")
	}
	expected := mediatype.ByExtension(p.Ext())
	if b.NoResources && !t.Role.IsPage() && !asLink &&
		(len(b.Accept) == 0 || expected == "" || b.keeps(p, expected) != nil) {
		return crawl.LeaveOut(crawl.RuleType, "what pages display is not being copied")
	}
	if !crawl.MayBePage(p) {
		return b.keeps(p, expected)
	}
	return nil
}

// keeps returns why a file of some type is not to be saved, or nil.
func (b boundary) keeps(p weburl.Parts, mediaType string) *crawl.Failure {
	name := p.Name()
	// The name is also tried with the extension of its type, so that *.html takes in /about/.
	typed := strings.TrimSuffix(name, p.Ext()) + mediatype.Extension(mediaType, p.Ext())
	matches := func(pattern string) bool {
		pattern = strings.ToLower(pattern)
		switch {
		case strings.Contains(pattern, "/"):
			canonical, _ := mediatype.Parse(pattern)
			return glob.Match(pattern, mediaType) || canonical == mediaType
		case !strings.ContainsAny(pattern, "*?"): // a bare suffix, as wget takes it
			pattern = "*" + pattern
		}
		return glob.Match(pattern, strings.ToLower(name)) || glob.Match(pattern, strings.ToLower(typed))
	}
	if i := slices.IndexFunc(b.Reject, matches); i >= 0 {
		return crawl.LeaveOut(crawl.RuleType, "it matches --reject %s", b.Reject[i])
	}
	if len(b.Accept) > 0 && !slices.ContainsFunc(b.Accept, matches) {
		return crawl.LeaveOut(crawl.RuleType, "it matches no --accept")
	}
	return nil
}
