package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
	"github.com/sitekeep/sitekeep/internal/store"
)

// wantNoSecrets looks in what a run printed, in its copy and in its store, also where that is packed.
func wantNoSecrets(t *testing.T, dir, printed string, secrets ...string) {
	t.Helper()
	places := sitetest.Tree(t, dir)
	for name, content := range sitetest.Tree(t, filepath.Join(dir, store.Folder)) {
		places["the store's "+name] = content
	}
	places["the output"] = printed
	s, err := store.Read(dir)
	copytest.Must(t, err)
	defer s.Close()
	for entry, err := range s.Entries() {
		copytest.Must(t, err)
		var digests []string
		if r := entry.Response; r != nil {
			places[entry.Key] = string(r.RequestBody) + string(r.ErrorBody)
			digests = append(digests, r.Digest)
		}
		if r := entry.Rendering; r != nil {
			digests = append(digests, r.DOM, r.Look, r.Graph)
		}
		for _, digest := range digests {
			if digest != "" {
				body, err := crawl.ReadBody(t.Context(), s, digest)
				copytest.Must(t, err)
				places[entry.Key] += string(body)
			}
		}
	}
	for name, content := range places {
		for _, secret := range secrets {
			if strings.Contains(name+content, secret) {
				t.Errorf("%s has %s", name, secret)
			}
		}
	}
}

// answerIf gives a text to a request that has a secret in its address or headers, and 401 to any other.
func answerIf(secret func() string, text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(fmt.Sprint(r.URL, r.Header), secret()) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, text)
	}
}

func always(text string) func() string { return func() string { return text } }

func TestScriptsUseStandInsAndANewSessionChangesNothing(t *testing.T) {
	const embedded = "Zk29fj20dKq8Lm3x7"
	var session atomic.Value
	current := func() string { return session.Load().(string) }
	site := sitetest.Serve(t, sitetest.Files{
		"/": copytest.Head + `<p id=a></p><p id=b></p><p>dark en</p><script>const k = "` + embedded + `";
			text("notes?s=" + /sid=(\w+)/.exec(document.cookie)[1]).then((t) => $("a").textContent = t);
			fetch("mail", {headers: {Authorization: "Bearer " + k}}).then((r) => r.text()).then((t) => ` +
			`$("b").textContent = t)</script>`,
		"/notes": answerIf(func() string { return "s=" + current() }, "Milk"),
		"/mail":  answerIf(always("Bearer "+embedded), "No mail"),
	})
	dir, cookies := filepath.Join(t.TempDir(), "copy"), filepath.Join(t.TempDir(), "cookies.txt")
	var before map[string]string
	for _, value := range []string{"k7q2z9", "Another5ession0001"} {
		session.Store(value)
		const line = "127.0.0.1\tFALSE\t/\tFALSE\t0\t"
		copytest.Must(t, os.WriteFile(cookies, []byte(line+"sid\t"+value+"\n"+line+"theme\tdark\n"), 0o600))
		wantNoSecrets(t, dir, expectExit(t, 0, "-v", "-o", dir, "--cookies", cookies, site.URL), value, embedded)
		if before != nil {
			sitetest.WantTree(t, dir, before)
		}
		before = sitetest.Tree(t, dir)
	}
	sitetest.NewReader(t).Check(t, sitetest.FromDisk, dir, "index.html",
		sitetest.Check{Name: "the page", Get: "document.body.innerText.replace(/\\s+/g, ' ')",
			Want: "Milk No mail dark en"})
}

func TestAMailedLinkSignsInOnce(t *testing.T) {
	const token, session = "Xw83kdLq02mzPa71", "c0ffee5e5510b1f3"
	for _, link := range []string{"/go/" + token, "/go/?t=" + token} {
		var uses atomic.Int32
		path, _, _ := strings.Cut(link, "?")
		site := sitetest.Serve(t, sitetest.Files{
			path: func(w http.ResponseWriter, r *http.Request) {
				if uses.Add(1) == 1 {
					http.SetCookie(w, &http.Cookie{Name: "c", Value: session, Path: "/"})
				}
				http.Redirect(w, r, "/", http.StatusFound)
			},
			"/": answerIf(always(session), "<html><h1>Your notes</h1><p>You came with "+token+" as "+session),
		})
		dir := filepath.Join(t.TempDir(), "copy")
		wantNoSecrets(t, dir, expectExit(t, 0, "-v", "--browser=never", "-o", dir, site.URL+link), token, session)
		copytest.WantText(t, "the page", sitetest.Tree(t, dir)["index.html"], "Your notes")
		copytest.WantText(t, "an update without the link", expectExit(t, exitUsage, "-o", dir),
			"sign-in that is not stored")
		expectExit(t, 0, "-o", dir, "--header", "Cookie: c="+session)
		if uses.Load() != 1 {
			t.Errorf("%s was used %d times", link, uses.Load())
		}
	}
}

