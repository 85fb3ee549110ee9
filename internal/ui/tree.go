package ui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/mirror"
)

// The page gets this many rows at a time, so that the size of a site does not matter to it.
const rowsPerPage = 200

// recordCache holds a copy's records in the order of their addresses.
type recordCache struct {
	mu      sync.Mutex
	records []mirror.Record
	marks   crawl.Marks
	read    time.Time
	took    time.Duration
}

func (c *recordCache) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.records, c.read = nil, time.Time{}
}

// get reads the records again during a run, but spends at most a tenth of the time on that.
func (c *recordCache) get(dir string, running bool) ([]mirror.Record, crawl.Marks, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.read.IsZero() && (!running || time.Since(c.read) < 10*c.took) {
		return c.records, c.marks, nil
	}
	began := time.Now()
	copied, err := mirror.Reopen(dir)
	if errors.Is(err, mirror.ErrNotACopy) {
		return nil, crawl.Marks{}, nil
	} else if err != nil {
		return nil, crawl.Marks{}, err
	}
	var records []mirror.Record
	for record, err := range mirror.Records(dir) {
		if err != nil {
			return nil, crawl.Marks{}, err
		}
		if record.Status != crawl.Missed { // our own wrong guesses are not the site's addresses
			records = append(records, record)
		}
	}
	slices.SortFunc(records, func(a, b mirror.Record) int { return strings.Compare(a.URL, b.URL) })
	c.records = records
	c.marks = crawl.NewMarks(copied.Marks)
	c.read = time.Now()
	c.took = time.Since(began)
	return c.records, c.marks, nil
}

// treeQuery asks for the rows of a branch, or of the top if Branch is empty.
// With Search or Status it asks for a flat list.
type treeQuery struct {
	Branch, Search, Status string
	Skip                   int
}

// A row is an address or, with Count set, a branch.
type row struct {
	mirror.Record
	Name  string `json:"name"`
	Count int    `json:"count,omitempty"`
	Saved int    `json:"saved,omitempty"`
	Wrong int    `json:"wrong,omitempty"`
	Mark  *bool  `json:"mark,omitempty"`
	// IsOwnMark says that Mark is not that of a branch around it.
	IsOwnMark bool `json:"ownMark,omitempty"`
	// Gone counts the files here that the copy has and the site no longer does.
	Gone int `json:"gone,omitempty"`
}

func (s *desk) tree(_ context.Context, q treeQuery) (any, error) {
	st := s.snapshot()
	records, marks, err := s.records.get(st.options.Output, st.cancel != nil)
	if err != nil {
		return nil, err
	}
	rows, total := q.rows(records)
	gone := map[string]bool{}
	if st.report != nil {
		for _, item := range st.report.Gone.Items {
			gone[item.URL] = true
		}
	}
	for i := range rows {
		rows[i].takeMark(marks)
		if rows[i].Count == 0 && gone[rows[i].URL] {
			rows[i].Status, rows[i].Gone = "gone", 1
		}
	}
	return map[string]any{"rows": rows, "more": max(0, total-q.Skip-len(rows))}, nil
}

func (r *row) takeMark(marks crawl.Marks) {
	role := crawl.Linked
	if strings.Contains(r.Role, crawl.Resource.String()) {
		role = crawl.Resource
	}
	wanted, marked := marks.For(weburl.Key(r.URL), role)
	if r.Count > 0 {
		wanted, marked = marks.OfBranch(r.URL)
	}
	if marked {
		r.Mark, r.IsOwnMark = &wanted, marks.Has(crawl.Mark{URL: r.URL, Branch: r.Count > 0})
	}
}

func groupOf(status crawl.Outcome) string {
	switch status {
	case crawl.Saved, crawl.Redirected:
		return "saved"
	case crawl.LeftOut, crawl.Pending:
		return "left-out"
	}
	return "failed"
}

func goneIn(r mirror.Record) int {
	if r.File != "" && r.Status == crawl.Dead {
		return 1
	}
	return 0
}

// rows returns one page of rows, and how many there are in all.
func (q treeQuery) rows(records []mirror.Record) (rows []row, total int) {
	rows = []row{}
	add := func(r row) {
		r.Gone += goneIn(r.Record)
		total++
		if total > q.Skip && len(rows) < rowsPerPage {
			rows = append(rows, r)
		}
	}
	if search := strings.ToLower(strings.TrimSpace(q.Search)); search != "" || q.Status != "" {
		for _, r := range records {
			if (q.Status == "" || q.Status == groupOf(r.Status)) &&
				(strings.Contains(strings.ToLower(weburl.Unescape(r.URL)), search) ||
					strings.Contains(strings.ToLower(r.Title), search)) {
				add(row{Record: r, Name: weburl.Unescape(r.URL)})
			}
		}
		return rows, total
	}
	byURL := func(r mirror.Record, branch string) int { return strings.Compare(r.URL, branch) }
	i, _ := slices.BinarySearchFunc(records, q.Branch, byURL)
	for i < len(records) && strings.HasPrefix(records[i].URL, q.Branch) {
		r := records[i]
		branch := weburl.Split(r.URL).Origin() + "/"
		if q.Branch != "" {
			path, _, _ := strings.Cut(r.URL[len(q.Branch):], "?")
			branch = q.Branch + path[:strings.IndexByte(path, '/')+1]
		}
		if branch == q.Branch {
			add(row{Record: r, Name: cmp.Or(weburl.Unescape(r.URL[len(branch):]), "(this folder's page)")})
			i++
			continue
		}
		folder := row{Record: mirror.Record{URL: branch}, Name: weburl.Unescape(branch[len(q.Branch):])}
		for ; i < len(records) && strings.HasPrefix(records[i].URL, branch); i++ {
			folder.Count++
			folder.Size += records[i].Size
			folder.Gone += goneIn(records[i])
			switch groupOf(records[i].Status) {
			case "saved":
				folder.Saved++
			case "failed":
				folder.Wrong++
			}
		}
		add(folder)
	}
	return rows, total
}
