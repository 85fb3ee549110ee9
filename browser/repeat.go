package browser

import (
	"cmp"
	"context"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// repeat takes a person's path through a page, and gives a page with only its links, popups and edges.
func (t *tab) repeat(ctx context.Context, doc crawl.Document, fetcher crawl.Fetcher, result **crawl.Page) error {
	l := &load{address: cmp.Or(doc.Path.Opener, doc.URL), fetcher: fetcher, repeats: true, jar: t.options.Jar}
	l.preset = *doc.Preset
	return t.open(ctx, l, func(l *load) (err error) {
		w := t.main
		if doc.Path.Opener != "" {
			if w, err = l.openPopup(doc.URL); err != nil {
				return err
			}
		}
		x := &explorer{load: l, doc: doc}
		for opened := t.takePopup(); opened != nil; opened = t.takePopup() { // the page's first load has captured these
			t.closePopup(opened)
		}
		page := &crawl.Page{}
		if page.Graph, err = x.takeSteps(w, doc.Path.Steps); err != nil {
			return err
		}
		if err := l.leave(t.main, false, 0); err != nil {
			return err
		}
		x.complete(page, doc.URL)
		*result = page
		return nil
	})
}

// takeSteps returns an edge for each step, the one after the other.
func (x *explorer) takeSteps(w *window, steps []crawl.Control) (graph crawl.Graph, err error) {
	if err := x.scrollAll(w); err != nil {
		return graph, err
	}
	if _, err := x.surveyWindow(w, wanted{Text: true, Controls: true}); err != nil {
		return graph, err
	}
	for _, step := range steps {
		done, err := x.perform(w, step, nil, "")
		if err != nil {
			return graph, err
		} else if done.isGone {
			if step.Gesture != crawl.GestureHover {
				x.note(crawl.NotRepeated, step.Label, "")
			}
			continue
		}
		opened, err := x.capturePopups()
		if err != nil {
			return graph, err
		} else if done.to.URL == "" && len(opened) > 0 {
			done.to = opened[0]
		}
		seen, err := x.surveyWindow(w, wanted{Text: true, Controls: true})
		if err != nil {
			return graph, err
		}
		edge := edgeOf(step, done, seen)
		edge.After, edge.Recorded = len(graph.Edges), true
		graph.Edges = append(graph.Edges, edge)
	}
	return graph, nil
}
