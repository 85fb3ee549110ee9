package ui

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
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
		p.FillsIn(club.URL+"/members/", copied)
		p.Do("$('form').flags.value = %q", "--ca-cert '"+club.CACert+"'")
		p.Clicks("Copy the site")
		p.Sees("gave its sign-in form")
		p.Clicks("Sign in")
		p.Sees("Sign in in the browser")
		club.SignIn(member)
		p.Clicks("Done")
		p.Sees("passed verification")
		copytest.WantText(t, "the minutes", sitetest.Tree(t, copied)["members/minutes.html"], "Minutes of the meeting")

		member.Leaves()
		p.Clicks("Record more")
		member.TurnTo("/members/")
		member.Clicks("#berth")
		member.Sees("Berth seven is free")
		p.Sees("Recording…")
		member.Leaves()
		p.Sees("Actions tried")

		club.Closed.Store(true)
		p.Clicks("Update")
		p.Sees("If your session has run out")
		p.Until("$('next').querySelector('.primary').textContent === 'Sign in'")
	})
	sitetest.NewReader(t).Check(t, sitetest.FromDisk, copied, "members/index.html",
		sitetest.Check{Name: "the POST", Do: "berth.click()", Get: "out.textContent", Want: "Berth seven is free"})
	club.WantNoSecrets(t, copied, "s4lt")
}

// serveSharedSignIn starts a site whose /login sends a guest to a second site for the password.
func serveSharedSignIn(t *testing.T) *sitetest.Site {
	var site *sitetest.Site
	provider := sitetest.Serve(t, sitetest.Files{"/ask": func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("password") == "sesame" {
			http.Redirect(w, r, site.URL+"/login?ticket=good", http.StatusSeeOther)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "tries", Value: "some"})
		fmt.Fprint(w, "<html><form method=post><input name=password type=password><button>Go</button></form>")
	}})
	members := func(page string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if _, err := r.Cookie("member"); err != nil {
				http.Redirect(w, r, "/login", http.StatusFound)
			}
			fmt.Fprint(w, page)
		}
	}
	site = sitetest.Serve(t, sitetest.Files{
		"/login": func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("ticket") != "good" {
				http.Redirect(w, r, strings.Replace(provider.URL, "127.0.0.1", "localhost", 1)+"/ask", http.StatusFound)
				return
			}
			http.SetCookie(w, &http.Cookie{Name: "member", Value: "k3j4h5g6f7d8s9a0"})
			http.Redirect(w, r, "/home", http.StatusFound)
		},
		"/home": members("<html>Welcome <a href=/fees.html>Fees</a>"), "/fees.html": members("<html>Ten coins"),
	})
	return site
}

func TestSigningInAtTheFormThroughASecondSite(t *testing.T) {
	site, member, dir := serveSharedSignIn(t), sitetest.NewPerson(t), t.TempDir()
	s := startServerWith(t, Settings{HistoryFile: filepath.Join(t.TempDir(), "copies.json"), Chrome: member.Chrome})
	visit(t, s.URL(), &relay{}, func(p person) {
		signsIn := func(password string) {
			member.TurnTo("/ask")
			member.Types("[name=password]", password)
			member.Clicks("button")
		}
		p.FillsIn(site.URL+"/login", dir)
		p.Clicks("Sign in first")
		signsIn("wrong")
		p.Clicks("Done")
		p.Sees("did not take the name or the password")
		member.Leaves()
		p.Clicks("Sign in")
		signsIn("sesame")
		member.Sees("Welcome")
		p.Clicks("Done")
		p.Sees("passed verification")
		wantContent(t, filepath.Join(dir, "fees.html"), "Ten coins")
		p.Clicks("Sign out")
		p.Clicks("Update")
		p.Sees("You are signed out")
	})
}

func TestARecordedFormIsExportedAndSigningInAddsTheRest(t *testing.T) {
	club, member, dir := sitetest.ServeClub(t), sitetest.NewPerson(t), t.TempDir()
	s := newDesk(t)
	s.settings = Settings{Chrome: member.Chrome, Amend: func(o *mirror.Options, _ []string) error {
		o.Network.CACertFile = club.CACert
		return nil
	}}
	must := finished(t, s)
	_, err := s.start(t.Context(), form{URL: club.URL + "/members/", Folder: dir, Way: byRecording, Flags: "--ca-cert"})
	copytest.Must(t, err)
	club.SignIn(member)
	member.Clicks("#fees")
	member.Sees("Fees of the year")
	must(s.finishBrowsing(t.Context(), struct{}{}))
	member.Leaves()
	exported, err := mirror.Export(t.Context(), dir, mirror.ExportOptions{Format: "pdf", Output: t.TempDir()})
	if err != nil || exported.Count != s.report.Pages {
		t.Errorf("of %d pages, the export has %+v: %v", s.report.Pages, exported, err)
	}

	_, err = s.again(t.Context(), againRequest{Way: bySigningIn})
	copytest.Must(t, err)
	club.SignIn(member)
	must(s.finishBrowsing(t.Context(), struct{}{}))
	wantFiles(t, dir, map[string]bool{"members/minutes.html": true})
}
