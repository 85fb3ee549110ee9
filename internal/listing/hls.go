// Package listing reads the files that list other files: playlists, and the manifests of search indexes.
// It also finds the tiles of a map from those that were seen. It does no I/O.
package listing

import (
	"bytes"
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Playlist is what an HLS or DASH playlist names.
type Playlist struct {
	// Addresses are absolute, and are of segments, keys, subtitles and further playlists.
	Addresses []string
	// IsLive says that the server would go on adding to it.
	IsLive bool
}

// maxSegments bounds one playlist. At two seconds each, it is more than a day.
const maxSegments = 50_000

// IsPlaylist reports whether an answer of some type, from an address with some extension, may be one. Servers often
// know neither type.
func IsPlaylist(mediaType, ext string) bool {
	return strings.HasSuffix(mediaType, "mpegurl") || mediaType == "application/dash+xml" || ext == ".m3u8" ||
		ext == ".mpd"
}

// ReadPlaylist reads an HLS or DASH playlist. Anything else names nothing.
func ReadPlaylist(address string, body []byte) Playlist {
	body = bytes.TrimLeft(body, "\ufeff \t\r\n")
	if bytes.HasPrefix(body, []byte("#EXTM3U")) {
		return readHLS(address, string(body))
	}
	return readDASH(address, body)
}

var (
	uriAttribute = regexp.MustCompile(`[:,]URI="([^"]*)"`)
	definition   = regexp.MustCompile(`\b(NAME|VALUE|QUERYPARAM)="([^"]*)"`)
	variable     = regexp.MustCompile(`\{\$[\w-]+\}`)
)

func readHLS(base, text string) (p Playlist) {
	values := map[string]string{}
	for line := range strings.Lines(text) {
		reference := strings.TrimSpace(line)
		if strings.HasPrefix(reference, "#EXT-X-DEFINE:") {
			name, value := defined(base, reference)
			values["{$"+name+"}"] = value
			continue
		}
		if found := uriAttribute.FindStringSubmatch(reference); found != nil {
			reference = found[1]
		}
		if reference != "" && reference[0] != '#' && len(reference) < maxReference {
			p.add(base, variable.ReplaceAllStringFunc(reference, func(use string) string {
				return cmp.Or(values[use], use)
			}))
		}
	}
	p.IsLive = isLiveHLS(text)
	return p
}

// maxReference bounds a line, and what a variable in it stands for.
const maxReference = 4 << 10

// defined returns the variable of an EXT-X-DEFINE, which has its value or names a parameter of the playlist's address.
func defined(base, line string) (name, value string) {
	for _, found := range definition.FindAllStringSubmatch(line[:min(len(line), maxReference)], -1) {
		switch found[1] {
		case "NAME":
			name = found[2]
		case "VALUE":
			value = found[2]
		default:
			query, _ := url.ParseQuery(strings.TrimPrefix(weburl.Split(base).Query, "?"))
			name, value = found[2], query.Get(found[2])
		}
	}
	return name, value
}

func isLiveHLS(text string) bool {
	return strings.HasPrefix(text, "#EXTM3U") && strings.Contains(text, "#EXT-X-TARGETDURATION") &&
		!strings.Contains(text, "#EXT-X-ENDLIST")
}

func (p *Playlist) add(base, reference string) {
	if address, ok := weburl.Resolve(base, reference); ok && len(p.Addresses) < maxSegments {
		p.Addresses = append(p.Addresses, address)
	}
}

// Ended returns a live HLS playlist with an end, so that a player plays what is there and stops. Any other body stays
// as it is.
func Ended(body []byte) []byte {
	if bytes.HasPrefix(body, []byte("#EXTM3U")) && isLiveHLS(string(body)) {
		return append(bytes.Clone(body), "\n#EXT-X-ENDLIST\n"...)
	}
	return body
}
