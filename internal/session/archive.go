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
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A web archive is asked four times a second at most, unless --wait says otherwise, and two things at a time.
const (
	archiveWait     = 250 * time.Millisecond
	archiveParallel = 2
	archiveTimeout  = 2 * time.Minute
)

// openArchiveFiles indexes the archives on disk, and takes the start addresses from them if none was given.
func (s *Session) openArchiveFiles(ctx context.Context) error {
	c := &s.Config
	if c.From == nil {
		return nil
	}
	if i := slices.IndexFunc(c.From, config.IsOnWeb); i >= 0 && c.URLs == nil {
		return config.Usagef("name the site to take from %s, as in: --from %[1]s example.com", c.From[i])
	}
	var err error
	if s.archive, err = s.openFiles(ctx, "--from", c.From, c.At); err != nil {
		return err
	}
	if c.URLs != nil {
		return nil
	}
	starts, areListed, err := s.archive.Starts()
	c.URLs = starts
	c.Scope.Reach = cmp.Or(c.Scope.Reach, crawl.ReachHost)
	if areListed {
		firstFew := strings.Join(starts[:min(len(starts), 5)], ", ")
		s.notices.add("Started at %s, from the archive's own list of pages.", firstFew)
	} else if err == nil {
		s.notices.add("Started at %s, the archive's first page.", starts[0])
	}
	return err
}

// anchorArchive connects the web archives, settles the time,
// and returns the start addresses as the archives spell them.
func (s *Session) anchorArchive(ctx context.Context, given []config.Start) (starts []string, err error) {
	c := s.Config
	for _, start := range given {
		starts = append(starts, s.archive.Spell(start.Address, cmp.Or(start.Plain, start.Address)))
	}
	if err := s.connectWebArchives(s.archive, "--from", c.From); err != nil {
		return nil, err
	}
	s.access.Archive = s.archive
	s.access.FillGaps = c.FillGaps
	s.access.IgnoresRobots = c.Network.NoRobots
	tell := func(pagesLeft int) { s.Teller.Send(progress.Event{Phase: progress.Listing, Queued: pagesLeft}) }
	err = s.archive.Anchor(ctx, starts, c.Scope.Reach != crawl.ReachPage, tell)
	s.notices = append(s.notices, s.archive.Notices...)
	return starts, err
}

// openSpareArchive connects the archives that stand in for a live site's dead files.
func (s *Session) openSpareArchive(ctx context.Context) error {
	sources := s.Config.FillFrom
	if sources == nil {
		return nil
	}
	spare, err := s.openFiles(ctx, "--fill-from", sources, time.Now())
	if err != nil {
		return err
	}
	err = s.connectWebArchives(spare, "--fill-from", sources)
	s.access.Spare = spare
	return err
}

func (s *Session) openFiles(
	ctx context.Context, flag string, sources []string, at time.Time,
) (*archive.Archive, error) {
	a := archive.New(at)
	s.closers = append(s.closers, a.Close)
	for _, source := range slices.DeleteFunc(slices.Clone(sources), config.IsOnWeb) {
		err := a.AddPath(ctx, source)
		if errors.Is(err, fs.ErrNotExist) {
			const format = "%s %s: there is no such file; a web archive's address begins with https://"
			return nil, config.Usagef(format, flag, source)
		} else if err != nil {
			return nil, err
		}
	}
	return a, nil
}

func (s *Session) connectWebArchives(a *archive.Archive, flag string, sources []string) error {
	for _, source := range sources {
		if !config.IsOnWeb(source) {
			continue
		}
		base, ok := weburl.Parse(source)
		if !ok {
			return config.Usagef("%s %s is not a web address", flag, weburl.WithoutUser(source))
		}
		n := s.access
		if flag != "--from" { // the credentials are the site's
			n.Header = nil
			n.User = nil
			n.Users = nil
			n.Jar = nil
			n.CookieFile = nil
		}
		n.Starts = []string{base}
		n.ExtraConnections = 1000
		n.Wait = cmp.Or(n.Wait, archiveWait)
		n.Parallel = cmp.Or(n.Parallel, archiveParallel)
		n.Timeout = cmp.Or(n.Timeout, archiveTimeout)
		client := fetch.New(n)
		s.closers = append(s.closers, client.Close)
		a.AddWayback(base, client)
	}
	return nil
}
