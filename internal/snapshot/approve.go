package snapshot

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/glob"
)

// Approve makes the new pictures whose files, addresses or groups match a glob the baseline, and takes from it those
// that match and are gone. A picture that has not changed is left as it is. An incomplete snapshot does not show that a
// page is gone, so then * takes none away. It returns how many it changed.
func Approve(r Request, globs []string) (changed int, err error) {
	baseline := r.Baseline
	r.Threshold = 0
	after, errAfter := readShots(r.Shots)
	before, errBefore := ReadManifest(baseline)
	if err := cmp.Or(errAfter, errBefore); err != nil {
		return 0, err
	}
	outcomes := map[string]Outcome{}
	if c, err := Compare(r); err == nil { // a baseline that cannot be read is replaced
		for _, o := range c.Pictures {
			outcomes[o.File] = o
		}
	}
	old, current := before.byFile(), after.byFile()
	matches := func(p Picture) bool {
		mayRemain := after.Incomplete && current[p.File] == nil
		return slices.ContainsFunc(globs, func(g string) bool {
			return (g != "*" || !mayRemain) &&
				(glob.Match(g, p.File) || glob.MatchAddress(g, p.URL) || g == outcomes[p.File].Group)
		})
	}
	if !slices.ContainsFunc(slices.Concat(before.Pictures, after.Pictures), matches) {
		return 0, fmt.Errorf("no picture's file, address or group matches %v", globs)
	}
	approved := Manifest{
		Browser:  before.Browser,
		World:    before.World,
		Fonts:    before.Fonts,
		Pictures: slices.DeleteFunc(slices.Clone(before.Pictures), matches),
	}
	if len(approved.Pictures) == 0 {
		approved.Browser, approved.World, approved.Fonts = after.Browser, after.World, after.Fonts
	}
	for _, p := range before.Pictures {
		if matches(p) && current[p.File] == nil {
			changed++
		}
	}
	kept := approved.byFile()
	for _, p := range after.Pictures {
		switch status := outcomes[p.File].Status; {
		case !matches(p) || kept[p.File] != nil:
		case status == Unstable || status == Same && (p.Unstable || !old[p.File].Unstable):
			approved.Pictures = append(approved.Pictures, *old[p.File])
		default:
			content, err := os.ReadFile(p.path())
			if err == nil {
				err = atomicfile.WriteBytes(filepath.Join(baseline, p.File), content)
			}
			if err != nil {
				return 0, err
			}
			approved.Pictures = append(approved.Pictures, p)
			changed++
		}
	}
	if changed == 0 && before.Browser == approved.Browser {
		return 0, nil
	}
	return changed, approved.replace(baseline, before)
}
