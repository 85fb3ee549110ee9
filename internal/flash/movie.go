package flash

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ulikunitz/xz/lzma"
)

const (
	// MaxSize is the largest movie that is read, once it is unpacked.
	MaxSize = 128 << 20
	// maxNesting bounds movies inside movies, as a preloader has one.
	maxNesting = 2
)

// The tags that hold code, text, or other tags.
const (
	tagSprite, tagABC, tagNamedABC, tagBinary = 39, 72, 82, 87
)

// tagsWithText are buttons, actions, placements with actions, text fields and imports.
var tagsWithText = []int{7, 12, 26, 34, 37, 57, 59, 70, 71}

// A Movie is what a SWF file says.
type Movie struct {
	// Links are the addresses that its buttons and frames open, and Text has its other strings, a line for each.
	Links []string
	Text  []byte
	// Counted are the first names of the files that it may number, as "pics/p0.jpg" is for "pics/p" + n + ".jpg".
	Counted []string

	recent []string // the last few strings that may begin a path
	room   int      // how much more may be unpacked
}

// Read reads a movie as far as it is whole.
func Read(file []byte) (Movie, error) {
	m := Movie{room: MaxSize}
	err := m.read(file, 0)
	return m, err
}

func (m *Movie) read(file []byte, depth int) error {
	body, err := m.unpack(file)
	if err != nil || len(body) == 0 {
		return err
	}
	stage := (5 + 4*int(body[0]>>3) + 7) / 8
	const rateAndFrames = 4
	m.readTags(body[min(len(body), stage+rateAndFrames):], depth, false)
	return nil
}

func (m *Movie) unpack(file []byte) ([]byte, error) {
	const header, lzmaHeader = 8, 17
	if len(file) < lzmaHeader || string(file[1:3]) != "WS" {
		return nil, errors.New("it is no Flash movie")
	}
	size := max(0, int(binary.LittleEndian.Uint32(file[4:]))-header)
	if size > m.room {
		return nil, fmt.Errorf("it unpacks to more than %d MiB", MaxSize>>20)
	}
	m.room -= size
	var unpacked io.Reader
	var err error
	switch file[0] {
	case 'C':
		unpacked, err = zlib.NewReader(bytes.NewReader(file[header:]))
	case 'Z': // the usual header has the settings, the dictionary's size and then the length
		start := binary.LittleEndian.AppendUint32([]byte{file[12]}, uint32(max(size, lzma.MinDictCap)))
		start = binary.LittleEndian.AppendUint64(start, uint64(size))
		unpacked, err = lzma.NewReader(io.MultiReader(bytes.NewReader(start), bytes.NewReader(file[lzmaHeader:])))
	default:
		return file[header:], nil
	}
	if err != nil {
		return nil, err
	}
	body, _ := io.ReadAll(io.LimitReader(unpacked, int64(size))) // players too play what comes before a fault
	return body, nil
}

func (m *Movie) readTags(tags []byte, depth int, isInSprite bool) {
	for len(tags) >= 2 {
		head := binary.LittleEndian.Uint16(tags)
		code, length := int(head>>6), uint32(head&63)
		tags = tags[2:]
		if length == 63 && len(tags) >= 4 {
			length, tags = binary.LittleEndian.Uint32(tags), tags[4:]
		}
		body := tags[:min(uint64(length), uint64(len(tags)))]
		tags = tags[len(body):]
		switch {
		case slices.Contains(tagsWithText, code):
			m.readStrings(body)
		case code == tagSprite && !isInSprite && len(body) > 4:
			m.readTags(body[4:], depth, true)
		case code == tagABC:
			m.readPool(body)
		case code == tagNamedABC && len(body) > 4:
			_, abc, _ := bytes.Cut(body[4:], []byte{0})
			m.readPool(abc)
		case code == tagBinary && depth < maxNesting && len(body) > 6:
			_ = m.read(body[6:], depth+1) // most are no movies
		}
	}
}

// readStrings takes those of ActionScript 1 and 2. Each ends with a zero, and so does the length before it.
func (m *Movie) readStrings(body []byte) {
	const getURL = 0x83
	isAddress := false
	for text := range bytes.SplitSeq(body, []byte{0}) {
		if isAddress {
			m.Links = append(m.Links, string(text))
		}
		isAddress = len(text) >= 2 && text[len(text)-2] == getURL
		m.addText(text)
	}
}

func (m *Movie) addText(text []byte) {
	if bytes.IndexByte(text, '.') >= 0 {
		m.Text = append(append(m.Text, text...), '\n')
	}
	m.noteCounting(text)
}

// readPool takes the strings of ActionScript 3, which follow its version and three lists of numbers.
func (m *Movie) readPool(abc []byte) {
	skip := func(n uint64) (skipped []byte) {
		skipped = abc[:min(n, uint64(len(abc)))]
		abc = abc[len(skipped):]
		return skipped
	}
	number := func() uint64 {
		value, size := binary.Uvarint(abc)
		skip(uint64(max(size, 1)))
		return value
	}
	each := func(read func()) {
		for count := number(); count > 1 && len(abc) > 0; count-- {
			read()
		}
	}
	skip(4)
	each(func() { number() })
	each(func() { number() })
	each(func() { skip(8) })
	each(func() { m.addText(skip(number())) })
}
