package export

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
)

// makeFolder makes a folder whose files appear only once fill has succeeded, in place of those that it has now.
// A folder that is there already stays, since it may be a mount point or someone's current directory.
func makeFolder(name string, fill func(dir string) error) error {
	earlier, err := os.ReadDir(name)
	exists, parent := err == nil, filepath.Dir(name)
	if exists {
		parent = name
	}
	temp := filepath.Join(parent, ".sitekeep-"+rand.Text())
	if err := os.MkdirAll(temp, 0o777); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	if err := fill(temp); err != nil {
		return err
	}
	if !exists {
		return os.Rename(temp, name)
	}
	if present, err := os.ReadDir(name); err != nil || len(present) != len(earlier)+1 {
		return cmp.Or(err, fmt.Errorf("%s has got other files meanwhile", name))
	}
	for _, entry := range earlier {
		if err := os.RemoveAll(filepath.Join(name, entry.Name())); err != nil {
			return err
		}
	}
	entries, err := os.ReadDir(temp)
	for _, entry := range entries {
		err = cmp.Or(err, os.Rename(filepath.Join(temp, entry.Name()), filepath.Join(name, entry.Name())))
	}
	return err
}
