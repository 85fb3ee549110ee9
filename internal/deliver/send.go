package deliver

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// Options say how a copy is sent.
type Options struct {
	// Files are the paths of the regular files to send, relative to the copy and with slashes.
	Files []string
	// Resend sends unchanged files too.
	Resend bool
	// Overwrite replaces files that we did not put there. Without it they stop the send, with an [InTheWay].
	Overwrite bool
	// Retries is how often one step is repeated after a lost connection. The wait doubles each time.
	Retries   int
	RetryWait time.Duration
	// Zip writes the copy as an archive, for destinations that take one.
	Zip func(context.Context, io.Writer) error
	// OnProgress, if not nil, is called as bytes go out, never by two goroutines at once.
	OnProgress func(Progress)
}

// Progress is how far the sending to one destination has come.
type Progress struct {
	// Files and TotalBytes count what has to be sent, and Sent and Bytes what has been.
	Files, Sent, Unchanged int
	TotalBytes, Bytes      int64
}

// Send brings a destination up to date with the copy in dir, and returns how far it came. It stops
// at the first file that cannot be sent, so that no page arrives without its resources.
func (d *Destination) Send(ctx context.Context, dir string, options Options) (Progress, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Progress{}, err
	}
	defer root.Close()
	s := &sending{destination: d, options: options, source: root}
	if s.journal, err = openJournal(root, d.identity); err != nil {
		return Progress{}, err
	}
	defer s.journal.close()
	if d.zipLimit > 0 {
		scratch, err := os.MkdirTemp("", "sitekeep-mail-")
		if err != nil {
			return Progress{}, err
		}
		defer func() { _ = os.RemoveAll(scratch) }()
		name, err := writeAttachment(ctx, scratch, dir, d.zipLimit, options.Zip)
		if err != nil {
			return Progress{}, err
		}
		s.options.Files = []string{name}
		if s.source, err = os.OpenRoot(scratch); err != nil {
			return Progress{}, err
		}
		defer s.source.Close()
	}
	for range d.connections {
		l := &link{destination: d, options: options}
		defer l.close()
		s.links = append(s.links, l)
	}
	err = s.run(ctx)
	return s.progress, err
}

type sending struct {
	destination *Destination
	options     Options
	source      *os.Root
	journal     *journal
	links       []*link

	mu       sync.Mutex
	progress Progress
}

func (s *sending) run(ctx context.Context) error {
	files, err := describeAll(ctx, s.source, s.options.Files)
	if err != nil {
		return fmt.Errorf("reading the copy: %w", err)
	}
	// One connection goes first, so that a wrong password is tried only once.
	if err := s.links[0].do(ctx, func(Target) error { return nil }); err != nil {
		return err
	}
	due, err := s.plan(ctx, files)
	if err != nil {
		return err
	}
	var staged [stages][]File
	start := Progress{Files: len(due), Unchanged: len(files) - len(due)}
	for _, file := range due {
		staged[file.stage()] = append(staged[file.stage()], file)
		start.TotalBytes += file.Size
	}
	s.update(func(p *Progress) { *p = start })
	for _, stage := range staged {
		if err := s.each(len(stage), func(l *link, i int) error { return s.put(ctx, l, stage[i]) }); err != nil {
			return err
		}
	}
	return nil
}

// each shares n steps among the links. After a failure none is begun, but those under way may finish.
func (s *sending) each(n int, step func(l *link, i int) error) error {
	queue := make(chan int, n)
	for i := range n {
		queue <- i
	}
	close(queue)
	var workers errgroup.Group
	for _, l := range s.links[:min(n, len(s.links))] {
		workers.Go(func() error {
			for i := range queue {
				if err := step(l, i); err != nil {
					for range queue {
					}
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
}

func (s *sending) put(ctx context.Context, l *link, file File) error {
	s.journal.noteBegun(file)
	err := l.do(ctx, func(target Target) error {
		content, err := s.source.Open(file.Path)
		if err != nil {
			return err
		}
		defer content.Close()
		// An HTTP transport may still be reading after its request has failed.
		counted, over := int64(0), false
		onRead := func(n int) error {
			s.update(func(p *Progress) {
				if !over {
					counted += int64(n)
					p.Bytes += int64(n)
				}
			})
			return ctx.Err()
		}
		err = target.Put(ctx, file, &checkedReader{content: content, file: file, sum: sha256.New(), onRead: onRead})
		s.update(func(p *Progress) {
			over = true
			if err != nil {
				p.Bytes -= counted
			} else {
				p.Sent++
			}
		})
		return err
	})
	if err != nil {
		return fmt.Errorf("sending %s: %w", file.Path, err)
	}
	s.journal.noteArrived(file)
	return nil
}

func (s *sending) update(change func(*Progress)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	progress := s.progress
	change(&progress)
	if progress == s.progress {
		return
	}
	s.progress = progress
	if s.options.OnProgress != nil {
		s.options.OnProgress(progress)
	}
}
