package worth

import (
	"math/rand/v2"
	"testing"
)

func TestSeenForgetsNothingWhenItBecomesAFilter(t *testing.T) {
	s, hashes := newSeen(), rand.New(rand.NewPCG(1, 2)).Perm(2*maxExact)
	takenForOld := 0
	for _, hash := range hashes {
		if !s.add(aLine, uint32(hash)) {
			takenForOld++
		}
	}
	if s.filter == nil || takenForOld > len(hashes)/1000 {
		t.Errorf("it has a filter of %d words, and took %d of %d new lines for old", len(s.filter), takenForOld, len(hashes))
	}
	for _, hash := range hashes {
		if s.add(aLine, uint32(hash)) {
			t.Fatalf("line %d is new twice", hash)
		}
	}
}
