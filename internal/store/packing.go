package store

import (
	"fmt"

	"github.com/klauspost/compress/s2"
)

// pack returns a body as a Snappy block if that saves an eighth, which it does not for a JPEG, and otherwise as it is.
// Zstandard would save a quarter more, and make the copying of a plain site a tenth slower.
func pack(content []byte) (stored []byte, isPacked bool) {
	if packed := s2.EncodeSnappy(nil, content); len(packed) < len(content)-len(content)/8 {
		return packed, true
	}
	return content, false
}

func unpack(stored []byte) ([]byte, error) {
	if size, _ := s2.DecodedLen(stored); size > maxInlineSize {
		return nil, fmt.Errorf("it claims to hold %d bytes", size)
	}
	return s2.Decode(nil, stored)
}
