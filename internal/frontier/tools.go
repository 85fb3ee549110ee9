package frontier

import (
	"regexp"
	"strings"
)

// tools match the addresses at which well-known software shows a page's source, its history or its log. Each such
// page has new lines, so only this table keeps a wiki of eight pages from costing a thousand requests.
// Software that is not here loses nothing: it only costs more requests.
var tools = regexp.MustCompile(strings.Join([]string{
	// MediaWiki
	`[?&]title=.*&(action=(edit|history|info|raw|submit|credits)|oldid=|diff=|printable=|redirect=no|veaction=)`,
	`[/=]Special(:|%3A)(WhatLinksHere|RecentChanges|RecentChangesLinked|Log|Contributions|UserLogin|CreateAccount|` +
		`CiteThisPage|SpecialPages|Search|Random|Export|NewPages|ListUsers|ActiveUsers|MobileDiff|ExpandTemplates)\b`,
	// DokuWiki
	`[?&]do=(edit|revisions|diff|backlink|recent|media|login|resendpwd|export_\w+)(&|$)`,
	// cgit
	`/(commit|diff)/[^?]*\?(.*&)?(context|ignorews|dt|id2)=`,
	// Gitea and Forgejo
	`/src/(commit|branch|tag)/.*\?display=(source|rendered)$|/commit/[0-9a-f]{40}\?(style|files)=`,
	`/(src|blame|commits|find)/commit/[0-9a-f]{40}`,
	// WordPress
	`[?&]replytocom=\d|/wp-json/|/xmlrpc\.php\?|[?&]rest_route=`,
}, "|"))

// IsTool reports whether a key is that of such a page. Most keys have none of the marks, and the pattern is slow.
func IsTool(key string) bool {
	_, rest, _ := strings.Cut(key, "//")
	_, path, _ := strings.Cut(rest, "/")
	hasMark := strings.ContainsAny(path, "?:%") || strings.Contains(key, "/wp-json/") ||
		strings.Contains(key, "/commit/")
	return hasMark && tools.MatchString(key)
}
