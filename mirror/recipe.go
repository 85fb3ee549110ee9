package mirror

import (
	"errors"
	"maps"
	"path/filepath"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/store"
)

const (
	recipeSetting = "recipe"
	reportSetting = "report"
)

// recipe is what a copy remembers of its options, for Reopen. It holds no credential and no script, and its paths are absolute.
type recipe struct {
	Scope   capture.Scope  `json:"scope"`
	Limits  capture.Limits `json:"limits"`
	Options shared         `json:"options"`
	// SignedIn says that it was made with a password, a header or a script, which are not here.
	SignedIn bool `json:"signedIn,omitempty"`
}

func (j *job) recipe() recipe {
	o := j.options
	r := recipe{Scope: o.Scope, Limits: o.Limits, Options: o.shared(), SignedIn: j.hasSecrets || o.Browser.Script != ""}
	r.Options.Browser.Script = ""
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
	// NeedsCredentials says that it was made with a password, a header or a script, which Options lacks.
	NeedsCredentials bool
	// Report is that of its last run, or nil if none has ended.
	Report *Report
	Marks  []capture.Mark
}

// Reopen reads how a copy was made, and how that went.
func Reopen(dir string) (*Reopened, error) {
	j, err := readJob(dir)
	if err != nil {
		return nil, err
	}
	defer j.close()
	var r recipe
	s, copied := j.store, &Reopened{}
	if err := errors.Join(s.Setting(recipeSetting, &r), s.Setting(reportSetting, &copied.Report), s.Setting(marksSetting, &copied.Marks)); err != nil {
		return nil, err
	}
	copied.NeedsCredentials = r.SignedIn
	copied.Options = Options{
		URLs: j.state.URLs, Output: dir, Scope: r.Scope, Limits: r.Limits, Rules: r.Options.Rules, Browser: r.Options.Browser, Network: r.Options.Network,
		Copy: Copy{Verbatim: j.copy.Verbatim, Annotate: j.copy.Annotate, Originals: j.copy.Originals},
	}
	return copied, nil
}
