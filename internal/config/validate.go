package config

import (
	"cmp"
	"errors"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/sitekeep/sitekeep/internal/flash"
)

// Validate finds what is wrong without making a request. Its error wraps [ErrUsage].
func (o Config) Validate() error {
	if len(o.URLs)+len(o.From) == 0 {
		return Usagef("no address to copy was given")
	}
	n, l := o.Network, o.Limits
	for flag, value := range map[string]int64{
		"--max-depth": int64(o.Scope.MaxDepth), "--max-pages": int64(o.MaxPages), "--max-time": int64(o.MaxTime),
		"--parallel": int64(n.Parallel), "--wait": int64(n.Wait), "--timeout": int64(n.Timeout),
		"--max-size":       n.MaxSize,
		"--max-url-length": int64(l.MaxURLLength), "--max-nesting": int64(l.MaxNesting),
		"--max-repeats": int64(l.MaxRepeats), "--max-chain": int64(l.MaxChain), "--max-parse-size": l.MaxParseSize,
	} {
		if value < 0 {
			return Usagef("%s cannot be negative", flag)
		}
	}
	noBrowser := o.Browser.Mode == "never"
	explores := o.Browser.Explore != nil && *o.Browser.Explore
	needsArchive := !o.At.IsZero() || o.FillGaps
	isCluster := o.Cluster.Database != ""
	for _, c := range []struct {
		holds   bool
		problem string
	}{
		{n.NoRobots && n.StrictRobots, "--no-robots and --strict-robots contradict each other"},
		{n.RandomWait && n.Wait == 0, "--random-wait needs a --wait to vary"},
		{n.Insecure && n.CACertFile != "", "--insecure skips the check that --ca-cert is for"},
		{noBrowser && o.Browser.Script != "", "--script needs a browser, and --browser is never"},
		{noBrowser && explores, "--explore needs a browser, and --browser is never"},
		{noBrowser && o.Copy.Save == "frozen", "--save frozen needs a browser, and --browser is never"},
		{o.From == nil && needsArchive, "--at and --fill-gaps are for an archive, which --from names"},
		{o.From != nil && o.FillFrom != nil, "--fill-from is for a live site: give each archive to --from"},
		{o.From != nil && isCluster, "an archive is read on one machine, so --from goes with no --cluster"},
		{o.DryRun && o.Prune, "--dry-run leaves the disk as it is, so it cannot --prune"},
	} {
		if c.holds {
			return Usagef("%s", c.problem)
		}
	}
	return cmp.Or(
		OneOf("--scope", string(o.Scope.Reach), "page", "folder", "host", "domain", "any"),
		OneOf("--verify", o.Verify, "sample", "all", "none"),
		o.Browser.Validate(), o.Copy.Validate(), o.validateCluster())
}

// Validate finds what is wrong without making a request. Its error wraps [ErrUsage].
func (b Browser) Validate() error {
	switch {
	case b.PageTimeout < 0:
		return Usagef("--page-timeout cannot be negative")
	case b.MaxActions < 0:
		return Usagef("--max-actions cannot be negative")
	case b.Path != "" && b.Mode != "never":
		if _, err := exec.LookPath(b.Path); err != nil {
			return Usagef("--chrome %s: %w", b.Path, errors.Unwrap(err))
		}
	}
	return OneOf("--browser", b.Mode, "auto", "always", "never")
}

// Validate finds what is wrong without making a request. Its error wraps [ErrUsage].
func (c Copy) Validate() error {
	switch {
	case c.CutDirs != nil && *c.CutDirs < 0:
		return Usagef("--cut-dirs cannot be negative")
	case c.Verbatim && (c.Save == "frozen" || c.Annotate || c.Originals):
		return Usagef("--save frozen, --annotate and --backup-converted change or back up converted pages, " +
			"so they need --convert-links")
	}
	if conversions, err := c.Conversions(); err != nil {
		return err
	} else if c.Verbatim && len(conversions) > 0 {
		return Usagef("--convert-images renames pictures, so it needs --convert-links")
	}
	for _, selector := range c.Hide {
		if strings.ContainsAny(selector, "<{}") || strings.Contains(selector, "/*") {
			return Usagef("--hide %q is no CSS selector, such as .banner or #ads", selector)
		}
	}
	if c.Ruffle != "" && !c.NoFlash {
		if _, err := flash.Find(c.Ruffle); err != nil {
			return Usagef("--ruffle: %w", err)
		}
	}
	for _, r := range c.Redirects {
		to := strings.ToLower(filepath.ToSlash(r.To))
		if to == "" || path.IsAbs(to) || filepath.IsAbs(r.To) || strings.Contains(to, ".sitekeep") {
			return Usagef("--redirect cannot lead to %q: give a relative path outside .sitekeep", r.To)
		}
	}
	return cmp.Or(OneOf("--save", c.Save, "auto", "live", "frozen"), OneOf("--names", c.Names, "url", "8.3", "flat"),
		OneOf("--search", c.Search, "auto", "always", "never"))
}

func (o Config) validateCluster() error {
	switch c := o.Cluster; {
	case c.Database == "" && c.Blobs != "":
		return Usagef("--blobs is only for --cluster")
	case c.Database == "":
	case c.Blobs == "":
		return Usagef("--cluster needs --blobs: s3://BUCKET/PREFIX, or a folder that every machine has")
	case o.MaxPages > 0 || o.MaxTime > 0 || o.DryRun || o.Prune || o.MapsDir != "" || o.ProbeMaps:
		return Usagef(
			"--max-pages, --max-time, --dry-run, --prune, --maps and --probe-maps work only without --cluster",
		)
	}
	return nil
}
