package rewrite_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/rewrite"
)

var charsets = []string{
	"",
	";charset=utf-8",
	";charset=shift_jis",
	";charset=utf-16le",
	";charset=iso-2022-jp",
	";charset=latin1",
}

// checkLossless holds for any input: mapping nothing changes nothing, and no plan panics.
func checkLossless(t *testing.T, contentType, source string) {
	t.Helper()
	body := []byte(source)
	doc := rewrite.Parse(body, rewrite.Source{URL: "http://h/d/p", ContentType: contentType})
	got := doc.Rewrite(rewrite.Plan{Map: func(ref rewrite.Ref) string { return ref.Text }})
	if string(got) != source {
		t.Fatalf("%s: %q became %q", contentType, source, got)
	}
	extra := func() string { return "<x>" }
	doc.Rewrite(rewrite.Plan{Map: marked, Detach: true, StandIns: true, Head: extra, Tail: extra})
	doc.Rewrite(rewrite.Plan{Map: marked, NoScripts: true})
	if string(body) != source {
		t.Fatalf("%s: the source %q was changed in place", contentType, source)
	}
}

var pieces = strings.Split(
	"<a href=|<img srcset=|<iframe srcdoc=|<p style=|<p onclick=|<script>|</script>|<style>|</style>|<svg>|"+
		"<base href=/b/>|<meta charset=sjis>|<?xml |<![CDATA[|<!--|>|\"|'|`|${|&amp;|&quot;|&#|\\|url(|@import "+
		"|(|)|{|}|[|]|/|,| |\n|"+
		"IsURL(|location|.|=|import|010|a.png|javascript:|%|\x95\x5c|\xff|\x00|\x1b$B|é",
	"|",
)

func TestMappingNothingChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var source strings.Builder
		for range random.IntN(30) {
			source.WriteString(pieces[random.IntN(len(pieces))])
		}
		for _, contentType := range []string{page, xhtml, sheet, script} {
			checkLossless(t, contentType+charsets[random.IntN(len(charsets))], source.String())
		}
	}
}

func fuzz(f *testing.F, contentType, seed string) {
	f.Add(seed, uint8(0))
	f.Add(strings.Join(pieces, ""), uint8(2))
	f.Fuzz(func(t *testing.T, source string, charset uint8) {
		checkLossless(t, contentType+charsets[int(charset)%len(charsets)], source)
	})
}

func FuzzHTML(f *testing.F) {
	fuzz(
		f,
		page,
		`<meta http-equiv=refresh content="0;url=a"><iframe srcdoc="<a href='javascript:IsURL(%22a%22)' `+
			`style=b:url(c)>">`,
	)
}

func FuzzXML(f *testing.F) {
	fuzz(
		f,
		xhtml,
		`<?xml version="1.0" encoding="koi8-r"?><svg><style><![CDATA[a{b:url(c)}]]></style><use href="a#b"/></svg>`,
	)
}

func FuzzCSS(f *testing.F) {
	fuzz(f, sheet, `@charset "sjis";@import 'a';b{mask:image-set("c\41 " 1x) url( d\) )}`)
}

func FuzzScript(f *testing.F) {
	fuzz(f, script, "import a from './a';gotoUrl(f[0],'/\\x41');a(b).location=`${import(c)}`/010;location=/x/")
}
