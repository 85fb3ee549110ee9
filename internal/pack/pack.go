// Package pack writes the files of a copy as one HTML file, whose script shows them. page/pack.js reads this form.
package pack

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"net/url"

	"github.com/klauspost/compress/flate"
)

var (
	//go:embed bundle/shell.js
	script string
	//go:embed page/shell.html
	shell string
)

// Query returns what follows the HTML file's address to show one of its pages.
func Query(path string) string { return "?sitekeep-file=" + url.QueryEscape(path) }

// Link returns the mark that stands, in a file's content, for the address at which a window shows an entry.
func Link(entry int) string { return fmt.Sprintf("sitekeep-link:%d;", entry) }

// Embed returns the mark for the address of an entry's content.
func Embed(entry int) string { return fmt.Sprintf("sitekeep-file:%d;", entry) }

// Missing is the start of an address that fails to load.
const Missing = "file:///sitekeep/"

// An Entry is a file.
type Entry struct {
	Path string `json:"path"`
	// Type is its media type, with a charset if it is text.
	Type string `json:"type"`
	// Base, if not nil, is the entry from whose content this one's is made. The block is then a [Delta].
	Base *int `json:"base,omitempty"`
	// Refers says that it has marks.
	Refers bool `json:"refers,omitempty"`
	Block  int  `json:"block"`
	Size   int  `json:"size,omitempty"`
}

// A Block is a content that is ready to be written.
type Block struct {
	data   []byte
	size   int // once unpacked, or 0 if it is not compressed
	digest [sha256.Size]byte
}

// NewBlock compresses a content, unless it is compressed already. It is safe for concurrent use.
func NewBlock(content []byte, isPacked bool) Block {
	block := Block{data: content, digest: sha256.Sum256(content)}
	if !isPacked && len(content) > 0 {
		var packed bytes.Buffer
		packer, _ := flate.NewWriter(&packed, flate.BestCompression)
		_, _ = packer.Write(content) // a buffer takes anything
		_ = packer.Close()
		block.data, block.size = packed.Bytes(), len(content)
	}
	return block
}

// A Writer writes one file. Its entries are numbered from 0, in the order in which they are added.
type Writer struct {
	to      io.Writer
	entries []Entry
	blocks  map[[sha256.Size]byte]Entry // the first entry with each content
}

// NewWriter begins a file. The title is shown until a page has its own.
func NewWriter(to io.Writer, title string) (*Writer, error) {
	page := template.Must(template.New("").Parse(shell))
	err := page.Execute(to, map[string]any{"Title": title, "Code": template.JS(script)})
	return &Writer{to: to, blocks: map[[sha256.Size]byte]Entry{}}, err
}

// Add adds an entry. A block that is there already is not written again.
func (w *Writer) Add(entry Entry, block Block) error {
	first, isKnown := w.blocks[block.digest]
	if !isKnown {
		first = Entry{Block: len(w.blocks), Size: block.size}
		w.blocks[block.digest] = first
	}
	entry.Block, entry.Size = first.Block, first.Size
	w.entries = append(w.entries, entry)
	if isKnown {
		return nil
	}
	return w.write("", block)
}

// Close writes the list of entries.
func (w *Writer) Close() error {
	list, err := json.Marshal(w.entries)
	if err != nil {
		return err
	}
	return w.write(fmt.Sprint(len(list), " "), NewBlock(list, false))
}

func (w *Writer) write(prefix string, block Block) error {
	_, err := fmt.Fprintf(w.to, "<script type=data>%s%s</script>\n", prefix,
		base64.StdEncoding.EncodeToString(block.data))
	return err
}
