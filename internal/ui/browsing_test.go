package ui

import (
	"path/filepath"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/mirror"
)

func TestSigningInAndRecordingFromThePage(t *testing.T) {
	club, member, dir := sitetest.ServeClub(t), sitetest.NewPerson(t), t.TempDir()
	s := startServerWith(t, Settings{
		HistoryFile: filepath.Join(dir, "copies.json"), Chrome: member.Chrome,
		Amend: func(o *mirror.Options, flags []string) error {
			o.Network.CACertFile, o.Scope.Exclude = flags[1], []string{"*/echo"}
			return nil
		},
	})
	copied := filepath.Join(dir, "club")
	visit(t, s.URL(), &relay{}, func(p person) {
		p.fillsIn(club.URL+"/members/", copied)
		p.do("$('form').flags.value = %q", "--ca-cert '"+club.CACert+"'")
		p.clicks("Copy the site")
		p.sees("gave its sign-in form")
		p.clicks("Sign in")
		p.sees("Sign in in the browser")
		club.SignIn(member)
		p.clicks("Done")
		p.sees("passed verification")
		copytest.WantText(t, "the minutes", sitetest.Tree(t, copied)["members/minutes.html"], "Minutes of the meeting")

		member.Leaves()
		p.clicks("Record more")
		member.TurnTo("/members/")
		member.Clicks("#berth")
		member.Sees("Berth seven is free")
		p.sees("Recording…")
		member.Leaves()
		p.sees("Actions tried")

		club.Closed.Store(true)
		p.clicks("Update")
		p.sees("If your session has run out")
		p.until("$('next').querySelector('.primary').textContent === 'Sign in'")
	})
	sitetest.NewReader(t).Check(t, sitetest.FromDisk, copied, "members/index.html",
		sitetest.Check{Name: "the POST", Do: "berth.click()", Get: "out.textContent", Want: "Berth seven is free"})
	club.WantNoSecrets(t, copied, "s4lt")
}
