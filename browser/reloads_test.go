package browser

import (
	"fmt"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

func menuItem(label any) control {
	return control{Control: crawl.Control{Label: fmt.Sprint(label)}, Family: "menu"}
}

// useOnTwoPages has two pages use each of sharedRun items.
func useOnTwoPages(t *testing.T, r *reloads, dependsOnPage bool) {
	for n := range sharedRun {
		for page := range 2 {
			if !r.claim(menuItem(n)) {
				t.Fatalf("page %d may not load for item %d, with too little evidence", page, n)
			}
			r.noteUse(menuItem(n), page == 0 || dependsOnPage)
		}
	}
}

func TestPagesShareTheLoadsForAFamilyOnlyIfItDoesTheSameOnEach(t *testing.T) {
	for _, dependsOnPage := range []bool{false, true} {
		var r reloads
		useOnTwoPages(t, &r, dependsOnPage)
		next := menuItem("next")
		if first, second := r.claim(next), r.claim(next); !first || second != dependsOnPage {
			t.Errorf("depends on its page: %v; the first page may load: %v, and the second: %v", dependsOnPage, first, second)
		}
		if r.release(next); !r.claim(next) {
			t.Error("no page may load for an item that none has found")
		}
	}
}

func TestAnItemThatDependsOnItsPageIsNeverShared(t *testing.T) {
	var r reloads
	figure := menuItem("Show figure")
	r.noteUse(figure, true)
	r.noteUse(figure, true)
	if useOnTwoPages(t, &r, false); !r.claim(figure) || r.claim(menuItem(0)) {
		t.Error("it is shared, or the other items are not")
	}
}
