// Package config has all that a user can say about a run, as one value that a copy stores.
package config

import (
	"net/http"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/rewrite"
)

// Config describes a run. Only URLs is required; every other zero value is the default.
//
// A copy stores the fields that have a JSON name. The others are secrets, or are for one invocation.
type Config struct {
	// URLs are the start addresses. One without a scheme is taken as https, or http if that cannot connect.
	URLs []string `json:"-"`
	// Output is the folder of the copy; by default, one named after the first host.
	Output string `json:"-"`
	// From are archives that stand in for the network: WARC, WACZ and HAR files, folders of them, and the addresses of
	// Wayback-style archives. URLs may then be empty. One of URLs that is such a file, or an address within such an
	// archive, is understood too.
	From []string `json:"from,omitempty"`
	// At chooses the capture of each address that is nearest to it; by default the latest is taken.
	At time.Time `json:"at,omitzero"`
	// FillGaps asks the live site for what the archives lack.
	FillGaps bool `json:"fillGaps,omitempty"`
	// FillFrom are archives, as in From, that are asked for the files which are gone from a live site.
	FillFrom []string `json:"fillFrom,omitempty"`

	Scope  crawl.Scope  `json:"scope"`
	Limits crawl.Limits `json:"limits"`
	// MaxPages and MaxTime stop the run early. The same run again goes on from there.
	MaxPages int           `json:"-"`
	MaxTime  time.Duration `json:"-"`
	// AllowPost are globs of the addresses to which a POST that exploring causes may be sent. Others go only if they
	// are seen to read.
	AllowPost []string `json:"allowPost,omitempty"`
	// Rules name script functions whose arguments are addresses.
	Rules []rewrite.Rule `json:"rules,omitempty"`
	// MapsDir holds NCSA or CERN map files, named like the last segment of their addresses, with which
	// server-side image maps become client-side ones. ProbeMaps converts the others by asking the server.
	MapsDir   string `json:"-"`
	ProbeMaps bool   `json:"-"`

	Network Network `json:"network"`
	Browser Browser `json:"browser"`
	Copy    Copy    `json:"copy"`
	Cluster Cluster `json:"-"`

	// Verify is "sample" (the default, which opens all of a small site's pages), "all" or "none".
	Verify string `json:"-"`
	// Prune removes, after a complete run, the files of ours that the site no longer has.
	Prune bool `json:"-"`
	// AcceptChanges takes the site as it is, even where it seems to give errors, or has mostly gone.
	AcceptChanges bool `json:"-"`
	// DryRun crawls and reports, and leaves nothing on disk.
	DryRun bool `json:"-"`
	// OnEvent, if not nil, is told of progress, from one goroutine at a time. It holds up the run.
	OnEvent func(progress.Event) `json:"-"`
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
	User, Password string `json:"-"`
	// CookieFile is a file of cookies in Netscape's format.
	CookieFile string

	// CACertFile holds further trusted certificates, in PEM.
	CACertFile string
	Insecure   bool
	// OldTLS also accepts TLS 1.0 and 1.1, and weak ciphers.
	OldTLS bool
	// AllowPrivate lets any site lead to loopback, private and link-local addresses.
	AllowPrivate bool
}

// Browser says how pages are rendered.
type Browser struct {
	// Mode is "auto" (the default, which leaves out pages that can run nothing), "always" or "never".
	Mode string
	// Path is the browser's program; by default one is looked for.
	Path string `json:"-"`
	// Explore is whether pages are scrolled, hovered, clicked and typed into.
	// By default they are, but with credentials nothing is clicked unless it is set to true.
	Explore *bool
	// Script is JavaScript to run in each page once it has loaded.
	Script string `json:"-"`
	// PageTimeout and MaxActions bound the work on one page; by default 20 seconds and 500.
	PageTimeout time.Duration
	MaxActions  int
}

// Cluster spreads a crawl over several machines. The zero Cluster is one machine, which needs no server.
type Cluster struct {
	// Database is the address of PostgreSQL, such as postgres://user@host/database. One database holds one site.
	Database string
	// Blobs is where bodies lie: s3://BUCKET/PREFIX, or a folder that every machine has.
	// A worker needs it only if its path differs.
	Blobs string
}
