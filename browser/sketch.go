package browser

import (
	"bytes"
	"cmp"
	"errors"
	"image"
	"image/png"

	"github.com/chromedp/cdproto/headlessexperimental"
	"github.com/chromedp/cdproto/page"
)

// sketchScale is the size of a sketch against the window's. Drawing it takes a fraction of the time.
const sketchScale = 0.125

// Sketch returns a small picture of the first screenful. It needs [Screen.Coarse].
func (w *Window) Sketch() (image.Image, error) {
	if err := w.eachFrame(w.catchUp); err != nil {
		return nil, err
	}
	if !w.load.tab.onDemand {
		shot, err := command(w, page.CaptureScreenshot, page.CaptureScreenshotParams{})
		if err != nil {
			return nil, err
		}
		return png.Decode(bytes.NewReader(shot.Data))
	}
	select {
	case w.window.drawing <- struct{}{}:
		defer func() { <-w.window.drawing }()
	case <-w.load.ctx.Done():
		return nil, w.load.ctx.Err()
	}
	params := headlessexperimental.BeginFrameParams{Screenshot: &headlessexperimental.ScreenshotParams{}}
	var shot []byte
	for range maxExposures { // the first frame after a navigation may have no picture
		frame, err := command(w, headlessexperimental.BeginFrame, params)
		if err != nil {
			return nil, err
		}
		if len(shot) > 0 && len(frame.ScreenshotData) > 0 {
			return png.Decode(bytes.NewReader(frame.ScreenshotData))
		}
		shot = frame.ScreenshotData
	}
	return nil, errors.New("the browser drew no picture")
}

// catchUp has a frame draw what it has been spared.
func (w *Window) catchUp(f *frame) error {
	var isDrawn bool
	err := w.load.tab.ask(w.load.ctx, f, &isDrawn, "catchUp")
	if err == nil && !isDrawn {
		return errors.New("its canvas would not draw again")
	}
	return err
}

// MoveOn lets a few seconds of the page's own time pass.
func (w *Window) MoveOn() error {
	err := w.eachFrame(func(f *frame) error { return w.load.tab.ask(w.load.ctx, f, nil, "moveOn") })
	return cmp.Or(err, w.Wait(0))
}
