package frontier

import (
	"fmt"
	"testing"
)

func TestOnePageThatDiffersByChanceDoesNotDecideForGood(t *testing.T) {
	p := newParameters()
	fetchPair := func(n int, gistWithQuery uint64) (isIdle bool) {
		plain := fmt.Sprintf("http://site.test/%d", n)
		p.compare(parse(plain), "/*", 1)
		p.compare(parse(plain+"?from=list"), "/*", gistWithQuery)
		return p.isIdle(parse(plain), "/*", "from")
	}
	for n := range longPatience + shortPatience {
		if n == 0 && fetchPair(-1, 2) || fetchPair(n, 1) != (n == longPatience+shortPatience-1) {
			t.Fatalf("wrong after one page that differed and %d that did not", n+1)
		}
	}
}
