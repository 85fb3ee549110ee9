package session

import (
	"context"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/internal/crawl"
)

// Mend fetches what pages of the copy asked for and lacked, by their keys, within the rules of the crawl.
func (s *Session) Mend(ctx context.Context, captured Result, lacked map[string][]crawl.Link) error {
	crawler := capture.New(captured.Crawler.Policy(), s.parts())
	tasks, err := crawler.Mend(ctx, lacked)
	if err != nil {
		return err
	}
	return crawler.Run(ctx, tasks, s.Schedule())
}
