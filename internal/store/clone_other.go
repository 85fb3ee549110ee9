//go:build !linux && !darwin

package store

import (
	"errors"
	"os"
)

func reflink(*os.Root, string, *os.File) error { return errors.ErrUnsupported }
