package explore

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A button is a control of a made-up app. Its kind is its name up to the first space.
type button struct {
	// loads gives the file that its nth use since the page loaded asks for, if any.
	loads func(n int) string
	shows []string
	hides []string
}

func file(name string) func(int) string { return func(int) string { return name } }

// An app is a [Page] with no browser.
type app struct {
	buttons map[string]button
	first   []string

	shown, told, asked map[string]bool
	uses               map[string]int
	log                []string
}

func newApp(buttons map[string]button, first ...string) *app {
	a := &app{buttons: buttons, first: first, asked: map[string]bool{}}
	a.load()
	return a
}

func (a *app) load() {
	a.shown, a.told, a.uses = map[string]bool{}, map[string]bool{}, map[string]int{}
	for _, name := range a.first {
		a.shown[name] = true
	}
}

func (a *app) Reload() error {
	a.load()
	a.log = append(a.log, "reload")
	return nil
}

func (a *app) Survey() (controls []Control, _ error) {
	for name, isShown := range a.shown {
		if isShown && !a.told[name] {
			kind, _, _ := strings.Cut(name, " ")
			c := crawl.Control{Gesture: crawl.GestureClick, Locator: name, Label: name, Kind: kind}
			controls = append(controls, Control{Control: c, Signature: weburl.Hash(name), Family: weburl.Hash(kind)})
		}
		a.told[name] = isShown
	}
	slices.SortFunc(controls, func(a, b Control) int { return strings.Compare(a.Label, b.Label) })
	return controls, nil
}

func (a *app) Absent(controls []Control) (absent []bool, _ error) {
	for _, c := range controls {
		absent = append(absent, !a.shown[c.Label])
	}
	return absent, nil
}

func (a *app) Use(c Control, _ string) (e Effect, err error) {
	if !a.shown[c.Label] {
		return Effect{IsGone: true}, nil
	}
	b := a.buttons[c.Label]
	a.log = append(a.log, c.Label)
	a.uses[c.Label]++
	if b.loads != nil {
		name := b.loads(a.uses[c.Label])
		e.IsNews, e.IsNewHere, e.Edge.Requests = !a.asked[name], !a.asked[name], []string{name}
		a.asked[name] = true
	}
	for _, name := range b.hides {
		a.shown[name] = false
	}
	for _, name := range b.shows {
		a.shown[name] = true
	}
	e.DidSomething = true
	e.Controls, err = a.Survey()
	return e, err
}

func (a *app) search(t *testing.T, mostActions int) *Search {
	t.Helper()
	s := &Search{Page: a, MaxActions: mostActions, Admit: func(Control, []Control, bool) Admission { return Try }}
	if err := s.Run(); err != nil {
		t.Fatal(err)
	}
	return s
}

func rows(count int, each func(n int) button) (buttons map[string]button, names []string) {
	buttons = map[string]button{}
	for n := range count {
		names = append(names, fmt.Sprintf("row %03d", n))
		buttons[names[n]] = each(n)
	}
	return buttons, names
}

func TestEveryItemOfAMenuThatClosesIsUsedWithNoLoad(t *testing.T) {
	buttons, items := rows(5, func(n int) button { return button{loads: file(fmt.Sprint(n))} })
	for name, item := range buttons {
		item.hides = items
		buttons[name] = item
	}
	buttons["menu"] = button{shows: items}
	a := newApp(buttons, "menu")
	a.search(t, 100)
	if len(a.asked) != 5 || slices.Contains(a.log, "reload") {
		t.Errorf("got %d of 5 files by %q", len(a.asked), a.log)
	}
}

func TestAStateThatIsGoneIsReachedByLoadingAgain(t *testing.T) {
	doors := []string{"left", "right"}
	a := newApp(map[string]button{
		"left": {hides: doors, shows: []string{"chest"}}, "chest": {loads: file("gold")},
		"right": {hides: doors, shows: []string{"shelf"}}, "shelf": {loads: file("book")},
	}, doors...)
	s := a.search(t, 100)
	var paths []string
	for i, edge := range s.Graph.Edges {
		if path := s.Graph.Path(i); len(path) == 2 {
			paths = append(paths, path[0].Label+" "+path[1].Label+" "+strings.Join(edge.Requests, ""))
		}
	}
	for _, want := range []string{"left chest gold", "right shelf book"} {
		if !slices.Contains(paths, want) {
			t.Errorf("the graph lacks %q: %q", want, paths)
		}
	}
}

func TestAControlIsRepeatedWhileItBringsFiles(t *testing.T) {
	a := newApp(map[string]button{"next": {loads: func(n int) string { return fmt.Sprint(min(n, 30)) }}}, "next")
	if s := a.search(t, 500); len(a.asked) != 30 || len(a.log) > 35 || s.Endless != nil {
		t.Errorf("got %d of 30 slides in %d steps; endless: %q", len(a.asked), len(a.log), s.Endless)
	}
	a = newApp(map[string]button{"more": {loads: func(n int) string { return fmt.Sprint(n) }}}, "more")
	if s := a.search(t, 500); !slices.Equal(s.Endless, []string{"more"}) {
		t.Errorf("an endless control was not named: %q", s.Endless)
	}
}

func TestAFamilyThatBringsNothingIsSampledAndCounted(t *testing.T) {
	buttons, names := rows(200, func(int) button { return button{} })
	a := newApp(buttons, names...)
	s := a.search(t, 500)
	want := []crawl.Untried{{Reason: crawl.LeftAsBarren, Count: 200 - len(a.log), Example: "row 012"}}
	if len(a.log) > 25 || !slices.Contains(a.log, "row 199") || !slices.Equal(s.Graph.Untried, want) {
		t.Errorf("used %q, and left %v", a.log, s.Graph.Untried)
	}
}

func TestASampleThatBringsSomethingOpensItsFamilyAgain(t *testing.T) {
	buttons, names := rows(100, func(n int) button { return button{loads: file(fmt.Sprint(max(n, 69)))} })
	a := newApp(buttons, names...)
	a.search(t, 500)
	if len(a.asked) != 31 {
		t.Errorf("got %d of 31 files", len(a.asked))
	}
}

func TestABudgetIsNamedOnlyIfThingsWereStillComing(t *testing.T) {
	for want, loads := range map[crawl.CaveatKind]func(n int) string{
		crawl.OutOfActions: func(n int) string { return fmt.Sprint(n) },
		"":                 func(int) string { return "the same" },
	} {
		buttons, names := rows(50, func(n int) button { return button{loads: file(loads(n))} })
		if s := newApp(buttons, names...).search(t, 10); s.RanOut != want {
			t.Errorf("ran out of %q, want %q", s.RanOut, want)
		}
	}
}
