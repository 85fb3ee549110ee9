package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/deliver"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/mirror"
)

// meter shows a run as it goes: one line that is redrawn on a terminal, and plain lines elsewhere.
type meter struct {
	out     io.Writer
	verbose bool
	width   int // of the terminal, or 0
	began   time.Time
	shown   time.Time
	phase   progress.Phase
}

func newMeter(out io.Writer, verbose bool) *meter {
	p := &meter{out: out, verbose: verbose, began: time.Now()}
	if file, ok := out.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		p.width, _, _ = term.GetSize(int(file.Fd()))
	}
	return p
}

func (p *meter) show(e mirror.Event) {
	if p.verbose && e.Outcome != "" && !e.Again || p.width == 0 && e.Outcome == crawl.Failed && !e.Again {
		p.clear()
		fmt.Fprintln(p.out, printable(strings.TrimSpace(fmt.Sprintf("%-11s %s  %s", e.Outcome, e.URL, e.Reason))))
	}
	if e.Phase == p.phase && !p.due() {
		return
	}
	p.phase = e.Phase
	line := fmt.Sprintf("%s: %s, %s, %s",
		e.Phase, count(e.Pages, "page"), count(e.Files, "file"), humanize.Bytes(uint64(e.Bytes)))
	switch {
	case e.Phase == progress.Capturing:
		elapsed := max(time.Since(p.began).Seconds(), 0.1)
		rate := humanize.Bytes(uint64(float64(e.Bytes) / elapsed))
		line += fmt.Sprintf(", %d queued, %.1f pages/s, %s/s", e.Queued, float64(e.Pages)/elapsed, rate)
		for _, shape := range e.Shapes {
			if shape.Pages > 0 {
				line += fmt.Sprintf("; %d of %s", shape.Pages, shape.Shape)
			}
		}
	case e.Phase == progress.Verifying && e.URL != "":
		line = fmt.Sprintf("verifying: %s to open", count(e.Queued, "page"))
	case e.Phase == progress.Listing && e.Queued > 0:
		line = fmt.Sprintf("listing: %s of the archive's index to read", count(e.Queued, "part"))
	case e.Phase == progress.Photographing:
		line = fmt.Sprintf("photographing: %s to take", count(e.Queued, "picture"))
	case e.Files == 0:
		line = string(e.Phase)
	}
	p.draw(line)
}

func (p *meter) showSending(e deliver.SendProgress) {
	if e.Files > 0 && p.due() {
		sent, total := humanize.Bytes(uint64(e.Bytes)), humanize.Bytes(uint64(e.TotalBytes))
		p.draw(fmt.Sprintf("sending: %d of %s, %s of %s, to %s", e.Sent, count(e.Files, "file"), sent, total, e.Target))
	}
}

// due reports whether it is time for another line.
func (p *meter) due() bool {
	if p.width == 0 {
		return time.Since(p.shown) >= 5*time.Second
	}
	return time.Since(p.shown) >= 100*time.Millisecond
}

func (p *meter) draw(text string) {
	p.shown = time.Now()
	line := []rune(printable(text))
	p.clear()
	if p.width == 0 {
		fmt.Fprintln(p.out, string(line))
	} else {
		fmt.Fprint(p.out, string(line[:min(len(line), p.width-1)]))
	}
}

func (p *meter) clear() {
	if p.width > 0 {
		fmt.Fprint(p.out, "\r"+strings.Repeat(" ", p.width-1)+"\r") // the old Windows console knows no escape for it
	}
}
