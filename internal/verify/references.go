package verify

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unique"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// origin is where the copy is taken to lie, so that its references can be resolved. The name never resolves.
const origin = "http://copy.sitekeep.localhost"

// references are where a file's local references lead, as absolute paths.
type references []unique.Handle[string]

// referencesOf reads the content of the file that has an absolute name, with slashes.
func referencesOf(name string, content []byte) references {
	volume := filepath.ToSlash(filepath.VolumeName(name))
	source := rewrite.Source{URL: origin + weburl.EscapePath(name[len(volume):]), ContentType: mediatype.ByExtension(path.Ext(name))}
	var found references
	for _, ref := range rewrite.Parse(content, source).Refs {
		if !ref.Fixed && ref.Kind != rewrite.Mention && strings.HasPrefix(ref.URL, origin+"/") && !strings.Contains(ref.URL, offline.Missing) {
			found = append(found, unique.Make(volume+weburl.Unescape(weburl.Split(ref.URL).Path)))
		}
	}
	return slices.Clip(found)
}

// Readings are the references of files that were read before the check, as they were written. It is safe for concurrent use.
type Readings struct {
	dir   string
	files sync.Map // of references, by reading
}

type reading struct{ path, digest string }

// NewReadings returns the readings for the copy in a folder.
func NewReadings(dir string) *Readings { return &Readings{dir: absolute(dir)} }

// Add reads a file that may yet become part of the copy.
func (r *Readings) Add(file store.File, content []byte) {
	r.files.Store(reading{file.Path, file.Digest}, referencesOf(path.Join(r.dir, file.Path), content))
}

func (r *Readings) take(file store.File) (references, bool) {
	if r == nil {
		return nil, false
	}
	found, ok := r.files.LoadAndDelete(reading{file.Path, file.Digest})
	known, _ := found.(references)
	return known, ok
}

// absolute returns a folder's absolute path, with slashes.
func absolute(dir string) string {
	dir, _ = filepath.Abs(dir) // without a working folder, the store would not have opened
	return filepath.ToSlash(dir)
}
