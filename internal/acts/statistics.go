package acts

import (
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// IsKnownCounter reports whether an address is that of a widespread counter of visits, on whichever host.
func IsKnownCounter(address string) bool {
	p := weburl.Split(address)
	path, query := strings.TrimSuffix(p.Path, "/"), "&"+strings.TrimPrefix(p.Query, "?")
	for _, counter := range counterTable {
		if strings.HasSuffix(path, counter.pathEnd) && strings.Contains(query, "&"+counter.parameter+"=") {
			return true
		}
	}
	return false
}

// ReportsEvent reports whether a request's fields, given by their names, say what a visitor did.
func ReportsEvent(fields []string) bool { return eventNames.hasAny(wordsOf(strings.Join(fields, " "))) }

// LooksLikeCounter reports whether a request is named like a report of a view or a click, as /track?event=open is.
// /track?id=7 may be a song. fields are the names in its query and body, and isPicture says that it asks for one.
func LooksLikeCounter(address string, fields []string, isPicture bool) bool {
	a := addressOf(address)
	name := wordsOf(a.name())
	if !isPicture {
		return counterNames.hasAny(name) && ReportsEvent(fields)
	}
	isGIF := a.mediaType == "image/gif" && a.subjects() > 0
	reports := isGIF || ReportsEvent(fields) || pixelFields.hasAny(wordsOf(strings.Join(fields, " ")))
	return reports && (counterNames.hasAny(name) || pixelNames.hasAny(name))
}
