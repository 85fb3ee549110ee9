package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"os"
	"path"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// A spool holds a body in memory until it outgrows maxInlineSize, and then in a
// file that is named after the key, beside its validator, so that a later pass can go on with it.
type spool struct {
	store     *Store
	name      string
	validator string
	memory    []byte
	file      *os.File
	sum       hash.Hash
	size      int64
}

// Spool implements [crawl.Bodies].
func (s *Store) Spool(key string) crawl.Spool {
	if key == "" {
		return &spool{store: s, name: path.Join(Scratch, rand.Text()), sum: sha256.New()}
	}
	sp := &spool{store: s, name: path.Join(partialFolder, Digest([]byte(key))), sum: sha256.New()}
	if !s.hasPartials.Load() {
		return sp
	}
	if validator, err := s.root.ReadFile(sp.validatorName()); err == nil && len(validator) > 0 {
		if sp.file, err = s.root.OpenFile(sp.name, os.O_RDWR, 0); err == nil {
			if sp.size, err = io.Copy(sp.sum, sp.file); err == nil {
				sp.validator = string(validator)
			}
		}
	}
	return sp
}

func (sp *spool) validatorName() string { return sp.name + ".validator" }

func (sp *spool) Partial() (int64, string) {
	if sp.file == nil { // not worth a range, and the type may have to be sniffed from the start
		return sp.size, ""
	}
	return sp.size, sp.validator
}

func (sp *spool) Restart(validator string) error {
	err := sp.discard()
	sp.validator, sp.memory, sp.size = validator, nil, 0
	sp.sum.Reset()
	return err
}

func (sp *spool) discard() error {
	if sp.file == nil {
		return nil
	}
	_ = sp.file.Close()
	sp.file = nil
	return errors.Join(sp.store.root.RemoveAll(sp.validatorName()), sp.store.root.RemoveAll(sp.name))
}

func (sp *spool) Write(b []byte) (n int, err error) {
	sp.sum.Write(b)
	sp.size += int64(len(b))
	if sp.file == nil && sp.size <= maxInlineSize {
		sp.memory = append(sp.memory, b...)
		return len(b), nil
	}
	if sp.file == nil {
		if sp.file, err = sp.store.root.Create(sp.name); err != nil {
			return 0, err
		}
		_, err = sp.file.Write(sp.memory)
		validatorErr := sp.store.root.WriteFile(sp.validatorName(), []byte(sp.validator), 0o666)
		if err := errors.Join(err, validatorErr); err != nil {
			return 0, err
		}
	}
	return sp.file.Write(b)
}

func (sp *spool) Commit(ctx context.Context) (string, int64, error) {
	s := sp.store
	digest := hex.EncodeToString(sp.sum.Sum(nil))
	sp.validator = ""
	if sp.file == nil {
		return digest, sp.size, s.putSmall(ctx, digest, sp.memory)
	}
	if s.Intact(ctx, digest) { // keep the file, whose room the copy may share
		return digest, sp.size, nil
	}
	if err := errors.Join(sp.file.Sync(), sp.file.Close()); err != nil {
		return "", 0, err
	}
	if err := s.placeBody(sp.name, digest); err != nil {
		return "", 0, err
	}
	s.syncFolderOf(digest)
	s.checked.Store(digest, true)
	return digest, sp.size, nil
}

// putSmall stores a body of up to maxInlineSize. A file is synced later: one that a power cut spoils fails its hash,
// and is fetched again.
func (s *Store) putSmall(ctx context.Context, digest string, content []byte) error {
	stored, isPacked := pack(content)
	if isPacked || len(content) < minFileSize {
		s.recent.Add(digest, content)
		return s.write("INSERT OR IGNORE INTO bodies VALUES (?, coalesce(?, x''), ?)", digest, stored, isPacked)
	}
	if s.Intact(ctx, digest) {
		return nil
	}
	temp := path.Join(Scratch, rand.Text())
	if err := s.root.WriteFile(temp, content, 0o666); err != nil {
		return err
	}
	if err := s.placeBody(temp, digest); err != nil {
		return err
	}
	s.checked.Delete(digest)
	s.recent.Add(digest, content)
	s.fileSyncs.Go(func() error {
		file, err := s.root.OpenFile(bodyPath(digest), os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer s.syncFolderOf(digest)
		return errors.Join(file.Sync(), file.Close())
	})
	return nil
}

func (s *Store) placeBody(name, digest string) error {
	if err := s.root.MkdirAll(path.Dir(bodyPath(digest)), 0o777); err != nil {
		return err
	}
	return s.root.Rename(name, bodyPath(digest))
}

func (s *Store) syncFolderOf(digest string) {
	if dir, err := s.root.Open(path.Dir(bodyPath(digest))); err == nil {
		_ = dir.Sync() // Windows cannot, and need not
		_ = dir.Close()
	}
}

func (sp *spool) Close() error {
	if sp.file != nil && sp.validator != "" {
		sp.store.hasPartials.Store(true)
		return sp.file.Close()
	}
	return sp.discard()
}
