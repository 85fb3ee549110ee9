package browser

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// offered offers a control whose family is the first letter of its name, and returns its move.
func offered(f *frontier, gesture, name string, after *move) *move {
	c := crawl.Control{Gesture: gesture, Locator: name}
	f.offer(control{Control: c, Family: name[:1]}, nil, after)
	return f.known[c]
}

// used does to a frontier what a search does with a move that brought something new.
func used(f *frontier, m *move) *move {
	f.waiting = slices.DeleteFunc(f.waiting, func(other *move) bool { return other == m })
	f.noteTry(m, true, true)
	f.arrive(m, f.isAt(m.after))
	return m
}

// drain takes all that is worth trying, none of which brings anything.
func drain(f *frontier, mayLoad bool) (taken []*move) {
	for m := f.take(mayLoad); m != nil; m = f.take(mayLoad) {
		f.noteTry(m, true, false)
		taken = append(taken, m)
	}
	return taken
}

func names(moves []*move) (all string) {
	for _, m := range moves {
		all += " " + m.Locator
	}
	return strings.TrimSpace(all)
}

func TestFrontierTakesTheLikeliestGainFirst(t *testing.T) {
	const click = crawl.GestureClick
	for want, prepare := range map[string]func(*frontier){
		"search button hover": func(f *frontier) {
			offered(f, crawl.GestureHover, "hover", nil)
			offered(f, click, "button", nil)
			offered(f, crawl.GestureType, "search", nil)
		},
		"plain inner": func(f *frontier) {
			offered(f, click, "inner", used(f, offered(f, click, "outer", nil)))
			offered(f, click, "plain", nil)
		},
		"day1 button day2": func(f *frontier) {
			for _, name := range []string{"day1", "day2", "day1", "button"} {
				offered(f, click, name, nil)
			}
		},
		"more button": func(f *frontier) {
			offered(f, click, "button", nil)
			m := used(f, offered(f, click, "more", nil))
			f.add(move{control: m.control, family: m.family, repeats: 1}, m)
		},
	} {
		f := newFrontier()
		prepare(f)
		if got := names(drain(f, true)); got != want {
			t.Errorf("the order is %q, want %q", got, want)
		}
	}
}

func TestFrontierLeavesABarrenFamily(t *testing.T) {
	for gesture, want := range map[string]int{
		crawl.GestureClick: maxBarren, crawl.GestureHover: maxBarrenHovers, crawl.GestureType: 100,
	} {
		f := newFrontier()
		for i := range 100 {
			offered(f, gesture, fmt.Sprint("cell", i), nil)
		}
		if got := len(drain(f, true)); got != want || slices.ContainsFunc(f.waiting, f.isUnfinished) {
			t.Errorf("%s: %d were tried, want %d, and the rest to count as finished", gesture, got, want)
		}
	}
}

func TestFrontierLoadsAgainForWhatAQuestionChanged(t *testing.T) {
	f := newFrontier()
	offered(f, crawl.GestureClick, "first-row", nil)
	f.asked = used(f, offered(f, crawl.GestureClick, "pager", nil))
	offered(f, crawl.GestureClick, "second-row", f.asked)
	if without, with := names(drain(f, false)), names(drain(f, true)); without != "second-row" || with != "first-row" {
		t.Errorf("it took %q without a load, and %q with one", without, with)
	}
}

func TestFrontierFallsBackOnAllThatLedToAState(t *testing.T) {
	f := newFrontier()
	two, next := offered(f, crawl.GestureClick, "two", nil), offered(f, crawl.GestureClick, "next", nil)
	used(f, two)
	row := offered(f, crawl.GestureClick, "row", used(f, next))
	if got := names(row.after.way()); got != "next" {
		t.Errorf("the first way is %q", got)
	}
	if !f.findAnotherWay(row) || names(row.after.way()) != "two next" {
		t.Errorf("the second way is %q", names(row.after.way()))
	}
	if f.findAnotherWay(row) || names(row.after.way()) != "next" {
		t.Error("there is a third way, or the second was kept though it did not help")
	}
}

func TestFrontierFinishesWhatIsBringingBeforeItLoadsAgain(t *testing.T) {
	f := newFrontier()
	offered(f, crawl.GestureClick, "menu-item", nil).absent = true
	var node *move
	for depth := range 6 {
		node = used(f, offered(f, crawl.GestureClick, fmt.Sprint("node", depth), node))
	}
	offered(f, crawl.GestureClick, "node-leaf", node)
	if got := names(drain(f, true)); got != "node-leaf menu-item" {
		t.Errorf("the order is %q", got)
	}
}

func TestAFamilyIsOfTogglesUntilASecondUseBringsSomething(t *testing.T) {
	f := newFrontier()
	first := offered(f, crawl.GestureClick, "node", nil)
	second := &move{family: first.family, repeats: 1, after: first}
	for n := range maxIdleSecondUses {
		if first.family.isToggle() {
			t.Fatalf("it is a toggle after %d uses", n)
		}
		f.noteTry(second, true, false)
	}
	wasToggle := first.family.isToggle()
	if f.noteTry(second, true, true); !wasToggle || first.family.isToggle() {
		t.Errorf("it was a toggle: %v; it still is: %v", wasToggle, first.family.isToggle())
	}
}
