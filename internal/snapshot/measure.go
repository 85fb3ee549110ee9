package snapshot

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/sitekeep/sitekeep/internal/photo"
)

// measure compares one picture with its baseline. It reads the files, and ignores the hashes in the manifests.
func (o *Outcome) measure(threshold float64) error {
	was, is := *o.was, *o.is
	beforePNG, errBefore := os.ReadFile(was.path())
	afterPNG, errAfter := os.ReadFile(is.path())
	o.Status = Same
	if cmp.Or(errBefore, errAfter) != nil || bytes.Equal(beforePNG, afterPNG) {
		return cmp.Or(errBefore, errAfter)
	}
	before, errBefore := decode(beforePNG)
	after, errAfter := decode(afterPNG)
	if err := cmp.Or(errBefore, errAfter); err != nil {
		return fmt.Errorf("comparing %s: %w", o.File, err)
	}
	a, b := before.Bounds(), after.Bounds()
	o.Pixels = countPixels(before, after)
	o.Share = float64(o.Pixels) / float64(areaOf(a.Union(b)))
	if a != b {
		o.Resized = fmt.Sprintf("the size went from %dx%d to %dx%d", a.Dx(), a.Dy(), b.Dx(), b.Dy())
	}
	if o.Share > threshold {
		o.Status, o.Regions = Changed, regionsOf(before, after)
	} else if threshold > 0 {
		return nil
	}
	o.explain(descriptionOf(beforePNG), descriptionOf(afterPNG))
	if o.Status != Changed {
		return nil
	}
	if is.Unrolled && !was.Unrolled {
		o.Why = "the baseline shows an inner scroller one screen high, and the new picture shows it whole"
	}
	o.Group = groupOf(*o, before, after)
	return nil
}

// explain finds the texts and the styles that have changed. They count also where the pixels would not hold still.
func (o *Outcome) explain(before, after photo.Description) {
	o.Styles, o.restyled = restylingsOf(before.Styling, after.Styling, o.Regions)
	o.Edits = slices.DeleteFunc(editsOf(before.Blocks, after.Blocks), func(e Edit) bool {
		isSeen := e.OutOfView || slices.ContainsFunc(o.Regions, e.explains)
		return !isSeen || e.varies && o.is.Unstable
	})
	isExplained := func(r Region) bool {
		return o.restyled[r] || slices.ContainsFunc(o.Edits, func(e Edit) bool { return e.explains(r) })
	}
	o.excuseMoving(isExplained)
	for _, r := range o.Regions {
		block, found := blockAt(after.Blocks, r.After.Bounds())
		if found && r.Kind == Altered && !isExplained(r) {
			o.Edits = append(o.Edits, newLookOf(block))
		}
	}
	if len(o.Edits) > 0 {
		o.Status = Changed
	}
}

// excuseMoving drops the regions that would not hold still, unless a text or a style explains them. Nothing is excused
// for a new picture that is steady, or one flake in a baseline would hide a part of the page for good.
func (o *Outcome) excuseMoving(isExplained func(Region) bool) {
	if len(o.Regions) == 0 || !o.was.Unstable && !o.is.Unstable {
		return
	}
	if !o.is.Unstable {
		o.Why = "the baseline would not hold still, and the new picture does"
		return
	}
	for _, p := range []*Picture{o.was, o.is} {
		area := 0
		for _, box := range p.Moving {
			area += areaOf(box.Bounds())
		}
		if 2*area > p.Width*p.Height { // nothing could be told from a pass
			o.Why = "most of it would not hold still, so it cannot be compared until that is masked"
			return
		}
	}
	within := func(box Box, moving []Box) bool {
		return slices.ContainsFunc(moving, func(part Box) bool { return box.Bounds().In(part.Bounds().Inset(-cell)) })
	}
	o.Regions = slices.DeleteFunc(o.Regions, func(r Region) bool {
		return !isExplained(r) && (within(r.Before, o.was.Moving) || within(r.After, o.is.Moving))
	})
	if len(o.Regions) == 0 {
		o.Status = Unstable
	}
}
