package listing

import (
	"path"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Beside returns where the names in some data lead, if a page has loaded one of them from a folder that only its code
// knows. A game's data lists "Jump.ogg" and "Win.ogg", and it has loaded media/jump.ogg: so there is a media/win.ogg.
func Beside(names, loaded []string) (addresses []string) {
	byName := map[string]string{}
	for _, address := range loaded {
		byName[strings.ToLower(weburl.Unescape(weburl.Split(address).Name()))] = address
	}
	type witness struct {
		folder  string
		isLower bool
	}
	kindOf := func(name string) string { return path.Dir(name) + " " + strings.ToLower(path.Ext(name)) }
	witnesses := map[string]witness{}
	for _, name := range names {
		if address, isLoaded := byName[strings.ToLower(path.Base(name))]; isLoaded {
			p := weburl.Split(address)
			isLower := witnesses[kindOf(name)].isLower || weburl.Unescape(p.Name()) != path.Base(name)
			witnesses[kindOf(name)] = witness{p.Origin() + p.Folder(), isLower}
		}
	}
	for _, name := range names {
		w, isKnown := witnesses[kindOf(name)]
		if w.isLower {
			name = strings.ToLower(name)
		}
		if address, ok := weburl.Resolve(w.folder, path.Base(name)); isKnown && ok {
			addresses = append(addresses, address)
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}
