package offline

import (
	"sync"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/rewrite"
)

const (
	// maxScans bounds the memory that Scans take, in bytes.
	maxScans = 32 << 20
	// bytesPerRef is about what a parsed document holds for each reference.
	bytesPerRef = 320
)

// Scans holds the first documents that a crawl parsed, so that writing need neither read nor parse them again.
// The crawl must use the rules that the copy is written with. The zero Scans is ready, and safe for concurrent use.
type Scans struct {
	mu     sync.Mutex
	size   int
	byBody map[scanID]scan
}

type scanID struct{ address, digest string }

type scan struct {
	body   []byte
	parsed *rewrite.Document
}

// Keep remembers a document, if it is a stored body and there is room.
func (s *Scans) Keep(doc capture.Document, parsed *rewrite.Document) {
	s.mu.Lock()
	defer s.mu.Unlock()
	size := cap(doc.Content) + bytesPerRef*(len(parsed.Refs)+1)
	if doc.Digest == "" || s.size+size > maxScans {
		return
	}
	if s.byBody == nil {
		s.byBody = map[scanID]scan{}
	}
	s.size, s.byBody[scanID{doc.URL, doc.Digest}] = s.size+size, scan{doc.Content, parsed}
}

// take returns and forgets the scan of an answer. It is the zero scan if there is none.
func (s *Scans) take(response *capture.Response) scan {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := scanID{response.URL, response.Digest}
	defer delete(s.byBody, id)
	return s.byBody[id]
}
