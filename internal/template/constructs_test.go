package template

import (
	"slices"
	"testing"
)

func TestConstructsLeaveOutTextNumbersAndNames(t *testing.T) {
	const page = `<script src=../site.js></script>
		<p id=a class="row1 item:a3fe9c" data-n=1 onclick="open('a.html')">Ketch<script>show(7)</script>`
	site := Words{}
	site.Add(`all(".chart, .row1, .row2, [class^=item], [class^=lang-]")`)
	known := ConstructsOf([]byte(page), site)
	for other, wantNew := range map[string]bool{
		`<script src=site.js></script><p id=b class=row2 data-n=2 onclick="open('b.html')">` +
			`Yawl<script>show(8)</script>`: false,
		`<p class=item:b4ad7f>`:          false,
		`<p class=lang-rust>`:            true,
		`<script>hide(7)</script>`:       true,
		`<p onclick="open('a b.html')">`: true,
		`<p class=chart>`:                true,
		`<p data-more=1>`:                true,
		`<p class=unnamed>`:              false,
		`<canvas>`:                       true,
	} {
		isNew := func(construct uint64) bool { return !slices.Contains(known, construct) }
		if slices.ContainsFunc(ConstructsOf([]byte(other), site), isNew) != wantNew {
			t.Errorf("%s: want a new construct: %v", other, wantNew)
		}
	}
}

func TestConstructOfRequest(t *testing.T) {
	known := ConstructOfRequest("resource", "/pics/1/", "a7.png", "?v=1")
	for other, wantSame := range map[[4]string]bool{
		{"resource", "/pics/2/", "b-8.png", "?v=2"}:   true,
		{"data", "/pics/1/", "a7.png", "?v=1"}:        false,
		{"resource", "/maps/1/", "a7.png", "?v=1"}:    false,
		{"resource", "/pics/1/", "a7.svg", "?v=1"}:    false,
		{"resource", "/pics/1/", "a%20b.png", "?v=1"}: false,
		{"resource", "/pics/1/", "a7.png", ""}:        false,
	} {
		if (ConstructOfRequest(other[0], other[1], other[2], other[3]) == known) != wantSame {
			t.Errorf("%q: want the same construct: %v", other, wantSame)
		}
	}
}
