package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/internal/sitetest/copytest"
)

const club = "http://club.test"

func capture(time, address string, status int, body string) sitetest.Capture {
	return sitetest.Capture{Time: time, URL: address, Status: status, Body: body}
}

var captures = []sitetest.Capture{
	capture("20050301000000", club+"/", 200,
		"<html><link rel=stylesheet href=/look.css>Spring <a href=boats.html>Boats</a>"),
	capture("20090301000000", club+"/", 200,
		"<html><link rel=stylesheet href=/look.css>Autumn <a href=boats.html>Boats</a>"),
	capture("20150301000000", club+"/", 200, "<html><h1>club.test</h1>Zu verkaufen <a href=/?q=1>Angebote</a>"),
	capture("20160301000000", club+"/", 302, "https://parking.test/"),
	capture("20050302000000", club+"/boats.html", 200, "<html>A ketch"),
	capture("20090302000000", club+"/boats.html", 503, "<html>Busy"),
	capture("20050303000000", club+"/look.css", 200, "p { color: green }"),
	capture("20090303000000", club+"/look.css", 200, "p { color: brown }"),
	capture("20070101000000", club+"/unlinked.html", 200, "<html>Alone"),
	capture("20230101000000", club+"/slots.html", 200, "<html>Casino <a href=/>Play</a>"),
}

// restore copies from a web archive, and returns what was printed and the copy's files.
func restore(t *testing.T, exit int, args ...string) (string, map[string]string) {
	t.Helper()
	dir := t.TempDir()
	out := expectExit(t, exit, append(args, "-o", dir, "--wait", "1ms", "--browser", "never")...)
	return out, sitetest.Tree(t, dir)
}

func TestAWebArchive(t *testing.T) {
	for _, kind := range []string{sitetest.Wayback, sitetest.Pywb, sitetest.MementoOnly} {
		base := sitetest.ServeWebArchive(t, kind, captures).Base
		const substitution = "it is the capture of 2005-03-02, since that of 2009-03-02"
		for _, c := range []struct{ args, want []string }{
			{[]string{"--from", base, "--at", "2005-04", club}, []string{"Spring", "green"}},
			{[]string{base + "2009/club.test"}, []string{"Autumn", "brown", substitution}},
			{[]string{base + "*/" + club}, []string{"Autumn", "The start page changed in 2005, 2009, 2015"}},
		} {
			out, tree := restore(t, 0, c.args...)
			got := out + tree["index.html"] + tree["look.css"] + tree["boats.html"]
			copytest.WantText(t, kind+" "+strings.Join(c.args, " "), got, append(c.want, "A ketch")...)
			if (tree["unlinked.html"] == "") != (kind == sitetest.MementoOnly) || tree["slots.html"] != "" {
				t.Errorf("%s, %s: it has %q and %q", kind, c.args, tree["unlinked.html"], tree["slots.html"])
			}
		}
	}
}

func TestAMembersFolderInAnotherSpelling(t *testing.T) {
	const at = "20090601000000"
	a := sitetest.ServeWebArchive(t, sitetest.Wayback, []sitetest.Capture{
		capture(at, club+"/~ann/", 200, "<html><img src=Dog.GIF><a href=news>News</a> <a href=mail.html>Mail</a>"),
		capture(at, club+"/~ann/dog.gif", 200, "GIF89a"),
		capture(at, "https://www.club.test/~ann/news/", 200, "<html>Puppies <img src=http://img.test/1.gif>"),
		capture(at, "http://img.test/1.gif", 200, "GIF89a"),
		capture("20230101000000", club+"/~ann/mail.html", 200, "<html>Casino <a href=/>Play</a>"),
	})
	out, tree := restore(t, 0, "--from", a.Base, "--at", "2009", club+"/~ann/")
	copytest.WantText(t, "the start page", tree["~ann/index.html"], "src=dog.gif", "href=news/index.html", "absent.htm")
	copytest.WantText(t, "the summary", out, "2 pages and 4 files", "has it only from 2023-01-01")
	if n := a.IndexRequests.Load(); n > 4 {
		t.Errorf("the index was asked %d times", n)
	}
}

func TestAWebArchiveInTrouble(t *testing.T) {
	const blocked = "org.archive.wayback.exception.AdministrativeAccessControlException: Blocked Site Error"
	for name, c := range map[string]struct {
		part       string
		answer     http.HandlerFunc
		exit       int
		says, page string
	}{
		"excluded": {"/cdx/", sitetest.Status(403, "X-Archive-Wayback-Runtime-Error", blocked), 1,
			"has excluded it", ""},
		"a part of its list fails": {"page=0", sitetest.Status(504), 3, "only part of its list", "boats.html"},
		"too many requests": {"look.css", sitetest.Status(429, "Retry-After", "0"), 3, "Come back after",
			"index.html"},
	} {
		a := sitetest.ServeWebArchive(t, sitetest.Wayback, captures)
		a.Troubles = map[string]http.HandlerFunc{c.part: c.answer}
		out, tree := restore(t, c.exit, "--from", a.Base, "--at", "2005-04", club)
		copytest.WantText(t, name, out, c.says)
		if c.page != "" && tree[c.page] == "" {
			t.Errorf("%s: the copy lacks %s", name, c.page)
		}
	}
}

func TestALiveSitesDeadFilesComeFromAnArchive(t *testing.T) {
	site := sitetest.Serve(t, sitetest.Files{"/": "<img src=gone.gif><a href=gone.html>Gone</a>"})
	a := sitetest.ServeWebArchive(t, sitetest.Wayback, []sitetest.Capture{
		capture("20110501000000", site.URL+"/gone.gif", 200, "GIF89a"),
		capture("20110501000000", site.URL+"/gone.html", 200, "<html>Withdrawn"),
	})
	out, tree := restore(t, 0, "--fill-from", a.Base, site.URL)
	copytest.WantText(t, "the summary", out, "gone.gif: it is an archive's capture of 2011-05-01")
	if tree["gone.gif"] != "GIF89a" || tree["gone.html"] != "" {
		t.Errorf("the copy has %q and %q", tree["gone.gif"], tree["gone.html"])
	}
}
