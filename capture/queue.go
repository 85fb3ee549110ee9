package capture

import (
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// priority orders tasks, lowest first, so that a crawl which is cut short leaves whole pages.
type priority int

// The priorities.
const (
	priorityDisplayed priority = iota // what pages that we have need
	priorityPage
	priorityBulky // downloads, sound and video
)

// PriorityOf returns when the task should be done.
func PriorityOf(t crawl.Task) priority {
	p := weburl.Split(t.URL)
	switch named := mediatype.ByExtension(p.Ext()); {
	case t.IsCut || t.Twin != "", t.Orders != nil:
		return priorityDisplayed // it takes no time, or completes a page that we have
	case t.Number == 0 && p.Query != "" && t.Role.Has(crawl.Linked) && isDownload(p):
		return priorityDisplayed // its address may be signed, and expire
	case t.Number > 0 && p.Query != "":
		return priorityPage
	case !crawl.MayBePage(p) && !mediatype.IsDisplayed(named) && !mediatype.IsText(named):
		return priorityBulky
	case t.Role.Has(crawl.Start|crawl.Linked|crawl.Guess) && crawl.MayBePage(p):
		return priorityPage
	}
	return priorityDisplayed
}

// A queue hands out tasks by priority, and within one in the order they came.
type queue struct {
	waiting   [priorityBulky + 1][]crawl.Task
	running   [priorityBulky + 1]int
	limited   bool
	pagesLeft int
	counted   map[string]bool
	chosen    int // the tasks that a round chose, and that have not ended
}

func (q *queue) add(tasks []crawl.Task) {
	for _, t := range tasks {
		rank := PriorityOf(t)
		q.chosen += min(t.Number, 1)
		q.waiting[rank] = append(q.waiting[rank], t)
	}
}

func (q *queue) take() (crawl.Task, bool) {
	for rank, tasks := range q.waiting {
		switch {
		case len(tasks) == 0:
		case priority(rank) == priorityPage && q.limited && q.running[priorityPage] >= q.pagesLeft:
		case priority(rank) == priorityBulky && q.active() > q.running[priorityBulky]:
		default:
			t := tasks[0]
			tasks[0], q.waiting[rank] = crawl.Task{}, tasks[1:]
			q.running[rank]++
			return t, true
		}
	}
	return crawl.Task{}, false
}

func (q *queue) finish(t crawl.Task, counts bool) {
	rank := PriorityOf(t)
	q.chosen -= min(t.Number, 1)
	q.running[rank]--
	if counts && rank == priorityPage {
		q.pagesLeft--
	}
}

// countOnce reports whether a page is new to the limit: one page can be visited in several roles.
func (q *queue) countOnce(key string) bool {
	if !q.limited || q.counted[key] {
		return false
	}
	if q.counted == nil {
		q.counted = map[string]bool{}
	}
	q.counted[key] = true
	return true
}

// awaitsRound reports whether only bulky tasks are left, which lead to no page.
func (q *queue) awaitsRound() bool {
	return q.active()+q.size() == q.running[priorityBulky]+len(q.waiting[priorityBulky]) && q.chosen == 0
}

func (q *queue) active() int { return q.running[0] + q.running[1] + q.running[2] }
func (q *queue) size() int   { return len(q.waiting[0]) + len(q.waiting[1]) + len(q.waiting[2]) }
