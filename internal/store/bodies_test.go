package store

import (
	"bytes"
	"database/sql"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func noise(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return content
}

// storeWith returns a store that has been closed and opened again since it was given a body.
func storeWith(t *testing.T, content []byte) (s *Store, digest string) {
	s, err := Create(t.TempDir())
	must(t, err)
	digest, err = crawl.PutBody(t.Context(), s, content)
	must(t, errors.Join(err, s.Close()))
	s, err = Open(s.Dir())
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s, digest
}

func TestABodyTakesItsRoomOnce(t *testing.T) {
	for name, c := range map[string]struct {
		content      []byte
		isFile       bool
		mostInLedger int
	}{
		"empty":         {nil, false, 0},
		"icon":          {noise(minFileSize - 1), false, minFileSize},
		"picture":       {noise(minFileSize), true, 0},
		"text":          {bytes.Repeat([]byte("tide"), maxInlineSize/4), false, maxInlineSize / 16},
		"too much text": {bytes.Repeat([]byte("tide"), maxInlineSize/4+1), true, 0},
	} {
		s, digest := storeWith(t, c.content)
		got, err := crawl.ReadBody(t.Context(), s, digest)
		var inLedger int
		must(t, errors.Join(err, s.db.QueryRow("SELECT coalesce(sum(length(content)), 0) FROM bodies").Scan(&inLedger)))
		file := s.BodyFile(digest, int64(len(c.content)))
		if !bytes.Equal(got, c.content) || (file != "") != c.isFile || inLedger > c.mostInLedger {
			t.Errorf(
				"%s: read %d of %d bytes; its file is %q, and the ledger has %d bytes",
				name,
				len(got),
				len(c.content),
				file,
				inLedger,
			)
		}
	}
}

func TestABodyThatWasSpoiltIsRefusedUntilItComesAgain(t *testing.T) {
	resize := func(size int64) func(*Store, string) error {
		return func(s *Store, digest string) error {
			return os.Truncate(filepath.Join(s.Dir(), bodyPath(digest)), size)
		}
	}
	for name, c := range map[string]struct {
		content []byte
		spoil   func(s *Store, digest string) error
	}{
		"emptied picture":  {noise(3000), resize(0)},
		"enlarged picture": {noise(3000), resize(maxInlineSize + 1)},
		"cut text": {bytes.Repeat([]byte("tide"), 100), func(s *Store, _ string) error {
			return s.write("UPDATE bodies SET content = substr(content, 1, 9)")
		}},
	} {
		s, digest := storeWith(t, c.content)
		must(t, c.spoil(s, digest))
		if _, err := s.Open(t.Context(), digest); !errors.Is(err, ErrDamaged) || s.Intact(t.Context(), digest) {
			t.Errorf("%s: opening it gave %v, or it counts as intact", name, err)
		}
		_, err := crawl.PutBody(t.Context(), s, c.content)
		must(t, err)
		s.recent.Purge()
		if got, err := crawl.ReadBody(t.Context(), s, digest); !bytes.Equal(got, c.content) {
			t.Errorf("%s: it was not stored again: %v", name, err)
		}
	}
}

func TestReadingAnOlderStoreLeavesItAsItIs(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("../../testdata/stores/v1-release/copy")))
	before, err := os.ReadFile(dir + "/.sitekeep/ledger.db")
	must(t, err)
	reader, err := Read(dir)
	must(t, err)
	versions, err := reader.Versions()
	must(t, errors.Join(err, reader.Close()))
	after, err := os.ReadFile(dir + "/.sitekeep/ledger.db")
	must(t, err)
	if _, err := os.Stat(reader.standIn); len(versions) != 1 || !bytes.Equal(before, after) || err == nil {
		t.Errorf("it has the versions %v, or the ledger has changed, or its stand-in is left", versions)
	}
}

func TestTheFirstReleasesBodiesSurviveMigration(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("../../testdata/stores/v1-release/copy")))
	bodiesIn := func(open func(string) (*Store, error)) map[string]string {
		s, err := open(dir)
		must(t, err)
		defer s.Close()
		found := map[string]string{}
		must(t, s.read("SELECT digest FROM bodies", nil, func(rows *sql.Rows) error {
			var digest string
			err := rows.Scan(&digest)
			found[digest] = ""
			return err
		}))
		for digest := range found {
			content, err := crawl.ReadBody(t.Context(), s, digest)
			must(t, err)
			if Digest(content) != digest {
				t.Errorf("the body %s has changed", digest)
			}
		}
		return found
	}
	released := bodiesIn(Read)
	if diff := cmp.Diff(released, bodiesIn(Open)); diff != "" || len(released) == 0 {
		t.Errorf("of %d bodies, these differ:\n%s", len(released), diff)
	}
}
