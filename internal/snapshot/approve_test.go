package snapshot

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAnIncompleteSnapshotTakesAwayOnlyWhatIsNamed(t *testing.T) {
	baseline, shots := t.TempDir(), t.TempDir()
	for dir, m := range map[string]Manifest{
		baseline: {Pictures: []Picture{{File: "a.png"}, {File: "b.png"}}},
		shots:    {Pictures: []Picture{{File: "a.png"}}, Incomplete: true},
	} {
		for _, p := range m.Pictures {
			if err := errors.Join(
				os.WriteFile(filepath.Join(dir, p.File), []byte("same"), 0o600),
				m.replace(dir, Manifest{}),
			); err != nil {
				t.Fatal(err)
			}
		}
	}
	if c, err := Compare(Request{Baseline: baseline, Shots: []string{shots}}); err != nil || len(c.Warnings) != 1 {
		t.Errorf("got %+v, %v", c, err)
	}
	for want, pattern := range []string{"*", "b.png"} {
		if changed, err := Approve(Request{Baseline: baseline, Shots: []string{shots}},
			[]string{pattern}); err != nil || changed != want {
			t.Errorf("%s changed %d, want %d: %v", pattern, changed, want, err)
		}
	}
}
