package browser

import (
	"context"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/headlessexperimental"
)

// Drawing frames that nobody looks at takes a fifth of a page's time. With these flags the headless
// shell draws one only when we say so, which we do when the agent calls drawBinding.
var onDemandFlags = []string{"--enable-begin-frame-control", "--run-all-compositor-stages-before-draw"}

const drawBinding = "__sitekeepDraw"

// canDrawOnDemand reports whether a browser takes onDemandFlags.
func canDrawOnDemand(path string) bool {
	return runtime.GOOS == "linux" && strings.Contains(filepath.Base(path), "headless")
}

// draw sends HeadlessExperimental.beginFrame with noDisplayUpdates, unless a frame is under way.
func (w *window) draw() {
	select {
	case w.drawing <- struct{}{}:
	default:
		return
	}
	go func() {
		// It ends with the window at the latest. If it fails, the agent asks again.
		params := headlessexperimental.BeginFrameParams{NoDisplayUpdates: new(true)}
		_, _ = cdp.Call(context.Background(), w.session, headlessexperimental.BeginFrame, params)
		<-w.drawing
	}()
}

// awaitDrawing waits for a frame that is under way. A navigation could leave it unfinished, and then there would never
// be another.
func (w *window) awaitDrawing(ctx context.Context) error {
	select {
	case w.drawing <- struct{}{}:
		<-w.drawing
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
