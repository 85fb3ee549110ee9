package browser

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"github.com/sitekeep/sitekeep/internal/photo"
)

// take waits for a step's element, does the step, and follows the page if it then leads to another.
func (w *Window) take(s photo.Step) error {
	l, selector := w.load, s.Target
	if s.Action == "press" {
		selector = ""
	} else if _, err := w.has(selector); err != nil {
		return err
	}
	l.begin("", "")
	var aim struct {
		Found     bool
		X, Y      float64
		CoveredBy string
	}
	usesMouse := s.Action == "click" || s.Action == "hover"
	ready, err := w.until(func() (bool, error) {
		err := l.tab.ask(l.ctx, w.window.top(), &aim, "aim", selector, s.Action == "focus" || s.Action == "type")
		return aim.Found && (aim.CoveredBy == "" || !usesMouse), err
	})
	switch {
	case err != nil:
	case !aim.Found:
		err = errors.New("nothing that is shown matches it")
	case !ready:
		err = fmt.Errorf("%s covers it", aim.CoveredBy)
	case usesMouse:
		err = w.mouse(input.DispatchMouseEventTypeMouseMoved, aim.X, aim.Y)
		if s.Action == "click" {
			err = cmp.Or(err, w.mouse(input.DispatchMouseEventTypeMousePressed, aim.X, aim.Y),
				w.mouse(input.DispatchMouseEventTypeMouseReleased, aim.X, aim.Y))
		}
	case s.Action == "type":
		for _, letter := range s.Text {
			err = cmp.Or(err, w.press(string(letter), 0))
		}
	case s.Action == "press":
		err = w.pressChord(s.Target)
	case s.Action == "scroll":
		err = l.tab.ask(l.ctx, w.window.top(), nil, "scrollToTop", selector)
	}
	if err := cmp.Or(err, l.tab.ask(l.ctx, w.window.top(), nil, "awaitFrame")); err != nil {
		return err
	}
	return w.followDestination()
}

// followDestination lets the page settle, and loads the page that it has tried to go to, if any.
func (w *Window) followDestination() error {
	l := w.load
	went, err := l.settle()
	if err != nil || len(went) == 0 || went[0].Route || went[0].Popup || w.window != l.tab.main {
		return cmp.Or(err, l.followReloads())
	}
	if err := l.leave(w.window, true, 0); err != nil {
		return err
	}
	l.address = went[0].URL
	l.prepareToNavigate()
	if err := l.arriveAndSettle(); err != nil {
		return err
	}
	return w.loadEverything(true)
}

func (w *Window) mouse(kind input.DispatchMouseEventType, x, y float64) error {
	params := input.DispatchMouseEventParams{Type: kind, X: x, Y: y}
	if kind != input.DispatchMouseEventTypeMouseMoved {
		params.Button, params.ClickCount = input.MouseButtonLeft, 1
	}
	_, err := command(w, input.DispatchMouseEvent, params)
	return err
}

var modifiers = map[string]int64{"alt": 1, "control": 2, "ctrl": 2, "meta": 4, "shift": 8}

func (w *Window) pressChord(chord string) error {
	var held int64
	for {
		name, rest, _ := strings.Cut(chord, "+")
		if rest == "" || modifiers[strings.ToLower(name)] == 0 {
			return w.press(chord, held)
		}
		held, chord = held|modifiers[strings.ToLower(name)], rest
	}
}

// press presses a key, given as its letter or by its name.
func (w *Window) press(name string, held int64) error {
	letter, size := utf8.DecodeRuneInString(name)
	key := kb.Keys[letter]
	if size < len(name) {
		key = nil
		for _, known := range kb.Keys {
			if !known.Shift && (strings.EqualFold(known.Key, name) || strings.EqualFold(known.Code, name)) &&
				(key == nil || known.Code < key.Code) {
				key = known
			}
		}
		if key == nil {
			return errors.New("there is no such key; keys have names such as Enter, Escape, Tab and ArrowDown")
		}
	}
	key = cmp.Or(key, &kb.Key{Key: name, Text: name})
	down := input.DispatchKeyEventParams{
		Type:                  input.DispatchKeyEventTypeKeyDown,
		Key:                   key.Key,
		Code:                  key.Code,
		WindowsVirtualKeyCode: key.Windows,
		Modifiers:             held,
	}
	up := down
	up.Type = input.DispatchKeyEventTypeKeyUp
	if held&^modifiers["shift"] == 0 {
		down.Text = key.Text
	}
	_, downErr := command(w, input.DispatchKeyEvent, down)
	_, upErr := command(w, input.DispatchKeyEvent, up)
	return cmp.Or(downErr, upErr)
}
