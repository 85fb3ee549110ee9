package offline

import (
	"cmp"
	"strings"

	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/replay"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// A destination is all that an ordinary reference to an address depends on. The zero destination is on the live site.
type destination struct {
	Path       string // of the file, if the address is saved
	Fragment   string // that its redirects add
	ReadsQuery bool
	Broken     bool
}

// destinationOf takes what [site.find] returns.
func destinationOf(r *record, fragment string) destination {
	switch {
	case r == nil:
		return destination{}
	case !r.hasBody:
		return destination{Broken: r.broken}
	}
	return destination{
		Path:       r.Path,
		Fragment:   fragment,
		ReadsQuery: r.scripted || r.Type == mediatype.Flash,
	}
}

// text returns what a reference becomes in the file at a path,
// and whether that file then loads something from the live site.
func (d destination) text(ref rewrite.Ref, from string, top []string) (text string, loadsLive bool) {
	address := weburl.Split(ref.URL)
	switch {
	case d.Path != "":
		if !d.ReadsQuery || ref.Kind == rewrite.Action {
			address.Query = ""
		}
		return layout.Relative(from, d.Path, top) + address.Query + cmp.Or(address.Fragment, d.Fragment), false
	case ref.Kind == rewrite.Link || ref.Kind == rewrite.Action || ref.Kind == rewrite.ServerMap:
		return ref.URL, false
	case d.Broken: // asking the live site again would only make the copy depend on it
		return layout.Relative(from, replay.Missing+cmp.Or(strings.Trim(address.Name(), "."), "index"), top), false
	}
	return ref.URL, true
}
