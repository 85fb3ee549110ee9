package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/systeminfo"
)

// maxResident bounds all the memory of a renderer.
// Chrome's own limit is only on the script heap, and not on buffers or canvases.
const maxResident = 2 << 30

var errOutOfMemory = errors.New("the page took more than 2 GiB of memory")

// watchMemory aborts a load whose renderers grow too large. It can tell only on Linux, which has /proc.
func (l *load) watchMemory() {
	for {
		select {
		case <-l.ctx.Done():
			return
		case <-time.After(500 * time.Millisecond):
		}
		if l.tab.largestRenderer(l.ctx) <= maxResident {
			continue
		}
		l.collectGarbage()
		if l.tab.largestRenderer(l.ctx) > maxResident {
			l.abort(errOutOfMemory)
		}
	}
}

func (t *tab) largestRenderer(ctx context.Context) (bytes int64) {
	info, _ := cdp.Call(ctx, t.root, systeminfo.GetProcessInfo, cdp.Empty{})
	for _, process := range info.ProcessInfo {
		var total, resident int64
		text, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", process.ID))
		if err == nil && process.Type == "renderer" {
			_, _ = fmt.Sscan(string(text), &total, &resident)
		}
		bytes = max(bytes, resident*int64(os.Getpagesize()))
	}
	return bytes
}

// collectGarbage frees what earlier loads have left. Decoded sounds take no heap, so Chrome is in no hurry about them.
func (l *load) collectGarbage() {
	ctx, cancel := context.WithTimeout(l.ctx, time.Second) // a page that is busy growing does not answer
	defer cancel()
	_, _ = cdp.Call(ctx, l.tab.main.session, heapprofiler.CollectGarbage, cdp.Empty{})
}
