package rewrite_test

import (
	"strings"
	"testing"
)

func TestHugeInput(t *testing.T) {
	const n = 10000
	many := func(s string) string { return strings.Repeat(s, n) }
	for name, c := range map[string]struct {
		contentType, source string
		refs                int
	}{
		"deep brackets":    {script, many("([{") + "preloadImages('/a')" + many("}])"), 1},
		"nested calls":     {script, many("preloadImages('/a',") + many(")"), n},
		"nested functions": {sheet, "a{b:" + many("image-set('a' "), n},
		"attributes":       {page, "<script " + many("x ") + "src=a>", 1},
		"long path":        {page, "<a href='" + many("a/") + "?'><a href=b>", 1},
		"long base":        {page, "<base href=/" + many("a") + "/?" + many("a") + ">" + many("<a href=b>"), n},
		"long base query":  {page, "<base href=?" + many("a") + ">" + many("<a href=#b>") + "<a href=b>", 1},
		"long codebase":    {page, "<applet codebase=" + many("a") + " archive='" + many("b,") + "'>", n},
	} {
		refs, size := parse(c.contentType, c.source).Refs, 0
		for _, ref := range refs {
			size += len(ref.URL)
		}
		if len(refs) != c.refs || size > 10*len(c.source) {
			t.Errorf(
				"%s: %d bytes gave %d references of %d bytes, want %d references",
				name,
				len(c.source),
				len(refs),
				size,
				c.refs,
			)
		}
	}
}
