package fetch

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/sitetest"
)

func TestPasswordGoesOnlyInAFormThatWasAskedFor(t *testing.T) {
	const basic, digest = `Basic realm="a, Digest b"`, `Digest realm="a", nonce="n", qop="auth-int, auth"`
	type folders map[string][]string // what each asks for
	for name, c := range map[string]struct {
		asks        folders
		paths, want string
	}{
		"digest":          {folders{"/": {digest}}, "/a /b", "none Digest Digest"},
		"basic":           {folders{"/": {basic}}, "/a /sub/b", "none Basic Basic"},
		"both":            {folders{"/": {basic, digest}}, "/a /b", "none Digest Digest"},
		"both in a line":  {folders{"/": {basic + ", " + digest + ", Negotiate"}}, "/a", "none Digest"},
		"never asks":      {folders{}, "/a /b", "none none"},
		"another scheme":  {folders{"/": {"Negotiate", `Bearer realm="Basic"`}}, "/a", "none"},
		"unknown digest":  {folders{"/": {digest + ", algorithm=NEW"}}, "/a", "none"},
		"401 and no form": {folders{"/": {""}}, "/a", "none"},
		"one in each folder": {
			folders{"/x/": {basic}, "/y/": {digest}}, "/x/1 /open /y/1 /x/2 /y/2",
			"none Basic none none Digest Basic Digest",
		},
	} {
		var mu sync.Mutex
		var got []string
		handle := func(w http.ResponseWriter, r *http.Request) {
			form, _, _ := strings.Cut(r.Header.Get("Authorization")+r.Header.Get("Proxy-Authorization"), " ")
			mu.Lock()
			defer mu.Unlock()
			if form != "" {
				got = append(got, form)
				return
			}
			got = append(got, "none")
			for folder, challenges := range c.asks {
				if strings.HasPrefix(r.URL.Path, folder) {
					w.Header()["Www-Authenticate"] = challenges
					w.WriteHeader(http.StatusUnauthorized)
				}
			}
		}
		files := sitetest.Files{}
		for path := range strings.FieldsSeq(c.paths) {
			files[path] = handle
		}
		site := sitetest.Serve(t, files)
		r := newRig(t, site.URL, Options{User: url.UserPassword("keeper", "right")})
		for path := range strings.FieldsSeq(c.paths) {
			r.get(crawl.Request{URL: site.URL + path})
		}
		sent := strings.Join(got, " ")
		if sent != c.want || r.HasUnusedPassword() == strings.ContainsAny(sent, "BD") {
			t.Errorf("%s: sent %q, want %q; unused: %v", name, sent, c.want, r.HasUnusedPassword())
		}
	}
}

func TestPasswordIsNotForOthersWhoAsk(t *testing.T) {
	asking := func(status int, header string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization")+r.Header.Get("Proxy-Authorization") != "" {
				_, _ = io.WriteString(w, "got it")
				return
			}
			sitetest.Status(status, header, `Basic realm="a"`)(w, r)
		}
	}
	site := sitetest.Serve(t, sitetest.Files{"/": asking(http.StatusProxyAuthRequired, "Proxy-Authenticate")})
	other := sitetest.Serve(t, sitetest.Files{"/": asking(http.StatusUnauthorized, "WWW-Authenticate")})
	r := newRig(t, site.URL, Options{User: url.UserPassword("keeper", "right")})
	for who, address := range map[string]string{"a proxy": site.URL, "the target of a redirect": other.URL} {
		if got := r.get(crawl.Request{URL: address + "/", From: site.URL + "/"}); got != "failed" {
			t.Errorf("%s: %s", who, got)
		}
	}
}
