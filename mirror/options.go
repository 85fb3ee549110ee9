package mirror

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/rewrite"
)

// Options describe a run. Only URLs is required; every other zero value is the default.
type Options struct {
	// URLs are the start addresses. One without a scheme is taken as https, or http if that cannot connect.
	URLs []string
	// Output is the folder of the copy; by default, one named after the first host.
	Output string
	// From are archives that stand in for the network: WARC, WACZ and HAR files, folders of them, and the addresses of Wayback-style
	// archives. URLs may then be empty. One of URLs that is such a file, or an address within such an archive, is understood too.
	From []string
	// At chooses the capture of each address that is nearest to it; by default the latest is taken.
	At time.Time
	// FillGaps asks the live site for what the archives lack.
	FillGaps bool

	Scope  capture.Scope
	Limits capture.Limits
	// MaxPages and MaxTime stop the run early. The same run again goes on from there.
	MaxPages int
	MaxTime  time.Duration
	// AllowPost are globs of the addresses to which a POST that exploring causes may be sent. Others go only if they are seen to read.
	AllowPost []string
	// Rules name script functions whose arguments are addresses.
	Rules []rewrite.Rule
	// MapsDir holds NCSA or CERN map files, named like the last segment of their addresses, with which
	// server-side image maps become client-side ones. ProbeMaps converts the others by asking the server.
	MapsDir   string
	ProbeMaps bool

	Network Network
	Browser Browser
	Copy    Copy
	Cluster Cluster

	// Verify is "sample" (the default, which opens all of a small site's pages), "all" or "none".
	Verify string
	// Prune removes, after a complete run, the files of ours that the site no longer has.
	Prune bool
	// AcceptChanges applies an update even if much of the site has gone, or has turned into one and the same page.
	AcceptChanges bool
	// DryRun crawls and reports, and leaves nothing on disk.
	DryRun bool
	// OnEvent, if not nil, is told of progress, from one goroutine at a time. It holds up the run.
	OnEvent func(Event)
}

// Network says how requests are made. Header, User and Password go only to the hosts of the start addresses.
type Network struct {
	// Parallel is the number of connections per host; by default 6.
	Parallel int
	// Wait is the least time between requests to a host. RandomWait varies it from half to one and a half times.
	Wait       time.Duration
	RandomWait bool
	// Timeout is how long a server may send next to nothing; by default 30 seconds.
	Timeout time.Duration
	// MaxSize is the largest file, in bytes; by default 64 GiB, or 512 MiB where no length is announced.
	MaxSize int64

	// Unconditional has an update fetch every body again, for a server whose ETag or Last-Modified cannot be trusted.
	Unconditional bool

	NoRobots     bool
	StrictRobots bool

	UserAgent      string
	Header         http.Header
	User, Password string
	// CookieFile is a file of cookies in Netscape's format.
	CookieFile string

	// CACertFile holds further trusted certificates, in PEM.
	CACertFile string
	Insecure   bool
	// OldTLS also accepts TLS 1.0 and 1.1, and weak ciphers.
	OldTLS bool
	// AllowPrivate lets any site lead to loopback, private and link-local addresses.
	AllowPrivate bool

	language string // of a snapshot
}

// Browser says how pages are rendered.
type Browser struct {
	// Mode is "auto" (the default, which leaves out pages that can run nothing), "always" or "never".
	Mode string
	// Path is the browser's program; by default one is looked for.
	Path string
	// Explore is whether pages are scrolled, hovered, clicked and typed into.
	// By default they are, but with credentials nothing is clicked unless it is set to true.
	Explore *bool
	// Script is JavaScript to run in each page once it has loaded.
	Script string
	// PageTimeout and MaxActions bound the work on one page; by default 20 seconds and 500.
	PageTimeout time.Duration
	MaxActions  int

	// For a snapshot.
	still bool
	world browser.World
}

