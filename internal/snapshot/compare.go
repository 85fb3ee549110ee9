package snapshot

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"slices"

	"github.com/orisano/pixelmatch"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/glob"
)

// Status is how a picture compares with its baseline.
type Status string

// The statuses. The first three are differences.
const (
	Changed  Status = "changed"
	New      Status = "new"
	Missing  Status = "missing"
	Unstable Status = "unstable"
	Same     Status = "same"
)

var statuses = []Status{Changed, New, Missing, Unstable, Same}

// Differs reports whether a status fails a comparison.
func (s Status) Differs() bool { return s == Changed || s == New || s == Missing }

// colourTolerance is how far two pixels may be apart and count as equal, on pixelmatch's scale from 0 to 1.
// It lets through rounding, and not a change of shade.
const colourTolerance = 0.02

// Outcome is the comparison of one picture.
type Outcome struct {
	Status   Status `json:"status"`
	File     string `json:"file"`
	URL      string `json:"url"`
	Title    string `json:"title"`
	Viewport string `json:"viewport"`
	// Pixels counts those that differ, anti-aliasing aside, and Share is that count over all pixels.
	Pixels int     `json:"pixels,omitempty"`
	Share  float64 `json:"share,omitempty"`
	// Resized gives both sizes, if they differ.
	Resized string `json:"resized,omitempty"`
}

// Detail says in words what differs.
func (o Outcome) Detail() string {
	switch {
	case o.Status == Unstable:
		return "it would not hold still"
	case o.Status != Changed:
		return ""
	case o.Resized != "":
		return fmt.Sprintf("%d pixels (%.2f%%); %s", o.Pixels, 100*o.Share, o.Resized)
	}
	return fmt.Sprintf("%d pixels (%.2f%%)", o.Pixels, 100*o.Share)
}

// Comparison is the result of Compare, differences first.
type Comparison struct {
	Match    bool           `json:"match"`
	Counts   map[Status]int `json:"counts"`
	Warnings []string       `json:"warnings,omitempty"`
	Pictures []Outcome      `json:"pictures"`

	baseline, shots string
}

func readShots(dir string) (Manifest, error) {
	m, err := ReadManifest(dir)
	if err == nil && len(m.Pictures) == 0 {
		err = fmt.Errorf("%s holds no snapshot: take one with `sitekeep snapshot URL --output %[1]s`", dir)
	}
	return m, err
}

// Compare compares two folders of pictures. One has changed if more than the threshold's share of its pixels differ.
func Compare(baseline, shots string, threshold float64) (*Comparison, error) {
	before, err := ReadManifest(baseline)
	if err == nil && len(before.Pictures) == 0 {
		err = fmt.Errorf("there is no baseline in %s: make one from the new pictures with `sitekeep compare %[1]s %s --approve`", baseline, shots)
	}
	if err != nil {
		return nil, err
	}
	after, err := readShots(shots)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Match: true, Counts: map[Status]int{}, baseline: baseline, shots: shots}
	if before.Browser != after.Browser {
		c.Warnings = append(c.Warnings, fmt.Sprintf("The baseline was taken with %s and the new pictures with %s, which may draw differently.", before.Browser, after.Browser))
	}
	old, current := before.byFile(), after.byFile()
	for _, p := range after.Pictures {
		o := outcomeOf(p, New)
		if was := old[p.File]; was != nil {
			if err := c.measure(&o, threshold); err != nil {
				return nil, err
			}
			if o.Status == Changed && (was.Unstable || p.Unstable) {
				o.Status = Unstable
			}
		}
		c.Pictures = append(c.Pictures, o)
	}
	for _, p := range before.Pictures {
		if current[p.File] == nil {
			c.Pictures = append(c.Pictures, outcomeOf(p, Missing))
		}
	}
	for _, status := range statuses {
		c.Counts[status] = 0
	}
	for _, o := range c.Pictures {
		c.Counts[o.Status]++
		c.Match = c.Match && !o.Status.Differs()
	}
	slices.SortStableFunc(c.Pictures, func(a, b Outcome) int { return slices.Index(statuses, a.Status) - slices.Index(statuses, b.Status) })
	return c, nil
}

func outcomeOf(p Picture, status Status) Outcome {
	return Outcome{Status: status, File: p.File, URL: p.URL, Title: p.Title, Viewport: p.Viewport}
}

