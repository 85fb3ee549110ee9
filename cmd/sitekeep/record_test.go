package main

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
)

// whileRunning runs a command while a person acts, and returns what it printed.
func whileRunning(t *testing.T, person *sitetest.Person, act func(), args ...string) string {
	t.Helper()
	var out bytes.Buffer
	ended := make(chan int, 1)
	go func() { ended <- run(t.Context(), append(args, "--chrome", person.Chrome), &out, &out) }()
	act()
	person.Leaves()
	if code := <-ended; code != 0 {
		t.Fatalf("%v: exit %d\n%s", args, code, &out)
	}
	return out.String()
}

func TestRecordingBehindASignIn(t *testing.T) {
	club, person, dir := sitetest.ServeClub(t), sitetest.NewPerson(t), filepath.Join(t.TempDir(), "club")
	out := whileRunning(t, person, func() {
		club.SignIn(person)
		for _, link := range []string{"#minutes", "#echo", "#fees"} {
			person.Clicks(link)
			person.Clicks("#home")
		}
		person.Clicks("sitekeep-recorder[aria-label*=recording]")
		person.Has("sitekeep-recorder[aria-label*=paused]")
		person.Clicks("#private")
		person.Clicks("#home")
		person.Sees("Welcome aboard")
		person.Clicks("sitekeep-recorder[aria-label*=paused]")
		person.Has("sitekeep-recorder[aria-label*=recording]")
		person.Clicks("#berth")
		person.Sees("Berth seven is free")
		person.Clicks("#tides")
		person.TurnTo("/tides")
		person.Sees("High water")
	}, "record", "-o", dir, "--ca-cert", club.CACert, club.URL+"/members/")
	copytest.WantText(t, "the summary", out, "passed verification")

	reader := sitetest.NewReader(t)
	wantRecorded := func() {
		t.Helper()
		reader.Check(t, sitetest.FromDisk, dir, "members/index.html",
			sitetest.Check{Name: "the POST", Do: "berth.click()", Get: "out.textContent", Want: "Berth seven is free"})
		tree := sitetest.Tree(t, dir)
		copytest.WantText(t, "the minutes", tree["members/minutes.html"], "Minutes of the meeting")
		copytest.WantText(t, "the popup", tree["members/tides.html"], "High water")
		copytest.WantText(t, "the page with the password", tree["members/echo.html"], "Your password is standin")
		club.WantNoSecrets(t, dir, "s4lt", "A private matter")
		if n := club.Posts.Load(); n != 2 {
			t.Errorf("the site got %d POSTs, and the person made 2", n)
		}
	}
	wantRecorded()
	if out := expectExit(t, 0, "verify", dir); strings.Contains(out, "tried 0 of") {
		t.Errorf("the person's clicks were not repeated:\n%s", out)
	}
	copytest.WantText(t, "the update", expectExit(t, 0, "-o", dir, "--prune"), "0 gone")
	wantRecorded()
}

func TestRecordingAddsToACopyAndOutlastsUpdates(t *testing.T) {
	page := copytest.Head + `<button id=more onclick="text(page('fact')).then((t) => $('out').textContent = ` +
		`t)">More</button><p id=out>`
	site := sitetest.ServeLive(
		t,
		sitetest.Files{"/": page + "<a href=a.html>A</a>", "/fact.html": "Herons wade", "/a.html": "Old"},
	)
	person, dir := sitetest.NewPerson(t), filepath.Join(t.TempDir(), "copy")
	expectExit(t, 0, "-o", dir, "--explore=false", site.URL)
	whileRunning(t, person, func() {
		person.TurnTo("/")
		person.Clicks("#more")
		person.Sees("Herons wade")
	}, "record", "-o", dir, site.URL)
	site.Change(sitetest.Files{"/": page + "<a href=a.html>Changed</a>", "/a.html": "New"})
	copytest.WantText(t, "the update", expectExit(t, 0, "-o", dir, "--prune"), "tried 1 of 1 action")
	sitetest.NewReader(t).Check(t, sitetest.FromDisk, dir, "index.html",
		sitetest.Check{Name: "the click", Do: "$('more').click()", Get: "$('out').textContent", Want: "Herons wade"})
	copytest.WantText(t, "a.html", sitetest.Tree(t, dir)["a.html"], "New")
}

func TestSigningIn(t *testing.T) {
	club, person, dir := sitetest.ServeClub(t), sitetest.NewPerson(t), t.TempDir()
	cookies, copied := filepath.Join(dir, "cookies.txt"), filepath.Join(dir, "club")
	const otherSite = "#HttpOnly_.other.test\tTRUE\t/\tTRUE\t0\tid\tkept\n"
	err := os.WriteFile(cookies, []byte(otherSite+"127.0.0.1\tFALSE\t/\tFALSE\t0\tid\tstale\n"), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	whileRunning(t, person, func() { club.SignIn(person) }, "login", "-o", cookies, club.URL+"/members/")
	saved := sitetest.Tree(t, dir)["cookies.txt"]
	if !strings.Contains(saved, otherSite) || strings.Contains(saved, "stale") {
		t.Errorf("the file has %q", saved)
	}
	expectExit(
		t,
		0,
		"-o",
		copied,
		"--cookies",
		cookies,
		"--ca-cert",
		club.CACert,
		"--exclude",
		"*/echo",
		club.URL+"/members/",
	)
	copytest.WantText(t, "the minutes", sitetest.Tree(t, copied)["members/minutes.html"], "Minutes of the meeting")
	club.WantNoSecrets(t, copied, "s4lt")
}

func TestACookieSetAsTheWindowClosesIsSaved(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{
		"/": `<script>document.cookie = 'guest=1; max-age=999'</script>
			<button onclick="document.cookie = 'id=sesame'">Sign in</button>`,
	})
	person, dir := sitetest.NewPerson(t), t.TempDir()
	whileRunning(t, person, func() {
		person.TurnTo("/")
		person.Clicks("button")
	}, "login", "-o", filepath.Join(dir, "cookies.txt"), site.URL)
	wantText(t, sitetest.Tree(t, dir)["cookies.txt"], "id\tsesame")
}

func TestWithNoDisplayCookiesAreAdvised(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems always have a display")
	}
	t.Setenv("DISPLAY", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	dir := filepath.Join(t.TempDir(), "copy")
	for _, command := range []string{"record", "login"} {
		var out bytes.Buffer
		code := run(t.Context(), []string{command, "-o", dir, "http://127.0.0.1:1/"}, &out, &out)
		if code != exitCannotRun {
			t.Errorf("%s: exit %d", command, code)
		}
		copytest.WantText(t, command, out.String(), "no display", "--cookies")
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("%s left something behind", command)
		}
	}
}
