package browser

import "github.com/sitekeep/sitekeep/internal/crawl"

// maxScrolls bounds an endless feed.
const maxScrolls = 30

func (l *load) scrollAll(w *window) error {
	l.begin(crawl.GestureScroll, "")
	for _, f := range l.explorableFrames(w) {
		if err := l.scroll(f); err != nil && !isLocal(err) {
			return err
		}
	}
	return nil
}

// scroll goes to the end of a frame and its inner scrollers, for as long as they grow, and back.
func (l *load) scroll(f *frame) error {
	// A long list stops us whenever it asks for rows. Only reaching an end counts as a scroll.
	for ends, isFirst := 0, true; ; isFirst = false {
		var went struct{ Moved, HasMore bool }
		if err := l.tab.ask(l.ctx, f, &went, "scrollOn"); err != nil || !went.Moved && isFirst {
			return err
		}
		if !went.Moved {
			break
		}
		if _, err := l.settle(); err != nil {
			return err
		}
		if !went.HasMore {
			ends++
		}
		if ends > maxScrolls {
			l.note(crawl.OutOfScrolls, "", maxScrolls)
			break
		}
	}
	return l.scrollBack(f)
}

// scrollBack goes to the top, and again for as long as the page puts earlier content above, as a thread does.
func (l *load) scrollBack(f *frame) error {
	for n := range maxScrolls {
		known := l.novelty()
		var moved bool
		if err := l.tab.ask(l.ctx, f, &moved, "scrollBack"); err != nil || !moved && n > 0 {
			return err
		}
		if _, err := l.settle(); err != nil || l.novelty() == known {
			return err
		}
	}
	l.note(crawl.OutOfScrolls, "", maxScrolls)
	return nil
}
