package store

import (
	"io/fs"
	"path"
	"strings"
)

// OtherFiles returns what lies in the copy's folder and was not written by us, such as .git/ or cookies.txt.
// A folder that holds nothing of ours is named once, with a slash at its end. The store itself is not named.
func (s *Store) OtherFiles() ([]string, error) {
	ours := map[string]bool{".": true}
	for file, err := range s.Files() {
		if err != nil {
			return nil, err
		}
		for name := file.Path; !ours[name]; name = path.Dir(name) {
			ours[name] = true
		}
	}
	var others []string
	err := fs.WalkDir(s.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || ours[name]:
			return err
		case name == Folder:
			return fs.SkipDir
		case entry.IsDir():
			others = append(others, name+"/")
			return fs.SkipDir
		case !strings.HasPrefix(entry.Name(), Folder+"-"): // that is an export under way
			others = append(others, name)
		}
		return nil
	})
	return others, err
}
