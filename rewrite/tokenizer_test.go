package rewrite

import (
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func checkAgreesWithLibrary(t *testing.T, source string, isXML bool) {
	t.Helper()
	ours, library := newTokenizer(region{text: []byte(source)}, 0), html.NewTokenizer(strings.NewReader(source))
	ours.allowData = isXML
	library.AllowCDATA(isXML)
	for {
		got, want := ours.next(), library.Next()
		if want == html.SelfClosingTagToken {
			want = html.StartTagToken
		} else if want == html.StartTagToken && ours.tag.selfClosing {
			t.Fatalf("in %q: %s does not close itself", source, ours.tag.text)
		}
		if raw := string(library.Raw()); got != want || source[ours.start:ours.end] != raw {
			t.Fatalf("in %q: got %v %q, want %v %q", source, got, source[ours.start:ours.end], want, raw)
		}
		if got == html.ErrorToken {
			return
		}
		if isXML {
			ours.notRawText()
			library.NextIsNotRawText()
		}
	}
}

var tokenPieces = strings.Split(
	"<|</|>|/>|/|=|\"|'| |\n|a|B|<a|<p x=|</a|<script>|<SCRIPT |</script|<title/>|</title>|<plaintext>|"+
		"<!--|-->|--!>|<!|<?|<!doctype|<![CDATA[|]]>|\x00|é|text of some length",
	"|",
)

func TestTokenizerAgreesWithLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 40000 {
		var source strings.Builder
		for range random.IntN(24) {
			source.WriteString(tokenPieces[random.IntN(len(tokenPieces))])
		}
		checkAgreesWithLibrary(t, source.String(), i%2 == 0)
	}
}

func FuzzTokenizer(f *testing.F) {
	f.Add(strings.Join(tokenPieces, ""), false)
	f.Add(`<p a="b" c=d/>text</p ><br/><!-- > --><style>a>b</style>`, true)
	f.Fuzz(checkAgreesWithLibrary)
}
