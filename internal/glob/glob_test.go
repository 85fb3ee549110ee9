package glob

import (
	"strings"
	"testing"
)

type example struct {
	pattern, text string
	want          bool
}

func TestMatch(t *testing.T) {
	for _, c := range []example{
		{"", "", true}, {"", "a", false}, {"**", "", true}, {"?", "", false},
		{"a?c", "abc", true}, {"a", "ab", false}, {"a", "A", false},
		{"*.gif", "x/y.gif.gif", true}, {"*.gif", "y.gifs", false}, {"a*b", "a*xb", true},
		{"a[0]", "a[0]", true}, {"a[0]", "a0", false},
		{strings.Repeat("*a", 50) + "b", strings.Repeat("a", 5000), false},
	} {
		if Match(c.pattern, c.text) != c.want {
			t.Errorf("Match(%q, %q) = %t", c.pattern, c.text, !c.want)
		}
	}
}

func TestMatchAddress(t *testing.T) {
	for _, c := range []example{
		{"/docs/", "http://h/docs/a/b", true}, {"/docs/", "http://h/x/docs/a", false},
		{"/docs", "http://h/docs/a", false},
		{"docs/", "http://h/x/docs/a", true}, {"docs/", "http://h/mydocs/a", false},
		{"h/a", "https://h/a", true}, {"http://h/*", "https://h/a", false}, {"http://h/*", "http://h/a", true},
		{"*.zip", "http://h/a.zip?v=1#top", true}, {"*sort=*", "http://h/l?sort=up", true},
		{"*top", "http://h/a#top", false},
		{"/é *", "http://h/%C3%A9%20x", true}, {"/%c3%a9", "http://h/%C3%A9", true},
	} {
		if MatchAddress(c.pattern, c.text) != c.want {
			t.Errorf("MatchAddress(%q, %q) = %t", c.pattern, c.text, !c.want)
		}
	}
}
