package verify

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/replay"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// origin is where the copy is taken to lie, so that its references can be resolved. The name never resolves.
const origin = "http://copy.sitekeep.localhost"

// referencesOf returns where the local references in a file of a copy lead, relative to the copy.
// dir is absolute, with slashes.
func referencesOf(dir, name string, content []byte) (targets []string) {
	dir = dir[len(filepath.VolumeName(dir)):]
	source := rewrite.Source{
		URL:         origin + weburl.EscapePath(path.Join(dir, name)),
		ContentType: mediatype.ByExtension(path.Ext(name)),
	}
	for _, ref := range rewrite.Parse(content, source).Refs {
		isLocal := strings.HasPrefix(ref.URL, origin+"/")
		if ref.Fixed || ref.In == rewrite.InScript || ref.Kind == rewrite.Mention || !isLocal ||
			strings.Contains(ref.URL, replay.Missing) {
			continue
		}
		absolute := weburl.Unescape(weburl.Split(ref.URL).Path)
		target, isInside := strings.CutPrefix(absolute, dir+"/")
		if !isInside {
			target, _ = filepath.Rel(dir, absolute)
		}
		targets = append(targets, filepath.ToSlash(target))
	}
	return targets
}

// absolute returns a folder's absolute path, with slashes.
func absolute(dir string) string {
	dir, _ = filepath.Abs(dir) // without a working folder, the store would not have opened
	return filepath.ToSlash(dir)
}
