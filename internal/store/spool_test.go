package store

import (
	"errors"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// A kill or a full disk can leave a partial file that is smaller than any body which is a file.
func TestShortPartialFileResumes(t *testing.T) {
	s, err := Create(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	name, rest := partialFolder+"/"+Digest([]byte("key")), strings.Repeat("3", maxInlineSize)
	err = errors.Join(
		s.root.WriteFile(name, []byte("1"), 0o666),
		s.root.WriteFile(name+".validator", []byte(`"tag"`), 0o666),
		s.Close(),
	)
	s, openErr := Open(s.Dir())
	if openErr != nil {
		t.Fatal(openErr)
	}
	defer s.Close()
	spool := s.Spool("key")
	defer spool.Close()
	for _, chunk := range []string{"2", rest} {
		_, writeErr := spool.Write([]byte(chunk))
		err = errors.Join(err, writeErr)
	}
	digest, _, commitErr := spool.Commit(t.Context())
	body, readErr := crawl.ReadBody(t.Context(), s, digest)
	if err := errors.Join(err, commitErr, readErr); err != nil || string(body) != "12"+rest {
		t.Errorf("got %.5q and %v", body, err)
	}
}
