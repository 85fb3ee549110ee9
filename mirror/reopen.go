package mirror

import (
	"errors"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/store"
)

// Reopened is an earlier copy.
type Reopened struct {
	// Options would resume or update it.
	Options Options
	// NeedsCredentials says that it was made with a password, a header, a script or a sign-in that Options lacks.
	NeedsCredentials bool
	// Unfinished says that its last run was stopped or cut off.
	Unfinished bool
	// Report is that of its last run, or nil if none has ended.
	Report *Report
	Marks  []crawl.Mark
	// IsRecorded says that it was begun by recording, and has no other pages.
	IsRecorded bool
	// Asks says that it is made link by link, and CanUndo that [Undo] has something to bring back.
	Asks, CanUndo bool
}

// Reopen reads how a copy was made, and how that went.
func Reopen(dir string) (*Reopened, error) {
	s, err := store.Read(dir)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	stored, storedErr := config.Load(s)
	marks, marksErr := session.StoredMarks(s)
	asks, asksErr := session.IsLinkByLink(s)
	isUnfinished, stateErr := s.IsUnfinished()
	copied := &Reopened{
		Options:          stored.Config,
		NeedsCredentials: stored.NeedsSecrets,
		Unfinished:       isUnfinished,
		Marks:            marks.List(),
		IsRecorded:       stored.Recorded,
		Asks:             asks,
	}
	reportErr := s.Setting(reportSetting, &copied.Report)
	if err := errors.Join(storedErr, marksErr, asksErr, stateErr, reportErr); err != nil {
		return nil, err
	}
	_, _, err = planUndo(s)
	if err != nil && !errors.Is(err, ErrNothingToUndo) {
		return nil, err
	}
	copied.CanUndo = err == nil
	if last := copied.Report; last != nil && isUnfinished && last.Stopped == "" { // it is that of the run before
		last.Stopped = report.StoppedEarlier
		last.AddFinding(report.Unfinished)
	}
	return copied, nil
}
