package rewrite

import (
	"slices"
	"testing"
)

func parsePage(html string) *Document {
	return Parse([]byte(html), Source{URL: "https://example.com/", ContentType: "text/html"})
}

func TestConfirmedReferences(t *testing.T) {
	for html, want := range map[string]bool{
		`<a href=/x onclick="return confirm('Sure?')">`:                     true,
		`<a onClick="return confirmDelete(3)" href=/x>`:                     true,
		`<a href=/x data-turbo-confirm="Sure?">`:                            true,
		`<a href=/x data-method=DELETE>`:                                    true,
		`<a href=/x hx-post=/x>`:                                            true,
		`<script>function f() { if (confirm('?')) go('x.html') }</script>`:  true,
		`<script>function f() { confirm('?') } go('x.html')</script>`:       false,
		`<a href=/x data-method=get hx-get=/x>`:                             false,
		`<a href=/x data-confirm=false title="How to confirm (a booking)">`: false,
	} {
		if refs := parsePage(html).Refs; len(refs) != 1 || refs[0].IsConfirmed != want {
			t.Errorf("%s: got %+v, want confirmed to be %t", html, refs, want)
		}
	}
}

func TestFormButtons(t *testing.T) {
	form := parsePage(`<form onsubmit="return confirm('?')"><input type=submit value=Vote>
		<button> <b>Results</b></button><button type=button>Help</button></form>`).Forms[0]
	if !form.IsConfirmed || !slices.Equal(form.Buttons, []string{"Vote", "Results"}) {
		t.Errorf("got %+v", form)
	}
}