// Copy says how the copy is written.
type Copy struct {
	// Save is "auto" (the default), "live" or "frozen".
	Save string
	// Names is "url" (the default), "8.3" or "flat". If it is empty, a copy keeps the naming that it has.
	Names string
	// CutDirs is the number of leading folders that the start host's paths lose. If it is nil, a copy keeps its cut.
	CutDirs *int
	// Redirects replace those that a copy has, unless they are nil.
	Redirects []Redirect
	// Search is "auto" (the default, which searches the copy where the site's box needs its server), "always" or "never".
	// If it is empty, a copy keeps what it has.
	Search string
	// Verbatim writes the files as the server sent them, with no link converted.
	Verbatim bool
	// Originals also writes each converted file as the server sent it, with .orig added.
	Originals bool
	// Overwrite replaces files that are in the way, though sitekeep does not know them as its own, and sets a damaged ledger aside.
	Overwrite bool
	// HardLinks makes pictures and downloads hard links into the store, which saves room where the disk has no reflinks.
	// Editing such a file then spoils the stored original. If it is nil, a copy keeps its choice, which its store holds.
	HardLinks *bool `json:"-"`
	// Annotate records in each page where and when it was copied.
	Annotate bool
	// ConvertImages are pairs such as "gif:jpeg", each of gif, png and jpeg: still pictures of the first format are written in
	// the second. If it is empty, a copy keeps the conversions that it has, and "none" ends them.
	ConvertImages []string
}

// A Redirect puts the file or folder at a path of the start host in another place.
type Redirect struct {
	// From is the path. A last segment "index" names a folder's default view.
	From string
	// To is relative to the copy, and may lead out of it.
	To string
}

// ErrUsage is what errors wrap when the options are wrong. No request has been made then.
var ErrUsage = errors.New("wrong usage")

// ErrNotACopy is what errors wrap when a folder holds no copy.
var ErrNotACopy = store.ErrNotACopy

type usageError struct{ error }

func (usageError) Is(target error) bool { return target == ErrUsage }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func oneOf(flag, value string, allowed ...string) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return usagef("%s is %q, and must be one of: %s", flag, value, strings.Join(allowed, ", "))
}

func (o Options) validate() error {
	if len(o.URLs)+len(o.From) == 0 {
		return usagef("no address to copy was given")
	}
	n, l := o.Network, o.Limits
	for flag, value := range map[string]int64{
		"--max-depth": int64(o.Scope.MaxDepth), "--max-pages": int64(o.MaxPages), "--max-time": int64(o.MaxTime),
		"--parallel": int64(n.Parallel), "--wait": int64(n.Wait), "--timeout": int64(n.Timeout), "--max-size": n.MaxSize,
		"--max-url-length": int64(l.MaxURLLength), "--max-nesting": int64(l.MaxNesting),
		"--max-repeats": int64(l.MaxRepeats), "--max-chain": int64(l.MaxChain), "--max-parse-size": l.MaxParseSize,
	} {
		if value < 0 {
			return usagef("%s cannot be negative", flag)
		}
	}
	noBrowser := o.Browser.Mode == "never"
	for _, c := range []struct {
		holds   bool
		problem string
	}{
		{n.NoRobots && n.StrictRobots, "--no-robots and --strict-robots contradict each other"},
		{n.RandomWait && n.Wait == 0, "--random-wait needs a --wait to vary"},
		{n.Insecure && n.CACertFile != "", "--insecure skips the check that --ca-cert is for"},
		{noBrowser && o.Browser.Script != "", "--script needs a browser, and --browser is never"},
		{noBrowser && o.Browser.Explore != nil && *o.Browser.Explore, "--explore needs a browser, and --browser is never"},
		{noBrowser && o.Copy.Save == "frozen", "--save frozen needs a browser, and --browser is never"},
		{o.From == nil && (!o.At.IsZero() || o.FillGaps), "--at and --fill-gaps are for an archive, which --from names"},
		{o.From != nil && o.Cluster.Database != "", "an archive is read on one machine, so --from goes with no --cluster"},
		{o.DryRun && o.Prune, "--dry-run leaves the disk as it is, so it cannot --prune"},
	} {
		if c.holds {
			return usagef("%s", c.problem)
		}
	}
	return cmp.Or(
		oneOf("--scope", string(o.Scope.Reach), "page", "folder", "host", "domain", "any"),
		oneOf("--verify", o.Verify, "sample", "all", "none"),
		o.Browser.validate(), o.Copy.validate(), o.validateCluster())
}

