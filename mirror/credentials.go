package mirror

// This file keeps a run that was meant to be signed in from copying a guest's pages unnoticed.

import "github.com/sitekeep/sitekeep/internal/fetch"

// checkCookiesAlive needs no request. A recording does not call it, since there a person can sign in again.
func (s *session) checkCookiesAlive() error {
	if !s.asksTheSite() {
		return nil
	}
	return checkAlive(s.config.network.CookieFile)
}

func checkAlive(file *fetch.CookieFile) error {
	if file == nil {
		return nil
	}
	if err := file.CheckAlive(); err != nil {
		return usagef("--cookies: %w", err)
	}
	return nil
}

// checkCookiesFit needs the start pages to have been asked for, since they may redirect to the host of the cookies.
func (s *session) checkCookiesFit(said *notices) error {
	file := s.config.network.CookieFile
	if file == nil || !s.asksTheSite() || len(s.crawler.Roots) == 0 {
		return nil
	}
	notice, err := file.CheckFor(s.crawler.Roots)
	if err != nil {
		return usagef("--cookies: %w", err)
	}
	if notice != "" {
		said.add("%s", notice)
	}
	return nil
}

func (s *session) asksTheSite() bool { return s.config.archive == nil || s.config.FillGaps }

// noteUnusedPassword is for a run on one machine, which has made every request itself.
func (s *session) noteUnusedPassword(said *notices) {
	if s.cluster == nil && s.client.HasUnusedPassword() {
		said.add("The site never asked for your password, so it was not sent, and the copy has what a guest sees. " +
			"For a sign-in form use `sitekeep login`. If the site takes a password without asking, " +
			"give it as --header 'Authorization: Basic ...'.")
	}
}