func TestArchivesLoseTheirSecretsAndKeepTheirPages(t *testing.T) {
	const password, token, session = "k7 q&2z", "T0k3nOfTheArchive1", "5e5510b1f3c0ffee"
	exchanges := []struct{ method, path, header, body, mediaType, answer string }{
		{"GET", "/", "Accept: */*", "", "text/html", `<a href=/enter>Sign in</a> <a href=/home>Home</a>`},
		{"GET", "/enter", "Accept: */*", "", "text/html", `<form><input type=password name=geheim></form>`},
		{"POST", "/in", "Accept: */*", "n=ann&geheim=k7+q%262z", "application/json", `{"x": "` + token + `"}`},
		{"GET", "/home", "Cookie: s=" + session, "", "text/html", `<h1>Hello ann</h1><a href="/file?t=` + token +
			`">` + session + `</a>`},
		{"GET", "/file?t=" + token, "Accept: */*", "", "text/html", `<p>The file of k7 q&amp;2z`},
	}
	var warc bytes.Buffer
	var entries []any
	for _, e := range exchanges {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, err := io.WriteString(packer, e.answer)
		copytest.Must(t, err)
		copytest.Must(t, packer.Close())
		for _, r := range [][2]string{
			{"request", e.method + " " + e.path + " HTTP/1.1\r\n" + e.header + "\r\n\r\n" + e.body},
			{"response", "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Type: " + e.mediaType + "\r\n\r\n" +
				packed.String()},
		} {
			fmt.Fprintf(
				&warc,
				"WARC/1.1\r\nWARC-Type: %s\r\nWARC-Target-URI: http://club.test%s\r\nContent-Length: %d\r\n\r\n"+
					"%s\r\n\r\n",
				r[0],
				e.path,
				len(r[1]),
				r[1],
			)
		}
		name, value, _ := strings.Cut(e.header, ": ")
		type object = map[string]any
		entries = append(entries, object{
			"request": object{"method": e.method, "url": "http://club.test" + e.path,
				"headers": []object{{"name": name, "value": value}}, "postData": object{"text": e.body}},
			"response": object{"status": 200, "content": object{"mimeType": e.mediaType, "text": e.answer}},
		})
	}
	har, err := json.Marshal(map[string]any{"log": map[string]any{"entries": entries}})
	copytest.Must(t, err)
	for name, content := range map[string][]byte{"a.warc": warc.Bytes(), "a.har": har} {
		file, dir := filepath.Join(t.TempDir(), name), filepath.Join(t.TempDir(), "copy")
		copytest.Must(t, os.WriteFile(file, content, 0o600))
		printed := expectExit(t, 0, "-v", "--browser=never", "--from", file, "-o", dir)
		wantNoSecrets(t, dir, printed, password, "q%262z", "q&amp;2z", token, session)
		copytest.WantText(t, name, fmt.Sprint(sitetest.Tree(t, dir)), "Hello ann", "The file of standin")
	}
}

func TestARecordedAppOpensSignedIn(t *testing.T) {
	const token = "Qm81xLa02Zp7kkd3"
	const form = `<form id=f hidden onsubmit="enter(); return false"><input name=u><input type=password name=p>` +
		`<button>Go</button></form>`
	const enter = `const enter = () => fetch("in", {method: "POST", body: JSON.stringify({u: f.u.value, p: ` +
		`f.p.value})}).then((r) => r.json())`
	const ask = `.then(async (r) => r.ok ? out.textContent = await r.text() : f.hidden = false)`
	signIn := func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "s", Value: token, HttpOnly: true})
		fmt.Fprint(w, `{"name": "Hello admin"}`)
	}
	for name, files := range map[string]sitetest.Files{
		"by a token in localStorage": {
			"/": form + `<p id=out></p><script>` + enter +
				`.then((d) => { localStorage.k = d.k; f.hidden = true; load() });
				const load = () => fetch("me", {headers: localStorage.k ? {Authorization: "Bearer " + ` +
				`localStorage.k} : {}})` + ask + `;
				if (localStorage.k) load(); else fetch("me").then(() => f.hidden = false)</script>`,
			"/in": `{"k": "` + token + `"}`,
		},
		"by a cookie, and never asking again": {
			"/": form + `<p id=out></p><script>` + enter + `.then((d) => { out.textContent = d.name; f.hidden = true });
				fetch("me")` + ask + `</script>`,
			"/in": signIn,
		},
		"on another page": {
			"/": `<form id=f method=post action=in><input name=u><input type=password name=p><button>Go</button>` +
				`</form>`,
			"/in": func(w http.ResponseWriter, r *http.Request) {
				http.SetCookie(w, &http.Cookie{Name: "s", Value: token, HttpOnly: true})
				http.Redirect(w, r, "/index.php?page=admin", http.StatusSeeOther)
			},
			"/index.php": answerIf(always(token), `<html><p id=out>Hello admin</p>`),
		},
	} {
		t.Run(name, func(t *testing.T) {
			files["/me"] = answerIf(always(token), "Hello admin")
			site, person, dir := sitetest.Serve(t, files), sitetest.NewPerson(t), filepath.Join(t.TempDir(), "app")
			printed := whileRunning(t, person, func() {
				person.TurnTo("/")
				person.Has("#f:not([hidden])")
				person.Types("[name=u]", "admin")
				person.Types("[name=p]", "admin")
				person.Clicks("button")
				person.Sees("Hello admin")
			}, "record", "-o", dir, site.URL)
			reader := sitetest.NewReader(t)
			for range 2 {
				wantNoSecrets(t, dir, printed, token, `"p":"admin"`, "p=admin")
				page := "index.html"
				if _, to, leadsOn := strings.Cut(sitetest.Tree(t, dir)[page], `data-to="`); leadsOn {
					page, _, _ = strings.Cut(to, `"`)
				}
				reader.Check(t, sitetest.FromDisk, dir, page,
					sitetest.Check{Name: "the start page", Get: "document.body.innerText.trim()", Want: "Hello admin"})
				printed = expectExit(t, 0, "-o", dir)
			}
		})
	}
}
