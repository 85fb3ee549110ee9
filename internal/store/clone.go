package store

import (
	"errors"
	"io"
	"os"
)

// CopyTo makes a new file with what a reader holds. If that is a file on a disk that has reflinks,
// such as Btrfs, XFS or APFS, the two share their room until one of them is edited.
func CopyTo(root *os.Root, name string, content io.Reader) error {
	source, isFile := content.(*os.File)
	if isFile && reflink(root, name, source) == nil {
		return nil
	}
	file, err := root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
