package frontier

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A site is made of parts, each below a path of its own. It is crawled with no network.
type site struct {
	random  *rand.Rand
	parts   map[string]func(u *url.URL, p *Text)
	home    []string
	records map[string]bool // the marks of the records that have yet to be fetched
	wasted  int             // about how many requests it takes to see that the endless parts bring nothing
}

var seeds = flag.Int("seeds", 12, "how many sites to make")

const origin = "http://site.test"

func word(n int) string {
	return "w" + strings.Map(func(digit rune) rune { return 'a' + digit - '0' }, strconv.Itoa(n))
}

func (p *Text) say(format string, args ...any) {
	p.Lines = append(p.Lines, fmt.Sprintf(format, args...))
}

func (p *Text) link(address, label string) {
	p.Links, p.Labels = append(p.Links, origin+address), append(p.Labels, label)
	if label != "" {
		p.Lines = append(p.Lines, label)
	}
}

func number(u *url.URL, name string) int {
	n, _ := strconv.Atoi(u.Query().Get(name))
	return n
}

// record returns a way to show the nth record of a part: by words, by a number alone, or by a picture alone.
func (s *site) record(part string, count int) func(n int, p *Text) {
	for n := range count {
		s.records[fmt.Sprint(part, n)] = true
	}
	kind, offset := s.random.IntN(3), 10000*len(s.parts)
	return func(n int, p *Text) {
		delete(s.records, fmt.Sprint(part, n))
		switch kind {
		case 0:
			p.say("About %s", word(offset+n))
		case 1:
			p.say("Weight %d g", 5000+offset+7*n)
		default:
			p.Files = append(p.Files, fmt.Sprintf("%s/picture.php?of=%s%d", origin, part, n))
		}
	}
}

// addList adds a list with a pager, filters and sort orders, whose links may carry its query along to its records.
func (s *site) addList(part string) {
	count, perPage, facets := 150+s.random.IntN(300), 10+s.random.IntN(20), s.random.IntN(5)
	isTitled := s.random.IntN(2) == 0
	byQuery := s.random.IntN(2) == 0
	carries := s.random.IntN(2) == 0
	numbersPages := s.random.IntN(2) == 0
	show, offset := s.record(part, count), 10000*len(s.parts)
	s.home = append(s.home, "/"+part)
	s.parts[part] = func(u *url.URL, p *Text) {
		if n, isRecord := strings.CutPrefix(u.Path, "/"+part+"/"); isRecord {
			id, _ := strconv.Atoi(n)
			show(id+number(u, "id"), p)
			return
		}
		with := func(name string, value int) string {
			query := u.Query()
			query.Del("page")
			query.Set(name, strconv.Itoa(value))
			return u.Path + "?" + query.Encode()
		}
		var rows []int
		chosen := map[int]int{}
		for facet := range facets {
			if u.Query().Has(word(facet)) {
				chosen[facet] = number(u, word(facet))
			}
		}
		for n := range count {
			isOut := func(facet int) bool { value, isSet := chosen[facet]; return isSet && n/(facet+1)%5 != value }
			if !slices.ContainsFunc([]int{0, 1, 2, 3}, isOut) {
				rows = append(rows, n)
			}
		}
		if number(u, "sort")%2 == 1 {
			slices.Reverse(rows)
		}
		for value := range 5 {
			p.link(with("sort", value), "Sort by "+word(value))
			for facet := range facets {
				p.link(with(word(facet), value), fmt.Sprintf("%s (%d)", word(10*facet+value+100), len(rows)/5))
			}
		}
		p.say("%d found", len(rows))
		at := number(u, "page")
		for _, n := range rows[min(len(rows), at*perPage):min(len(rows), (at+1)*perPage)] {
			address, label := fmt.Sprintf("/%s/%d?", part, n), "Details"
			if byQuery {
				address = fmt.Sprintf("/%s/show?id=%d&", part, n)
			}
			if carries {
				address += "from=" + url.QueryEscape(u.RawQuery)
			}
			if isTitled {
				label = "Title " + word(offset+n)
			}
			p.link(strings.TrimRight(address, "?&"), label)
		}
		for page := 0; page*perPage < len(rows); page++ {
			if numbersPages {
				p.link(with("page", page), strconv.Itoa(page+1))
			} else if page == at+1 {
				p.link(with("page", page), "Next")
			}
		}
	}
}

var lastNumber = regexp.MustCompile(`-?\d+$`)

// addChain adds records of which each leads only to the next. With gaps it is a calendar: endless, and mostly empty.
func (s *site) addChain(part string, hasGaps bool) {
	format := []string{"/%s?at=%d", "/%s/%d"}[s.random.IntN(2)]
	count, gap := 100+s.random.IntN(200), 1
	if hasGaps {
		count, gap = 5, 2+s.random.IntN(20)
		s.wasted += 4 * longPatience
	}
	show := s.record(part, count)
	s.home = append(s.home, fmt.Sprintf(format, part, 0))
	s.parts[part] = func(u *url.URL, p *Text) {
		n, _ := strconv.Atoi(lastNumber.FindString(u.String()))
		if n >= 0 && n%gap == 0 && n/gap < count {
			show(n/gap, p)
		}
		if hasGaps {
			p.say("%d-%d", 2020+n/12, n%12)
			p.link(fmt.Sprintf(format, part, n-1), "Earlier")
			for day := range 28 {
				p.link(fmt.Sprintf("/day?in=%s&month=%d&day=%d", part, n, day), strconv.Itoa(day+1))
			}
		}
		if hasGaps || n+1 < count {
			p.link(fmt.Sprintf(format, part, n+1), "Later")
		}
	}
}

func newSite(seed uint64) *site {
	s := &site{
		random:  rand.New(rand.NewPCG(seed, 28)),
		parts:   map[string]func(*url.URL, *Text){},
		records: map[string]bool{},
	}
	s.addList("first")
	for i := range s.random.IntN(4) {
		if part, kind := "part"+word(i), s.random.IntN(3); kind == 0 {
			s.addList(part)
		} else {
			s.addChain(part, kind == 2)
		}
	}
	return s
}

func (s *site) page(key string) Page[string] {
	u, _ := url.Parse(key)
	text := Text{Key: key}
	text.say("Made in 0.%d s", s.random.IntN(1e6))
	for i, address := range s.home {
		text.link(address, "Section "+word(i))
	}
	first, _, _ := strings.Cut(u.Path[1:], "/")
	if part := s.parts[first]; part != nil {
		part(u, &text)
	}
	page := Page[string]{Key: key, Content: ContentOf(text), IsStart: u.Path == "/"}
	for i, link := range text.Links {
		page.Links = append(page.Links, Link[string]{Task: link, Key: link, Label: text.Labels[i]})
	}
	return page
}

func TestEveryRecordIsFetchedInASmallMultipleOfRequests(t *testing.T) {
	for seed := range uint64(*seeds) {
		s, f := newSite(seed), New[string]()
		records := len(s.records)
		most, requests := 5*records+s.wasted, 0
		pages := []Page[string]{s.page(origin + "/")}
		for pages != nil && requests <= most {
			picks := f.Next(pages)
			pages = nil
			for _, pick := range picks {
				if pick.Number > 0 {
					requests++
					pages = append(pages, s.page(pick.Task))
					pages[len(pages)-1].Number = pick.Number
				}
			}
		}
		t.Logf("seed %d: %d requests for %d records", seed, requests, records)
		if len(s.records) > 0 || requests > most {
			t.Errorf("seed %d: %d requests left %v of %d records", seed, requests, s.records, records)
		}
	}
}
