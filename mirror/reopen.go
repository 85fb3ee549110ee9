package mirror

import (
	"errors"
	"maps"
	"path/filepath"
	"time"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/offline"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const (
	optionsSetting = "recipe"
	reportSetting  = "report"
)

// storedOptions is what a copy remembers of its options, for Reopen. It holds no credential and no script, and its paths are absolute.
type storedOptions struct {
	Scope   capture.Scope  `json:"scope"`
	Limits  capture.Limits `json:"limits"`
	Options shared         `json:"options"`
	// SignedIn says that it was made with a password, a header or a script, which are not here.
	SignedIn bool      `json:"signedIn,omitempty"`
	From     []string  `json:"from,omitempty"`
	At       time.Time `json:"at,omitzero"`
	FillGaps bool      `json:"fillGaps,omitempty"`
	// Recorded says that nobody chose the scope, since the copy began as a recording.
	Recorded bool `json:"recorded,omitempty"`
}

func (c config) stored() storedOptions {
	o := c.Options
	r := storedOptions{Scope: o.Scope, Limits: o.Limits, Options: o.shared(), SignedIn: hasSecrets(c.network) || o.Browser.Script != ""}
	r.Options.Browser.Script, r.At, r.FillGaps = "", o.At, o.FillGaps
	for _, source := range o.From {
		if isOnWeb(source) {
			source = weburl.WithoutUser(source)
		}
		r.From = append(r.From, source)
	}
	n := &r.Options.Network
	n.CookieFile, n.CACertFile, n.Header = absolute(o.Network.CookieFile), absolute(o.Network.CACertFile), o.Network.Header.Clone()
	maps.DeleteFunc(n.Header, func(name string, _ []string) bool { return isSecretHeader(name) })
	return r
}

func absolute(file string) string {
	if full, err := filepath.Abs(file); err == nil && file != "" {
		return full
	}
	return file
}

// IsCopy reports whether a folder holds a copy.
func IsCopy(dir string) bool { return store.Exists(dir) }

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
	Marks  []capture.Mark
	// Asks says that it is made link by link, and CanUndo that [Undo] has something to bring back.
	Asks, CanUndo bool
}

// Reopen reads how a copy was made, and how that went.
func Reopen(dir string) (*Reopened, error) {
	s, state, err := openCopy(dir, store.Read)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	var r storedOptions
	copied := &Reopened{}
	written, err := offline.StoredOptions(s)
	marks, marksErr := storedMarks(s)
	err = errors.Join(err, marksErr, s.Setting(optionsSetting, &r),
		s.Setting(reportSetting, &copied.Report), s.Setting(asksSetting, &copied.Asks))
	if err != nil {
		return nil, err
	}
	copied.NeedsCredentials, copied.Unfinished, copied.Marks = r.SignedIn, !state.Finished, marks.List()
	if _, _, err := planUndo(s); err == nil {
		copied.CanUndo = true
	} else if !errors.Is(err, ErrNothingToUndo) {
		return nil, err
	}
	if last := copied.Report; last != nil && copied.Unfinished && last.Stopped == "" { // it is that of the run before
		last.Stopped = StoppedEarlier
		last.setVerdict()
	}
	copied.Options = Options{
		URLs: state.URLs, Output: dir, Scope: r.Scope, Limits: r.Limits, From: r.From, At: r.At, FillGaps: r.FillGaps,
		Rules: r.Options.Rules, Browser: r.Options.Browser, Network: r.Options.Network, AllowPost: r.Options.AllowPost,
		Copy: Copy{Verbatim: written.Verbatim, Annotate: written.Annotate, Originals: written.Originals},
	}
	if isSessionOfAHost(copied.Options.Network.CookieFile) {
		copied.Options.Network.CookieFile, copied.NeedsCredentials = "", true
	}
	return copied, nil
}
