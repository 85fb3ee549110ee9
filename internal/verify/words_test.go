package verify

import (
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

func TestALineOfChineseIsManyWords(t *testing.T) {
	missing, total := missingWords("我们的俱乐部每天九点开门", "我们的俱乐部每天十点开门")
	if len(missing) != 2 || total != 12 {
		t.Errorf("%q of %d words are missing, want 2 of 12", missing, total)
	}
}

func TestAnEdgesWordsAreSplitAgain(t *testing.T) {
	for _, words := range [][]string{{"café", "東京都の水門"}, {"cafe", "東京", "都の"}} {
		trial := Trial{edge: crawl.Edge{Words: words}}
		for text, isFault := range map[string]bool{"Café: 東京都の水門について": false, "Café: 大阪府": true} {
			seen := observation{Look: crawl.Look{Text: text}}
			seen.Found = true
			if fault := (&Checker{}).fault(t.Context(), Page{}, trial, seen, nil); (fault != "") != isFault {
				t.Errorf("%q in %q gives the fault %q", words, text, fault)
			}
		}
	}
}
