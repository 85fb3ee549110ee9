package secret

import (
	"bytes"
	"strings"
	"testing"
)

// A pieceWriter notes the most that it was given at once.
type pieceWriter struct {
	bytes.Buffer
	largest int
}

func (w *pieceWriter) Write(piece []byte) (int, error) {
	w.largest = max(w.largest, len(piece))
	return w.Buffer.Write(piece)
}

func TestALongTextIsHiddenInPiecesThatCutNoSecret(t *testing.T) {
	const password = "tide,and,salt,rope"
	s := NewSet("")
	s.AddPassword("pass", password)
	for _, place := range []int{0, pieceSize - longestSpelling - 8, pieceSize - 8, 3 * pieceSize} {
		text := strings.Repeat(" ", place) + password + strings.Repeat(" ", 3*pieceSize-place)
		var out pieceWriter
		changed, err := s.HideStream(&out, strings.NewReader(text))
		if err != nil || !changed || out.String() != s.HideText(text) {
			t.Errorf("the password at %d was not hidden: %v", place, err)
		}
		if out.largest > 2*pieceSize {
			t.Errorf("%d bytes were held at once", out.largest)
		}
	}
}
