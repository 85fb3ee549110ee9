// Package mirror copies a web site into a folder that works offline, and checks that it does.
//
// [Run] is the whole job: it crawls into the folder's store, writes the copy from
// the store, verifies it and reports. Run again on the same folder, it resumes or updates.
package mirror

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/store"
)

// Run copies a site. An error means that it could not run, or could not go on: failures of
// single pages are in the report. When ctx ends, Run writes what it has and reports that it was interrupted.
func Run(ctx context.Context, options Options) (*Report, error) {
	return RunSteered(ctx, options, Steering{})
}

// RunSteered is [Run] with a person at the wheel.
func RunSteered(ctx context.Context, options Options, steering Steering) (*Report, error) {
	began := time.Now()
	if err := steering.normalize(); err != nil {
		return nil, err
	}
	j, err := newJob(ctx, options)
	if err != nil {
		return nil, err
	}
	defer j.close()
	j.steering = steering
	report := j.report
	defer func() { report.Seconds = time.Since(began).Seconds() }()

	if err := j.start(ctx); err != nil {
		return nil, err
	}
	if err := j.steer(ctx); err != nil {
		return nil, err
	}
	if err := j.crawl(ctx); err != nil {
		return nil, err
	}
	if options.DryRun {
		err := j.account()
		return report.conclude(), err
	}
	// What has been captured is written whatever happens to ctx.
	if err := j.write(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	if err := j.verify(ctx); err != nil {
		return nil, err
	}
	report.Seconds = time.Since(began).Seconds()
	return report.conclude(), cmp.Or(j.store.PutSetting(reportSetting, report), j.finish(ctx))
}

// errMaxTime ends a crawl at Options.MaxTime.
var errMaxTime = errors.New("the time limit was reached")

// crawl visits everything, or as much as the budgets and ctx allow.
func (j *job) crawl(ctx context.Context) error {
	if j.cluster != nil {
		return j.crawlTogether(ctx)
	}
	crawlCtx := ctx
	if limit := j.options.MaxTime; limit > 0 {
		var cancel context.CancelFunc
		crawlCtx, cancel = context.WithTimeoutCause(ctx, limit, errMaxTime)
		defer cancel()
	}
	err := j.crawler.Run(crawlCtx, j.crawler.Seeds(crawlCtx, j.starts), capture.Schedule{
		Workers: j.workers(), MaxPages: j.options.MaxPages, Began: j.events.began, Ended: j.startDrafts(),
	})
	switch {
	case ctx.Err() != nil:
		j.report.Stopped = StoppedInterrupted
	case errors.Is(err, errMaxTime):
		j.report.Stopped = StoppedMaxTime
	case errors.Is(err, capture.ErrMaxPages):
		j.report.Stopped = StoppedMaxPages
	default:
		return err
	}
	return nil
}

// finish records that the run is over, unless it is to be resumed.
func (j *job) finish(ctx context.Context) error {
	j.state.Finished = j.report.Stopped == ""
	if j.state.Finished && j.state.Pass > 1 && j.report.Failed.Count == 0 { // a transfer that failed may yet be resumed
		if err := j.store.Sweep(); err != nil {
			return err
		}
	}
	j.writeReport(ctx)
	return cmp.Or(j.store.PutSetting(stateSetting, j.state), j.store.Flush())
}

// Rebuild writes a copy again from its store, with no network. It uses only the
// Copy, Browser, Verify and OnEvent of options. What Copy leaves empty stays as it was.
func Rebuild(ctx context.Context, dir string, options Options) (*Report, error) {
	if err := errors.Join(options.Copy.validate(), oneOf("--verify", options.Verify, "sample", "all", "none")); err != nil {
		return nil, err
	}
	return withCopy(dir, store.Open, options, func(j *job) error {
		j.isRebuild = true
		if err := j.write(ctx); err != nil {
			return err
		}
		return j.verify(ctx)
	})
}

// Verify checks a copy, with no network, and changes nothing in it but its report.
// It uses only the Browser, Verify and OnEvent of options.
func Verify(ctx context.Context, dir string, options Options) (*Report, error) {
	if err := oneOf("--verify", options.Verify, "sample", "all"); err != nil {
		return nil, err
	}
	options.Copy.Save = "live" // freezes nothing more
	return withCopy(dir, store.Read, options, func(j *job) error {
		if err := j.account(); err != nil {
			return err
		}
		return j.verify(ctx)
	})
}

func withCopy(dir string, open func(string) (*store.Store, error), options Options, work func(*job) error) (*Report, error) {
	began := time.Now()
	j, err := openJob(dir, open, options)
	if err != nil {
		return nil, err
	}
	defer j.close()
	if !j.state.Finished {
		j.report.Stopped = StoppedEarlier
	}
	if _, err := os.Stat(j.entryFile()); err == nil {
		j.report.Entry = j.entryFile()
	}
	if err := work(j); err != nil {
		return nil, err
	}
	j.report.Seconds = time.Since(began).Seconds()
	j.report.conclude()
	j.writeReport(context.Background())
	return j.report, j.store.Flush()
}
