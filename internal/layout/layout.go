// Package layout gives each address a file name. Names follow the address, end in the
// extension of the content, and are legal and distinct on Windows, macOS and Linux.
package layout

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Names that the copy keeps for itself.
const (
	Index   = "index.html"
	Hosts   = "_hosts"
	Offline = "_offline"
)

// Scheme is a way of naming.
type Scheme string

// The schemes.
const (
	ByURL Scheme = "url"
	Short Scheme = "8.3"
	Flat  Scheme = "flat"
)

// Options say where files go.
type Options struct {
	Scheme Scheme `json:"scheme,omitempty"`
	// Homes are the hosts whose paths begin at the top.
	Homes []string `json:"homes"`
	// CutDirs is the number of leading folders that their paths lose.
	CutDirs   int        `json:"cutDirs,omitempty"`
	Redirects []Redirect `json:"redirects,omitempty"`
	// BareNames adds no extension to a file such as README. Copies of the first release added one.
	BareNames bool `json:"bareNames,omitempty"`
}

// A Redirect puts the file or folder at a path of a home host in a place of the user's choice.
type Redirect struct {
	// From has no slash at either end. A last segment "index" names a folder's default view.
	From string `json:"from"`
	// To is relative to the copy. Only it can lead outside.
	To string `json:"to"`
}

// Item is something to be named.
type Item struct {
	// Key is a request key, which begins with the address.
	Key  string
	Type string
	// Offered is the file name that the server suggested, if any.
	Offered string
	// Content identifies the body. Items that want the same name and have the same content share a file.
	Content string
	// Path is the result. If it is set beforehand, it stays wherever it can.
	Path string
	// Yields marks an item that only gets its name if nothing else wants it.
	Yields bool
}

// Assign sets the path of every item. The start item, which may be nil, is the only
// one that can be the top index.html. The result does not depend on the order of the items.
func Assign(items []*Item, start *Item, options Options) {
	n := newNamer(options)
	for _, item := range items {
		n.noteFolders(weburl.Split(addressOf(item)))
	}
	// Those whose names need no change come first, so that they get them.
	type ranked struct {
		*Item
		rank int
	}
	order := make([]ranked, len(items))
	for i, item := range items {
		order[i] = ranked{item, n.rank(item, start)}
	}
	slices.SortFunc(
		order,
		func(a, b ranked) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.Key, b.Key)) },
	)
	for _, item := range order {
		if item.Path != "" && !n.keep(item.Item, item.Item == start) {
			item.Path = ""
		}
	}
	for _, item := range order { // folders first, so that no file takes a name that one needs
		if item.Path == "" && !item.Yields {
			n.folderFor(n.wish(item.Item))
		}
	}
	for _, item := range order {
		if item.Path == "" {
			item.Path = n.name(item.Item, item.Item == start)
		}
	}
}

func addressOf(item *Item) string {
	return weburl.ParseRequestKey(item.Key).Address
}

func (n *namer) rank(item, start *Item) int {
	p := weburl.Split(addressOf(item))
	switch {
	case item == start:
		return 0
	case item.Yields:
		return 6
	case p.Query != "" || !weburl.ParseRequestKey(item.Key).IsPlain():
		return 5
	case len(n.options.Redirects) > 0 && n.wish(item).exact != "": // the user chose this name
		return 1
	case p.Name() == "": // a folder's own view comes before a page that only collides with the folder
		return 3
	case p.Ext() == "" || !strings.EqualFold(mediatype.Extension(item.Type, p.Ext()), p.Ext()):
		return 4
	}
	return 2
}

// A wish is an item's preferred path, before collisions with other names are resolved.
type wish struct {
	base    string   // a redirect's target folder, taken as it is
	exact   string   // or its target file
	folders []string // below base, not yet made legal
	stem    string
	query   string
	ext     string
}

func segmentsOf(p weburl.Parts) []string {
	segments := strings.Split(p.Path[1:], "/")
	for i, segment := range segments {
		segments[i] = weburl.Unescape(segment)
	}
	return segments
}

func (n *namer) wish(item *Item) wish {
	p := weburl.Split(addressOf(item))
	folders := segmentsOf(p)
	folders, name := folders[:len(folders)-1], folders[len(folders)-1]
	isPage := mediatype.IsPage(item.Type)
	if isPage && name != "" && n.siteFolders[p.Host+p.Path+"/"] {
		folders, name = append(folders, name), ""
	}
	if name == "" || name == "index_html" { // Zope's default view
		name = "index"
	}
	w := wish{stem: name, query: weburl.Unescape(strings.TrimPrefix(p.Query, "?"))}
	own := path.Ext(name)
	suggested := own
	offered := path.Ext(item.Offered)
	if offered != "" && isExtension(offered) && mediatype.IsGeneric(item.Type) {
		suggested = offered
	}
	if !isExtension(suggested) {
		suggested = ""
	}
	if !n.options.BareNames || suggested != "" || w.query != "" || p.Name() == "" || !mediatype.IsGeneric(item.Type) {
		w.ext = mediatype.Extension(item.Type, suggested)
	}
	if w.ext == own {
		w.stem = strings.TrimSuffix(name, own)
	}
	w.folders = n.options.place(&w, p.Host, folders, name)
	if n.options.Scheme == Flat && w.base == "" && w.exact == "" {
		w.stem, w.folders = strings.Join(append(w.folders, w.stem), "_"), nil
		if mediatype.IsImage(item.Type) {
			w.folders = []string{"images"}
		}
	}
	return w
}

// place applies the host's folder, the redirects and the cut, and returns the folders that are left.
func (o Options) place(w *wish, host string, folders []string, name string) []string {
	if !slices.Contains(o.Homes, host) {
		return append([]string{hostsMark, host}, folders...)
	}
	full, longest := strings.Join(append(slices.Clone(folders), name), "/"), -1
	rest := folders[min(o.CutDirs, len(folders)):]
	for _, r := range o.Redirects {
		switch {
		case len(r.From) <= longest:
		case r.From == full || r.From == strings.TrimSuffix(full, w.ext) && w.stem == "index":
			longest = len(r.From)
			w.base = ""
			w.exact = r.To
			rest = nil
		case r.From == "":
			longest = 0
			w.base = r.To
			w.exact = ""
			rest = folders
		case strings.HasPrefix(full, r.From+"/"):
			longest = len(r.From)
			w.base = r.To
			w.exact = ""
			rest = folders[min(strings.Count(r.From, "/")+1, len(folders)):]
		}
	}
	return slices.Clone(rest)
}

// FolderOf returns where the files below an address that ends in a slash go, when
// a script can find them there by their own names.
func (o Options) FolderOf(address string) (string, bool) {
	if o.Scheme == Short || o.Scheme == Flat {
		return "", false
	}
	p := weburl.Split(address)
	segments := segmentsOf(p)
	var w wish
	w.folders = o.place(&w, p.Host, segments[:len(segments)-1], "")
	return newNamer(o).folderFor(w), true
}
