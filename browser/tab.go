package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	chrome "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
)

const startTimeout = time.Minute

// A tab is one browser process with one main window, and whatever that opens.
type tab struct {
	options      Options
	memory       *memory
	agent        string
	workerScript string
	process      *process
	root         session
	main         *window
	ready        chan struct{} // closed once main is set
	pages        int
	tabKind
	screen    Screen
	pageState pageState
	prelude   prelude
	isOnDisk  bool // whether its page is

	cookies cookieSync

	mu      sync.Mutex
	windows map[target.SessionID]*window // by their own sessions and those of their frames
	workers map[target.SessionID]bool
	parents map[cdp.FrameID]cdp.FrameID
	popups  []*window
	frames  []*frame
	load    *load
}

// A tabKind is what a tab's process was started for.
type tabKind struct {
	onDemand bool // see onDemandFlags
	touch    bool // it has no mouse
}

type window struct {
	session session
	target  target.ID
	taken   bool          // by the code that captures it
	drawing chan struct{} // full while a frame is under way
}

// A frame is a document that scripts run in.
type frame struct {
	window  *window
	session session
	context string // empty for whatever the window's top document is
	id      cdp.FrameID
	origin  string
}

func (w *window) top() *frame {
	return &frame{window: w, session: w.session, id: cdp.FrameID(w.target)}
}

func openTab(ctx context.Context, options Options, m *memory, kind tabKind) (t *tab, version string, err error) {
	t = &tab{
		options: options, memory: m, tabKind: kind, agent: agentSource(agentBundle),
		ready: make(chan struct{}), windows: map[target.SessionID]*window{}, workers: map[target.SessionID]bool{},
	}
	t.parents = map[cdp.FrameID]cdp.FrameID{}
	flags := slices.Concat(headlessFlags, desktopFlags)
	if options.Still {
		flags = slices.Concat(headlessFlags, stillFlags(options.World, kind.touch))
		t.agent, t.workerScript = stillSources(options.World.Time)
	} else if options.UserAgent != "" {
		flags = append(flags, "--user-agent="+options.UserAgent)
	}
	if kind.onDemand {
		flags = slices.Concat(flags, onDemandFlags)
	}
	if t.process, err = startProcess(options.Path, flags); err != nil {
		return nil, "", fmt.Errorf("starting %s: %w", options.Path, err)
	}
	t.root = session{conn: newConn(t.process.pipe)}
	go t.root.conn.serve(t.handle)

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	// On the browser's session, interception also sees popups, other sites' frames and workers.
	send(t.root, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: "http*"}}})
	send(t.root, chrome.SetDownloadBehavior, chrome.SetDownloadBehaviorParams{Behavior: "deny"})
	send(t.root, target.SetAutoAttach, autoAttach("page"))
	about, err := cdp.Call(ctx, t.root, chrome.GetVersion, cdp.Empty{})
	if err == nil {
		select {
		case <-t.ready:
			return t, about.Product, nil
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	t.process.stop()
	return nil, "", fmt.Errorf("starting %s: %w %s", options.Path, err, t.process.output)
}

func autoAttach(kinds ...string) target.SetAutoAttachParams {
	params := target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}
	filter := `[{"type":"` + strings.Join(kinds, `"},{"type":"`) + `"}]`
	_ = json.Unmarshal([]byte(filter), &params.Filter) // cdproto gives the entries no named type
	return params
}

