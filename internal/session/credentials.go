package session

// This file keeps a run that was meant to be signed in from copying a guest's pages unnoticed.

import (
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/fetch"
)

// checkCookiesAlive needs no request. A recording does not call it, since there a person can sign in again.
func (s *Session) checkCookiesAlive() error {
	if !s.asksTheSite() {
		return nil
	}
	return checkAlive(s.access.CookieFile)
}

func checkAlive(file *fetch.CookieFile) error {
	if file == nil {
		return nil
	}
	if err := file.CheckAlive(); err != nil {
		return config.Usagef("--cookies: %w", err)
	}
	return nil
}

// checkCookiesFit needs the start pages to have been asked for, since they may redirect to the host of the cookies.
func (s *Session) checkCookiesFit(roots []string, said *notices) error {
	file := s.access.CookieFile
	if file == nil || !s.asksTheSite() || len(roots) == 0 {
		return nil
	}
	notice, err := file.CheckFor(roots)
	if err != nil {
		return config.Usagef("--cookies: %w", err)
	}
	if notice != "" {
		said.add("%s", notice)
	}
	return nil
}

func (s *Session) asksTheSite() bool { return s.archive == nil || s.Config.FillGaps }

// noteUnusedPassword is for a run on one machine, which has made every request itself.
func (s *Session) noteUnusedPassword(said *notices) {
	if s.crew == nil && s.client.HasUnusedPassword() {
		said.add("The site never asked for your password, so it was not sent, and the copy has what a guest sees. " +
			"For a sign-in form use `sitekeep login`. If the site takes a password without asking, " +
			"give it as --header 'Authorization: Basic ...'.")
	}
}
