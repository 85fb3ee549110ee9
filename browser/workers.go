package browser

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
)

// awaitWorkers returns once each worker has done the tasks that it has now, such as building a search index.
func (l *load) awaitWorkers() {
	t := l.tab
	var workers []target.SessionID
	t.mu.Lock()
	for id, isWorker := range t.workers {
		if isWorker && !l.deaf[id] {
			workers = append(workers, id)
		}
	}
	t.mu.Unlock()
	ctx, cancel := context.WithTimeout(l.ctx, t.options.PageTimeout/4)
	defer cancel()
	for _, id := range workers {
		params := runtime.EvaluateParams{Expression: workerTurn, AwaitPromise: new(true)}
		_, err := cdp.Call(ctx, session{t.root.conn, id}, runtime.Evaluate, params)
		l.deaf[id] = errors.Is(err, context.DeadlineExceeded) // it runs for ever, and is not waited for again
	}
}
