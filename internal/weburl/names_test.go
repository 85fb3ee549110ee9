package weburl

import "testing"

func TestNames(t *testing.T) {
	names := NewNames([]string{"https://www.a.test/x", "http://b.test/", "http://www.b.test/"}, []string{"Old.test"})
	for address, want := range map[string]string{
		"http://a.test/p?q#f":      "https://www.a.test/p?q#f",
		"http://www.a.test/":       "https://www.a.test/",
		"http://www.old.test/p":    "https://www.a.test/p",
		"https://www.b.test/":      "http://www.b.test/",
		"ftp://a.test/p":           "ftp://a.test/p",
		"http://a.test:81/":        "http://a.test:81/",
		"http://shop.a.test/":      "http://shop.a.test/",
		"p?next=http://a.test/x/y": "p?next=http://a.test/x/y",
	} {
		if got := names.Own(address); got != want {
			t.Errorf("%s became %s, want %s", address, got, want)
		}
	}
}
