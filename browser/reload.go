package browser

import (
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const (
	// maxReloads is how often in a row a page may store something and then ask to be loaded again.
	maxReloads = 2
	// maxVariants bounds the loads of a page whose random numbers, or the hour, choose its files.
	maxVariants = 32
)

// leave ends the work on a window's documents, and takes over what their agents kept.
func (l *load) leave(w *window, isReload bool, variant int) error {
	frames := l.tab.framesOf(w)
	// The top frame goes last, since another would clear what it leaves for the next load.
	for _, f := range slices.Backward(frames) {
		var kept struct {
			Address                       string
			Cookies, OwnCookies, Blocking []string
			Taken                         []string
			Caveats                       []crawl.Caveat
		}
		if err := l.tab.ask(l.ctx, f, &kept, "finish", isReload, variant); err != nil && !isLocal(err) {
			return err
		}
		// The page could lie about its address, but not about its origin.
		if address, _ := weburl.Parse(kept.Address); l.jar != nil && weburl.Split(address).Origin() == f.origin {
			for _, line := range kept.Cookies {
				l.jar.Set(address, line)
			}
		}
		for _, c := range kept.Caveats {
			l.note(c.Kind, "", c.Detail)
		}
		l.mu.Lock()
		for _, address := range kept.Blocking {
			l.blocking[address] = true
		}
		for _, address := range kept.Taken {
			l.taken[weburl.WithoutFragment(address)] = true
		}
		if isReload && f == frames[0] && l.wall == nil && len(kept.Cookies)+len(kept.OwnCookies) > 0 {
			l.wall = &crawl.Wall{Cookies: kept.OwnCookies, ByAction: l.exploring, Agrees: l.action.agrees}
			l.newsCount++
		}
		l.mu.Unlock()
	}
	return nil
}

func (l *load) hasWall() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.wall != nil
}

func (l *load) forgetWall() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.wall = nil
}

// loadAgain gives the main window a new load of its page: a visitor's first, unless the page itself asked for it.
func (l *load) loadAgain(isReload bool, variant int) error {
	if l.beforeLoadingAgain != nil {
		if err := l.beforeLoadingAgain(); err != nil {
			return err
		}
	}
	if err := l.leave(l.tab.main, isReload, variant); err != nil {
		return err
	}
	l.prepareToNavigate()
	if isReload {
		return l.arriveAndSettle()
	}
	return l.visit()
}

func (l *load) prepareToNavigate() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.started = !strings.HasPrefix(l.address, "http")
	l.committed = false
	l.exploring = false
	l.wantsReload = false
	l.isAgain = true
	l.action.act = ""
	l.action.isProbe = false
	clear(l.polls)
	clear(l.action.asked)
}

// followReloads lets a page through a wall of its own, such as a consent that is stored before a reload.
func (l *load) followReloads() error {
	for range maxReloads {
		l.mu.Lock()
		wanted := l.wantsReload
		l.mu.Unlock()
		if !wanted {
			break
		}
		if err := l.loadAgain(true, 0); err != nil {
			return err
		}
	}
	return nil
}

// loadVariants loads the page again with other random numbers and at other hours, for as long as each doubling of the
// loads brings new files. It returns how many loads there were, or 0 if chance chose nothing.
func (l *load) loadVariants() (loads int, err error) {
	for loads = 1; loads < maxVariants; {
		before := l.files()
		for end := 2 * loads; loads < end; loads++ {
			if err := l.loadAgain(false, loads); err != nil {
				return 0, err
			}
		}
		if l.files() == before {
			break
		}
	}
	if loads == 2 {
		return 0, nil
	}
	return loads, nil
}

// files counts the different answers that the page has had. A random token in an address makes no new one.
func (l *load) files() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	answers := map[string]bool{}
	for _, link := range l.links {
		if link.Key != "" && !l.counters[placeOf(link.URL)] {
			answers[placeOf(link.URL)+link.Digest] = true
		}
	}
	return len(answers)
}

// goBack takes a window back from a route, lets it settle, and reports whether it is where it was.
func (l *load) goBack(w *window) (isBack bool, err error) {
	l.begin("", "")
	if err := l.tab.ask(l.ctx, w.top(), &isBack, "goBack"); err != nil && !isLocal(err) {
		return false, err
	}
	if isBack {
		_, err = l.settle()
	}
	return isBack, err
}
