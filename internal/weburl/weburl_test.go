package weburl

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestSpellingsShareAKey(t *testing.T) {
	for want, spellings := range map[string][]string{
		"http://h/~f/a(1).png": {"/~f/a(1).png", "HTTP://H:80/x/../%7ef/./a%281%29.png#top",
			"http://u:p@h/~f/a(1).png?"},
		"http://h/a%7Cb%2F": {"/a|b%2f", "/a%7cb%2F"},
		"http://h/p?a=1":    {"/p;jsessionid=X1?a=1", "/p?PHPSESSID=9&a=%31"},
		"http://h/p?s=a-slug-that-is-as-long-as-an-id": {"/p?s=a-slug-that-is-as-long-as-an-id"},
		"http://h/p?sid=7": {"/p?sid=7"},
	} {
		for _, spelling := range spellings {
			if address, _ := Resolve("http://h/", spelling); Key(address) != want {
				t.Errorf("%s has key %s, want %s", spelling, Key(address), want)
			}
		}
	}
}

func TestShortcutAgreesWithParser(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Split("a B 1 0x . / ./ ../ # ? ~ - = & @ + , ; : %2e xn-- "+
		"http:// https://a. http://h:8 http://h:8/ http://h: https://1.2.3. 0 443/", " ")
	for _, base := range []Base{NewBase("http://h:8/a/b/c?q#f", nil), NewBase("https://h/", nil),
		NewBase("ftp://h/a//b", nil), {}} {
		for range 20000 {
			var ref string
			for range 1 + random.IntN(6) {
				ref += pieces[random.IntN(len(pieces))]
			}
			if got, ok := base.resolvePlain(ref); ok {
				if want, _ := base.resolveFully(ref); got != want {
					t.Fatalf("%s from %s: got %s, want %s", ref, base.address, got, want)
				}
			}
		}
	}
}
