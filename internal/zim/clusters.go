package zim

import (
	"bytes"
	"io"
	"math"

	"github.com/klauspost/compress/zstd"
)

// clusterSize is how much is compressed together. A reader unpacks a whole cluster to get one content.
const clusterSize = 2 << 20

// The first byte of a cluster.
const (
	uncompressed, zstandard = 1, 5
	hasLongOffsets          = 0x10
)

// A Blob is the place of a content.
type Blob struct{ cluster, number uint32 }

// clusters writes contents to a spool. Small ones that compress share a cluster, and any other has its own.
type clusters struct {
	spool io.ReadWriteSeeker
	// starts has where each cluster begins in the spool, which has size bytes.
	starts []uint64
	size   uint64
	// open is the number of the cluster that is being filled with contents, which end at ends.
	open     uint32
	contents bytes.Buffer
	ends     []uint32
	packer   *zstd.Encoder
}

func (c *clusters) add(from io.Reader, size int64, compresses bool) (Blob, error) {
	if !compresses || size > clusterSize {
		return c.addAlone(from, size, compresses)
	}
	if c.ends == nil {
		c.open = uint32(len(c.starts))
		c.starts = append(c.starts, 0)
	}
	blob := Blob{c.open, uint32(len(c.ends))}
	_, err := io.CopyN(&c.contents, from, size)
	c.ends = append(c.ends, uint32(c.contents.Len()))
	if err == nil && c.contents.Len() >= clusterSize {
		err = c.flush()
	}
	return blob, err
}

func (c *clusters) addAlone(from io.Reader, size int64, compresses bool) (Blob, error) {
	blob := Blob{cluster: uint32(len(c.starts))}
	c.starts = append(c.starts, c.size)
	kind, offsets := byte(0), encoded(uint32(8), uint32(8+size))
	if 8+size > math.MaxUint32 {
		kind, offsets = hasLongOffsets, encoded(uint64(16), uint64(16+size))
	}
	return blob, c.write(kind, io.MultiReader(bytes.NewReader(offsets), io.LimitReader(from, size)), compresses)
}

// flush ends the open cluster, if there is one.
func (c *clusters) flush() error {
	if c.ends == nil {
		return nil
	}
	first := uint32(4 * (len(c.ends) + 1))
	offsets := []uint32{first}
	for _, end := range c.ends {
		offsets = append(offsets, first+end)
	}
	c.starts[c.open] = c.size
	c.ends = nil
	return c.write(0, io.MultiReader(bytes.NewReader(encoded(offsets)), &c.contents), true)
}

func (c *clusters) write(flags byte, from io.Reader, compresses bool) (err error) {
	if !compresses {
		_, err = io.Copy(c, io.MultiReader(bytes.NewReader([]byte{flags | uncompressed}), from))
		return err
	}
	if c.packer == nil {
		c.packer, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBetterCompression))
	}
	if _, err := c.Write([]byte{flags | zstandard}); err != nil {
		return err
	}
	c.packer.Reset(c)
	if _, err := io.Copy(c.packer, from); err != nil {
		return err
	}
	return c.packer.Close()
}

// Write adds to the spool.
func (c *clusters) Write(b []byte) (int, error) {
	n, err := c.spool.Write(b)
	c.size += uint64(n)
	return n, err
}

func (c *clusters) copyTo(w io.Writer) error {
	if _, err := c.spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err := io.Copy(w, c.spool)
	return err
}
