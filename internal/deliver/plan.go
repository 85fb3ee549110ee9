package deliver

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/sitekeep/sitekeep/internal/store"
)

// An action is what a send does about one file.
type action int

const (
	skip    action = iota // the target has it
	upload                // the target has nothing there, or what we sent before
	refuse                // the target has somebody else's file there, or may have
	compare               // only the content of the target's file can tell which
)

// plan returns the files to upload. It writes nothing to the target, and fails with [InTheWay] if one must be refused.
func (s *sending) plan(ctx context.Context, files []File) ([]File, error) {
	found, err := s.look(ctx, files)
	if err != nil {
		return nil, err
	}
	actions := make([]action, len(files))
	err = s.each(len(files), func(l *link, i int) (err error) {
		actions[i] = s.actionFor(files[i], found[i])
		if actions[i] == compare {
			actions[i], err = s.compare(ctx, l, files[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var due []File
	var refusal InTheWay
	for i, file := range files {
		switch actions[i] {
		case upload:
			due = append(due, file)
		case refuse:
			refusal.Files = append(refusal.Files, file.Path)
			refusal.isBlind = refusal.isBlind || found[i].kind == hidden
		}
	}
	if refusal.Files != nil {
		return nil, refusal
	}
	return due, nil
}

// look asks the target what it has at the path of each file, a folder at a time.
func (s *sending) look(ctx context.Context, files []File) ([]remote, error) {
	byFolder := map[string][]int{}
	for i, file := range files {
		byFolder[path.Dir(file.Path)] = append(byFolder[path.Dir(file.Path)], i)
	}
	folders := slices.Sorted(maps.Keys(byFolder))
	found := make([]remote, len(files))
	err := s.each(len(folders), func(l *link, n int) error {
		folder := folders[n]
		var asked []File
		for _, i := range byFolder[folder] {
			asked = append(asked, files[i])
		}
		return l.do(ctx, func(target Target) error {
			answers, err := target.Look(ctx, folder, asked)
			if err != nil {
				return fmt.Errorf("listing %s/: %w", folder, err)
			}
			for j, i := range byFolder[folder] {
				found[i] = answers[j]
			}
			return nil
		})
	})
	return found, err
}

func (s *sending) actionFor(file File, there remote) action {
	wasSent := s.journal.knows(file.Path)
	hasItsSize := there.kind == regular && there.size == file.Size
	// A server is not asked for a file that we would not replace anyway. A folder is, since that costs little.
	seemsCurrent := hasItsSize && s.journal.isCurrent(file) && !s.options.Resend
	switch {
	case seemsCurrent && !s.destination.isLocal:
		return skip
	case seemsCurrent:
		return compare
	case there.kind == absent, s.options.Overwrite, s.destination.zipLimit > 0: // a mail replaces nothing
		return upload
	case there.kind == hidden && wasSent:
		return upload
	case there.kind == regular && (wasSent || hasItsSize):
		return compare
	}
	return refuse
}

// compare reads the target's file, to learn whether it is the copy's, one that we sent before, or somebody else's.
func (s *sending) compare(ctx context.Context, l *link, file File) (action, error) {
	var digest string
	err := l.do(ctx, func(target Target) error {
		content, err := target.Get(ctx, file.Path)
		if errors.Is(err, fs.ErrPermission) {
			return nil
		}
		if err != nil {
			return err
		}
		digest, err = store.DigestOf(content)
		return errors.Join(err, content.Close())
	})
	switch {
	case err != nil:
		return refuse, fmt.Errorf("reading %s there, to see whose it is: %w", file.Path, err)
	case digest == file.digest && !s.options.Resend:
		if !s.journal.isCurrent(file) {
			s.journal.noteArrived(file)
		}
		return skip, nil
	case digest == file.digest, s.journal.gave(file.Path, digest), s.options.Overwrite:
		return upload, nil
	case digest == "" && s.journal.knows(file.Path): // the account may not read, so the journal is all that we have
		return upload, nil
	}
	return refuse, nil
}

// InTheWay is the error for files at the target that this copy did not put there, or that somebody has changed since.
type InTheWay struct {
	// Files are their paths, in order.
	Files []string
	// isBlind says that the account may not look, so that some of them may not be there.
	isBlind bool
}

// An error names this many files. The report has them all.
const namedFiles = 10

func (e InTheWay) Error() string {
	names := strings.Join(e.Files[:min(namedFiles, len(e.Files))], ", ")
	if len(e.Files) > namedFiles {
		names += fmt.Sprintf(" and %d more", len(e.Files)-namedFiles)
	}
	files := english.Plural(len(e.Files), "file", "")
	reason := "that would replace " + files + " which this copy did not put there, or which somebody changed there"
	if e.isBlind {
		reason = "the account may not look whether that would replace " + files
	}
	return "nothing was sent, since " + reason + ": " + names +
		". Choose another folder, or allow it with `sitekeep send --overwrite` (after a crawl, --send-overwrite)"
}
