package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/pack"
	"github.com/sitekeep/sitekeep/internal/replay"
	"github.com/sitekeep/sitekeep/internal/verify"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// maxSingle bounds the files that go into one HTML file. A browser reads all of it for each page.
const maxSingle = 256 << 20

// Single writes the whole copy as one HTML file, and verifies that as a copy is verified.
func (e *Exporter) Single(ctx context.Context, output string) error {
	t, err := openTree(e.Store)
	if err != nil {
		return err
	}
	defer t.root.Close()
	p, err := newPacker(t)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(output, func(w io.Writer) error { return p.write(ctx, w) }); err != nil {
		return err
	}
	e.Count = len(t.files)
	checker := &verify.Checker{Store: e.Store, Browser: e.Browser, Pack: output}
	result, err := checker.Run(ctx)
	if err != nil {
		return err
	}
	e.IsUnverified = e.Browser == nil || result.NoBrowser != nil
	for _, problem := range result.Problems {
		e.Faults = append(e.Faults, Problem{URL: problem.Page, Reason: problem.Kind + ": " + problem.Detail})
	}
	return nil
}

// A packer makes the entries of a pack: one for each file, and after those one for the body of each answer.
type packer struct {
	tree
	// fileOf has the number of the file that each key is saved as, and bodyOf that of each answer's body.
	fileOf map[string]int
	bodyOf map[int]int
	title  string // of the start page
}

func newPacker(t tree) (*packer, error) {
	p := &packer{tree: t, fileOf: map[string]int{}, bodyOf: map[int]int{}}
	var size int64
	for i, file := range t.files {
		if replay.IsAnswerPath(file.Path) {
			p.bodyOf[i] = len(t.files) + len(p.bodyOf)
		} else {
			p.fileOf[file.Key] = i
			size += file.Size
		}
	}
	const instead = "export it with --format zim or --format zip"
	if size > maxSingle {
		return nil, config.Usagef("the copy has %s, and one HTML file may have %s: %s",
			humanize.IBytes(uint64(size)), humanize.IBytes(maxSingle), instead)
	}
	if t.top != "" {
		return nil, config.Usagef("some of the copy's files lie outside its folder: %s", instead)
	}
	start, err := t.read(t.start())
	p.title = parseFile(t.start(), start).Title
	return p, err
}

// A packed is a file that is ready to be written, with its body if it is an answer.
type packed struct {
	entry, bodyEntry pack.Entry
	block, bodyBlock pack.Block
}

func (p *packer) write(ctx context.Context, to io.Writer) error {
	all := make([]packed, len(p.files))
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.NumCPU())
	for i, file := range p.files {
		workers.Go(func() (err error) {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			if replay.IsAnswerPath(file.Path) {
				all[i], err = p.packAnswer(i)
				return err
			}
			entry, content, err := p.entryOf(file.Path)
			all[i] = packed{entry: entry, block: pack.NewBlock(content, isPacked(typeOf(file.Path)))}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	w, err := pack.NewWriter(to, p.title)
	for _, file := range all {
		err = cmp.Or(err, w.Add(file.entry, file.block))
	}
	for i, file := range all {
		if p.bodyOf[i] != 0 {
			err = cmp.Or(err, w.Add(file.bodyEntry, file.bodyBlock))
		}
	}
	return cmp.Or(err, w.Close())
}

// entryOf returns a file with marks in place of its references.
func (p *packer) entryOf(name string) (pack.Entry, []byte, error) {
	content, err := p.read(name)
	entry := pack.Entry{Path: name, Type: typeWith(name, content)}
	charset := "utf-8"
	if hasReferences(name) {
		document := parseFile(name, content)
		charset = document.Charset()
		content = relinked(document, func(ref rewrite.Ref, target string) string {
			entry.Refers = true
			return p.markFor(ref, target)
		})
	}
	// A script or a sheet that declares none, and is not UTF-8, has the charset of its page.
	if mediatype.IsText(entry.Type) && (charset != "utf-8" || mediatype.IsPage(entry.Type) || utf8.Valid(content)) {
		entry.Type += ";charset=" + charset
	}
	return entry, content, err
}

func (p *packer) markFor(ref rewrite.Ref, target string) string {
	address := weburl.Split(ref.URL)
	number, isThere := p.numbers[target]
	isLink := slices.Contains([]rewrite.Kind{rewrite.Link, rewrite.Action, rewrite.ServerMap}, ref.Kind)
	switch {
	case !isThere:
		return pack.Missing + address.Path[1:]
	case isLink || mediatype.IsPage(typeOf(target)):
		return pack.Link(number) + strings.Replace(address.Query, "?", "&", 1) + address.Fragment
	}
	return pack.Embed(number) + address.Fragment
}

// packAnswer keeps of an answer's body only how it differs from the file that the same body was written as.
func (p *packer) packAnswer(number int) (packed, error) {
	file := p.files[number]
	script, err := p.read(file.Path)
	if err != nil {
		return packed{}, err
	}
	script, body, err := replay.SplitAnswer(script, p.bodyOf[number])
	if err != nil {
		return packed{}, fmt.Errorf("%s is damaged, and `sitekeep rebuild` mends it: %w", file.Path, err)
	}
	result := packed{entry: pack.Entry{Path: file.Path, Type: mediatype.Script}, block: pack.NewBlock(script, false)}
	if base, isSaved := p.fileOf[file.Key]; isSaved && file.Key != "" {
		var content []byte
		_, content, err = p.entryOf(p.files[base].Path)
		body, result.bodyEntry.Base = pack.Delta(content, body), &base
	}
	result.bodyBlock = pack.NewBlock(body, false)
	return result, err
}
