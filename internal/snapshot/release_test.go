package snapshot

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/sitekeep/sitekeep/browser"
)

// The first release took these pictures, of a red page and a blue one. No browser runs here, so fonts do not matter.
const releasedBaseline = "../../testdata/stores/v1-snapshot"

func TestBaselineOfVersion1(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	read := func(dir, name string) []byte {
		t.Helper()
		content, err := os.ReadFile(filepath.Join(dir, name))
		must(err)
		return content
	}
	baseline, shots := t.TempDir(), t.TempDir()
	must(os.CopyFS(baseline, os.DirFS(releasedBaseline)))
	must(os.CopyFS(shots, os.DirFS(releasedBaseline)))
	m, err := ReadManifest(baseline)
	must(err)
	if len(m.Pictures) != 2 {
		t.Fatalf("the manifest is %+v", m)
	}
	// Pictures are paired by name, so a new snapshot has to give each the name that it had.
	for _, p := range m.Pictures {
		if name := fileName(p.URL, []string{"harbour.test"},
			browser.Screen{Width: 64, Height: 48, Scale: 1}); name != p.File {
			t.Errorf("%s would now be called %s", p.File, name)
		}
	}
	must(m.replace(shots, m))
	if now := read(shots, ManifestName); !bytes.Equal(now, read(baseline, ManifestName)) {
		t.Errorf("the manifest is now written as\n%s", now)
	}
	wantChanged := func(want int) *Comparison {
		t.Helper()
		c, err := Compare(Request{Baseline: baseline, Shots: []string{shots}})
		must(err)
		if c.Counts[Changed] != want || c.Counts[Same] != 2-want || c.Match != (want == 0) {
			t.Fatalf("got %+v, want %d changed", c, want)
		}
		return c
	}
	wantChanged(0)

	blue, red := m.Pictures[0], &m.Pictures[1]
	must(os.WriteFile(filepath.Join(shots, red.File), read(shots, blue.File), 0o600))
	red.SHA256 = blue.SHA256
	must(m.replace(shots, m))
	if o := wantChanged(1).Pictures[0]; o.File != red.File || o.Pixels != 64*48 {
		t.Errorf("the red page turned blue, and the outcome is %+v", o)
	}
	_, err = Approve(Request{Baseline: baseline, Shots: []string{shots}}, []string{red.File})
	must(err)
	wantChanged(0)
}
