package flash_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/flash"
	"github.com/sitekeep/sitekeep/internal/sitetest"
)

func compressed(movie []byte) []byte {
	packed := bytes.NewBuffer(append([]byte("C"), movie[1:8]...))
	w := zlib.NewWriter(packed)
	_, _ = w.Write(movie[8:])
	_ = w.Close()
	return packed.Bytes()
}

func TestReadFindsWhatAMovieLoads(t *testing.T) {
	plain := sitetest.Movie(color.RGBA{}, "part two.swf", "../end.html")
	for name, file := range map[string][]byte{"plain": plain, "compressed": compressed(plain), "cut": plain[:400]} {
		movie, err := flash.Read(file)
		if err != nil || !slices.Equal(movie.Links, []string{"part two.swf", "../end.html"}) {
			t.Errorf("%s: %q, %v", name, movie.Links, err)
		}
	}
}

func TestReadRefusesWhatUnpacksToTooMuch(t *testing.T) {
	file := compressed(sitetest.Movie(color.RGBA{}))
	binary.LittleEndian.PutUint32(file[4:], flash.MaxSize+100)
	if _, err := flash.Read(file); err == nil || !strings.Contains(err.Error(), "128 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestFindChecksAFolder(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "ruffle.js"), []byte("alert(1)"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := flash.Find(folder); err == nil || !strings.Contains(err.Error(), flash.Package) {
		t.Errorf("another script was taken for the player: %v", err)
	}
	if _, err := flash.Find("../../node_modules/@ruffle-rs/ruffle"); err != nil {
		t.Errorf("the version in package.json is not the one that is pinned: %v", err)
	}
}

func FuzzRead(f *testing.F) {
	movie := sitetest.Movie(color.RGBA{}, "a.swf")
	f.Add(movie)
	f.Add(compressed(movie))
	f.Add(append([]byte("Z"), movie[1:]...))
	f.Fuzz(func(t *testing.T, file []byte) {
		if read, _ := flash.Read(file); len(read.Text) > 2*flash.MaxSize {
			t.Errorf("%d bytes of text", len(read.Text))
		}
	})
}
