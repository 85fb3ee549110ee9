package rewrite_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/sitetest"
	"github.com/sitekeep/sitekeep/rewrite"
)

const (
	page   = "text/html"
	sheet  = "text/css"
	script = "text/javascript"
	xhtml  = "application/xhtml+xml"
)

func parse(contentType, source string) *rewrite.Document {
	return rewrite.Parse([]byte(source), rewrite.Source{URL: "http://h/d/p", ContentType: contentType})
}

// marked replaces each reference by "@" and its address on the test host.
func marked(ref rewrite.Ref) string { return "@" + strings.TrimPrefix(ref.URL, "http://h") }

func expect(t *testing.T, plan rewrite.Plan, contentType, source, want string) {
	t.Helper()
	if got := string(parse(contentType, source).Rewrite(plan)); got != want {
		t.Errorf("source %q\n got %q\nwant %q", source, got, want)
	}
}

func TestMarkupReferences(t *testing.T) {
	for source, want := range map[string]string{
		`<IMG SRC=a.png ALT=x>`:                           `<IMG SRC=@/d/a.png ALT=x>`,
		`<img src = ' \i\a.png '>`:                        `<img src = '@/i/a.png'>`,
		`<a href="?a=1&copy=2&amp;b&#47;">`:               `<a href="@/d/p?a=1&amp;copy=2&amp;b/">`,
		`<a href="#top"><a href=""><a href="mailto:a@b">`: `<a href="#top"><a href=""><a href="mailto:a@b">`,
		`<img srcset="a,1.png 1x,b.png, c.png 2x">`: `<img srcset="@/d/a,1.png 1x,@/d/b.png, @/d/c.png ` +
			`2x">`,
		`<td background=a><video poster=b>`:                    `<td background=@/d/a><video poster=@/d/b>`,
		`<meta http-equiv=Refresh content="0; URL='n'">`:       `<meta http-equiv=Refresh content="0; URL='@/d/n'">`,
		`<noscript><img src=a></noscript>`:                     `<noscript><img src=@/d/a></noscript>`,
		`<textarea><img src=a></textarea><!-- <img src=a> -->`: `<textarea><img src=a></textarea><!-- <img src=a> -->`,
		`<iframe srcdoc="<img src=&quot;a?x&amp;amp;y&quot;>">`: `<iframe srcdoc="<img ` +
			`src=&quot;@/d/a?x&amp;amp;y&quot;>">`,
		`<p style="background:url(&quot;a&quot;)">`: `<p style="background:url(&quot;@/d/a&quot;)">`,
		`<img src=a><base href="/b/">`:              `<img src=@/b/a><base href="/b/">`,
		`<param name=Movie value=m.swf><param name=q value=1>`: `<param name=Movie value=@/d/m.swf>` +
			`<param name=q value=1>`,
		`<svg><script/><image xlink:href="a"/></svg>`: `<svg><script/><image xlink:href="@/d/a"/></svg>`,
		`<link rel=preconnect href=//x><link href=s rel=icon>`: `<link rel=preconnect href=//x>` +
			`<link href=@/d/s rel=icon>`,
		`<a href="javascript:gotoUrl(top,%20'a%2520b')">`: `<a href="javascript:gotoUrl(top,%20'@/d/a%2520b')">`,
	} {
		expect(t, rewrite.Plan{Map: marked}, page, source, want)
	}
}

func TestCSSReferences(t *testing.T) {
	for source, want := range map[string]string{
		`a{b:URL( "x" ) url(y\(1\))}`:                 `a{b:URL( "@/d/x" ) url(@/d/y\(1\))}`,
		`@IMPORT'x';@import url(y) print;`:            `@IMPORT'@/d/x';@import url(@/d/y) print;`,
		`/* url(x) */a{content:"url(x)"}`:             `/* url(x) */a{content:"url(x)"}`,
		`a{b:image-set("x" 1x,"y" type("image/x"))}`:  `a{b:image-set("@/d/x" 1x,"@/d/y" type("image/x"))}`,
		`@namespace url(http://h/n);a{fill:url(#id)}`: `@namespace url(http://h/n);a{fill:url(#id)}`,
	} {
		expect(t, rewrite.Plan{Map: marked}, sheet, source, want)
	}
}

func TestScriptRules(t *testing.T) {
	for source, want := range map[string]string{
		`preloadImages('a', "b", c + 'd')`:       `preloadImages('@/d/a', "@/d/b", c + 'd')`,
		`gotoUrl(f('x', 'y'), 'a', 'b')`:         `gotoUrl(f('x', 'y'), '@/d/a', 'b')`,
		`n = 010 / 2; IsURL('\/i/') / 3`:         `n = 010 / 2; IsURL('@/i/') / 3`,
		`if (x) /IsURL('a')/.test(s) // IsURL(`:  `if (x) /IsURL('a')/.test(s) // IsURL(`,
		`s = "IsURL('a')" + 'a.png'`:             `s = "IsURL('a')" + 'a.png'`,
		`import a from './a.js'; import 'bare';`: `import a from '@/d/a.js'; import 'bare';`,
	} {
		expect(t, rewrite.Plan{Map: marked}, page, "<script>"+source+"</script>", "<script>"+want+"</script>")
	}
}

func TestStandIns(t *testing.T) {
	for source, want := range sitetest.StandInExamples(t, "testdata/standins.txt") {
		got := sitetest.Unmarked(string(parse(page, "<script>"+source).Rewrite(rewrite.Plan{StandIns: true})))
		if got != "<script>"+want {
			t.Errorf("%s\nbecomes %s\nwant    %s", source, strings.TrimPrefix(got, "<script>"), want)
		}
	}
}

