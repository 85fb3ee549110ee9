package store

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func reflink(root *os.Root, name string, source *os.File) error {
	file, err := root.Create(name)
	if err != nil {
		return err
	}
	err = unix.IoctlFileClone(int(file.Fd()), int(source.Fd()))
	return errors.Join(err, file.Close())
}
