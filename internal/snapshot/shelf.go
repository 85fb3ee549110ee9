package snapshot

// This file keeps baselines outside the project's repository: in S3, or in a folder for each commit.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/bucket"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/parallel"
)

// transfers is how many pictures are moved at a time.
const transfers = 8

// files are what a [Shelf] is made of. A name that is not there gives [fs.ErrNotExist].
type files interface {
	Get(ctx context.Context, name string) (io.ReadCloser, error)
	Put(ctx context.Context, name, mediaType string, content io.Reader, size int64) error
}

type folderFiles string

func (f folderFiles) Get(_ context.Context, name string) (io.ReadCloser, error) {
	return os.Open(filepath.Join(string(f), name))
}

func (f folderFiles) Put(_ context.Context, name, _ string, content io.Reader, _ int64) error {
	return atomicfile.Write(filepath.Join(string(f), name), func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	})
}

// A Shelf holds one baseline, or one for each commit.
type Shelf struct {
	files files
	// head is the folder that approvals go to, and base the one that is read while that has none.
	head, base string
}

// OpenShelf opens a folder or s3://BUCKET/FOLDER. With a revision, such as origin/main, the baseline is that of the
// commit at which HEAD left it. secret is as for [bucket.Parse].
func OpenShelf(
	ctx context.Context, place, revision string, secret func(variable, what string) (string, error),
) (s Shelf, err error) {
	s.files = folderFiles(place)
	if strings.HasPrefix(place, "s3://") {
		parsed, err := bucket.Parse(place, "", secret)
		if err != nil {
			return s, err
		}
		if s.files, err = parsed.Open(nil, 0); err != nil {
			return s, err
		}
	}
	if revision == "" {
		return s, nil
	}
	if s.head, err = git(ctx, "rev-parse", "HEAD"); err != nil {
		return s, err
	}
	if s.base, err = git(ctx, "merge-base", "--end-of-options", revision, "HEAD"); err != nil {
		return s, fmt.Errorf("no merge base with %s; a CI job has to fetch the whole history: %w", revision, err)
	}
	return s, nil
}

func git(ctx context.Context, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, "git", args...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git %s: %s", args[0], cmp.Or(string(bytes.TrimSpace(failed.Stderr)), "it found none"))
	}
	return strings.TrimSpace(string(out)), err
}

// Fetch copies the baseline into a folder, which stays empty if there is none.
func (s Shelf) Fetch(ctx context.Context, dir string) error {
	for _, from := range []string{s.head, s.base} {
		err := transfer(ctx, s.files, path.Join(from, ManifestName), folderFiles(dir), ManifestName)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		return eachPicture(ctx, dir, func(ctx context.Context, p Picture) error {
			return transfer(ctx, s.files, path.Join(from, p.File), folderFiles(dir), p.File)
		})
	}
	return nil
}

// Store makes a folder the baseline of HEAD. The manifest goes last, so that it names no picture that is not there.
func (s Shelf) Store(ctx context.Context, dir string) error {
	err := eachPicture(ctx, dir, func(ctx context.Context, p Picture) error {
		return transfer(ctx, folderFiles(dir), p.File, s.files, path.Join(s.head, p.File))
	})
	if err != nil {
		return err
	}
	return transfer(ctx, folderFiles(dir), ManifestName, s.files, path.Join(s.head, ManifestName))
}

func eachPicture(ctx context.Context, dir string, do func(context.Context, Picture) error) error {
	m, err := ReadManifest(dir)
	if err != nil {
		return err
	}
	return parallel.Each(ctx, transfers, parallel.Items(m.Pictures), do)
}

func transfer(ctx context.Context, from files, name string, to files, newName string) error {
	file, err := from.Get(ctx, name)
	if err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	if err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	return to.Put(ctx, newName, mediatype.ByExtension(path.Ext(name)), bytes.NewReader(content), int64(len(content)))
}
