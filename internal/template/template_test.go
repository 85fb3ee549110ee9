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
		page := traits(fmt.Sprint("page", n), fmt.Sprintf("<p class=item:a%dc><p class=lang-c11>", n))
		if e.NeedOf(page) != Exploring {
			t.Fatalf("page %d is spared", n)
		}
		if n == 0 {
			const script = `byId("map"); byId("карта"); /^lang-|^item/; if (at("special")) more()`
			e.LearnScript(page, "site.js", func() []byte { return []byte(script) })
		}
		e.Learn(page, Exploring, nil)
		e.Learn(page, Loading, nil)
	}
	for markup, want := range map[string]Need{
		" and more": Nothing, "<p id=unnamed>": Nothing, "<p id=map>": Exploring,
		"<p class=post-417>": Nothing, "<p class=lang-c99>": Exploring, "<p id=карта>": Exploring,
		"<p class=item:b4ad>": Nothing, "<p id=tabs>": Exploring,
		"<a href=' JavaScript:go()'>": Exploring,
		"<p class=rust>":              Exploring, "<p data-more=1>": Exploring,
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

func TestWhatAnotherKindBroughtExcusesOnlyExploring(t *testing.T) {
	traits := func(script string) Traits {
		return TraitsOf([]byte(`<script src=`+script+`></script>`), "page", func(s string) string { return s })
	}
	var e Evidence[string]
	e.Learn(traits("front.js"), Exploring, []string{"menu.json", "boat.json"})
	if e.Learn(traits("boat.js"), Exploring, []string{"menu.json"}) || !e.Learn(traits("boat.js"), Loading, []string{"boat.json"}) {
		t.Error("a menu that the site shares is new, or a file that a page needs as it loads is not")
	}
}

func TestIsData(t *testing.T) {
	for script, want := range map[string]bool{
		``: true, `var branch = [["operator()", "call.html", null]]; // (generated)`: true,
		`draw(7)`: false, `import "./map.js"`: false, `var a = 1; # draw()`: false,
	} {
		if IsData([]byte(script)) != want {
			t.Errorf("%s: want %v", script, want)
		}
	}
}