func (b Browser) validate() error {
	switch {
	case b.PageTimeout < 0:
		return usagef("--page-timeout cannot be negative")
	case b.MaxActions < 0:
		return usagef("--max-actions cannot be negative")
	case b.Path != "" && b.Mode != "never":
		if _, err := exec.LookPath(b.Path); err != nil {
			return usagef("--chrome %s: %w", b.Path, errors.Unwrap(err))
		}
	}
	return oneOf("--browser", b.Mode, "auto", "always", "never")
}

func (c Copy) validate() error {
	switch {
	case c.CutDirs != nil && *c.CutDirs < 0:
		return usagef("--cut-dirs cannot be negative")
	case c.Verbatim && (c.Save == "frozen" || c.Annotate || c.Originals):
		return usagef("--save frozen, --annotate and --backup-converted change or back up converted pages, so they need --convert-links")
	}
	if conversions, err := c.conversions(nil); err != nil {
		return err
	} else if c.Verbatim && len(conversions) > 0 {
		return usagef("--convert-images renames pictures, so it needs --convert-links")
	}
	for _, r := range c.Redirects {
		to := strings.ToLower(filepath.ToSlash(r.To))
		if to == "" || path.IsAbs(to) || filepath.IsAbs(r.To) || strings.Contains(to, ".sitekeep") {
			return usagef("--redirect cannot lead to %q: give a relative path outside .sitekeep", r.To)
		}
	}
	return cmp.Or(oneOf("--save", c.Save, "auto", "live", "frozen"), oneOf("--names", c.Names, "url", "8.3", "flat"),
		oneOf("--search", c.Search, "auto", "always", "never"))
}

// conversions returns the format to write for each format of picture. Where the options ask for none, they are those before.
func (c Copy) conversions(before map[string]string) (map[string]string, error) {
	if len(c.ConvertImages) == 0 {
		return before, nil
	}
	if slices.Equal(c.ConvertImages, []string{"none"}) {
		return nil, nil
	}
	formats := map[string]string{"gif": "gif", "png": "png", "jpeg": "jpeg", "jpg": "jpeg"}
	conversions := map[string]string{}
	for _, pair := range c.ConvertImages {
		from, to, _ := strings.Cut(strings.ToLower(pair), ":")
		switch from, to = formats[from], formats[to]; {
		case from == "" || to == "" || from == to:
			return nil, usagef("--convert-images is %q, and must be two of gif, png and jpeg, as in gif:jpeg, or none alone", pair)
		case conversions[from] != "" && conversions[from] != to:
			return nil, usagef("--convert-images cannot turn %s into both %s and %s", from, conversions[from], to)
		}
		conversions[from] = to
	}
	return conversions, nil
}

// layout returns the naming that the options ask for. What they leave open stays as it was before.
func (c Copy) layout(before layout.Options) layout.Options {
	options := before
	options.Scheme = cmp.Or(layout.Scheme(c.Names), before.Scheme)
	if c.CutDirs != nil {
		options.CutDirs = *c.CutDirs
	}
	if c.Redirects != nil {
		options.Redirects = nil
	}
	for _, r := range c.Redirects {
		redirect := layout.Redirect{From: strings.Trim(r.From, "/"), To: path.Clean(filepath.ToSlash(r.To))}
		options.Redirects = append(options.Redirects, redirect)
	}
	return options
}
