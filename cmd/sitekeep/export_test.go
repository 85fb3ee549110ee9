package main

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
)

func wantExport(t *testing.T, wantCode int, wantText string, args ...string) {
	t.Helper()
	code, stdout, stderr := sitekeep(t.Context(), args...)
	if code != wantCode || !strings.Contains(stdout+stderr, wantText) {
		t.Fatalf("%q: exit %d, want %d and %q:\n%s%s", args, code, wantCode, wantText, stdout, stderr)
	}
}

func TestExportAndWARCFile(t *testing.T) {
	site, top := sitetest.Serve(t, sitetest.Files{"/": "<p>Home"}), t.TempDir()
	dir := filepath.Join(top, "copy")
	wantExport(t, exitUsage, "--dry-run", site.URL, "-o", dir, "--warc-file", filepath.Join(top, "a.warc"), "--dry-run")
	wantExport(t, exitUsage, "not a regular file", site.URL, "-o", dir, "--warc-file", top)
	if requests := site.Requests(); len(requests) > 0 {
		t.Errorf("wrong usage led to %q", requests)
	}
	for name, start := range map[string]string{"a.warc": "WARC/1.1", "a.warc.gz": "\x1f\x8b"} {
		wantExport(t, 0, "", site.URL, "-o", dir, "--browser", "never", "--warc-file", filepath.Join(top, name))
		if content, err := os.ReadFile(filepath.Join(top, name)); !bytes.HasPrefix(content, []byte(start)) {
			t.Errorf("%s does not start with %q: %v", name, start, err)
		}
	}
	wantExport(t, 0, "Exported 1 page to", "export", dir, "--format", "text", "-o", filepath.Join(top, "text"))
	sitetest.WantTree(t, filepath.Join(top, "text"), map[string]string{"index.txt": "Home\n"})
	wantExport(t, exitUsage, "needs --format", "export", dir, "-o", filepath.Join(top, "a.zip"))
	wantExport(t, exitCannotRun, "is not a copy", "export", top, "--format", "zip", "-o", filepath.Join(top, "a.zip"))
}

func TestConvertImages(t *testing.T) {
	gifOf := func(width, frames int) string {
		var picture gif.GIF
		for range frames {
			palette := color.Palette{color.Transparent, color.Black}
			picture.Image = append(picture.Image, image.NewPaletted(image.Rect(0, 0, width, 2), palette))
			picture.Delay = append(picture.Delay, 1)
		}
		var out bytes.Buffer
		_ = gif.EncodeAll(&out, &picture)
		return out.String()
	}
	site := sitetest.Serve(t, sitetest.Files{
		"/": `<img src=a.gif><img src=moving.gif><img src=bad.gif><img id=late>` +
			`<script>late.src = 'pic' + (1 + 1) + '.g' + 'if'</script>`,
		"/a.gif": gifOf(3, 1), "/moving.gif": gifOf(4, 2), "/pic2.gif": gifOf(5, 1), "/bad.gif": "GIF89a",
	})
	dir := filepath.Join(t.TempDir(), "copy")
	wantExport(t, exitUsage, "gif:jpeg", site.URL, "-o", dir, "--convert-images", "gif:bmp")
	wantExport(t, 0, "it is animated", site.URL, "-o", dir, "--convert-images", "gif:jpeg", "--verify", "none", "-v")
	wantExport(t, 0, "it cannot be decoded", "rebuild", dir, "--verify", "none", "-v")
	sitetest.NewReader(t).Check(t, sitetest.FromDisk, dir, "index.html", sitetest.Check{
		Name: "pictures", Get: "[...document.images].map(i => i.currentSrc.split('/').pop() + ' ' + i.naturalWidth)",
		Want: "a.gif 3,moving.gif 4,bad.gif 0,pic2.gif 5", // scripts see the live names
	})
	tree := sitetest.Tree(t, dir)
	if tree["pic2.gif"] != "" || !strings.HasPrefix(tree["pic2.gif.jpg"], "\xff\xd8") {
		t.Error("the picture that a script loads was not converted")
	}
	picture, format, err := image.Decode(strings.NewReader(tree["a.gif.jpg"]))
	if err != nil || format != "jpeg" || color.GrayModel.Convert(picture.At(0, 0)) != (color.Gray{Y: 255}) ||
		tree["a.gif"] != "" {
		t.Errorf("a clear GIF did not become a white JPEG: %s, %v", format, err)
	}
	wantExport(t, 0, "", "rebuild", dir, "--verify", "none", "--convert-images", "none")
	if tree := sitetest.Tree(t, dir); tree["a.gif"] != gifOf(3, 1) || tree["a.gif.jpg"] != "" {
		t.Error("none did not undo the conversion")
	}
}

func TestExportIntoTheCurrentFolder(t *testing.T) {
	site := sitetest.Serve(
		t,
		sitetest.Files{"/": `<noscript><meta http-equiv=refresh content="0;url=/"></noscript><p>home`},
	)
	dir := copyWithout(t, site.URL)
	t.Chdir(t.TempDir())
	succeed(t, "export", dir, "--format", "html", "-o", ".")
	if page := wantFiles(t, ".", "index.html")["index.html"]; strings.Contains(page, "refresh") {
		t.Errorf("the refresh is still there: %s", page)
	}
	succeed(t, "export", dir, "--format", "text", "--page", "/", "-o", "home.txt")
}
