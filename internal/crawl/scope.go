package crawl

import (
	"cmp"
	"strings"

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
	// SameSite are other hosts of this site, such as a former domain. Their addresses are asked of the site's own host.
	SameSite []string `json:"sameSite,omitempty"`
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
	// NoCut follows links even where others of their shape have brought nothing new. KeepShapes does so for some
	// shapes, or address globs.
	NoCut      bool     `json:"noCut,omitempty"`
	KeepShapes []string `json:"keepShapes,omitempty"`
	// AllowActs are requested although they seem to do something on the server:
	// kinds, such as "vote", or address globs.
	AllowActs []string `json:"allowActs,omitempty"`
	// KeepTrackers also fetches what pages load from the hosts of adverts and trackers.
	KeepTrackers bool `json:"keepTrackers,omitempty"`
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

// Limits bound what a site can make a crawl do. A zero field takes its default.
type Limits struct {
	// MaxURLLength is in bytes.
	MaxURLLength int `json:"maxURLLength,omitempty"`
	// MaxNesting is the most frames, popups, imports and redirects inside each other.
	MaxNesting int `json:"maxNesting,omitempty"`
	// MaxRepeats is how often a run of path segments or a query parameter may repeat in one address.
	MaxRepeats int `json:"maxRepeats,omitempty"`
	// MaxChain is the longest run of links whose addresses differ only in their numbers.
	MaxChain int `json:"maxChain,omitempty"`
	// MaxParseSize is the largest document, in bytes, that is read for references.
	MaxParseSize int64 `json:"maxParseSize,omitempty"`
}

// WithDefaults returns the limits with every zero field filled in.
func (l Limits) WithDefaults() Limits {
	return Limits{
		MaxURLLength: cmp.Or(l.MaxURLLength, 8000),
		MaxNesting:   cmp.Or(l.MaxNesting, 30),
		MaxRepeats:   cmp.Or(l.MaxRepeats, 3),
		MaxChain:     cmp.Or(l.MaxChain, 10000),
		MaxParseSize: cmp.Or(l.MaxParseSize, 64<<20),
	}
}
