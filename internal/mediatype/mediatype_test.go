package mediatype

import "testing"

func TestParse(t *testing.T) {
	for value, want := range map[string][2]string{
		"":                                       {"", ""},
		"*/*":                                    {"", ""},
		"application/x-javascript":               {Script, ""},
		` Text/HTML ; Charset="KOI8-R"`:          {HTML, "KOI8-R"},
		"text/html; charset=sjis; stray":         {HTML, "sjis"},
		"text/html; charset=sjis; charset=utf-8": {HTML, "sjis"},
		"text/html; xcharset=sjis":               {HTML, ""},
		"text/html, text/html; charset=sjis":     {HTML, "sjis"},
	} {
		if mediaType, charset := Parse(value); [2]string{mediaType, charset} != want {
			t.Errorf("Parse(%q) = %q, %q, want %q", value, mediaType, charset, want)
		}
	}
}

func TestOf(t *testing.T) {
	for _, c := range [][4]string{ // declared, extension, first bytes, result
		{"image/png", ".gif", "GIF89a", "image/png"},
		{"text/plain", ".css", "a{}", CSS},
		{"text/plain", ".html", "<html>", Text},
		{"", ".png", "GIF89a", "image/gif"},
		{"nonsense", "", "<html>", HTML},
		{"", ".svg", "<?xml version='1.0'?>", SVG},
		{"", ".js", "<!-- hide\nf()", Script},
		{"", "", "\x00\x01", Binary},
	} {
		if got := Of(c[0], c[1], []byte(c[2])); got != c[3] {
			t.Errorf("%q: got %s", c, got)
		}
	}
}

func TestExtension(t *testing.T) {
	for _, c := range [][3]string{ // type, own extension, result
		{HTML, ".HTM", ".HTM"}, {HTML, ".php", ".html"}, {"image/jpeg", "", ".jpg"},
		{Text, ".c", ".c"}, {"x/unknown", ".abc", ".abc"}, {Binary, "", ".bin"},
		{Text, ".html", ".txt"}, {Binary, ".htm", ".bin"}, // or a browser would run what was not a page
	} {
		if got := Extension(c[0], c[1]); got != c[2] {
			t.Errorf("%q: got %s", c, got)
		}
	}
}

func TestEachExtensionHasOneType(t *testing.T) {
	for mediaType, list := range extensions {
		for _, ext := range list {
			if got := ByExtension(ext); got != mediaType {
				t.Errorf("%s belongs to both %s and %s", ext, got, mediaType)
			}
		}
	}
}
