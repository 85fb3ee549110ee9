package sitetest

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// The secrets of a [Club].
const (
	ClubPassword = "tide & s4lt+rope"
	ClubSession  = "b1f3c0ffee5e5510"
)

// A Club is a site over HTTPS whose pages below /members/ are behind a sign-in at /login.
type Club struct {
	*httptest.Server
	// CACert is a file with its certificate.
	CACert string
	// Posts counts the requests to /members/ that may have written.
	Posts atomic.Int32
	// Closed ends every session.
	Closed atomic.Bool
}

// ServeClub starts one, which stops when the test ends.
func ServeClub(t testing.TB) *Club {
	c := &Club{CACert: filepath.Join(t.TempDir(), "ca.pem")}
	files := Files{
		"/members/": `<title>Members</title><h1>Welcome aboard</h1><p id=out></p>
			<button id=berth onclick="fetch('berth', {method: 'POST', body: 'boat=7'})
				.then((r) => r.text()).then((t) => out.textContent = t)">Berth</button>
			<button id=tides onclick="open(['ti', 'des'].join(''), 'tides', 'width=400,height=300')">Tides</button>
			<form method=post action=fees><input type=hidden name=year value=1998><button id=fees>Fees</button></form>
			<a id=minutes href=minutes>Minutes</a> <a id=private href=private>Private</a> <a id=echo ` +
			`href=echo>Account</a>`,
		"/members/tides": `<p id=table></p><script>table.textContent = opener ? 'High water at noon' : 'No ` +
			`opener'</script>`,
		"/members/berth":   "Berth seven is free",
		"/members/fees":    "<p>Fees of the year <a id=home href=./>Home</a>",
		"/members/minutes": "<p>Minutes of the meeting <a id=home href=./>Home</a>",
		"/members/private": "<p>A private matter <a id=home href=./>Home</a>",
		"/members/echo":    "<p>Your password is " + ClubPassword + " <a id=home href=./>Home</a>",
	}
	c.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		session, err := r.Cookie("session")
		switch {
		case r.URL.Path == "/login" && r.PostFormValue("password") == ClubPassword:
			http.SetCookie(w, &http.Cookie{Name: "session", Value: ClubSession, Secure: true, HttpOnly: true})
			c.Closed.Store(false)
			http.Redirect(w, r, "/members/", http.StatusSeeOther)
		case r.URL.Path == "/login":
			fmt.Fprint(
				w,
				`<html><form method=post><input name=user><input name=password type=password>`+
					`<button>Sign in</button></form>`,
			)
		case !strings.HasPrefix(r.URL.Path, "/members/"):
			http.NotFound(w, r)
		case err != nil || session.Value != ClubSession || c.Closed.Load():
			http.Redirect(w, r, "/login", http.StatusFound)
		default:
			if r.Method == http.MethodPost {
				c.Posts.Add(1)
			}
			files.ServeHTTP(w, r)
		}
	}))
	c.Config.ErrorLog = log.New(io.Discard, "", 0)
	c.StartTLS()
	t.Cleanup(c.Close)
	if err := os.WriteFile(
		c.CACert,
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Certificate().Raw}),
		0o666,
	); err != nil {
		t.Fatal(err)
	}
	return c
}

// SignIn has a person sign in, in a window that is on its way to the form.
func (c *Club) SignIn(p *Person) {
	p.t.Helper()
	p.TurnTo("/login")
	p.Types("[name=user]", "skipper")
	p.Types("[name=password]", ClubPassword)
	p.Clicks("button")
	p.Sees("Welcome aboard")
}

// WantNoSecrets checks every file in a copy, its store included.
func (c *Club) WantNoSecrets(t testing.TB, dir string, secrets ...string) {
	t.Helper()
	secrets = append(secrets, ClubSession, "skipper")
	for pad := range 3 { // the ledger has request bodies in base64
		encoded := base64.StdEncoding.EncodeToString([]byte(strings.Repeat(" ", pad) + url.QueryEscape(ClubPassword)))
		secrets = append(secrets, encoded[4:len(encoded)-4])
	}
	err := filepath.WalkDir(dir, func(name string, entry os.DirEntry, err error) error {
		content, _ := os.ReadFile(name)
		for _, secret := range secrets {
			if strings.Contains(string(content), secret) {
				t.Errorf("%s has the secret %q", name, secret)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
