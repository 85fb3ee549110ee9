package store

import (
	"errors"

	"github.com/klauspost/compress/zstd"
)

// A packer compresses the bodies that live in the ledger. It is safe for concurrent use.
type packer struct {
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

func newPacker() (p packer, err error) {
	var decoderErr error
	p.encoder, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(maxInlineSize),
		zstd.WithLowerEncoderMem(true))
	p.decoder, decoderErr = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(2*maxInlineSize))
	return p, errors.Join(err, decoderErr)
}

// pack returns a body as a Zstandard frame if that saves an eighth, which it does not for a JPEG, and otherwise as it is.
func (p packer) pack(content []byte) (stored []byte, isPacked bool) {
	if packed := p.encoder.EncodeAll(content, make([]byte, 0, len(content)/3)); len(packed) < len(content)-len(content)/8 {
		return packed, true
	}
	return content, false
}

func (p packer) unpack(stored []byte) ([]byte, error) { return p.decoder.DecodeAll(stored, nil) }
