// Package zim writes ZIM 6.3, the format that Kiwix reads: https://wiki.openzim.org/wiki/ZIM_file_format
package zim

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/md5"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"
)

const (
	magic, majorVersion, minorVersion = 72173914, 6, 3
	headerSize                        = 80
	// redirectType stands in place of a media type's number.
	redirectType = 0xffff
)

// The namespaces.
const (
	content, metadata, wellKnown, index = 'C', 'M', 'W', 'X'
)

// An entry is an item or a redirect.
type entry struct {
	namespace   byte
	path, title string
	mediaType   uint16
	Blob
	isPage bool
}

// A Writer makes one file. Only its list of entries and one cluster are in memory.
type Writer struct {
	clusters clusters
	entries  []entry
	types    []string
}

// NewWriter returns a Writer that keeps the contents in a spool until it is finished.
func NewWriter(spool io.ReadWriteSeeker) *Writer { return &Writer{clusters: clusters{spool: spool}} }

// Store keeps a content, which any number of entries may then have.
func (w *Writer) Store(from io.Reader, size int64, compresses bool) (Blob, error) {
	return w.clusters.add(from, size, compresses)
}

// AddFile adds an entry. One with a title is a page, which readers find by that title.
func (w *Writer) AddFile(path, title, mediaType string, blob Blob) {
	w.add(entry{namespace: content, path: path, title: title, Blob: blob, isPage: title != ""}, mediaType)
}

// AddMetadata adds a value such as "Title".
func (w *Writer) AddMetadata(name, mediaType string, value []byte) error {
	blob, err := w.Store(bytes.NewReader(value), int64(len(value)), true)
	w.add(entry{namespace: metadata, path: name, Blob: blob}, mediaType)
	return err
}

func (w *Writer) add(e entry, mediaType string) {
	if !slices.Contains(w.types, mediaType) {
		w.types = append(w.types, mediaType)
	}
	e.mediaType = uint16(slices.Index(w.types, mediaType))
	e.title = strings.ReplaceAll(e.title, "\x00", "")
	w.entries = append(w.entries, e)
}

// Finish writes the file, which opens at a path.
func (w *Writer) Finish(to io.Writer, mainPath string, id [16]byte) error {
	const listing = "listing/titleOrdered/v1"
	w.entries = append(w.entries, entry{namespace: wellKnown, path: "mainPage", mediaType: redirectType})
	w.add(entry{namespace: index, path: listing}, "application/octet-stream+zimlisting")
	slices.SortFunc(w.entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.path, b.path))
	})
	byTitle := w.numbersByTitle()
	pages := encoded(slices.DeleteFunc(slices.Clone(byTitle), func(n uint32) bool { return !w.entries[n].isPage }))
	blob, err := w.Store(bytes.NewReader(pages), int64(len(pages)), false) // readers map it into memory
	if err := cmp.Or(err, w.clusters.flush()); err != nil {
		return err
	}
	w.entries[w.numberOf(index, listing)].Blob = blob

	sum := md5.New()
	out := bufio.NewWriter(io.MultiWriter(to, sum))
	_, _ = out.Write(w.directory(byTitle, w.numberOf(content, mainPath), id)) // Flush has the error
	if err := cmp.Or(w.clusters.copyTo(out), out.Flush()); err != nil {
		return err
	}
	_, err = to.Write(sum.Sum(nil))
	return err
}

func (w *Writer) numberOf(namespace byte, path string) uint32 {
	return uint32(slices.IndexFunc(w.entries, func(e entry) bool { return e.namespace == namespace && e.path == path }))
}

func (w *Writer) numbersByTitle() []uint32 {
	numbers := make([]uint32, len(w.entries))
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	slices.SortStableFunc(numbers, func(i, j uint32) int {
		a, b := w.entries[i], w.entries[j]
		return cmp.Or(cmp.Compare(a.namespace, b.namespace),
			cmp.Compare(cmp.Or(a.title, a.path), cmp.Or(b.title, b.path)))
	})
	return numbers
}

// directory returns all that comes before the clusters. It has the older list of all titles too, which the Kiwix of
// Debian 12 needs.
func (w *Writer) directory(byTitle []uint32, mainEntry uint32, id [16]byte) []byte {
	types := []byte(strings.Join(w.types, "\x00") + "\x00\x00")
	count := uint64(len(w.entries))
	pathsAt := uint64(headerSize + len(types))
	titlesAt := pathsAt + 8*count
	clusterListAt := titlesAt + 4*count
	entriesAt := clusterListAt + 8*uint64(len(w.clusters.starts))

	var paths, entries, clusterList []byte
	for _, e := range w.entries {
		paths = append(paths, encoded(entriesAt+uint64(len(entries)))...)
		target := encoded(e.cluster, e.number)
		if e.mediaType == redirectType {
			target = encoded(mainEntry)
		}
		entries = append(entries, encoded(e.mediaType, uint8(0), e.namespace, uint32(0), target)...)
		entries = append(entries, e.path+"\x00"+e.title+"\x00"...)
	}
	clustersAt := entriesAt + uint64(len(entries))
	for _, start := range w.clusters.starts {
		clusterList = append(clusterList, encoded(clustersAt+start)...)
	}
	header := encoded(
		uint32(magic), uint16(majorVersion), uint16(minorVersion), id, uint32(count), uint32(len(w.clusters.starts)),
		pathsAt, titlesAt, clusterListAt, uint64(headerSize),
		w.numberOf(wellKnown, "mainPage"), uint32(math.MaxUint32), clustersAt+w.clusters.size,
	)
	return slices.Concat(header, types, paths, encoded(byTitle), clusterList, entries)
}

// encoded returns numbers of fixed sizes, and slices of those, in the format's byte order.
func encoded(values ...any) (out []byte) {
	for _, value := range values {
		out, _ = binary.Append(out, binary.LittleEndian, value)
	}
	return out
}