func TestKeep(t *testing.T) {
	plan := rewrite.Plan{Map: marked, Detach: true, Keep: func(_, _, _ string) bool { return true }}
	expect(t, plan, page, `<base href=/><a href='é&amp;'><img srcset="a 1x, b 2x" crossorigin>`,
		`<base sk-href="/"><a href='@/%C3%A9&amp;' sk-href="&#233;&amp;">`+
			`<img srcset="@/a 1x, @/b 2x" sk-srcset="a 1x, b 2x" sk-crossorigin="">`)
	expect(
		t,
		plan,
		sheet,
		`a[href^="/s"],[type=a]{}`,
		`a:is([sk-href^="/s"],[href^="/s"]:not(:where([sk-href]))),[type=a]{}`,
	)
}

func TestDetach(t *testing.T) {
	for _, c := range [][3]string{
		{page, `<base href=/x><base target=m href=/y>`, `<base target=m >`},
		{page, `<script src=a integrity=b crossorigin></script>`, `<script src=a  ></script>`},
		{page, `<meta http-equiv=Content-Security-Policy content=x>`, `<meta name="original-policy" content=x>`},
		{page + ";charset=koi8-r", `<!doctype html><html><head><meta charset=utf-8>`,
			`<!doctype html><html><head><meta charset="koi8-r"><meta charset=utf-8>`},
		{page + ";charset=utf-8", `<meta charset=UTF8>`, `<meta charset=UTF8>`},
		{sheet + ";charset=latin1", "a{b:'\xe9'}", "@charset \"windows-1252\";a{b:'\xe9'}"},
		{script + ";charset=latin1", "'\xe9'", "\ufeff'é'"},
		{xhtml + ";charset=latin1", `<?xml version="1.0"?><html/>`, `<?xml version="1.0" encoding="windows-1252"?>` +
			`<html/>`},
	} {
		expect(t, rewrite.Plan{Detach: true}, c[0], c[1], c[2])
	}
}

func TestRefreshHeaderBecomesMeta(t *testing.T) {
	doc := rewrite.Parse(
		[]byte("<head></head>"),
		rewrite.Source{URL: "http://h/", ContentType: page, Refresh: "3;url=/n?a&b"},
	)
	got := string(doc.Rewrite(rewrite.Plan{Detach: true, Map: marked}))
	if want := `<head><meta http-equiv="refresh" content="3; url=@/n?a&amp;b"/></head>`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestNoScripts(t *testing.T) {
	expect(t, rewrite.Plan{NoScripts: true, StandIns: true}, page,
		`<p onclick="location.x"><script src=a>location.x</script><a href="javascript:f()">`, `<p ><a >`)
}

func TestEncodings(t *testing.T) {
	plan := rewrite.Plan{Map: marked}
	// The second byte of 表 is a backslash.
	expect(
		t,
		plan,
		page+";charset=shift_jis",
		"<script>f('\x95\x5c');IsURL('a')</script>",
		"<script>f('\x95\x5c');IsURL('@/d/a')</script>",
	)
	expect(t, plan, page, strings.Repeat(" ", 2000)+"<meta charset=windows-1251><a href=\xe4?\xe4>\xe4",
		strings.Repeat(" ", 2000)+"<meta charset=windows-1251><a href=@/d/%D0%B4?%E4>\xe4")
	wide := func(s string) string { return "\xff\xfe" + strings.Join(strings.Split(s, ""), "\x00") + "\x00" }
	expect(t, plan, page, wide("<img src=a>"), wide("<img src=@/d/a>"))
	expect(
		t,
		plan,
		xhtml,
		`<?xml-stylesheet href="s"?><title/><img src="a"/>`,
		`<?xml-stylesheet href="@/d/s"?><title/><img src="@/d/a"/>`,
	)
}

func TestFixedReferences(t *testing.T) {
	for _, c := range [][3]string{
		{page, `<applet codebase=/j code=a.B archive="x.jar">`, "/j/ /j/x.jar /j/a/B.class"},
		{page, `<img data-src="a.png 1x, b.png 2x" data-n="1.5">`, "/d/a.png /d/b.png"},
		{script, `x = ['a.gif', 'del.php', '.png', '<img src="b.png">']; gotoUrl(f, '/abs'); ` +
			`gotoUrl(f, 'rel')`, "/d/a.gif /d/b.png /abs"},
	} {
		var got []string
		for _, ref := range parse(c[0], c[1]).Refs {
			got = append(got, strings.TrimPrefix(ref.URL, "http://h"))
		}
		if strings.Join(got, " ") != c[2] {
			t.Errorf("%s: found %v, want %s", c[1], got, c[2])
		}
	}
}

func TestParseRule(t *testing.T) {
	if rule, err := rewrite.ParseRule("win.show:2:1"); err != nil ||
		rule != (rewrite.Rule{Name: "show", Arg: 2, Fetch: true}) {
		t.Errorf("got %v, %v", rule, err)
	}
	for _, bad := range []string{"", "f", "f:1", "f:-1:1", "f:1:2", "1f:1:1"} {
		if _, err := rewrite.ParseRule(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func Example() {
	source := []byte(`<BODY background=tile.gif><A HREF='/about'>About</A>`)
	doc := rewrite.Parse(source, rewrite.Source{URL: "https://example.com/home/", ContentType: "text/html"})
	out := doc.Rewrite(rewrite.Plan{Map: func(ref rewrite.Ref) string { return ref.URL }})
	fmt.Println(string(out))
	// Output: <BODY background=https://example.com/home/tile.gif><A HREF='https://example.com/about'>About</A>
}
