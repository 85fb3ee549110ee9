package session

import (
	"os"
	"path/filepath"

	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/store"
)

// maxCookieFile is more than all the cookies that a browser keeps. It spares reading a film to see if it has any.
const maxCookieFile = 16 << 20

// IsUsersCookieFile reports whether a file in a folder would do for --cookies, whatever its name, and is not one
// that was copied from the site.
func IsUsersCookieFile(root *os.Root, name string) bool {
	info, err := root.Stat(name)
	if err != nil || info.Size() > maxCookieFile {
		return false
	}
	cookies, err := fetch.ReadCookieFile(filepath.Join(root.Name(), name))
	if err != nil || cookies.IsEmpty() {
		return false
	}
	// With no store to say that the file is the site's, it is safer not to show it.
	s, err := store.Read(root.Name())
	if err != nil {
		return true
	}
	defer s.Close()
	written, err := s.File(name)
	return err != nil || written.Digest == "" || written.Size != info.Size()
}
