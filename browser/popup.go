package browser

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/explore"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// maxPopups bounds the windows that are captured for one page, however they nest.
const maxPopups = 100

// capturePopups captures and closes the windows that have opened, and returns their addresses.
func (x *explorer) capturePopups() ([]destination, error) {
	var opened []destination
	for w := x.tab.takePopup(); w != nil; w = x.tab.takePopup() {
		page, err := x.capturePopup(w)
		x.tab.closePopup(w)
		if err != nil && !isLocal(err) {
			return nil, err
		}
		if page != nil {
			page.Role = crawl.Popup
			x.others = append(x.others, page)
			opened = append(opened, destination{URL: cmp.Or(page.URL, x.writtenAddress()), Popup: true})
		}
	}
	return opened, nil
}

// writtenAddress returns the address that the crawl will give the latest popup that has none.
func (x *explorer) writtenAddress() string {
	count := x.doc.WrittenPopups
	for _, other := range x.others {
		if other.URL == "" {
			count++
		}
	}
	return crawl.WrittenAddress(x.address, count)
}

func (x *explorer) capturePopup(w *window) (*crawl.Page, error) {
	x.popups++
	if x.popups > maxPopups {
		x.note(crawl.PopupsClosed, "", maxPopups)
		return nil, nil
	}
	var s sight
	if err := x.tab.ask(x.ctx, w.top(), &s, "look"); err != nil {
		return nil, err
	}
	isWritten := s.Address == ""
	var wants needs
	if err := x.tab.ask(x.ctx, w.top(), &wants, "needs", false); err != nil || wants.HasMovie && !isWritten {
		return nil, err // it is loaded by itself, and then gets the player
	}
	if !isWritten {
		key := weburl.Key(s.Address)
		isRefused := !strings.HasPrefix(x.tab.framesOf(w)[0].origin, "http")
		if isRefused || slices.Contains(x.opened, key) || x.knows(explore.Opened(key)) {
			return nil, nil
		}
		x.opened = append(x.opened, key)
	}
	page, err := x.captureWindow(w)
	if err != nil || !isWritten {
		return page, err
	}
	isEmpty := strings.HasSuffix(string(page.DOM), "<body></body></html>")
	isSame := func(other *crawl.Page) bool { return other.URL == "" && bytes.Equal(other.DOM, page.DOM) }
	if isEmpty || slices.ContainsFunc(x.others, isSame) {
		return nil, nil
	}
	return page, nil
}
