package secret

import (
	"bytes"
	"errors"
	"io"
)

const (
	// pieceSize is how much of a long text is in memory at a time.
	pieceSize = 4 << 20
	// longestSpelling is more than any value takes, even with each of its characters escaped.
	longestSpelling = 64 << 10
)

// HideStream is [Set.HideBody] for a body of any size. It reports whether it changed anything.
func (s *Set) HideStream(to io.Writer, from io.Reader) (changed bool, err error) {
	var held bytes.Buffer
	for isFirst, isLast := true, false; !isLast; isFirst = false {
		_, err := io.CopyN(&held, from, pieceSize)
		isLast = errors.Is(err, io.EOF)
		if err != nil && !isLast {
			return false, err
		}
		if isFirst && !IsText(held.Bytes()) {
			_, err := io.Copy(to, io.MultiReader(&held, from))
			return false, err
		}
		end := held.Len()
		if !isLast {
			end = s.endOfPiece(held.Bytes())
		}
		piece := held.Next(end)
		hidden := s.Hide(piece)
		changed = changed || !bytes.Equal(hidden, piece)
		if _, err := to.Write(hidden); err != nil {
			return false, err
		}
	}
	return changed, nil
}

// endOfPiece returns a place near the end of a text that lies in no value. A password may well have a comma,
// so each place is tried: hiding its two sides apart must give the same as hiding them together.
func (s *Set) endOfPiece(text []byte) int {
	for limit := len(text) - longestSpelling; limit >= 2*longestSpelling; limit -= longestSpelling {
		end, from := limit, limit-longestSpelling
		if i := bytes.LastIndexAny(text[from:limit], "\n<>,"); i >= 0 {
			end = from + i
		}
		around := text[end-longestSpelling : end+longestSpelling]
		apart := [][]byte{s.Hide(around[:longestSpelling]), s.Hide(around[longestSpelling:])}
		if bytes.Equal(bytes.Join(apart, nil), s.Hide(around)) {
			return end
		}
	}
	return 0 // read on, and look again
}