// measure goes by the files themselves, and not by the hashes in the manifests.
func (c *Comparison) measure(o *Outcome, threshold float64) error {
	before, errBefore := os.ReadFile(filepath.Join(c.baseline, o.File))
	after, errAfter := os.ReadFile(filepath.Join(c.shots, o.File))
	if err := cmp.Or(errBefore, errAfter); err != nil || bytes.Equal(before, after) {
		o.Status = Same
		return err
	}
	d, err := difference(before, after)
	if err != nil {
		return fmt.Errorf("comparing %s: %w", o.File, err)
	}
	o.Pixels, o.Share, o.Resized, o.Status = d.pixels, float64(d.pixels)/float64(d.picture.Bounds().Dx()*d.picture.Bounds().Dy()), d.resized, Same
	if o.Share > threshold {
		o.Status = Changed
	}
	return nil
}

type diff struct {
	picture *image.RGBA
	pixels  int
	resized string
}

func decode(content []byte) (*image.RGBA, error) {
	if bytes.HasPrefix(content, []byte("version https://git-lfs")) {
		return nil, errors.New("it is a Git LFS pointer, not a picture: run `git lfs pull`")
	}
	config, err := png.DecodeConfig(bytes.NewReader(content))
	if err == nil && config.Width*config.Height > 2*browser.MaxPixels {
		err = fmt.Errorf("at %dx%d it is larger than any snapshot", config.Width, config.Height)
	}
	if err != nil {
		return nil, err
	}
	decoded, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	return cropped(decoded, decoded.Bounds()), nil
}

func cropped(source image.Image, bounds image.Rectangle) *image.RGBA {
	if same, ok := source.(*image.RGBA); ok && same.Bounds() == bounds {
		return same
	}
	out := image.NewRGBA(bounds)
	draw.Draw(out, bounds, source, image.Point{}, draw.Src)
	return out
}

// difference compares what two pictures have in common. Whatever only one of them covers differs.
func difference(beforePNG, afterPNG []byte) (diff, error) {
	before, errBefore := decode(beforePNG)
	after, errAfter := decode(afterPNG)
	if err := cmp.Or(errBefore, errAfter); err != nil {
		return diff{}, err
	}
	a, b := before.Bounds(), after.Bounds()
	common := a.Intersect(b)
	var marked image.Image
	pixels, err := pixelmatch.MatchPixel(cropped(before, common), cropped(after, common), pixelmatch.Threshold(colourTolerance), pixelmatch.WriteTo(&marked))
	if err != nil {
		return diff{}, err
	}
	d := diff{picture: image.NewRGBA(a.Union(b)), pixels: pixels + a.Dx()*a.Dy() + b.Dx()*b.Dy() - 2*common.Dx()*common.Dy()}
	if a != b {
		d.resized = fmt.Sprintf("the size went from %dx%d to %dx%d", a.Dx(), a.Dy(), b.Dx(), b.Dy())
		draw.Draw(d.picture, d.picture.Bounds(), image.NewUniform(color.RGBA{R: 255, A: 255}), image.Point{}, draw.Src)
	}
	if marked == nil { // the common part is identical
		marked = after
	}
	draw.Draw(d.picture, common, marked, image.Point{}, draw.Src)
	return d, nil
}

// Approve makes the new pictures whose files or addresses match a glob the baseline, and
// takes from it those that match and are gone. It returns how many it changed.
func Approve(baseline, shots string, globs []string) (int, error) {
	after, errAfter := readShots(shots)
	before, errBefore := ReadManifest(baseline)
	if err := cmp.Or(errAfter, errBefore); err != nil {
		return 0, err
	}
	matches := func(p Picture) bool {
		return slices.ContainsFunc(globs, func(g string) bool { return glob.Match(g, p.File) || glob.MatchAddress(g, p.URL) })
	}
	if !slices.ContainsFunc(slices.Concat(before.Pictures, after.Pictures), matches) {
		return 0, fmt.Errorf("no picture's file or address matches %v", globs)
	}
	approved := Manifest{Browser: after.Browser, Pictures: slices.DeleteFunc(slices.Clone(before.Pictures), matches)}
	if len(approved.Pictures) > 0 {
		approved.Browser = before.Browser
	}
	changed, current := 0, after.byFile()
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
