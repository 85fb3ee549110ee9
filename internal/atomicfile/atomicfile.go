// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Write makes a file from what fill writes, and its folder if need be. If fill fails, any file that was there stays.
func Write(name string, fill func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	temp, err := os.OpenFile(
		filepath.Join(filepath.Dir(name), ".sitekeep-"+rand.Text()),
		os.O_WRONLY|os.O_CREATE|os.O_EXCL,
		0o666,
	)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	buffered := bufio.NewWriterSize(temp, 64<<10)
	if err := errors.Join(fill(buffered), buffered.Flush(), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), name)
}

// WriteBytes makes a file with some content.
func WriteBytes(name string, content []byte) error {
	return Write(name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
