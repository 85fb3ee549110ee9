package browser

// This file finds what a page needs before its scripts run: an answer to its consent banner, and the Flash player.

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/sitekeep/sitekeep/internal/acts"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A banner asks for consent to cookies.
type banner struct {
	Selector string
	Buttons  []crawl.Control
}

// flashUse is what the frames of a page have to do with Flash.
type flashUse struct {
	// HasMovie says that it has a movie with no player, and ShowsMovie that it has one in a player.
	HasMovie, ShowsMovie bool
	// Asks says that a script looked for the plugin, and HasSuccessor that it then showed a film or a canvas.
	Asks, HasSuccessor bool
}

// needs is what the agent says that a loaded page wants.
type needs struct {
	flashUse
	Banner *banner
}

func (l *load) needs() (all needs, err error) {
	for i, f := range l.explorableFrames(l.tab.main) {
		var one needs
		if err := l.tab.ask(l.ctx, f, &one, "needs", i == 0 && l.answersBanner); err != nil && !isLocal(err) {
			return all, err
		}
		all.Banner = cmp.Or(all.Banner, one.Banner)
		all.HasMovie = all.HasMovie || one.HasMovie
		all.ShowsMovie = all.ShowsMovie || one.ShowsMovie
		all.Asks = all.Asks || one.Asks
		all.HasSuccessor = all.HasSuccessor || one.HasSuccessor
	}
	return all, nil
}

// adapt gives a page that has loaded for the first time what it turns out to need, and loads it again with that.
func (l *load) adapt() error {
	wants, err := l.needs()
	if err == nil && wants.Banner != nil {
		err = l.answerBanner(*wants.Banner)
	}
	if err != nil || l.preset.HasFlash {
		return err
	}
	l.sparesFlash = wants.HasSuccessor
	mayWantMovie := wants.Asks && !wants.HasSuccessor && l.namesMovie()
	if !wants.HasMovie && !mayWantMovie || l.tab.player() == nil {
		return nil
	}
	l.preset.HasFlash = true
	if err := l.loadWithPreset(); err != nil || wants.HasMovie {
		return err
	}
	// Many pages ask for the plugin only to use the clipboard, and are better off without it.
	wants, err = l.needs()
	if err != nil || wants.ShowsMovie {
		return err
	}
	l.preset.HasFlash, l.sparesFlash = false, true
	return l.loadWithPreset()
}

// namesMovie reports whether the page or a script of its own site has a movie's name in it.
func (l *load) namesMovie() bool {
	l.mu.Lock()
	links := slices.Clone(l.links)
	l.mu.Unlock()
	hasName := func(text []byte) bool { return bytes.Contains(bytes.ToLower(text), []byte(".swf")) }
	return l.source == nil || hasName(l.source) || slices.ContainsFunc(links, func(link crawl.Link) bool {
		p := weburl.Split(link.URL)
		if link.Digest == "" || p.Ext() != ".js" || p.Domain() != weburl.Split(l.address).Domain() {
			return false
		}
		script, err := crawl.ReadBodyStart(l.ctx, l.fetcher, link.Digest, maxListSize)
		return err == nil && hasName(script)
	})
}

// loadWithPreset loads the page anew. What went wrong without the preset no longer counts.
func (l *load) loadWithPreset() error {
	if err := cmp.Or(l.leave(l.tab.main, false, 0), l.tab.setPrelude(l.ctx, l.preset)); err != nil {
		return err
	}
	l.tab.closePopups()
	l.prepareToNavigate()
	l.mu.Lock()
	l.errors, l.failed = nil, nil
	l.mu.Unlock()
	return cmp.Or(l.arriveAndSettle(), l.followReloads())
}

// answerBanner gives the least consent that makes a banner go, and keeps what that stores for the site's other pages.
func (l *load) answerBanner(b banner) error {
	var before, after crawl.Preset
	top := l.tab.main.top()
	if err := l.tab.ask(l.ctx, top, &before, "stored"); err != nil {
		return err
	}
	isGone := false
	for _, fits := range []func(string) bool{acts.Declines, acts.Consents} {
		i := slices.IndexFunc(b.Buttons, func(c crawl.Control) bool { return fits(c.Label) })
		if i < 0 || isGone {
			continue
		}
		_, err := l.perform(l.tab.main, b.Buttons[i], nil, "")
		now, needsErr := l.needs()
		if err := cmp.Or(err, needsErr, l.tab.ask(l.ctx, top, &after, "stored")); err != nil {
			return err
		}
		isGone = now.Banner == nil
	}
	if after.Storage == nil { // no button was pressed, so it was no such banner
		return nil
	}
	maps.DeleteFunc(after.Storage, func(key, value string) bool { return before.Storage[key] == value })
	l.preset.Cookies, l.preset.Storage = after.Cookies, after.Storage
	if err := l.loadWithPreset(); err != nil {
		return err
	}
	now, err := l.needs()
	if err == nil && isGone && now.Banner != nil && now.Banner.Selector != "" { // only the server would leave it out
		l.preset.Hide = []string{now.Banner.Selector}
		err = l.loadWithPreset()
	}
	l.tab.memory.noteConsent(l.address, l.preset)
	return err
}
