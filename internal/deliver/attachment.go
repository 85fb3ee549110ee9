package deliver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
)

// writeAttachment zips the copy in dir into a file named after it in scratch, and stops once that passes limit.
func writeAttachment(
	ctx context.Context, scratch, dir string, limit int64, zip func(context.Context, io.Writer) error,
) (name string, err error) {
	dir, err = filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	name = strings.TrimLeft(filepath.Base(dir), `./\`) + ".zip"
	capped := &cappedWriter{room: limit}
	err = atomicfile.Write(filepath.Join(scratch, name), func(w io.Writer) error {
		capped.out = w
		return zip(ctx, capped)
	})
	if capped.room < 0 {
		return "", fmt.Errorf("the zip is larger than the limit of %s for mail; "+
			"raise --mail-limit, or send to another kind of target",
			humanize.Bytes(uint64(limit)))
	}
	return name, err
}

type cappedWriter struct {
	out  io.Writer
	room int64
}

func (w *cappedWriter) Write(p []byte) (int, error) {
	w.room -= int64(len(p))
	if w.room < 0 {
		return 0, errors.New("too large")
	}
	return w.out.Write(p)
}
