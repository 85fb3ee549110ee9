package mirror_test

import (
	"fmt"
	"image/color"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

func hasFile(r *mirror.Report, name string) bool {
	_, err := os.Stat(filepath.Join(r.Output, name))
	return err == nil
}

func TestRebuildGivesAMovieItsPlayer(t *testing.T) {
	site := sitetest.Serve(t, files{
		"/": `<embed src="intro.swf" flashvars="list=album.xml" width=320 height=120>
			<embed src="broken.swf" width=320 height=120>`,
		"/intro.swf":  string(sitetest.Movie(color.RGBA{R: 200}, "menu.swf")),
		"/menu.swf":   string(sitetest.Movie(color.RGBA{})),
		"/broken.swf": "FWS, and then nothing that plays",
		"/album.xml":  `<album><photo src="pics/31.png"/></album>`,
	})
	r := copyOf(t, site.URL, mirror.Options{Browser: noBrowser, Copy: mirror.Copy{NoFlash: true}})
	site.Close()
	if !hasFile(r, "menu.swf") || !hasFile(r, "pics/31.png") || hasFile(r, "_offline/ruffle") {
		t.Fatal("the copy lacks what the movie names, or has a player that was not wanted")
	}
	r, err := mirror.Rebuild(t.Context(), r.Output, mirror.Options{Verify: "none"})
	copytest.Must(t, err)
	if !hasFile(r, "_offline/ruffle/license.txt") {
		t.Error("the player has no licence")
	}
	sitetest.NewReader(t).Check(t, sitetest.FromDisk, r.Output, "index.html", sitetest.Check{
		Name: "the movie's sky", Want: "200,0,0,255",
		Get: `document.querySelector('ruffle-embed').shadowRoot.querySelector('canvas')
			.getContext('2d').getImageData(160, 110, 1, 1).data`,
	})
}

func TestMovieThatDoesNotPlayIsAFinding(t *testing.T) {
	site := sitetest.Serve(t, files{"/": `<embed src="a.swf" width=320 height=120>`,
		"/a.swf": "FWS, and then no movie"})
	r := copyOf(t, site.URL, mirror.Options{Browser: mirror.Browser{Explore: new(false)}})
	wantVerdict(t, r, report.Broken)
	wantText(t, "the summary", copytest.Troubles(r), "a.swf")
}

func TestDroppedPluginsGetAPlayerOrANote(t *testing.T) {
	t.Parallel()
	site := sitetest.Serve(t, files{
		"/":          `<body><bgsound src="waves.wav"><applet code="Clock" archive="clock.jar"></applet>`,
		"/waves.wav": "RIFF", "/clock.jar": "PK",
	})
	r := copyOf(t, site.URL, mirror.Options{Browser: noBrowser})
	wantText(t, "the summary", copytest.Troubles(r), "Java")
	sitetest.NewReader(t).Check(t, sitetest.FromDisk, r.Output, "index.html",
		sitetest.Check{Name: "sound", Get: `document.querySelector('audio').src.endsWith('/waves.wav')`, Want: "true"},
		sitetest.Check{Name: "note", Get: `document.querySelector('[role=note] a').textContent`, Want: "clock.jar"})
}

func TestThePicturesThatAMovieCountsThroughAreCopied(t *testing.T) {
	files := sitetest.Files{
		"/":                   `<!doctype html><embed src="movies/gallery.swf">`,
		"/movies/gallery.swf": string(sitetest.Movie(color.RGBA{}, "photos/p", ".jpg")),
	}
	for n := 1; n <= 25; n++ {
		files[fmt.Sprintf("/photos/p%d.jpg", n)] = fmt.Sprint("\xff\xd8\xff", n)
	}
	r := copytest.Of(t, sitetest.Serve(t, files).URL, mirror.Options{Browser: copytest.NoBrowser})
	if tree := sitetest.Tree(t, r.Output); tree["photos/p1.jpg"] == "" || tree["photos/p25.jpg"] == "" {
		t.Errorf("the copy has %q", slices.Sorted(maps.Keys(tree)))
	}
}
