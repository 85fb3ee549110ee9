package config

import (
	"cmp"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/glob"
	"github.com/sitekeep/sitekeep/internal/version"
)

// BrowserOptions returns how a browser is to load pages at capture.
func (o Config) BrowserOptions() browser.Options {
	return browser.Options{
		Path:        o.Browser.Path,
		Script:      o.Browser.Script,
		PageTimeout: o.Browser.PageTimeout,
		MaxActions:  o.Browser.MaxActions,
		AllowPost:   glob.Addresses(o.AllowPost),
		UserAgent:   cmp.Or(o.Network.UserAgent, version.UserAgent()),
		Player:      o.Copy.Player(),
	}
}

// ForReading returns a browser with none of the aids of capture, as a reader has it. It starts when it is first used.
func (o Config) ForReading() *browser.Browser {
	return browser.New(browser.Options{
		Path: o.Browser.Path, PageTimeout: o.Browser.PageTimeout, UserAgent: version.UserAgent(),
		Player: o.Copy.Player(),
	})
}
