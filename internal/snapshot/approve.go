package snapshot

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/glob"
)

// Approve makes the new pictures whose files or addresses match a glob the baseline, and
// takes from it those that match and are gone. An incomplete snapshot does not show that a page is gone,
// so then * takes none away. It returns how many it changed.
func Approve(baseline, shots string, globs []string) (int, error) {
	after, errAfter := readShots(shots)
	before, errBefore := ReadManifest(baseline)
	if err := cmp.Or(errAfter, errBefore); err != nil {
		return 0, err
	}
	current := after.byFile()
	matches := func(p Picture) bool {
		mayRemain := after.Incomplete && current[p.File] == nil
		return slices.ContainsFunc(globs, func(g string) bool {
			return (g != "*" || !mayRemain) && (glob.Match(g, p.File) || glob.MatchAddress(g, p.URL))
		})
	}
	if !slices.ContainsFunc(slices.Concat(before.Pictures, after.Pictures), matches) {
		return 0, fmt.Errorf("no picture's file or address matches %v", globs)
	}
	approved := Manifest{Browser: after.Browser, Pictures: slices.DeleteFunc(slices.Clone(before.Pictures), matches)}
	if len(approved.Pictures) > 0 {
		approved.Browser = before.Browser
	}
	changed := 0
	for _, p := range before.Pictures {
		if matches(p) && current[p.File] == nil {
			changed++
		}
	}
	kept := approved.byFile()
	for _, p := range after.Pictures {
		if !matches(p) || kept[p.File] != nil {
			continue
		}
		content, err := os.ReadFile(filepath.Join(shots, p.File))
		if err != nil {
			return 0, err
		}
		if was, _ := os.ReadFile(filepath.Join(baseline, p.File)); !bytes.Equal(was, content) {
			changed++
			if err := atomicfile.WriteBytes(filepath.Join(baseline, p.File), content); err != nil {
				return 0, err
			}
		}
		approved.Pictures = append(approved.Pictures, p)
	}
	return changed, approved.replace(baseline, before)
}
