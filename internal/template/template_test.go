package template

import (
	"fmt"
	"testing"
)

func TestOnlyAPageLikeTheIdleOnesIsSpared(t *testing.T) {
	traits := func(name, markup string) Traits {
		return TraitsOf([]byte(`<script src=site.js></script><script>byId('tabs')</script><p class=text id=`+name+`>Text`+markup),
			name, func(s string) string { return s })
	}
	var e Evidence[string]
	for n := range idleKind {
		page := traits(fmt.Sprint("page", n), "")
		if e.NeedOf(page) != Exploring {
			t.Fatalf("page %d is spared", n)
		}
		e.Learn(page, Exploring, nil)
		e.Learn(page, Loading, nil)
		e.LearnScript(page, "site.js", func() []byte { return []byte(`byId("map"); all(".chart"); /^lang-/; if (at("special")) more()`) })
	}
	for markup, want := range map[string]Need{
		" and more": Nothing, "<p id=unnamed>": Nothing, "<p id=map>": Exploring,
		"<p class=unnamed>": Nothing, "<p class=lang-rust>": Exploring, "<p id=tabs>": Exploring,
		"<a href=' JavaScript:go()'>": Exploring,
		"<p class=chart>":             Exploring, "<p data-more=1>": Exploring,
		"<p onclick=go()>": Exploring, "<script>go()</script>": Exploring,
		"<script src=other.js></script>": Exploring, "<video>": Exploring,
	} {
		if got := e.NeedOf(traits("next", markup)); got != want {
			t.Errorf("%s: needs %d, want %d", markup, got, want)
		}
	}
	plain := traits("next", "")
	if e.NeedOf(traits("special", "")) == Nothing || !e.Spare(plain, "next") {
		t.Error("a page that the script names is not rendered, or a plain one is")
	}
	if spared := e.Refute(plain); len(spared) != 1 || e.NeedOf(plain) != Exploring || e.Spare(plain, "late") {
		t.Errorf("refuting gave back %v, and did not end sparing", spared)
	}
}
