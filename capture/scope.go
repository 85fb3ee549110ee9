package capture

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/glob"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Reach says how far from the start addresses links are followed.
type Reach string

// The reaches.
const (
	ReachPage   Reach = "page"   // no link; frames and popups belong to the page
	ReachFolder Reach = "folder" // at or below a start address's folder
	ReachHost   Reach = "host"
	ReachDomain Reach = "domain" // the registered domain and its subdomains
	ReachAny    Reach = "any"
)

// Scope says what belongs to a copy. The zero Scope takes the pages below the
// start addresses' folders, and whatever those need to display.
type Scope struct {
	Reach Reach `json:"reach,omitempty"`
	// NoParent keeps to the start folders on the start hosts, whatever the Reach.
	NoParent bool `json:"noParent,omitempty"`
	// Domains, if any, are the only other domains that are asked for anything. Links to them are followed.
	Domains []string `json:"domains,omitempty"`
	// MaxDepth is the most links from a start page; 0 means no limit.
	MaxDepth int `json:"maxDepth,omitempty"`
	// Include, if any, are address globs that links must match. Exclude applies to every address.
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	// Accept and Reject are file name globs and media types. A page that they leave out is still read for its links.
	Accept []string `json:"accept,omitempty"`
	Reject []string `json:"reject,omitempty"`
	// Keyword, if set, must be in a linked page's visible text, in any letter case.
	Keyword string `json:"keyword,omitempty"`
	// NoResources leaves out what pages display, unless Accept names it.
	NoResources bool `json:"noResources,omitempty"`
	// NoSitemap does without sitemaps, as a depth limit also does.
	NoSitemap bool `json:"noSitemap,omitempty"`
	// NoCut follows links even where others of their shape have brought nothing new. KeepShapes does so for some shapes, or address globs.
	NoCut      bool     `json:"noCut,omitempty"`
	KeepShapes []string `json:"keepShapes,omitempty"`
	// AllowActs are requested although they seem to do something on the server: kinds, such as "vote", or address globs.
	AllowActs []string `json:"allowActs,omitempty"`
}

// The names of the rules that leave an address out.
const (
	RuleScope    = "scope"
	RuleDepth    = "depth"
	RuleExclude  = "exclude"
	RuleInclude  = "include"
	RuleType     = "type"
	RuleKeyword  = "keyword"
	RuleRobots   = "robots"
	RuleForm     = "form"
	RuleUnsafe   = "unsafe"
	RuleTrap     = "trap"
	RuleLimit    = "limit"
	RulePrivate  = "private"
	RuleSitemap  = "sitemap"
	RuleStream   = "stream"
	RuleImageMap = "image-map"
	// RuleArchive says that an archive which stands in for the site lacks the address.
	RuleArchive = "archive"
)

func leftOut(rule, format string, args ...any) *Failure {
	return &Failure{Outcome: LeftOut, Rule: rule, Reason: fmt.Sprintf(format, args...)}
}

// boundary is a Scope together with the start addresses that it is measured from.
type boundary struct {
	Scope
	folders map[string][]string // by host, without trailing slashes
	names   map[string][]string // the same by host name, for FTP
	domains map[string]bool
}

func newBoundary(scope Scope, roots []string) boundary {
	b := boundary{Scope: scope, folders: map[string][]string{}, names: map[string][]string{}, domains: map[string]bool{}}
	for _, root := range roots {
		p := weburl.Split(weburl.Key(root))
		if folder := strings.TrimSuffix(FolderOf(root), "/"); !slices.Contains(b.folders[p.Host], folder) {
			b.folders[p.Host] = append(b.folders[p.Host], folder)
			b.names[p.Hostname()] = append(b.names[p.Hostname()], folder)
		}
		b.domains[p.Domain()] = true
	}
	return b
}

// FolderOf returns the path of the folder that a start address puts in scope.
// A last segment with no extension counts as a folder.
func FolderOf(address string) string {
	p := weburl.Split(weburl.Key(address))
	if p.Ext() == "" {
		return strings.TrimSuffix(p.Path, "/") + "/"
	}
	return p.Folder()
}

