package sitetest

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/sitekeep/sitekeep/browser"
)

// A Person uses the visible browser that sitekeep opens, with a real mouse and keyboard as far as pages can tell.
type Person struct {
	t testing.TB
	// Chrome is the program to give sitekeep. It lets the person in, trusts any certificate, and reaches only loopback.
	Chrome   string
	portFile string
	window   *websocket.Conn
	lastID   int
}

// NewPerson starts a virtual screen, and makes it the test's display.
func NewPerson(t testing.TB) *Person {
	t.Helper()
	if runtime.GOOS == "linux" {
		t.Setenv("DISPLAY", startScreen(t))
		t.Setenv("WAYLAND_DISPLAY", "")
	}
	full, err := browser.Find(true)
	hidden, _ := browser.Find(false)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	p := &Person{t: t, Chrome: filepath.Join(dir, "chrome"), portFile: filepath.Join(dir, "profile")}
	script := fmt.Sprintf(`#!/bin/sh
case "$*" in *--headless*) exec '%s' "$@";; esac
printf %%s "${1#*=}" >'%s'
exec '%s' --remote-debugging-port=0 --ignore-certificate-errors --window-size=1200,800 --disable-gpu \
	'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost' "$@"
`, hidden, p.portFile, full)
	if err := os.WriteFile(p.Chrome, []byte(script), 0o777); err != nil {
		t.Fatal(err)
	}
	return p
}

func startScreen(t testing.TB) (display string) {
	screen := exec.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24")
	out, err := screen.StdoutPipe()
	if err == nil {
		err = screen.Start()
	}
	if err != nil {
		t.Fatalf("%v: `make test` installs Xvfb", err)
	}
	t.Cleanup(func() {
		_ = screen.Process.Signal(os.Interrupt)
		_ = screen.Wait()
	})
	number, _ := bufio.NewReader(out).ReadString('\n')
	return ":" + strings.TrimSpace(number)
}

func (p *Person) eventually(what string, holds func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("waited in vain for %s", what)
		}
	}
}

type openWindow struct{ ID, Type, URL, WebSocketDebuggerURL string }

// ask makes a request of the browser's own HTTP interface, such as "list".
func (p *Person) ask(path string) (windows []openWindow) {
	profile, _ := os.ReadFile(p.portFile)
	active, _ := os.ReadFile(filepath.Join(string(profile), "DevToolsActivePort"))
	port, _, found := strings.Cut(string(active), "\n")
	if !found {
		return nil
	}
	if answer, err := http.Get("http://127.0.0.1:" + port + "/json/" + path); err == nil {
		defer answer.Body.Close()
		_ = json.NewDecoder(answer.Body).Decode(&windows)
	}
	return windows
}

// TurnTo waits for a window whose address ends in some text, and uses that from now on.
func (p *Person) TurnTo(ending string) {
	p.t.Helper()
	p.eventually("a window at "+ending, func() bool {
		for _, w := range p.ask("list") {
			if w.Type != "page" || !strings.HasSuffix(w.URL, ending) {
				continue
			}
			//nolint:bodyclose // Dial closes it
			window, _, err := websocket.Dial(p.t.Context(), w.WebSocketDebuggerURL, nil)
			if err == nil {
				window.SetReadLimit(64 << 20)
				p.window = window
				p.t.Cleanup(func() { _ = window.CloseNow() })
			}
			return err == nil
		}
		return false
	})
}

func (p *Person) call(method string, params map[string]any, result any) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), time.Minute)
	defer cancel()
	p.lastID++
	err := wsjson.Write(ctx, p.window, map[string]any{"id": p.lastID, "method": method, "params": params})
	for err == nil {
		var message struct {
			ID     int
			Result json.RawMessage
		}
		err = wsjson.Read(ctx, p.window, &message)
		if message.ID == p.lastID {
			_ = json.Unmarshal(message.Result, result) // a page that is being replaced gives none
			return
		}
	}
	p.t.Fatalf("%s: %v", method, err)
}

// await returns the value of an expression once it is neither null nor false.
func (p *Person) await(expression string) (value any) {
	p.t.Helper()
	p.eventually(expression, func() bool {
		var answer struct{ Result struct{ Value any } }
		p.call(
			"Runtime.evaluate",
			map[string]any{
				"expression":    "document.readyState === 'complete' && " + expression,
				"returnByValue": true,
			},
			&answer,
		)
		value = answer.Result.Value
		return value != nil && value != false
	})
	return value
}

// Sees waits for a text in the window.
func (p *Person) Sees(text string) {
	p.t.Helper()
	p.await(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

// Has waits for an element that matches a selector.
func (p *Person) Has(selector string) {
	p.t.Helper()
	p.await(fmt.Sprintf("document.querySelector(%q) !== null", selector))
}

// Clicks waits for an element, and clicks in its middle.
func (p *Person) Clicks(selector string) {
	p.t.Helper()
	at := p.await(fmt.Sprintf(
		"((e) => e && (e.scrollIntoView({block: 'center'}), e.getBoundingClientRect().toJSON()))"+
			"(document.querySelector(%q))",
		selector)).(map[string]any)
	x, y := at["x"].(float64)+at["width"].(float64)/2, at["y"].(float64)+at["height"].(float64)/2
	p.call("Runtime.evaluate", map[string]any{
		"expression":   "new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))",
		"awaitPromise": true,
	}, new(any))
	for _, kind := range []string{"mouseMoved", "mousePressed", "mouseReleased"} {
		p.call(
			"Input.dispatchMouseEvent",
			map[string]any{"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1},
			new(any),
		)
	}
}

// Types clicks in a field, and types.
func (p *Person) Types(selector, text string) {
	p.t.Helper()
	p.Clicks(selector)
	for _, letter := range text {
		p.call("Input.dispatchKeyEvent", map[string]any{"type": "char", "text": string(letter)}, new(any))
	}
}

// Leaves closes every window.
func (p *Person) Leaves() {
	for _, w := range p.ask("list") {
		if w.Type == "page" {
			p.ask("close/" + w.ID)
		}
	}
	_ = os.Remove(p.portFile)
}
