package ui

// This file has the person's decisions about addresses: marks, and answers link by link.

import (
	"context"
	"fmt"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/session"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// markChanges are as in [session.Steering].
type markChanges struct {
	Marks   []crawl.Mark `json:"marks"`
	Unmarks []crawl.Mark `json:"unmarks"`
}

// holdMarks keeps the changes that have not been applied, so that they outlast a reload, and a run that fails.
func (s *desk) holdMarks(_ context.Context, changes markChanges) (any, error) {
	s.edit(func() { s.pending = changes })
	return nil, nil
}

func (s *desk) ask(ctx context.Context, q session.Question) (crawl.Mark, error) {
	answers := make(chan crawl.Mark, 1)
	s.edit(func() { s.question, s.answers = &q, answers })
	select {
	case mark := <-answers:
		return mark, nil
	case <-ctx.Done():
		s.edit(func() { s.question = nil })
		select {
		case mark := <-answers: // given just before the stop
			return mark, nil
		default:
			return crawl.Mark{}, ctx.Err()
		}
	}
}

// decision answers the question about URL. Same is "folder", "host", or empty for that link alone.
type decision struct {
	URL, Same string
	Copy      bool
}

// folderAround returns the folder that an answer for a link's folder covers. That of /blog is /blog/, and not the top.
func folderAround(address string) string {
	p := weburl.Split(address)
	if p.Folder() == "/" && p.Path != "/" && p.Ext() == "" {
		return p.Origin() + p.Path + "/"
	}
	return p.Origin() + p.Folder()
}

func (s *desk) answer(_ context.Context, d decision) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.question == nil || s.question.URL != d.URL { // another tab, or a second click, has answered
		return nil, nil
	}
	p := weburl.Split(d.URL)
	address, ok := map[string]string{"": d.URL, "folder": folderAround(d.URL), "host": p.Origin() + "/"}[d.Same]
	if !ok {
		return nil, fmt.Errorf("same is %q, and must be folder, host or empty", d.Same)
	}
	s.answers <- crawl.Mark{URL: address, Branch: d.Same != "", Copy: d.Copy}
	s.question = nil
	return nil, nil
}
