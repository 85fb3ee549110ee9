package browser

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/storage"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// Screen is what a page is shown on. The zero Screen is 1280 by 800, at scale 1, and light.
type Screen struct {
	Width, Height int
	Scale         float64
	Dark          bool
	// Touch makes it a phone's or a tablet's.
	// It has a coarse pointer that cannot hover, and heeds <meta name=viewport>.
	Touch bool
	// Unseen saves the work of drawing, for a page of which no picture is wanted. The page still gets the frames that
	// it waits for.
	Unseen bool
	// Coarse draws the page small, and only when it must, for [Window.Sketch].
	Coarse bool
}

func (s Screen) withDefaults() Screen {
	s.Width, s.Height, s.Scale = cmp.Or(s.Width, 1280), cmp.Or(s.Height, 800), cmp.Or(s.Scale, 1)
	return s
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
	} else if s.Coarse {
		drawn = &page.Viewport{Width: float64(s.Width), Height: float64(s.Height), Scale: sketchScale / s.Scale}
	}
	send(to, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Viewport: drawn,
		Width:    int64(s.Width), Height: int64(s.Height),
		ScreenWidth: int64(s.Width), ScreenHeight: int64(s.Height), DeviceScaleFactor: s.Scale, Mobile: s.Touch,
	})
	touch := emulation.SetTouchEmulationEnabledParams{Enabled: s.Touch, MaxTouchPoints: 5}
	send(to, emulation.SetTouchEmulationEnabled, touch)
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	send(to, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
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
	Fetcher crawl.Fetcher
	Screen  Screen
	// Opener, if set, is the address of a page from which URL is opened as a popup.
	Opener string
	// SignedIn gives the page the cookies of [Options.Jar]. Otherwise it has none.
	SignedIn bool
	// OwnRandom gives the page real random numbers. Otherwise it gets the same ones as at capture.
	OwnRandom bool
	// Preset is what the page finds. With FindsPreset it is also given the Flash player, if it turns out to want it.
	Preset      crawl.Preset
	FindsPreset bool
}

func (v View) isOnDisk() bool { return strings.HasPrefix(v.URL, "file:") }

// Window is a page that has loaded and settled. It is valid only during the call that it is passed to.
type Window struct {
	load      *load
	window    *window
	isResized bool
}

// Show loads a page as a first-time visitor, and calls use. It may call use again if the browser dies meanwhile.
func (b *Browser) Show(ctx context.Context, view View, use func(*Window) error) error {
	return b.withTab(ctx, view, func(t *tab) error {
		if err := canRead(t.options.Path, view.URL); err != nil {
			return err
		}
		if strings.HasPrefix(view.URL, "http") {
			if _, err := cdp.Call(ctx, t.root, storage.ClearCookies, storage.ClearCookiesParams{}); err != nil {
				return err
			}
		}
		t.cookies.Lock()
		t.cookies.version = 0 // so that the jar gives them all again
		t.cookies.Unlock()
		l := &load{address: cmp.Or(view.Opener, view.URL), fetcher: view.Fetcher}
		l.preset, l.adapts = view.Preset, view.FindsPreset
		if view.SignedIn {
			l.jar = t.options.Jar
		}
		return t.open(ctx, l, func(l *load) (err error) {
			w := &Window{load: l, window: t.main}
			if view.Opener != "" {
				if w.window, err = l.openPopup(view.URL); err != nil {
					return err
				}
			}
			if err := use(w); err != nil {
				return err
			}
			return l.leave(t.main, false, 0)
		})
	})
}

// openPopup has the main window open an address, and returns the new window once it has settled.
func (l *load) openPopup(address string) (*window, error) {
	t := l.tab
	t.closePopups()
	if err := t.ask(l.ctx, t.main.top(), nil, "openPopup", address); err != nil {
		return nil, err
	}
	if _, err := l.settle(); err != nil {
		return nil, err
	}
	if w := t.takePopup(); w != nil {
		return w, nil
	}
	return nil, errors.New("its opener could not open it")
}

// Look returns how the page appears, in the form that is recorded at capture.
func (w *Window) Look() (crawl.Look, error) {
	look, _, err := w.load.look(w.load.tab.framesOf(w.window))
	return look, err
}

// Glimpse returns a JPEG of the first screenful.
func (w *Window) Glimpse() ([]byte, error) {
	params := page.CaptureScreenshotParams{Format: page.CaptureScreenshotFormatJpeg, Quality: new(int64(70))}
	shot, err := command(w, page.CaptureScreenshot, params)
	return shot.Data, err
}

// Evaluate runs a script in the page, lets the page settle, and decodes the script's value, as JSON, into result unless
// that is nil.
func (w *Window) Evaluate(script string, result any) error {
	l := w.load
	if err := l.tab.evaluate(l.ctx, w.window.top(), result, script); err != nil {
		return err
	}
	_, err := l.settle()
	return err
}

// command runs a slow command, such as drawing, on the window.
func command[P, R any](w *Window, c cdp.Command[P, R], params P) (R, error) {
	l := w.load
	ctx, cancel := context.WithTimeoutCause(l.ctx, 3*l.tab.options.PageTimeout, errHung)
	defer cancel()
	return cdp.Call(ctx, w.window.session, c, params)
}
