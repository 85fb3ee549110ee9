package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"

	"github.com/sitekeep/sitekeep/internal/photo"
)

func decode(content []byte) (*image.RGBA, error) {
	if bytes.HasPrefix(content, []byte("version https://git-lfs")) {
		return nil, errors.New("it is a Git LFS pointer, not a picture: run `git lfs pull`")
	}
	config, err := png.DecodeConfig(bytes.NewReader(content))
	if err == nil && config.Width*config.Height > 2*photo.MaxPixels {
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
	draw.Draw(out, bounds, source, bounds.Min, draw.Src)
	return out
}

// countPixels counts the pixels that differ where they lie. Whatever only one picture covers differs.
func countPixels(before, after *image.RGBA) int {
	a, b := before.Bounds(), after.Bounds()
	common := a.Intersect(b)
	pixels := areaOf(a) + areaOf(b) - 2*areaOf(common)
	for y := range common.Dy() {
		was, is := rowOf(before, y), rowOf(after, y)
		if bytes.Equal(was, is) {
			continue
		}
		for x := range common.Dx() {
			if differs(was, is, x) {
				pixels++
			}
		}
	}
	return pixels
}

func areaOf(r image.Rectangle) int { return r.Dx() * r.Dy() }
