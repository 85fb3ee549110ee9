package browser

import (
	"fmt"
	"testing"
)

func TestPagesShareTheLoadsForAFamilyOnlyIfItDoesTheSameOnEach(t *testing.T) {
	for _, dependsOnPage := range []bool{false, true} {
		m := newMemory()
		item := func(n int) control { return control{Signature: fmt.Sprint("item", n), Family: "menu"} }
		for n := range alikeMembers {
			for page := range 2 {
				if !m.claimLoad(item(n)) {
					t.Fatalf("page %d may not load for item %d, with no evidence", page, n)
				}
				m.noteAction(item(n), true, []string{fmt.Sprint(n, dependsOnPage && page == 1)}, destination{})
			}
		}
		if first, second := m.claimLoad(item(9)), m.claimLoad(item(9)); !first || second != dependsOnPage {
			t.Errorf("depends on its page: %v; the first page may load: %v, and the second: %v", dependsOnPage, first, second)
		}
		if m.releaseLoad(item(9)); !m.claimLoad(item(9)) {
			t.Error("no page may load for an item that none has found")
		}
	}
}
