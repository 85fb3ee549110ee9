package snapshot

// A picture carries its text in a private chunk of its PNG, which viewers pass over. So a baseline stays one file for
// each picture.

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
	chunkType = "skTx"
	// A chunk has a length, a type and a checksum around its data. The last one, IEND, has no data.
	chunkFrame, pngSignature = 12, 8
	maxBlocksSize            = 64 << 20
)

func withBlocks(picture []byte, blocks []photo.Block) []byte {
	typed := bytes.NewBufferString(chunkType)
	packer := zlib.NewWriter(typed)
	_ = json.NewEncoder(packer).Encode(append([]photo.Block{}, blocks...)) // a buffer takes anything
	_ = packer.Close()
	chunk := binary.BigEndian.AppendUint32(nil, uint32(typed.Len()-len(chunkType)))
	chunk = binary.BigEndian.AppendUint32(append(chunk, typed.Bytes()...), crc32.ChecksumIEEE(typed.Bytes()))
	end := len(picture) - chunkFrame
	return slices.Concat(picture[:end], chunk, picture[end:])
}

// blocksOf returns nil for a picture that has none, such as one of the first release or one that an optimizer has
// stripped.
func blocksOf(picture []byte) (blocks []photo.Block) {
	for rest := picture[min(len(picture), pngSignature):]; len(rest) >= chunkFrame; {
		size := int(binary.BigEndian.Uint32(rest))
		if size > len(rest)-chunkFrame {
			break
		}
		if string(rest[4:8]) == chunkType {
			if packed, err := zlib.NewReader(bytes.NewReader(rest[8 : 8+size])); err == nil {
				_ = json.NewDecoder(io.LimitReader(packed, maxBlocksSize)).Decode(&blocks)
			}
		}
		rest = rest[chunkFrame+size:]
	}
	return blocks
}
