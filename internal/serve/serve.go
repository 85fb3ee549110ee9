// Package serve serves a copy over HTTP, for the pages that file:// forbids something.
package serve

import (
	"cmp"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"

	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// hiddenFolders hold a copy's store, or its history and the passwords of the places that it is pushed to.
var hiddenFolders = []string{store.Folder, ".git", ".hg", ".svn", ".jj"}

// Handler serves the files below root, with ranges. It lists no folder, and never serves a store or a repository.
func Handler(root *os.Root) http.Handler {
	return HandlerWithout(root, func(*os.Root, string) bool { return false })
}

// HandlerWithout is [Handler], but does not serve the files that are private either.
func HandlerWithout(root *os.Root, isPrivate func(root *os.Root, name string) bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "a copy can only be read", http.StatusMethodNotAllowed)
			return
		}
		name := path.Join(".", path.Clean("/"+r.URL.Path))
		if info, err := root.Stat(name); err == nil && info.IsDir() && !isHidden(root, name) {
			if !strings.HasSuffix(r.URL.Path, "/") {
				location := "./" + weburl.EscapePath(path.Base(name)) + "/"
				if r.URL.RawQuery != "" {
					location += "?" + r.URL.RawQuery
				}
				w.Header().Set("Location", location)
				w.WriteHeader(http.StatusMovedPermanently)
				return
			}
			name = path.Join(name, layout.Index)
			if !exists(root, name) {
				name = strings.TrimSuffix(name, "l") // 8.3 names
			}
		}
		file, err := root.Open(name)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil || !info.Mode().IsRegular() || isHidden(root, name) || isPrivate(root, name) {
			http.NotFound(w, r)
			return
		}
		// No charset: each file declares its own.
		w.Header().Set("Content-Type", cmp.Or(mediatype.ByExtension(path.Ext(name)), mediatype.Binary))
		w.Header().Set("Cache-Control", "no-cache")
		http.ServeContent(w, r, "", info.ModTime(), file)
	})
}

func exists(root *os.Root, name string) bool {
	_, err := root.Stat(name)
	return err == nil
}

// isHidden reports whether a path is in a hidden folder, by any spelling, or passes through a symbolic link, which
// might lead there.
func isHidden(root *os.Root, name string) bool {
	if strings.ContainsAny(name, `\:`) {
		return true
	}
	for ; name != "."; name = path.Dir(name) {
		info, err := root.Lstat(name)
		if err != nil || info.Mode()&fs.ModeSymlink != 0 {
			return true
		}
		for _, folder := range hiddenFolders {
			hidden, err := root.Lstat(path.Join(path.Dir(name), folder))
			if err == nil && os.SameFile(info, hidden) {
				return true
			}
		}
	}
	return false
}
