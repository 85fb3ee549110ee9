package deliver

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path"
	"strings"

	"github.com/sitekeep/sitekeep/internal/mediatype"
)

// File is a file to send.
type File struct {
	// Path is relative to the copy, with slashes.
	Path   string
	Size   int64
	Type   string
	digest string
}

// Files go up in stages, each complete before the next begins, so that a visitor meets no page that lacks its parts.
const (
	stageResources = iota
	stagePages
	stageIndexes
	stageEntry
	stages
)

func (f File) stage() int {
	switch {
	case f.Path == "index.html":
		return stageEntry
	case path.Base(f.Path) == "index.html":
		return stageIndexes
	case mediatype.IsPage(f.Type):
		return stagePages
	}
	return stageResources
}

func describeAll(ctx context.Context, root *os.Root, names []string) ([]File, error) {
	var files []File
	for _, name := range names {
		file, err := describe(root, name)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

func describe(root *os.Root, name string) (File, error) {
	content, err := root.Open(name)
	if err != nil {
		return File{}, err
	}
	defer content.Close()
	sum := sha256.New()
	head, err := io.ReadAll(io.TeeReader(io.LimitReader(content, 512), sum))
	if err != nil {
		return File{}, err
	}
	rest, err := io.Copy(sum, content)
	ext := strings.ToLower(path.Ext(name))
	file := File{
		Path:   name,
		Size:   int64(len(head)) + rest,
		Type:   mediatype.ByExtension(ext),
		digest: hex.EncodeToString(sum.Sum(nil)),
	}
	if file.Type == "" {
		file.Type = mediatype.Of("", ext, head)
	}
	return file, err
}

var errChanged = errors.New("it changed while it was being sent; send again")

// checkedReader yields a file as it was described, or else fails before its last bytes, so that no target accepts it.
type checkedReader struct {
	content io.Reader
	file    File
	sum     hash.Hash
	read    int64
	// onRead is told of each read, and may end the reading with an error.
	onRead func(int) error
}

func (r *checkedReader) Read(p []byte) (int, error) {
	if r.read == r.file.Size {
		return 0, io.EOF
	}
	n, err := r.content.Read(p[:min(int64(len(p)), r.file.Size-r.read)])
	r.sum.Write(p[:n])
	if err == io.EOF || r.read+int64(n) == r.file.Size && hex.EncodeToString(r.sum.Sum(nil)) != r.file.digest {
		return 0, errChanged
	}
	r.read += int64(n)
	if err != nil {
		return n, fmt.Errorf("reading it: %w", err)
	}
	if err := r.onRead(n); err != nil {
		return 0, err
	}
	return n, nil
}
