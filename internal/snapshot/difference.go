package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"

	"github.com/orisano/pixelmatch"

	"github.com/sitekeep/sitekeep/internal/photo"
)

// colourTolerance is how far two pixels may be apart and count as equal, on pixelmatch's scale from 0 to 1.
// It lets through rounding, and not a change of shade.
const colourTolerance = 0.02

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

// countPixels counts the pixels that differ where they lie, anti-aliasing aside. Whatever only one picture covers
// differs.
func countPixels(before, after *image.RGBA) (int, error) {
	a, b := before.Bounds(), after.Bounds()
	common := a.Intersect(b)
	pixels, err := pixelmatch.MatchPixel(
		cropped(before, common),
		cropped(after, common),
		pixelmatch.Threshold(colourTolerance),
	)
	return pixels + areaOf(a) + areaOf(b) - 2*areaOf(common), err
}

func areaOf(r image.Rectangle) int { return r.Dx() * r.Dy() }

// movingParts returns where a picture differs from others of the same page, each part widened to the blocks that it
// touches.
func movingParts(others [][]byte, shot photo.Picture) (parts []Box, err error) {
	last, err := decode(shot.PNG)
	if err != nil {
		return nil, err
	}
	var moving []image.Rectangle
	for _, content := range others {
		other, err := decode(content)
		if err != nil {
			return nil, err
		}
		for _, region := range regionsOf(other, last) {
			part := region.After.Bounds()
			if block, found := blockAt(shot.Blocks, part); found && areaOf(block.Bounds()) < areaOf(last.Bounds())/2 {
				part = part.Union(block.Bounds())
			}
			moving = append(moving, part.Inset(-cell))
		}
	}
	for _, part := range merged(moving, 0) {
		parts = append(parts, boxOf(part.Intersect(last.Bounds())))
	}
	return parts, nil
}
