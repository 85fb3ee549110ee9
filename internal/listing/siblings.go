package listing

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

const (
	maxUnpacked = 16 << 20
	maxSiblings = 20_000
)

// hashedName matches an address whose file is named by a hash, as in fragment/en_3fa91c2.pf_fragment.
var hashedName = regexp.MustCompile(`^([^?]*/)((?:[\w-]*[_-])?)([0-9a-f]{6,40})(\.[\w.]+)(?:\?.*)?$`)

// MayBeListed reports whether [Siblings] could find anything for some addresses.
func MayBeListed(addresses []string) bool {
	return slices.ContainsFunc(addresses, hashedName.MatchString)
}

// Siblings returns the files that a manifest lists beside those which a page has loaded,
// whatever the manifest's format.
//
// A search index in pieces has one that names each piece by a hash. Where the name of a loaded file is found in a body,
// the other names of that form are pieces too. Each is taken to lie in the folder of the loaded ones that the body has
// before and after it.
func Siblings(body []byte, loaded []string) (addresses []string) {
	if zipped, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
		body, _ = io.ReadAll(io.LimitReader(zipped, maxUnpacked)) // what came before a fault is still a list
	}
	// by the pattern of a name, the address of each loaded one, with a NUL for the name
	forms := map[string]map[string]string{}
	for _, address := range loaded {
		parts := hashedName.FindStringSubmatch(address)
		if parts != nil && bytes.Contains(body, []byte(parts[2]+parts[3])) {
			pattern := fmt.Sprintf("%s[0-9a-f]{%d}", regexp.QuoteMeta(parts[2]), len(parts[3]))
			if forms[pattern] == nil {
				forms[pattern] = map[string]string{}
			}
			forms[pattern][parts[2]+parts[3]] = parts[1] + "\x00" + parts[4]
		}
	}
	for pattern, known := range forms {
		names := regexp.MustCompile(pattern).FindAllString(string(body), maxSiblings)
		for range 2 { // forwards, and then backwards
			place := ""
			for _, name := range names {
				if own, isLoaded := known[name]; isLoaded {
					place = own
				} else if place != "" {
					addresses = append(addresses, strings.Replace(place, "\x00", name, 1))
				}
			}
			slices.Reverse(names)
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}
