package mirror

import (
	"context"
	"fmt"
	"time"

	"github.com/sitekeep/sitekeep/internal/judge"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/store"
)

const reportSetting = "report"

// tallyOf gathers what the ledger and the later stages show.
func tallyOf(
	ctx context.Context,
	s *store.Store,
	captured report.Capture,
	w written,
	v verified,
) (*report.Tally, error) {
	ctx = context.WithoutCancel(ctx) // a run that was interrupted has a report too
	if v.interrupted {
		captured.Stopped = report.StoppedInterrupted
	}
	t, err := report.Survey(ctx, s, captured)
	if err != nil {
		return nil, err
	}
	if v.rewritten != nil {
		w.Result = *v.rewritten
	}
	if err := t.AddWritten(ctx, s.Dir(), w.Result, v.whyFrozen); err != nil {
		return nil, err
	}
	if v.Result != nil {
		t.AddVerification(v.Result)
	}
	r := &t.Report
	if w.pruned.Count > 0 {
		r.Gone, r.Pruned = w.pruned, w.pruned.Count
	}
	r.Notices = append(r.Notices, w.notices...)
	r.Times.Write, r.Times.Verify = w.took.Seconds(), v.took.Seconds()
	return t, nil
}

// makeReport is the last stage. It also writes the report as a page.
func makeReport(
	ctx context.Context,
	s *store.Store,
	captured report.Capture,
	w written,
	v verified,
	began time.Time,
) (*Report, error) {
	t, err := tallyOf(ctx, s, captured, w, v)
	if err != nil {
		return nil, err
	}
	r := t.Finish()
	r.Seconds = time.Since(began).Seconds()
	return r, r.SavePage(v.pictures)
}

func reportDryRun(ctx context.Context, s *session.Session, captured session.Result, began time.Time) (*Report, error) {
	t, err := report.Survey(context.WithoutCancel(ctx), s.Store, captured.Capture)
	if err != nil {
		return nil, err
	}
	r := t.Finish()
	r.Output, r.Seconds = s.Config.Output, time.Since(began).Seconds()
	return r, nil
}

// holdUpdate takes a whole update back, and reports on the copy as it still is.
// Applied, it would leave most of the copy's pages with no link to them.
func holdUpdate(ctx context.Context, s *session.Session, shrinkage judge.Shrinkage, began time.Time) (*Report, error) {
	head, err := s.Store.Head()
	if err != nil {
		return nil, err
	}
	w, err := goBack(ctx, s.Store, head.Number, &progress.Teller{})
	if err != nil {
		return nil, err
	}
	last, err := report.EarlierCapture(s.Store)
	if err != nil {
		return nil, err
	}
	t, err := tallyOf(ctx, s.Store, last, w, verified{})
	if err != nil {
		return nil, err
	}
	const format = "it has gone, as have %d of the copy's %d pages in all, so none of the update was applied"
	item := report.Item{URL: shrinkage.Example, Reason: fmt.Sprintf(format, shrinkage.Gone, shrinkage.Pages)}
	t.Findings.AddMany(report.Held, "", item, shrinkage.Gone)
	r := t.Finish()
	r.Seconds = time.Since(began).Seconds()
	return r, r.SavePage(nil)
}
