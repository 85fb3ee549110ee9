//go:build unix

package store

import (
	"os"

	"golang.org/x/sys/unix"
)

func hasOtherNames(file *os.File) (bool, error) {
	var info unix.Stat_t
	err := unix.Fstat(int(file.Fd()), &info)
	return info.Nlink > 1, err
}
