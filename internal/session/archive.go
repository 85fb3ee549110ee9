package session

// This file lets archives stand in for the network.

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/archive"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/fetch"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A web archive is asked twice a second at most, unless --wait says otherwise, and two things at a time.
const (
	archiveWait     = 500 * time.Millisecond
	archiveParallel = 2
	archiveTimeout  = 2 * time.Minute
)

// openArchiveFiles indexes the archives on disk, and takes the start addresses from them if none was given.
func (s *Session) openArchiveFiles(ctx context.Context) error {
	c := &s.Config
	if c.From == nil {
		return nil
	}
	s.archive = archive.New(c.At)
	s.closers = append(s.closers, s.archive.Close)
	for _, source := range c.From {
		if config.IsOnWeb(source) {
			if c.URLs == nil {
				return config.Usagef("name the site to take from %s, as in: --from %[1]s example.com", source)
			}
		} else if err := s.archive.AddPath(ctx, source); errors.Is(err, fs.ErrNotExist) {
			return config.Usagef(
				"--from %s: there is no such file; a web archive's address begins with https://",
				source,
			)
		} else if err != nil {
			return err
		}
	}
	if c.URLs != nil {
		return nil
	}
	starts, areListed, err := s.archive.Starts()
	c.URLs, c.Scope.Reach = starts, cmp.Or(c.Scope.Reach, crawl.ReachHost)
	if areListed {
		s.notices.add(
			"Started at %s, from the archive's own list of pages.",
			strings.Join(starts[:min(len(starts), 5)], ", "),
		)
	} else if err == nil {
		s.notices.add("Started at %s, the archive's first page.", starts[0])
	}
	return err
}

// anchorArchive connects the web archives, settles the time, and returns the start addresses as the archives spell
// them.
func (s *Session) anchorArchive(ctx context.Context, given []config.Start) (starts []string, err error) {
	c := s.Config
	for _, start := range given {
		starts = append(starts, s.archive.Spell(start.Address, cmp.Or(start.Plain, start.Address)))
	}
	for _, source := range slices.DeleteFunc(slices.Clone(c.From),
		func(source string) bool { return !config.IsOnWeb(source) }) {
		base, ok := weburl.Parse(source)
		if !ok {
			return nil, config.Usagef("--from %s is not a web address", weburl.WithoutUser(source))
		}
		n := s.access
		n.Starts, n.ExtraConnections = []string{base}, 1000
		n.Wait = cmp.Or(n.Wait, archiveWait)
		n.Parallel = cmp.Or(n.Parallel, archiveParallel)
		n.Timeout = cmp.Or(n.Timeout, archiveTimeout)
		client := fetch.New(n)
		s.closers = append(s.closers, client.Close)
		s.archive.AddWayback(base, client.Get)
	}
	s.access.Archive, s.access.FillGaps, s.access.IgnoresRobots = s.archive, c.FillGaps, c.Network.NoRobots
	return starts, s.archive.Anchor(ctx, starts)
}
