package store

import (
	"os"
	"path"

	"golang.org/x/sys/unix"
)

func reflink(root *os.Root, name string, source *os.File) error {
	folder, err := root.Open(path.Dir(name))
	if err != nil {
		return err
	}
	defer folder.Close()
	return unix.Fclonefileat(int(source.Fd()), int(folder.Fd()), path.Base(name), 0)
}
