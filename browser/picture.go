package browser

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"slices"

	"github.com/chromedp/cdproto/page"

	"github.com/sitekeep/sitekeep/internal/photo"
)

const (
	// maxWidth bounds a picture whose page has something far off to the right, in CSS pixels.
	maxWidth = 5000
	// Chrome draws a page in strips of this many device pixels, since it fails silently on very large pictures.
	stripHeight = 8192
	// maxExposures is how often a page is drawn in the hope of the same picture twice.
	maxExposures = 4
)

// ErrSelector is what Picture wraps when a selector of the pose is malformed.
var ErrSelector = errors.New("not a valid CSS selector")

// Picture photographs the whole page. It needs [Options.Still], under which the clock, time zone,
// locale and random numbers are fixed. It loads what is lazy, and stops all that moves.
func (w *Window) Picture(pose photo.Pose) (picture photo.Picture, err error) {
	l := w.load
	defer w.relax(pose)
	if picture.NotReady, err = w.Prepare(pose); err != nil {
		return picture, err
	}
	if !pose.IsCropped() {
		picture.Unrolled, err = w.unroll()
	}
	for _, selector := range slices.Concat(pose.Mask, pose.Hide) {
		if found, _ := w.has(selector); found {
			picture.Matched = append(picture.Matched, selector)
		}
	}
	var area image.Rectangle
	if err == nil {
		area, err = w.hold(pose)
	}
	if err == nil {
		err = l.tab.evaluate(l.ctx, w.window.top(), &picture.Title, "document.title")
	}
	if err != nil {
		return picture, err
	}
	scale := l.tab.screen.withDefaults().Scale
	if most := int(photo.MaxPixels / (float64(area.Dx()) * scale * scale)); area.Dy() > most {
		area.Max.Y, picture.Cut = area.Min.Y+most, true
	}
	if !pose.Undescribed {
		if picture.Description, err = w.describe(area, scale, pose.IsCropped()); err != nil {
			return picture, err
		}
	}
	picture.Unstable = true
	for n := 0; n < maxExposures && picture.Unstable; n++ {
		before := picture.PNG
		if picture.PNG, err = w.expose(area, scale, pose.WindowOnly); err != nil {
			return picture, err
		}
		picture.Unstable = !pose.Once && !bytes.Equal(before, picture.PNG)
	}
	config, err := png.DecodeConfig(bytes.NewReader(picture.PNG))
	picture.Width, picture.Height = config.Width, config.Height
	l.mu.Lock()
	defer l.mu.Unlock()
	picture.Caveats = slices.Clone(l.caveats)
	return picture, err
}

// hold stops all that moves, and returns the part of the page to draw, in CSS pixels.
func (w *Window) hold(pose photo.Pose) (area image.Rectangle, err error) {
	l := w.load
	err = w.eachFrame(func(f *frame) error {
		var whole struct{ Width, Height int }
		err := l.tab.ask(l.ctx, f, &whole, "hold", append([]string{}, pose.Mask...), append([]string{}, pose.Hide...))
		if f.context == "" {
			area = image.Rect(0, 0, min(whole.Width, max(maxWidth, l.tab.screen.withDefaults().Width)), whole.Height)
		}
		return err
	})
	if err != nil || !pose.IsCropped() {
		return area, err
	}
	var box [4]int
	if pose.ContentOnly {
		err = l.tab.ask(l.ctx, w.window.top(), &box, "boxOfContent")
	} else {
		err = l.tab.ask(l.ctx, w.window.top(), &box, "boxOf", pose.Element)
	}
	area = area.Intersect(image.Rect(box[0], box[1], box[2], box[3]))
	if err == nil && area.Empty() {
		err = fmt.Errorf("nothing that is shown matches the element %s", pose.Element)
	}
	return area, err
}

// Blocks returns what the page now shows.
func (w *Window) Blocks() (blocks []photo.Block, err error) {
	err = w.load.tab.ask(w.load.ctx, w.window.top(), &blocks, "blocks")
	return blocks, err
}

// describe says what a picture of an area shows.
func (w *Window) describe(area image.Rectangle, scale float64, isCropped bool) (d photo.Description, err error) {
	if d.Blocks, err = w.Blocks(); err != nil {
		return d, err
	}
	if d.Styling, err = w.styling(); err != nil {
		return d, err
	}
	d.Blocks = slices.DeleteFunc(d.Blocks, func(b photo.Block) bool {
		return !b.Bounds().Overlaps(area) && (isCropped || !b.OutOfView)
	})
	d.Parts = slices.DeleteFunc(d.Parts, func(p photo.Part) bool { return !p.Bounds().Overlaps(area) })
	place := func(box *photo.Box) {
		for side, length := range []int{box[0] - area.Min.X, box[1] - area.Min.Y, box[2], box[3]} {
			box[side] = int(float64(length) * scale)
		}
	}
	for i := range d.Blocks {
		place(&d.Blocks[i].Box)
	}
	for i := range d.Parts {
		place(&d.Parts[i].Box)
	}
	return d, nil
}

// expose draws an area. Drawing beyond the window lays the page out again, so it is done only where it is needed.
func (w *Window) expose(area image.Rectangle, scale float64, isInWindow bool) ([]byte, error) {
	strip := int(stripHeight/scale) &^ 7 // whole device pixels at any usual scale
	var whole *image.RGBA
	for y := area.Min.Y; y < area.Max.Y; y += strip {
		clip := &page.Viewport{X: float64(area.Min.X), Y: float64(y),
			Width: float64(area.Dx()), Height: float64(min(strip, area.Max.Y-y)), Scale: 1}
		params := page.CaptureScreenshotParams{CaptureBeyondViewport: new(!isInWindow), Clip: clip}
		shot, err := command(w, page.CaptureScreenshot, params)
		if err != nil || area.Dy() <= strip {
			return shot.Data, err
		}
		part, err := png.Decode(bytes.NewReader(shot.Data))
		if err != nil {
			return nil, fmt.Errorf("the browser drew no picture: %w", err)
		}
		if whole == nil {
			whole = image.NewRGBA(image.Rect(0, 0, part.Bounds().Dx(), int(float64(area.Dy())*scale)))
		}
		top := int(float64(y-area.Min.Y) * scale)
		draw.Draw(whole, part.Bounds().Add(image.Pt(0, top)), part, image.Point{}, draw.Src)
	}
	var encoded bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, whole)
	return encoded.Bytes(), err
}
