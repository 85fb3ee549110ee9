package explore

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// A Lesson is what loading or exploring one page has shown.
type Lesson struct {
	Task crawl.Task `json:"task,omitzero"`
	// Source is the digest of the page. A lesson without one has only facts.
	Source string        `json:"source"`
	Facts  []crawl.Fact  `json:"facts,omitempty"`
	Offers []crawl.Offer `json:"offers,omitempty"`
	// Links are the keys of the pages that it links to.
	Links []string `json:"links,omitempty"`
	// Outing is nil unless the task had orders.
	Outing *crawl.Outing `json:"outing,omitempty"`
}

// A Site claims each control of a site for one of the pages that have it. The zero Site is ready for use.
//
// Exploring goes in rounds. What the site knows changes only between them, so no page's search depends on how far
// another has come. Only Knows may be called concurrently.
type Site struct {
	mu    sync.RWMutex
	facts map[crawl.Fact]bool

	pages    map[string]*page
	families map[uint32]*siteFamily
	inOrder  []*siteFamily
	router   router
	// orders are those of the last plan, and due the pages that have yet to be given theirs.
	orders map[*page]*crawl.Orders
	due    []*page
	// outings counts the pages that have been given orders.
	outings int
}

// firstRound is the fewest pages that keep more than one core busy.
const firstRound = 2

// A page is one that has been loaded.
type page struct {
	task   crawl.Task
	source string
	// rank is its place in any sample. A hash chooses it, so every run picks the same.
	rank uint32
}

func comparePages(a, b *page) int {
	return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.task.Key, b.task.Key))
}

func rankOf(key string) uint32 {
	p := weburl.Split(key)
	return 1 | weburl.Hash(p.Path+p.Query) // without the host, whose port may differ from run to run
}

// Knows reports whether an earlier round has shown something.
func (s *Site) Knows(f crawl.Fact) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.facts[f]
}

// Learn takes all the lessons of a round.
func (s *Site) Learn(lessons []Lesson) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.facts == nil {
		s.facts = map[crawl.Fact]bool{}
		s.pages = map[string]*page{}
		s.families = map[uint32]*siteFamily{}
	}
	slices.SortFunc(lessons, func(a, b Lesson) int {
		return cmp.Or(cmp.Compare(a.Task.Key, b.Task.Key), cmp.Compare(a.Task.Identity(), b.Task.Identity()))
	})
	for _, lesson := range lessons {
		known := s.pages[lesson.Task.Key]
		if known == nil {
			lesson.Offers = s.withoutRepeats(lesson)
		}
		for _, f := range lesson.Facts {
			s.facts[f] = true
		}
		if lesson.Outing != nil {
			s.learnOuting(lesson)
		}
		if lesson.Source != "" && (known == nil || known.source != lesson.Source) { // as it is behind a wall
			s.addPage(lesson)
		}
	}
}

// withoutRepeats returns a page's offers. If it is a known file under another query, such as ?theme=dark&size=2, and
// has neither asked for nor led to anything new, it returns only the kinds of control that the file has yet to offer.
// An index.html that is its folder's page over again offers nothing.
func (s *Site) withoutRepeats(lesson Lesson) (offers []crawl.Offer) {
	key := weburl.WithoutIndex(lesson.Task.Key)
	if folder := s.pages[key]; folder != nil && folder.source == lesson.Source {
		return nil
	}
	place, _, hasQuery := strings.Cut(key, "?")
	if !hasQuery {
		return lesson.Offers
	}
	hasNews := slices.ContainsFunc(lesson.Facts, func(f crawl.Fact) bool { return !s.facts[f] })
	for _, offer := range lesson.Offers {
		offered := fact("offered", place, lesson.Source, offer.Family)
		if hasNews || !s.facts[offered] {
			offers = append(offers, offer)
		}
		s.facts[offered] = true
	}
	return offers
}

func (s *Site) addPage(lesson Lesson) {
	p := &page{task: lesson.Task, source: lesson.Source, rank: rankOf(lesson.Task.Key)}
	if lesson.Task.Role.Has(crawl.Start) {
		p.rank = 0
	}
	s.pages[p.task.Key] = p
	s.facts[Loaded(p.task.Key)] = true
	for _, offer := range lesson.Offers {
		if s.families[offer.Family] == nil {
			s.families[offer.Family] = newSiteFamily(offer.Family)
			s.inOrder = append(s.inOrder, s.families[offer.Family])
		}
		s.families[offer.Family].add(member{p, offer.Signatures})
	}
	s.router.addLinks(p, lesson.Links)
}

func (s *Site) learnOuting(lesson Lesson) {
	for _, signature := range lesson.Outing.Met {
		s.facts[tried(signature)] = true
	}
	for _, signature := range lesson.Outing.Asking {
		s.facts[asks(signature)] = true
	}
	for _, address := range lesson.Outing.Routed {
		s.facts[routed(weburl.Key(address))] = true
		s.router.exists = true
		s.router.takes[folderOf(weburl.Key(address))] = true
	}
	s.router.brings = s.router.brings || lesson.Outing.RoutesBring
	for _, id := range lesson.Outing.Fruitful {
		if f := s.families[id]; f != nil {
			f.credit(s.pages[lesson.Task.Key])
		}
	}
}

// Next returns the pages to explore in the next round, each with its orders. With nothing left it returns none.
//
// Rounds start small and double. What lies behind a control cannot be claimed beforehand, so all the pages of a first
// large round would each go through the whole of a menu that they share.
func (s *Site) Next() (tasks []crawl.Task) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.due) == 0 {
		s.plan()
	}
	size := min(len(s.due), max(firstRound, s.outings))
	for _, p := range s.due[:size] {
		t := p.task
		t.Orders = s.orders[p]
		tasks = append(tasks, t)
	}
	s.due = s.due[size:]
	s.outings += size
	return tasks
}

// plan gives orders for the next batch of each family.
func (s *Site) plan() {
	for _, orders := range s.orders { // whatever came of them, they are not given again
		for _, signature := range orders.Try {
			s.facts[tried(signature)] = true
		}
	}
	s.orders = map[*page]*crawl.Orders{}
	// A rare family needs its own pages. A common one can then do with those, which saves loads.
	families := slices.Clone(s.inOrder)
	slices.SortStableFunc(families, func(a, b *siteFamily) int { return len(a.waiting) - len(b.waiting) })
	claimed := map[uint32]bool{}
	for _, f := range families {
		s.order(f, claimed)
	}
	s.orderRoutes()
	s.due = slices.SortedFunc(maps.Keys(s.orders), comparePages)
}

func (s *Site) ordersOf(p *page) *crawl.Orders {
	if s.orders[p] == nil {
		s.orders[p] = &crawl.Orders{}
	}
	return s.orders[p]
}
