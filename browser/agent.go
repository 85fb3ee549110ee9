package browser

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"github.com/sitekeep/sitekeep/internal/replay"
)

// The scripts that run in Chrome. internal/bundler makes them from the modules in agent/, worker/ and recorder/.
var (
	//go:embed bundle/agent.js
	agentBundle string
	//go:embed bundle/still.js
	stillBundle string
	//go:embed bundle/worker.js
	workerBundle string
	//go:embed worker/turn.js
	workerTurn string
	//go:embed bundle/session.js
	sessionBundle string
	//go:embed bundle/recorder.js
	recorderBundle string
)

// stillSources returns the agent for pictures, and what each worker then runs first.
func stillSources(start time.Time) (agent, worker string) {
	around := func(script string) string {
		return fmt.Sprintf("{const STILL_TIME = %d; %s}", start.UnixMilli(), script)
	}
	return around(agentSource(stillBundle)), around(workerBundle)
}

// agentSource returns a script that gives a window an agent, unless it has one.
func agentSource(bundle string) string {
	return "if (!window.__sitekeepAgent) {" + bundle + replay.Streams + "}"
}

var (
	errHung      = errors.New("the page stopped responding")
	errFrameGone = errors.New("the frame went away")
)

// A scriptError is an exception in a script that we ran.
type scriptError string

func (e scriptError) Error() string { return string(e) }

// ask calls one of the agent's functions in a frame, and decodes its result into result, if not nil.
func (t *tab) ask(ctx context.Context, f *frame, result any, function string, args ...any) error {
	encoded, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		return err
	}
	call := "__sitekeepAgent." + function + "(" + string(encoded[1:len(encoded)-1]) + ")"
	err = t.evaluate(ctx, f, result, call)
	thrown, ok := errors.AsType[scriptError](err)
	if ok && strings.Contains(string(thrown), "__sitekeepAgent is not defined") {
		// A frame or popup that never loads a document of its own gets no script from Chrome.
		return t.evaluate(ctx, f, result, t.agent+";"+call)
	}
	return err
}

// evaluate runs a script in a frame and waits for the promise that it gives, if any.
func (t *tab) evaluate(ctx context.Context, f *frame, result any, script string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, t.options.PageTimeout, errHung)
	defer cancel()
	answer, err := cdp.Call(ctx, f.session, runtime.Evaluate, runtime.EvaluateParams{
		Expression: script, UniqueContextID: f.context, AwaitPromise: new(true), ReturnByValue: new(true),
	})
	switch _, refused := errors.AsType[protocolError](err); {
	case refused, errors.Is(err, errDetached) && f.session != t.main.session:
		return fmt.Errorf("%w: %w", errFrameGone, err)
	case err != nil:
		return err
	case answer.ExceptionDetails != nil:
		return scriptError(describe(answer.ExceptionDetails))
	case result == nil || answer.Result.Value == nil:
		return nil
	}
	return json.Unmarshal(answer.Result.Value, result)
}

func describe(details *runtime.ExceptionDetails) string {
	text := details.Text
	if details.Exception != nil && details.Exception.Description != "" {
		text = details.Exception.Description
	}
	// For a script from another origin, as every one is on file://, Chrome gives only the text, which has this prefix.
	text, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(text, "Uncaught "), "(in promise) "), "\n")
	return strings.ToValidUTF8(text[:min(len(text), 300)], "")
}

// isLocal reports whether an error concerns only one frame, so that work on the page can go on.
func isLocal(err error) bool {
	_, thrown := errors.AsType[scriptError](err)
	return thrown || errors.Is(err, errFrameGone)
}
