package explore

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

const shell, ownButton = 1, 2

// exploreSite has 100 pages with one menu, each with a button of its own. It returns the orders that were given.
func exploreSite(seed uint64, brings func(page int) bool) (given []string, tried map[uint32]int) {
	random, tried := rand.New(rand.NewPCG(seed, 0)), map[uint32]int{}
	var lessons []Lesson
	for n := range 100 {
		offers := []crawl.Offer{
			{Family: shell, Signatures: []uint32{1000, 1001}}, {Family: ownButton, Signatures: []uint32{uint32(n)}},
		}
		task := crawl.Task{Key: fmt.Sprint("http://h/", n), Depth: n}
		lessons = append(lessons, Lesson{Task: task, Source: "source", Offers: offers})
	}
	var site Site
	for len(lessons) > 0 {
		random.Shuffle(len(lessons), func(i, j int) { lessons[i], lessons[j] = lessons[j], lessons[i] })
		site.Learn(lessons)
		lessons = nil
		for _, task := range site.Next() {
			given = append(given, fmt.Sprint(task.Key, *task.Orders))
			outing := &crawl.Outing{Met: task.Orders.Try}
			for _, signature := range task.Orders.Try {
				tried[signature]++
				if signature == uint32(task.Depth) && brings(task.Depth) {
					outing.Fruitful = []uint32{ownButton}
				}
			}
			lessons = append(lessons, Lesson{Task: task, Source: "source", Outing: outing})
		}
	}
	return given, tried
}

func TestEachControlIsClaimedOnceAndAllAreIfTheyBringSomething(t *testing.T) {
	_, tried := exploreSite(1, func(int) bool { return true })
	if len(tried) != 102 {
		t.Errorf("%d of 102 controls were tried", len(tried))
	}
	for signature, times := range tried {
		if times != 1 {
			t.Errorf("control %d was tried %d times", signature, times)
		}
	}
}

func TestControlsThatBringNothingAreLeftAfterATest(t *testing.T) {
	given, tried := exploreSite(1, func(int) bool { return false })
	if len(given) < 8 || len(given) > 20 || tried[1000] != 1 {
		t.Errorf("%d of 100 pages were explored, and the menu %d times", len(given), tried[1000])
	}
}

func TestOrdersDoNotDependOnWhichTabEndsFirst(t *testing.T) {
	brings := func(page int) bool { return page%3 == 0 }
	want, _ := exploreSite(0, brings)
	for seed := range uint64(10) {
		if got, _ := exploreSite(seed, brings); !slices.Equal(got, want) {
			t.Fatalf("seed %d gave\n%q, want\n%q", seed, got, want)
		}
	}
}

func TestOneFileUnderManySettingsIsExploredOnlyWhereItBringsNews(t *testing.T) {
	var lessons []Lesson
	for n, query := range []string{"?a=1", "?b=1", "?b=1&a=1"} {
		key := "http://h/" + query
		offers := []crawl.Offer{{Family: shell, Signatures: []uint32{uint32(n + 1)}}}
		facts := FactsOf(crawl.Link{URL: "http://h/frame" + query, Key: "http://h/frame" + query, Role: crawl.Frame})
		lessons = append(lessons, Lesson{Task: crawl.Task{Key: key}, Source: "one", Offers: offers, Facts: facts})
	}
	var site Site
	site.Learn(lessons)
	if waiting := site.families[shell].waiting; len(waiting) != 2 {
		t.Errorf("%d pages wait to be explored, want the two with a new setting", len(waiting))
	}
}

func TestRoutesAreOnlySampledWhereTheRouterTakesNone(t *testing.T) {
	r := router{takes: map[string]bool{"/files/": true}}
	var keys []string
	for n := range 100 {
		keys = append(keys, fmt.Sprint("http://h/files/", n), fmt.Sprint("http://h/issues/", n, "/text"))
	}
	if first, second := len(r.withinReach(keys)), len(r.withinReach(keys)); first != 107 || second != 100 {
		t.Errorf("%d routes were ordered, and then %d", first, second)
	}
}

func viewsWithOwnButtons(from, to int) (lessons []Lesson) {
	for n := from; n < to; n++ {
		offers := []crawl.Offer{{Family: ownButton, Signatures: []uint32{uint32(n)}}}
		task := crawl.Task{Key: fmt.Sprint("http://h/list?sort=", n)}
		lessons = append(lessons, Lesson{Task: task, Source: task.Key, Offers: offers})
	}
	return lessons
}

func TestRoundsStartSmallSoThatLaterPagesKnowWhatWasTried(t *testing.T) {
	var site Site
	site.Learn(viewsWithOwnButtons(0, 200))
	sizes := []int{len(site.Next()), len(site.Next()), len(site.Next())}
	if !slices.Equal(sizes, []int{2, 2, 4}) {
		t.Errorf("the rounds had %v pages", sizes)
	}
}

func TestAnotherViewOfAPageDoesNotReopenWhatWasLeft(t *testing.T) {
	var site Site
	site.Learn(viewsWithOwnButtons(0, 200))
	for site.Next() != nil {
		continue
	}
	site.Learn(viewsWithOwnButtons(200, 210))
	if tasks := site.Next(); tasks != nil {
		t.Errorf("%d more pages are explored", len(tasks))
	}
	other := viewsWithOwnButtons(210, 211)
	other[0].Task.Key = "http://h/behind-a-button"
	site.Learn(other)
	if site.Next() == nil {
		t.Error("a new page got no test")
	}
}

func TestAFoldersIndexFileIsNotExploredAgain(t *testing.T) {
	for source, want := range map[string]int{"one": 1, "another": 2} {
		offers := []crawl.Offer{{Family: shell, Signatures: []uint32{1}}}
		var site Site
		site.Learn([]Lesson{
			{Task: crawl.Task{Key: "http://h/index.html"}, Source: source, Offers: offers},
			{Task: crawl.Task{Key: "http://h/"}, Source: "one", Offers: offers},
		})
		if got := len(site.families[shell].waiting); got != want {
			t.Errorf("with the source %q, %d pages wait", source, got)
		}
	}
}
