package snapshot

// A picture carries its description in private chunks of its PNG, which viewers pass over. So a baseline stays one file
// for each picture.

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"
	"slices"

	"github.com/sitekeep/sitekeep/internal/photo"
)

const (
	textChunk, styleChunk = "skTx", "skSt"
	// A chunk has a length, a type and a checksum around its data. The last one, IEND, has no data.
	chunkFrame, pngSignature = 12, 8
	maxChunkSize             = 64 << 20
)

func described(picture []byte, d photo.Description) []byte {
	end := len(picture) - chunkFrame
	text := chunkOf(textChunk, append([]photo.Block{}, d.Blocks...))
	return slices.Concat(picture[:end], text, chunkOf(styleChunk, d.Styling), picture[end:])
}

func chunkOf(kind string, value any) []byte {
	typed := bytes.NewBufferString(kind)
	packer := zlib.NewWriter(typed)
	_ = json.NewEncoder(packer).Encode(value) // a buffer takes anything
	_ = packer.Close()
	chunk := binary.BigEndian.AppendUint32(nil, uint32(typed.Len()-len(kind)))
	return binary.BigEndian.AppendUint32(append(chunk, typed.Bytes()...), crc32.ChecksumIEEE(typed.Bytes()))
}

// descriptionOf is empty for a picture that has none, such as one that an optimizer has stripped.
func descriptionOf(picture []byte) (d photo.Description) {
	values := map[string]any{textChunk: &d.Blocks, styleChunk: &d.Styling}
	for rest := picture[min(len(picture), pngSignature):]; len(rest) >= chunkFrame; {
		size := int(binary.BigEndian.Uint32(rest))
		if size > len(rest)-chunkFrame {
			break
		}
		if value := values[string(rest[4:8])]; value != nil {
			if packed, err := zlib.NewReader(bytes.NewReader(rest[8 : 8+size])); err == nil {
				_ = json.NewDecoder(io.LimitReader(packed, maxChunkSize)).Decode(value)
			}
		}
		rest = rest[chunkFrame+size:]
	}
	return d
}
