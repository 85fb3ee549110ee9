package capture

import (
	"context"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Mend takes what pages of the copy asked for and lacked, by their keys, and returns the tasks that get it.
// It becomes part of their renderings, so that an update keeps it.
func (c *Crawler) Mend(ctx context.Context, lacked map[string][]crawl.Link) (tasks []crawl.Task, err error) {
	for key, links := range lacked {
		entry, err := c.parts.Ledger.Entry(ctx, key)
		if err != nil {
			return nil, err
		}
		for i := range links {
			links[i].Key = weburl.Key(links[i].URL)
			links[i].Explored = true
			links[i].Act = acts.OfRequest(links[i].URL)
		}
		entry.Rendering.Links = append(entry.Rendering.Links, links...)
		if err := c.parts.Ledger.PutRendering(ctx, key, entry.Rendering); err != nil {
			return nil, err
		}
		from := entry.Visit.Task
		from.Recorded = false
		tasks = append(tasks, c.tasks(from, links)...)
	}
	return tasks, nil
}
