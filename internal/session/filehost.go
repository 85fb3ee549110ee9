package session

import (
	"context"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/report"
)

// lastTasks returns what only the whole crawl can show to be wanted.
func (s *Session) lastTasks(ctx context.Context, crawler *capture.Crawler) ([]crawl.Task, error) {
	unlinked, err := s.unlinkedInArchive(ctx, crawler)
	if err != nil {
		return nil, err
	}
	files, err := crawler.OwnFilesElsewhere(s.Store.Entries())
	return append(unlinked, files...), err
}

// visitOwnFiles fetches the site's files on other hosts after a crew's crawl, which only this store holds whole.
func (s *Session) visitOwnFiles(ctx context.Context, policy crawl.Policy) (stopped string, err error) {
	crawler := capture.New(policy, s.parts())
	files, err := crawler.OwnFilesElsewhere(s.Store.Entries())
	if err != nil || len(files) == 0 {
		return "", err
	}
	err = crawler.Run(ctx, files, s.Schedule())
	if ctx.Err() != nil {
		return report.StoppedInterrupted, nil
	}
	return "", err
}
