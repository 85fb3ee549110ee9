package export

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"fmt"
	"image"
	"image/color"
	_ "image/gif"  // for icons
	_ "image/jpeg" // for icons
	"image/png"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/image/draw"
	"golang.org/x/net/html"
	"golang.org/x/text/language"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/internal/zim"
	"github.com/sitekeep/sitekeep/rewrite"
)

// ZIM writes the browsable copy for Kiwix, which serves it as a static host would.
func (e *Exporter) ZIM(ctx context.Context, output string) error {
	t, err := openTree(e.Store)
	if err != nil {
		return err
	}
	defer t.root.Close()
	pages, err := e.pages()
	if err != nil || len(pages) == 0 {
		return cmp.Or(err, errEmpty)
	}
	if err := os.MkdirAll(filepath.Dir(output), 0o777); err != nil {
		return err
	}
	spool, err := os.CreateTemp(filepath.Dir(output), ".sitekeep-") // the temporary folder may be in memory
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(spool.Name()) }()
	defer spool.Close()
	z := zimmer{tree: t, Writer: zim.NewWriter(spool), blobs: map[string]zim.Blob{}, counts: map[string]int{}}
	titles := map[string]string{}
	for _, p := range pages {
		titles[p.Key] = cmp.Or(p.Title, p.URL)
	}
	id := md5.New()
	for _, file := range t.files {
		if err := cmp.Or(context.Cause(ctx), z.add(file, titles[file.Key])); err != nil {
			return err
		}
		fmt.Fprintln(id, file.Path, file.Digest)
	}
	startName, err := e.Store.NameOf(pages[0].Key)
	if err := cmp.Or(err, z.describe(pages[0], path.Join(t.top, startName))); err != nil {
		return err
	}
	e.Count = len(t.files)
	return atomicfile.Write(output, func(w io.Writer) error { return z.Finish(w, t.start(), [16]byte(id.Sum(nil))) })
}

// A zimmer adds a tree's files to a ZIM.
type zimmer struct {
	tree
	*zim.Writer
	blobs  map[string]zim.Blob // by digest
	counts map[string]int      // of each media type
}

func (z zimmer) add(file store.File, title string) error {
	opened, err := z.open(file.Path)
	if err != nil {
		return err
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil {
		return err
	}
	head, _ := bufio.NewReader(opened).Peek(512) // a short file has less
	content := io.NewSectionReader(opened, 0, info.Size())
	mediaType := typeWith(file.Path, head)
	if !mediatype.IsPage(mediaType) {
		title = ""
	} else if info.Size() <= maxEmbedded {
		page, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		page = withoutSampleLinks(relinked(parseFile(file.Path, page), z.withoutDeadEnds))
		content = io.NewSectionReader(bytes.NewReader(page), 0, int64(len(page)))
	}
	if content.Size() == 0 { // which the format's checker does not allow
		content = io.NewSectionReader(strings.NewReader("\n"), 0, 1)
	}
	digest, err := store.DigestOf(io.NewSectionReader(content, 0, content.Size()))
	blob, isStored := z.blobs[digest]
	if !isStored && err == nil {
		blob, err = z.Store(content, content.Size(), !isPacked(mediaType))
		z.blobs[digest] = blob
	}
	z.AddFile(file.Path, title, mediaType, blob)
	z.counts[mediaType]++
	return err
}

// withoutDeadEnds replaces the references to what the site itself lacked, which the format does not allow.
func (z zimmer) withoutDeadEnds(ref rewrite.Ref, target string) string {
	if _, isThere := z.numbers[target]; !isThere {
		return nothing
	}
	return ref.Text
}

var sampleLink = regexp.MustCompile(`(&lt;[^<>]*?\s(?:href|src))=`)

// withoutSampleLinks spells the equals sign in a sample of markup, as in &lt;a href="x"&gt;, as an entity.
// A reader sees the same, and zimcheck no longer takes it for a link.
func withoutSampleLinks(page []byte) []byte {
	var out []byte
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for at, isRaw := 0, false; ; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return append(out, page[at:]...)
		}
		raw := page[at : at+len(tokens.Raw())]
		at += len(raw)
		if kind == html.TextToken && !isRaw {
			raw = sampleLink.ReplaceAll(raw, []byte("$1&#61;"))
		}
		out = append(out, raw...)
		name, _ := tokens.TagName()
		isRaw = kind == html.StartTagToken && slices.Contains([]string{"script", "style", "xmp"}, string(name))
	}
}

// The format bounds these, in characters.
const maxZIMTitle, maxZIMDescription = 30, 80

var declaredLanguage = regexp.MustCompile(`(?i)<html[^>]*\slang=["']?([\w-]+)`)

// describe adds the metadata, from the start page.
func (z zimmer) describe(start store.Page, name string) error {
	page, err := z.read(name)
	if err != nil {
		return err
	}
	spoken := language.English
	if found := declaredLanguage.FindSubmatch(page); found != nil {
		spoken = language.Make(string(found[1]))
	}
	base, _ := spoken.Base()
	var counts []string
	for _, mediaType := range slices.Sorted(maps.Keys(z.counts)) {
		counts = append(counts, fmt.Sprint(mediaType, "=", z.counts[mediaType]))
	}
	host := weburl.Split(start.URL).Hostname()
	for _, field := range [][2]string{
		{"Name", host + "_" + base.String()}, {"Title", clipped(cmp.Or(start.Title, host), maxZIMTitle)},
		{"Description", clipped("A copy of "+start.URL, maxZIMDescription)}, {"Source", start.URL},
		{"Creator", host}, {"Publisher", "sitekeep"}, {"Scraper", "sitekeep"}, {"Language", base.ISO3()},
		{"Date", start.Time.UTC().Format(time.DateOnly)}, {"Counter", strings.Join(counts, ";")},
	} {
		err = cmp.Or(err, z.AddMetadata(field[0], "text/plain", []byte(field[1])))
	}
	return cmp.Or(err, z.AddMetadata("Illustration_48x48@1", "image/png", z.icon()))
}

func clipped(text string, most int) string {
	if letters := []rune(text); len(letters) > most {
		return string(letters[:most-1]) + "…"
	}
	return text
}

// icon returns the first picture that is named like an icon, or else a plain square.
func (z zimmer) icon() []byte {
	const side, maxSide = 48, 2048
	icon := image.NewRGBA(image.Rect(0, 0, side, side))
	draw.Draw(icon, icon.Rect, image.NewUniform(color.RGBA{31, 95, 191, 255}), image.Point{}, draw.Src)
	for _, file := range z.files {
		name := path.Base(file.Path)
		if !strings.Contains(name, "favicon") && !strings.Contains(name, "touch-icon") {
			continue
		}
		content, _ := z.read(file.Path) // adding it has reported any error
		size, _, err := image.DecodeConfig(bytes.NewReader(content))
		if err != nil || max(size.Width, size.Height) > maxSide {
			continue
		}
		if picture, _, err := image.Decode(bytes.NewReader(content)); err == nil {
			draw.CatmullRom.Scale(icon, icon.Rect, picture, picture.Bounds(), draw.Src, nil)
			break
		}
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, icon) // a buffer takes anything
	return encoded.Bytes()
}
