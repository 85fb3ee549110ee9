package browser

import (
	"cmp"
	"context"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/storage"

	"github.com/sitekeep/sitekeep/capture"
)

// Screen is what a page is shown on. The zero Screen is 1280 by 800, at scale 1, and light.
type Screen struct {
	Width, Height int
	Scale         float64
	Dark          bool
	// Unseen saves the work of drawing, for a page of which no picture is wanted. The page cannot tell.
	Unseen bool
}

func (s Screen) withDefaults() Screen {
	return Screen{cmp.Or(s.Width, 1280), cmp.Or(s.Height, 800), cmp.Or(s.Scale, 1), s.Dark, s.Unseen}
}

func (s Screen) apply(to session) {
	s = s.withDefaults()
	scheme := "light"
	if s.Dark {
		scheme = "dark"
	}
	var drawn *page.Viewport
	if s.Unseen {
		drawn = &page.Viewport{Width: 1, Height: 1, Scale: 1}
	}
	send(to, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Viewport: drawn,
		Width:    int64(s.Width), Height: int64(s.Height), ScreenWidth: int64(s.Width), ScreenHeight: int64(s.Height), DeviceScaleFactor: s.Scale,
	})
	send(to, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
}

func (t *tab) setScreen(s Screen) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.screen != s {
		t.screen = s
		s.apply(t.main.session)
	}
}

// View is a page to look at without exploring it.
type View struct {
	// URL is an http, https or file address.
	URL string
	// Fetcher answers its http and https requests.
	Fetcher capture.Fetcher
	Screen  Screen
}

// Window is a page that has loaded and settled. It is valid only during the call that it is passed to.
type Window struct{ load *load }

// Show loads a page as a first-time visitor, with no cookies, and calls use. It may
// call use again if the browser dies meanwhile.
func (b *Browser) Show(ctx context.Context, view View, use func(*Window) error) error {
	return b.withTab(ctx, func(t *tab) error {
		t.setScreen(view.Screen)
		if strings.HasPrefix(view.URL, "http") {
			if _, err := cdp.Call(ctx, t.root, storage.ClearCookies, storage.ClearCookiesParams{}); err != nil {
				return err
			}
		}
		t.cookies.Lock()
		t.cookieVersion = 0 // so that the next Load gets them all again
		t.cookies.Unlock()
		return t.open(ctx, &load{address: view.URL, fetcher: view.Fetcher}, func(l *load) error {
			if err := use(&Window{l}); err != nil {
				return err
			}
			for _, f := range t.framesOf(t.main) {
				if err := t.ask(l.ctx, f, nil, "finish", struct{}{}); err != nil && !isLocal(err) {
					return err
				}
			}
			return nil
		})
	})
}

// Look returns how the page appears, in the form that is recorded at capture.
func (w *Window) Look() (capture.Look, error) {
	look, _, err := w.load.look(w.load.tab.framesOf(w.load.tab.main))
	return look, err
}

// Glimpse returns a JPEG of the first screenful.
func (w *Window) Glimpse() ([]byte, error) {
	shot, err := command(w.load, page.CaptureScreenshot, page.CaptureScreenshotParams{Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(70))})
	return shot.Data, err
}

// Evaluate runs a script in the page, lets the page settle, and decodes the script's value, as JSON, into result unless that is nil.
func (w *Window) Evaluate(script string, result any) error {
	l := w.load
	if err := l.tab.evaluate(l.ctx, l.tab.main.top(), result, script); err != nil {
		return err
	}
	_, err := l.settle()
	return err
}

// command runs a slow command, such as drawing, on the main window.
func command[P, R any](l *load, c cdp.Command[P, R], params P) (R, error) {
	ctx, cancel := context.WithTimeoutCause(l.ctx, 3*l.tab.options.PageTimeout, errHung)
	defer cancel()
	return cdp.Call(ctx, l.tab.main.session, c, params)
}
