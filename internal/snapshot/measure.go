package snapshot

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
)

// measure compares one picture with its baseline. It goes by the files themselves, and not by the hashes in the
// manifests.
func (c *Comparison) measure(o *Outcome, was, is Picture, threshold float64) error {
	beforePNG, errBefore := os.ReadFile(filepath.Join(c.baseline, o.File))
	afterPNG, errAfter := os.ReadFile(filepath.Join(c.shots, o.File))
	o.Status = Same
	if cmp.Or(errBefore, errAfter) != nil || bytes.Equal(beforePNG, afterPNG) {
		return cmp.Or(errBefore, errAfter)
	}
	before, errBefore := decode(beforePNG)
	after, errAfter := decode(afterPNG)
	err := cmp.Or(errBefore, errAfter)
	if err == nil {
		o.Pixels, err = countPixels(before, after)
	}
	if err != nil {
		return fmt.Errorf("comparing %s: %w", o.File, err)
	}
	a, b := before.Bounds(), after.Bounds()
	o.Share = float64(o.Pixels) / float64(areaOf(a.Union(b)))
	if a != b {
		o.Resized = fmt.Sprintf("the size went from %dx%d to %dx%d", a.Dx(), a.Dy(), b.Dx(), b.Dy())
	}
	if o.Share > threshold {
		o.Status, o.Regions = Changed, regionsOf(before, after)
		o.excuseMoving(was, is)
	}
	if o.Status == Changed || threshold == 0 {
		o.Edits = editsOf(blocksOf(beforePNG), blocksOf(afterPNG), o.Regions)
	}
	if o.Edits != nil && o.Status == Same { // which are out of view
		o.Status = Changed
	}
	if o.Status == Changed && is.Unrolled && !was.Unrolled {
		o.Why = "the baseline shows an inner scroller one screen high, and the new picture shows it whole"
	}
	if o.Status == Changed && len(o.Regions)+len(o.Edits) > 0 {
		o.Group = groupOf(*o, before, after)
	}
	return nil
}

// excuseMoving drops the regions in which either picture would not hold still. If those are most of it, nothing could
// be told from a pass.
func (o *Outcome) excuseMoving(was, is Picture) {
	if len(was.Moving)+len(is.Moving) == 0 || len(o.Regions) == 0 {
		return
	}
	for _, p := range []Picture{was, is} {
		area := 0
		for _, box := range p.Moving {
			area += areaOf(box.Bounds())
		}
		if 2*area > p.Width*p.Height {
			o.Why = "most of it would not hold still, so it cannot be compared until that is masked"
			return
		}
	}
	within := func(box Box, moving []Box) bool {
		return slices.ContainsFunc(moving, func(part Box) bool { return box.Bounds().In(part.Bounds().Inset(-cell)) })
	}
	o.Regions = slices.DeleteFunc(
		o.Regions,
		func(r Region) bool { return within(r.Before, was.Moving) || within(r.After, is.Moving) },
	)
	if len(o.Regions) == 0 {
		o.Status = Unstable
	}
}

// groupOf returns a name for a picture's changes that does not depend on how far down the page they are.
// A region counts by its pixels, or where a changed text explains it, by that text and by how wide it is.
func groupOf(o Outcome, before, after *image.RGBA) string {
	sum := sha256.New()
	fmt.Fprintln(sum, o.Screen, o.Words(), len(o.Edits))
	for _, r := range o.Regions {
		fmt.Fprintln(sum, r.Kind, r.After[0], r.After[2], max(r.Before[3], r.After[3])/(2*cell))
		if slices.ContainsFunc(o.Edits, func(e Edit) bool { return e.Before != e.After && e.explains(r) }) {
			continue
		}
		if r.Kind != Inserted {
			sum.Write(cropped(before, r.Before.Bounds()).Pix)
		}
		if r.Kind != Removed {
			sum.Write(cropped(after, r.After.Bounds()).Pix)
		}
	}
	return fmt.Sprintf("change-%x", sum.Sum(nil)[:4])
}
