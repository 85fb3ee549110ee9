package layout

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// hostsMark stands for the Hosts folder in a wish. No path segment can equal it, so a site's own "_hosts" is told
// apart.
const hostsMark = "\x00/hosts"

// maxFolderLength keeps whole paths within what every system can open.
const maxFolderLength = 600

// A namer hands out names.
type namer struct {
	options     Options
	siteFolders map[string]bool   // host and path of every folder that has something in it
	folders     map[string]string // the path given to each wished-for folder
	taken       map[string]*Item  // by folded path; nil for a folder
	lastNumber  map[string]int    // spares counting from 2 each time that a name is contested
}

func newNamer(options Options) *namer {
	return &namer{
		options:     options,
		siteFolders: map[string]bool{},
		folders:     map[string]string{"\x00" + hostsMark: Hosts},
		lastNumber:  map[string]int{},
		taken:       map[string]*Item{Hosts: nil, Offline: nil, Index: {}},
	}
}

func (n *namer) noteFolders(p weburl.Parts) {
	for folder := p.Folder(); folder != "/" && !n.siteFolders[p.Host+folder]; {
		n.siteFolders[p.Host+folder] = true
		folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1]
	}
}

// keep reserves the path that an item already has, and reports whether it could.
func (n *namer) keep(item *Item, isStart bool) bool {
	w := n.wish(item)
	ext := path.Ext(item.Path)
	// A page named .htm wishes for index.html once it is also a folder, but its name still suits it.
	suits := strings.EqualFold(ext, n.options.Scheme.extension(w.ext)) ||
		mediatype.IsPage(item.Type) && mediatype.ByExtension(ext) == item.Type
	if w.exact == "" && !suits && item.Path != Index {
		return false
	}
	holder, taken := n.taken[fold(item.Path)]
	if taken && (!isStart || item.Path != Index) && !shares(holder, item) {
		return false
	}
	n.taken[fold(item.Path)] = item
	// Depth counts from the top: a page that has since become a folder wishes for one more than it has.
	segments, inBase := strings.Split(item.Path, "/"), 0
	if base := path.Clean(w.base); base != "." {
		inBase = strings.Count(base, "/") + 1
	}
	for i := 1; i < len(segments); i++ {
		folder := path.Join(segments[:i]...)
		n.taken[fold(folder)] = nil
		if depth := i - inBase; depth > 0 && depth <= len(w.folders) && n.folders[w.folderKey(depth)] == "" {
			n.folders[w.folderKey(depth)] = folder
		}
	}
	return true
}

// shares reports whether two items can be one file. Pages that differ in their query cannot: their scripts may read it.
func shares(holder, item *Item) bool {
	if holder == nil || holder.Content == "" || holder.Content != item.Content {
		return false
	}
	a, b := weburl.Split(addressOf(holder)), weburl.Split(addressOf(item))
	return !mediatype.IsPage(item.Type) ||
		a.Query == b.Query && strings.TrimSuffix(a.Folder(), "/") == strings.TrimSuffix(b.Folder(), "/")
}

func (w wish) folderKey(depth int) string {
	return w.base + "\x00" + strings.Join(w.folders[:depth], "\x00")
}

func (n *namer) folderFor(w wish) string {
	folder := w.base
	for parent := path.Clean(folder); parent != "." && parent != "/" &&
		path.Base(parent) != ".."; parent = path.Dir(parent) {
		n.taken[fold(parent)] = nil
	}
	for depth, name := range w.folders {
		isLast := len(folder) > maxFolderLength
		key := w.folderKey(depth + 1)
		if isLast {
			key = w.folderKey(len(w.folders))
			name = fmt.Sprintf("%08x", weburl.Hash(key))
		}
		if n.folders[key] == "" {
			n.folders[key] = n.unique(folder, name, "", nil)
		}
		folder = n.folders[key]
		if isLast {
			break
		}
	}
	return folder
}

func (n *namer) name(item *Item, isStart bool) string {
	w := n.wish(item)
	if _, taken := n.taken[fold(w.exact)]; w.exact != "" && (!taken || isStart && w.exact == Index) {
		n.folderFor(wish{base: path.Dir(w.exact)})
		n.taken[fold(w.exact)] = item
		return w.exact
	}
	if w.exact != "" {
		w.base, w.ext = path.Dir(w.exact), path.Ext(w.exact)
		w.stem = strings.TrimSuffix(path.Base(w.exact), w.ext)
	}
	folder, ext := n.folderFor(w), n.options.Scheme.extension(w.ext)
	plain := path.Join(folder, n.options.Scheme.legal(w.stem, "")+ext)
	if fold(plain) == Index || plain == "index.htm" && n.options.Scheme == Short {
		if isStart || shares(n.taken[Index], item) {
			n.taken[Index] = item
			return Index
		}
	}
	holder, taken := n.taken[fold(plain)]
	// A picture, sheet or script keeps its own name if it can: loaders look for theirs to find their folder.
	keepsName := w.query == "" ||
		!mediatype.IsPage(item.Type) && strings.HasSuffix(weburl.Split(addressOf(item)).Name(), w.ext)
	switch {
	case keepsName && shares(holder, item):
		return holder.Path
	case w.query != "" && (!keepsName || taken):
		w.stem += "@" + w.query
	case taken && item.Yields:
		return ""
	}
	return n.unique(folder, w.stem, ext, item)
}

// unique takes the first free name for a file or, if item is nil, a folder.
func (n *namer) unique(folder, stem, ext string, item *Item) string {
	name := path.Join(folder, n.options.Scheme.legal(stem, "")+ext)
	contested := fold(name)
	for folded := contested; ; folded = fold(name) {
		if _, taken := n.taken[folded]; !taken {
			n.taken[folded] = item
			return name
		}
		n.lastNumber[contested]++
		name = path.Join(folder, n.options.Scheme.legal(stem, strconv.Itoa(n.lastNumber[contested]+1))+ext)
	}
}
