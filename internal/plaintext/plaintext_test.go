package plaintext

import "testing"

func TestOf(t *testing.T) {
	for page, want := range map[string]string{
		"<title>t</title><h1>A</h1><p>b\n  c<div>d</div>":                             "A\n\nb c\n\nd",
		"un<b>broken</b> <i>and</i><i> apart </i>too":                                 "unbroken and apart too",
		"<b>a</b>&nbsp;£ voilà&nbsp;<b>b</b>":                                         "a £ voilà b",
		"a<br>b<br><br><br>c":                                                         "a\nb\n\nc",
		"<pre>a\n  b</pre>":                                                           "a\n  b",
		"<table><tr><th>a<td> b<tr><td>c<td>d</table>":                                "a\tb\nc\td",
		"<ul><li>a<li><p>b</p></ul>":                                                  "- a\n- b",
		"<ul><li><img><li>a<li></ul>b":                                                "- a\nb",
		"<ol><li>a<li hidden>x<li>b<ul><li>c</ul></ol>":                               "1. a\n2. b\n  - c",
		"a<script>x</script><!--x--><noscript>x</noscript>":                           "a",
		"a<p hidden>x<p style='DISPLAY: none'>x":                                      "a",
		"<div><template shadowrootmode=open>a</template><template>x</template></div>": "a",
		"\ufeff<p>a": "a",
	} {
		if got := Of([]byte(page), "text/html; charset=utf-8"); got != want+"\n" {
			t.Errorf("%q: got %q, want %q", page, got, want)
		}
	}
}

func TestOfDecodes(t *testing.T) {
	for page, contentType := range map[string]string{
		"\xcd\xc9\xd2": "text/html; charset=koi8-r",
		"<meta charset=windows-1251>\xec\xe8\xf0": "text/html",
	} {
		if got := Of([]byte(page), contentType); got != "мир\n" {
			t.Errorf("%q: got %q", page, got)
		}
	}
}
