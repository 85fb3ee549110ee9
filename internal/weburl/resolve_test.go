package weburl

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
)

func TestResolve(t *testing.T) {
	for ref, want := range map[string]string{
		"": "http://h/d/p?q", "?r": "http://h/d/p?r", "#f": "http://h/d/p?q#f", "../../a": "http://h/a",
		" a\n b\t": "http://h/d/a%20b", `\a\b`: "http://h/a/b", "%2e%2E/a": "http://h/a",
		"a|^é":                "http://h/d/a%7C%5E%C3%A9",
		"//BÜcher.example:80": "http://xn--bcher-kva.example/", "ftp://u:p@f/a": "ftp://f/a",
		"mailto:a@h": "", "javascript:f()": "", "file:///a": "", "data:,a": "", "http://[": "", "http://h:99999/": "",
	} {
		if got, ok := Resolve("http://h/d/p?q", ref); got != want || ok != (want != "") {
			t.Errorf("%q: got %q, %t, want %q", ref, got, ok, want)
		}
	}
}

func TestOnlyTheQueryIsInThePagesEncoding(t *testing.T) {
	got, _ := NewBase("http://h/", charmap.Windows1252).Resolve("é?é=я#é")
	if want := "http://h/%C3%A9?%E9=%26%231103%3B#%C3%A9"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyAQueryMayBeVeryLong(t *testing.T) {
	long := strings.Repeat("a/", maxBeforeQuery)
	for ref, want := range map[string]bool{long: false, "//" + strings.Repeat("a@", 200) + "h": false, "?" + long: true,
		"#" + long: true} {
		if _, ok := Resolve("http://h/", ref); ok != want {
			t.Errorf("%.20s: got %t", ref, ok)
		}
	}
}

func TestParts(t *testing.T) {
	for address, want := range map[string][5]string{ // host name, domain, folder, name, extension
		"http://a.example.co.uk:8/d/A%20b.GIF?x/y.z#/": {"a.example.co.uk", "example.co.uk", "/d/", "A b.GIF", ".gif"},
		"http://127.0.0.1/d.e/":                        {"127.0.0.1", "127.0.0.1", "/d.e/", "", ""},
		"http://[::1]/100%":                            {"::1", "::1", "/", "100%", ""},
	} {
		p := Split(address)
		if got := [5]string{p.Hostname(), p.Domain(), p.Folder(), p.Name(), p.Ext()}; got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}
