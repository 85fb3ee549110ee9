// Package mirror copies a web site into a folder that works offline, and checks that it does.
//
// [Run] is the whole job: it crawls into the folder's store, writes the copy from
// the store, verifies it and reports. Run again on the same folder, it resumes or updates.
package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/store"
)

// Run copies a site. An error means that it could not run, or could not go on: failures of
// single pages are in the report. When ctx ends, Run writes what it has and reports that it was interrupted.
func Run(ctx context.Context, options Options) (*Report, error) {
	return RunSteered(ctx, options, Steering{})
}

// RunSteered is [Run] with marks and questions that decide which addresses are copied.
func RunSteered(ctx context.Context, options Options, steering Steering) (*Report, error) {
	r := results{began: time.Now()}
	if err := steering.normalize(); err != nil {
		return nil, err
	}
	s, session, err := openRun(ctx, options)
	if err != nil {
		return nil, err
	}
	defer session.close()
	r.output = session.config.Output
	progress := &events{notify: options.OnEvent}

	if r.captured, err = captureSite(ctx, s, session, steering, progress); err != nil {
		return nil, err
	}
	if options.DryRun {
		return makeReport(s, r)
	}
	if options.AcceptChanges {
		return conclude(ctx, s, session, r, progress)
	}
	r.captured, err = holdHarm(ctx, s, r.captured, func(last captured, reuses bool) (captured, error) {
		return captureAgain(ctx, s, session, last, steering, reuses, progress)
	})
	if err != nil {
		return nil, err
	}
	if r.held, err = holdCollapse(ctx, s, r.captured); err != nil {
		return nil, err
	} else if r.held != nil {
		return reportHeld(s, r)
	}
	return conclude(ctx, s, session, r, progress)
}

// reportHeld reports on the copy as it still is.
func reportHeld(s *store.Store, r results) (*Report, error) {
	state, err := readState(s)
	if err != nil {
		return nil, err
	}
	if r.written.Result, err = offline.LastResult(s); err != nil {
		return nil, err
	}
	r.captured = earlierCapture(state, r.captured.hasBrowser)
	return makeReport(s, r)
}

// conclude runs the stages that follow a capture.
func conclude(ctx context.Context, s *store.Store, session *session, r results, progress *events) (_ *Report, err error) {
	options := session.config.Options
	// What has been captured is written whatever happens to ctx.
	if r.written, err = writeCaptured(context.WithoutCancel(ctx), s, r.captured, options, progress); err != nil {
		return nil, err
	}
	reader := session.browser
	if options.Browser.Script != "" { // it is an aid to capture, which a reader lacks
		options.Browser.Script = ""
		reader = newBrowser(options, nil)
		defer reader.Close()
	}
	if r.verified, err = verifyCopy(ctx, s, reader, options.verifying(r.captured.stopped), progress); err != nil {
		return nil, err
	}
	report, err := makeReport(s, r)
	if err != nil {
		return nil, err
	}
	return report, finishRun(s, r.captured, report)
}

// Rebuild writes a copy again from its store, with no network. It uses only the
// Copy, Browser, Verify and OnEvent of options. What Copy leaves empty stays as it was.
func Rebuild(ctx context.Context, dir string, options Options) (*Report, error) {
	if err := errors.Join(options.Copy.validate(), oneOf("--verify", options.Verify, "sample", "all", "none")); err != nil {
		return nil, err
	}
	return recheck(ctx, dir, store.Open, options, func(s *store.Store, progress *events) (written, error) {
		wasCutOff, err := isCutOff(s, store.ByRebuild)
		if err != nil {
			return written{}, err
		} else if wasCutOff {
			return written{}, fmt.Errorf("the last run into %s was cut off: run it again to finish it, or `sitekeep undo` to drop it", dir)
		}
		state, err := readState(s)
		if err != nil {
			return written{}, err
		}
		if err := s.BeginChange(store.ByRebuild); err != nil {
			return written{}, err
		}
		if options.Copy.Save == "frozen" {
			if err := renderSpared(ctx, s, options.Browser); err != nil {
				return written{}, err
			}
		}
		thaws := options.Verify != "none" && options.Browser.Mode != "never"
		return writeAgain(ctx, s, earlierCapture(state, false), options.Copy, thaws, progress)
	})
}

// Verify checks a copy, with no network, and changes nothing in it but its report.
// It uses only the Browser, Verify and OnEvent of options.
func Verify(ctx context.Context, dir string, options Options) (*Report, error) {
	if err := oneOf("--verify", options.Verify, "sample", "all"); err != nil {
		return nil, err
	}
	options.Copy.Save = "live" // freezes nothing more
	return recheck(ctx, dir, store.Read, options, func(s *store.Store, _ *events) (written, error) {
		last, err := offline.LastResult(s)
		return written{Result: last}, err
	})
}

// A writeStage brings the files of a copy that exists into line with its store.
type writeStage func(*store.Store, *events) (written, error)

// recheck runs the stages after capture on a copy that exists.
func recheck(ctx context.Context, dir string, open func(string) (*store.Store, error), options Options,
	write writeStage,
) (*Report, error) {
	r := results{began: time.Now(), output: dir}
	if err := options.Browser.validate(); err != nil {
		return nil, err
	}
	s, err := open(dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	b := newBrowser(options, nil)
	if b != nil {
		defer b.Close()
	}
	progress := &events{notify: options.OnEvent}

	if r.written, err = write(s, progress); err != nil {
		return nil, err
	}
	head, err := s.Head()
	if err != nil {
		return nil, err
	}
	isRebuilding := head.UnderWay == store.ByRebuild && s.IsWritable()
	state, err := readState(s)
	if err != nil {
		return nil, err
	}
	state.Finished = state.Finished && (head.UnderWay == "" || isRebuilding)
	r.captured = earlierCapture(state, b != nil)
	if _, err := os.Stat(filepath.Join(dir, r.written.Entry)); err != nil {
		r.written.Entry = ""
	}
	if r.verified, err = verifyCopy(ctx, s, b, options.verifying(r.captured.stopped), progress); err != nil {
		return nil, err
	}
	if isRebuilding { // only now, since verification may have frozen pages
		if err := s.EndChange(store.ByRebuild); err != nil {
			return nil, err
		}
	}
	report, err := makeReport(s, r)
	return report, cmp.Or(err, s.Flush())
}