// handle updates the tab's windows and frames from DevTools events.
func (t *tab) handle(message *cdproto.Message) {
	t.mu.Lock()
	defer t.mu.Unlock()
	from := session{t.root.conn, message.SessionID}
	on(message, target.AttachedToTarget, func(e *target.EventAttachedToTarget) { t.attach(from, e) })
	on(message, target.DetachedFromTarget, func(e *target.EventDetachedFromTarget) {
		t.detach(e.SessionID, errDetached)
	})
	on(message, inspector.TargetCrashed, func(*inspector.EventTargetCrashed) {
		t.detach(from.id, errCrashed)
		if t.load != nil {
			t.load.abort(errCrashed)
		}
	})
	on(message, runtime.ExecutionContextCreated, func(e *runtime.EventExecutionContextCreated) {
		var about struct {
			IsDefault bool
			FrameID   cdp.FrameID
		}
		if w := t.windows[from.id]; json.Unmarshal(e.Context.AuxData, &about) == nil && about.IsDefault && w != nil {
			t.frames = append(t.frames, &frame{w, from, e.Context.UniqueID, about.FrameID, e.Context.Origin})
		}
	})
	on(message, runtime.ExecutionContextDestroyed, func(e *runtime.EventExecutionContextDestroyed) {
		t.frames = slices.DeleteFunc(t.frames, func(f *frame) bool { return f.context == e.ExecutionContextUniqueID })
	})
	on(message, runtime.ExecutionContextsCleared, func(*runtime.EventExecutionContextsCleared) {
		t.frames = slices.DeleteFunc(t.frames, func(f *frame) bool { return f.session == from })
	})
	on(message, page.FrameAttached, func(e *page.EventFrameAttached) { t.parents[e.FrameID] = e.ParentFrameID })
	on(message, page.JavascriptDialogOpening, func(e *page.EventJavascriptDialogOpening) {
		if e.Type == page.DialogTypeConfirm && t.load != nil {
			t.load.noteConfirmation()
		}
		send(from, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
	})
	on(message, runtime.BindingCalled, func(*runtime.EventBindingCalled) {
		if w := t.windows[from.id]; w != nil && t.load != nil {
			w.draw()
		}
	})
	on(message, fetch.RequestPaused, t.intercept)
	if t.load != nil {
		t.load.observe(message, t.windows[from.id] == t.main, t.workers[from.id])
	}
}

// attach sets up a new window, frame or worker, which waits for us before it runs anything.
func (t *tab) attach(parent session, e *target.EventAttachedToTarget) {
	s := session{t.root.conn, e.SessionID}
	w := t.windows[parent.id]
	if e.TargetInfo.Type == "page" {
		w = &window{session: s, target: e.TargetInfo.TargetID, drawing: make(chan struct{}, 1)}
		if t.main == nil {
			t.main = w
			defer close(t.ready)
		} else {
			t.popups = append(t.popups, w)
			if t.load != nil {
				t.load.stir()
			}
		}
		send(s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
		t.screen.apply(s)
	}
	t.windows[s.id] = w
	t.workers[s.id] = e.TargetInfo.Type == "worker"
	if e.TargetInfo.Type == "worker" && t.options.Still {
		send(s, runtime.Evaluate, runtime.EvaluateParams{Expression: t.workerScript})
	} else if e.TargetInfo.Type != "worker" {
		if t.options.Still {
			t.options.World.apply(s)
		}
		send(s, page.Enable, page.EnableParams{})
		agent := page.AddScriptToEvaluateOnNewDocumentParams{
			Source:         t.options.sessionScript + t.agent,
			RunImmediately: new(true),
		}
		send(s, page.AddScriptToEvaluateOnNewDocument, agent)
		send(s, runtime.Enable, cdp.Empty{})
		if t.onDemand {
			send(s, runtime.AddBinding, runtime.AddBindingParams{Name: drawBinding})
		}
	}
	unbuffered := network.EnableParams{MaxTotalBufferSize: new(int64(0)), MaxResourceBufferSize: new(int64(0))}
	send(s, network.Enable, unbuffered)
	// A worker that is not attached would wait for us for ever.
	send(s, target.SetAutoAttach, autoAttach("iframe", "worker"))
	send(s, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

func (t *tab) detach(id target.SessionID, cause error) {
	t.root.conn.abandon(id, cause)
	delete(t.windows, id)
	delete(t.workers, id)
	t.popups = slices.DeleteFunc(t.popups, func(w *window) bool { return w.session.id == id })
	t.frames = slices.DeleteFunc(t.frames, func(f *frame) bool { return f.session.id == id })
}

// hasSiteWorkers reports whether the tab's page is a site's and has workers. Those can outlive it by seconds, and their
// requests cannot be told from the next page's.
// A page from disk, for which every request fails, would be blamed for them.
func (t *tab) hasSiteWorkers() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.isOnDisk && slices.Contains(slices.Collect(maps.Values(t.workers)), true)
}

// framesOf returns a window's top document and then its frames.
func (t *tab) framesOf(w *window) []*frame {
	t.mu.Lock()
	defer t.mu.Unlock()
	frames := []*frame{w.top()}
	for _, f := range t.frames {
		if f.window == w && f.id == frames[0].id {
			frames[0].origin = f.origin
		} else if f.window == w {
			frames = append(frames, f)
		}
	}
	return frames
}

func (t *tab) openWindows() []*window {
	t.mu.Lock()
	defer t.mu.Unlock()
	return append([]*window{t.main}, t.popups...)
}

// takePopup returns a popup that nobody has dealt with, or nil.
func (t *tab) takePopup() *window {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, w := range t.popups {
		if !w.taken {
			w.taken = true
			return w
		}
	}
	return nil
}

func (t *tab) closePopup(w *window) {
	send(t.root, target.CloseTarget, target.CloseTargetParams{TargetID: w.target})
	t.mu.Lock()
	defer t.mu.Unlock()
	t.detach(w.session.id, errDetached)
}

func (t *tab) closePopups() {
	for _, w := range t.openWindows()[1:] {
		t.closePopup(w)
	}
}

func (t *tab) parentOf(id cdp.FrameID) cdp.FrameID {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.parents[id]
}

// today returns about what a page's clock says.
func (t *tab) today() time.Time {
	if t.options.Still {
		return t.options.World.Time
	}
	return time.Now()
}