func (b boundary) startFolders(p weburl.Parts) []string {
	if p.Scheme == "ftp" {
		return b.names[p.Hostname()]
	}
	return b.folders[p.Host]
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
	case b.Reach == ReachPage:
		return false
	case folders != nil && (b.NoParent || b.Reach == ReachFolder || b.Reach == ""):
		return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(p.Path+"/", folder+"/") })
	case folders != nil:
		return true
	case len(b.Domains) > 0:
		return b.inDomains(p)
	}
	return b.Reach == ReachAny || b.Reach == ReachDomain && b.domains[p.Domain()]
}

// admit returns why a task is not to be fetched, going by its address alone, or nil.
func (b boundary) admit(t Task) *Failure {
	if t.Role.Has(Start) {
		return nil
	}
	address := weburl.ParseRequestKey(t.Key).Address
	p := weburl.Split(address)
	matches := func(pattern string) bool { return glob.MatchAddress(pattern, address) }
	if i := slices.IndexFunc(b.Exclude, matches); i >= 0 {
		return leftOut(RuleExclude, "it matches --exclude %s", b.Exclude[i])
	}
	asLink := t.Role.isLinkTo(p) || t.Role.Has(Frame|Popup) && b.NoResources
	switch {
	case t.Role.Has(Action):
		return leftOut(RuleForm, "forms are never submitted")
	case t.Role.Has(ImageMap):
		return leftOut(RuleImageMap, "this server-side image map was not converted (see --maps and --probe-maps)")
	case t.Role.Has(Sitemap):
		if !b.isOurs(p) {
			return leftOut(RuleSitemap, "it is another site's sitemap")
		}
		return nil
	case t.Role.Has(Popup|Guess) && !b.isOurs(p):
		return leftOut(RuleScope, "it is on another site")
	case asLink && !b.reaches(p):
		return leftOut(RuleScope, "it is outside the scope")
	case asLink && b.MaxDepth > 0 && t.Depth > b.MaxDepth:
		return leftOut(RuleDepth, "it is more than --max-depth %d links away", b.MaxDepth)
	case asLink && len(b.Include) > 0 && !slices.ContainsFunc(b.Include, matches):
		return leftOut(RuleInclude, "it matches no --include")
	case len(b.Domains) > 0 && !b.isHome(p) && !b.inDomains(p):
		return leftOut(RuleScope, "its host is not in --domains")
	}
	expected := mediatype.ByExtension(p.Ext())
	if b.NoResources && !t.Role.IsPage() && !asLink && (len(b.Accept) == 0 || expected == "" || b.keeps(p, expected) != nil) {
		return leftOut(RuleType, "what pages display is not being copied")
	}
	if !mayBePage(p) {
		return b.keeps(p, expected)
	}
	return nil
}

// keeps returns why a file of some type is not to be saved, or nil.
func (b boundary) keeps(p weburl.Parts, mediaType string) *Failure {
	name := p.Name()
	typed := strings.TrimSuffix(name, p.Ext()) + mediatype.Extension(mediaType, p.Ext()) // so that *.html takes in /about/
	matches := func(pattern string) bool {
		switch pattern = strings.ToLower(pattern); {
		case strings.Contains(pattern, "/"):
			canonical, _ := mediatype.Parse(pattern)
			return glob.Match(pattern, mediaType) || canonical == mediaType
		case !strings.ContainsAny(pattern, "*?"): // a bare suffix, as wget takes it
			pattern = "*" + pattern
		}
		return glob.Match(pattern, strings.ToLower(name)) || glob.Match(pattern, strings.ToLower(typed))
	}
	if i := slices.IndexFunc(b.Reject, matches); i >= 0 {
		return leftOut(RuleType, "it matches --reject %s", b.Reject[i])
	}
	if len(b.Accept) > 0 && !slices.ContainsFunc(b.Accept, matches) {
		return leftOut(RuleType, "it matches no --accept")
	}
	return nil
}
