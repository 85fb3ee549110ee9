package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// A tree is the browsable copy: the files that the ledger lists, and so nothing that the user put beside them.
type tree struct {
	// root holds every file, and top is the path from there to the copy. It is "" unless the user redirected files out
	// of the copy.
	root *os.Root
	top  string
	// files have their paths from root, and numbers gives the index of each of those.
	files   []store.File
	numbers map[string]int
}

// openTree returns a tree whose root must be closed.
func openTree(s *store.Store) (t tree, err error) {
	dir, err := filepath.Abs(s.Dir())
	if err != nil {
		return t, err
	}
	levels := 0
	for file, err := range s.Files() {
		if err != nil {
			return t, err
		}
		for ; strings.HasPrefix(file.Path, strings.Repeat("../", levels+1)); levels++ {
			dir, t.top = filepath.Dir(dir), path.Join(filepath.Base(dir), t.top)
		}
		t.files = append(t.files, file)
	}
	if len(t.files) == 0 {
		return t, errEmpty
	}
	t.numbers = map[string]int{}
	for i := range t.files {
		t.files[i].Path = path.Join(t.top, t.files[i].Path)
		t.numbers[t.files[i].Path] = i
	}
	t.root, err = os.OpenRoot(dir)
	return t, err
}

func (t tree) start() string { return path.Join(t.top, layout.Index) }

func (t tree) open(name string) (*os.File, error) {
	switch info, err := t.root.Lstat(name); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s is missing from the copy: `sitekeep rebuild` brings it back", name)
	case err == nil && !info.Mode().IsRegular(): // a link could lead into the store
		return nil, fmt.Errorf("%s is no longer a regular file", name)
	}
	return t.root.Open(name)
}

func (t tree) read(name string) ([]byte, error) {
	file, err := t.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

func typeOf(name string) string {
	return cmp.Or(mediatype.ByExtension(path.Ext(name)), mediatype.Binary)
}

// typeWith is typeOf, but knows a plain text whose name has no extension, such as README.
func typeWith(name string, head []byte) string {
	if typeOf(name) == mediatype.Binary && len(head) > 0 && mediatype.Of("", "", head) == mediatype.Text {
		return mediatype.Text
	}
	return typeOf(name)
}

// treeOrigin is where a tree is taken to lie, so that its references can be resolved.
const treeOrigin = "http://copy.sitekeep.localhost/"

func hasReferences(name string) bool {
	return typeOf(name) != mediatype.Script && rewrite.Parses(typeOf(name))
}

func parseFile(name string, content []byte) *rewrite.Document {
	return rewrite.Parse(content, rewrite.Source{URL: treeOrigin + weburl.EscapePath(name), ContentType: typeOf(name)})
}

// relinked returns a document with another text for each reference to a path in the tree.
func relinked(document *rewrite.Document, textOf func(ref rewrite.Ref, target string) string) []byte {
	plan := rewrite.Plan{IsRewritten: true, Map: func(ref rewrite.Ref) string {
		isLocal := strings.HasPrefix(ref.URL, treeOrigin) && !strings.HasPrefix(ref.Text, "#")
		if !isLocal || ref.In == rewrite.InScript || ref.Kind == rewrite.Mention {
			return ref.Text
		}
		return textOf(ref, weburl.Unescape(weburl.Split(ref.URL).Path)[1:])
	}}
	// Scripts still have to see what the site wrote, also where the copy could leave that as it was.
	plan.Keep = func(_, original, _ string) bool {
		return document.Scripted && !strings.Contains(original, layout.Offline+"/")
	}
	return document.Rewrite(plan)
}

// isPacked reports whether a type is compressed already.
func isPacked(mediaType string) bool {
	switch mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp", "image/avif",
		"font/woff", "font/woff2", "application/zip", "application/gzip":
		return true
	}
	return strings.HasPrefix(mediaType, "video/")
}
