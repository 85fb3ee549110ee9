package match

import (
	"regexp"
	"strings"
)

var (
	// incidentalName matches the fields that by custom say who asks, when or on which screen, and not for what.
	incidentalName = regexp.MustCompile(`(?i)^[?:](.*\.)?(` +
		`_.{0,2}|v|ver|version|rev|cb|cache.*|no_?cache|bust.*|t|ts|timestamp|r|rnd|rand|random|ord|seed|nonce|` +
		`.*token|.*csrf.*|callback|jsonp|draw|secho|utm_.*|` +
		`(req|request|trace|correlation|client|session|visitor)[_-]?id|` +
		`tz|timezone|w|h|width|height|dpr|screen|viewport)$`)
	namesAThing = regexp.MustCompile(`(?i)(id|key|slug|sku|name|q|query|cursor|after|before|hash|sha|ref)$`)
	fraction    = regexp.MustCompile(`^0\.\d{8,}$`)
	longWord    = regexp.MustCompile(`(?i)^[a-z\d-]{8,}$`)
)

// isIncidental reports whether two requests may differ in a field of which the stored ones tell nothing.
func isIncidental(name string, asked, stored Fields, isFile bool) bool {
	_, isAsked := asked[name]
	_, isStored := stored[name]
	switch {
	case name[0] == '@' || incidentalName.MatchString(name):
		return true
	case name == ":id": // JSON-RPC counts its calls
		_, isCall := asked[":method"]
		return isCall
	case !isAsked || !isStored:
		return isFile
	case name == "?" && isFile: // as in site.css?1404
		return true
	}
	return isToken(asked[name]) && isToken(stored[name]) && !namesAThing.MatchString(name)
}

// isToken reports whether a value looks made up, as k3x9w2ab does. A number alone may count something.
func isToken(value string) bool {
	isMixed := strings.ContainsAny(value, "0123456789") && strings.Trim(value, "0123456789-") != ""
	return fraction.MatchString(value) || longWord.MatchString(value) && isMixed
}
