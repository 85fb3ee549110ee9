package listing

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

const top = "http://site.test/"

// server returns a test of whether a file exists, and a count of the wrong guesses.
func server(paths ...string) (func(string) bool, *atomic.Int32) {
	misses := new(atomic.Int32)
	return func(address string) bool {
		isThere := slices.Contains(paths, strings.TrimPrefix(address, top))
		if !isThere {
			misses.Add(1)
		}
		return isThere
	}, misses
}

func wantPaths(t *testing.T, addresses []string, want ...string) {
	t.Helper()
	var got []string
	for _, address := range addresses {
		got = append(got, strings.TrimPrefix(address, top))
	}
	if !slices.Equal(slices.Compact(slices.Sorted(slices.Values(got))), slices.Sorted(slices.Values(want))) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSeriesGoesOnPastAGap(t *testing.T) {
	levels := []string{"L001.json", "L002.json", "L004.json", "L005.json"}
	exists, misses := server(levels...)
	found, _ := SeriesIn([]string{top + "L002.json"})[0].Fill(exists)
	wantPaths(t, found, levels...)
	if misses.Load() > 6 {
		t.Errorf("%d wrong guesses", misses.Load())
	}
}

func TestSeriesHasEachFaceAndZoomOfACube(t *testing.T) {
	var tiles []string
	for zoom := 1; zoom <= 2; zoom++ {
		for _, face := range "frblud" {
			for n := range zoom * zoom {
				tiles = append(tiles, fmt.Sprintf("hall/%d/%c/%d/%d.jpg", zoom, face, n/zoom, n%zoom))
			}
		}
	}
	exists, _ := server(tiles...)
	found, _ := SeriesIn([]string{top + "hall/2/f/1/1.jpg"})[0].Fill(exists)
	wantPaths(t, found, tiles...)
}

func TestSeriesEndsAtAServerThatHasEveryName(t *testing.T) {
	found, isCut := SeriesIn([]string{top + "7.png"})[0].Fill(func(string) bool { return true })
	if len(found) > 2 || isCut {
		t.Errorf("it found %d files", len(found))
	}
}

func TestBesideTakesTheFolderFromALoadedName(t *testing.T) {
	wantPaths(t, Beside([]string{"Jump.ogg", "Win.ogg", "a.png"}, []string{top + "media/jump.ogg"}),
		"media/jump.ogg", "media/win.ogg")
}

func TestStemsNameFilesWithoutFolderOrExtension(t *testing.T) {
	var stems Stems
	stems.AddData([]byte(`[{"bgm": {"name": "Town", "volume": 9}, "faceName": "Ann", "text": "Hello"},
		{"bgm": {"name": "Dark cave", "volume": 5}, "enemyName": "slime", "text": "Bye"}]`))
	stems.AddScript([]byte(`folders = ['img/faces/', 'img/enemies/']; face('Ann'); face('Bob')`), top)
	others := []string{"audio/Dark%20cave.ogg", "img/enemies/slime.png", "img/faces/Bob.png"}
	exists, misses := server(others...)
	if found := stems.Fill([]string{top + "logo.png"}, exists); found != nil || misses.Load() > 0 {
		t.Errorf("with no evidence it found %q, after %d wrong guesses", found, misses.Load())
	}
	wantPaths(t, stems.Fill([]string{top + "audio/Town.ogg", top + "img/faces/Ann.png"}, exists), others...)
}
