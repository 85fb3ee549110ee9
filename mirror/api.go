package mirror

import (
	"context"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/export"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/store"
)

// The types that a program fills in and reads. `go doc` shows the fields of each under the name on the right.
type (
	// Options describe a run. Only URLs is required; every other zero value is the default.
	Options = config.Config
	// Network says how requests are made.
	Network = config.Network
	// Browser says how pages are rendered.
	Browser = config.Browser
	// Copy says how the copy is written.
	Copy = config.Copy
	// Event is a step of a run, with the totals so far.
	Event = progress.Event
	// Report says how a run went. Its Findings are all that the copy lacks, and its Verdict follows from them.
	Report = report.Report
	// ExportOptions say what to export, and where.
	ExportOptions = export.Options
)

// Errors that others wrap.
var (
	// ErrUsage says that the options are wrong. No request has been made then.
	ErrUsage = config.ErrUsage
	// ErrNotACopy says that a folder holds no copy.
	ErrNotACopy = store.ErrNotACopy
)

// Export writes the copy in dir in another form, with no network.
func Export(ctx context.Context, dir string, options ExportOptions) (*export.Report, error) {
	return export.Run(ctx, dir, options)
}
