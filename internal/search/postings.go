package search

import (
	"bufio"
	"errors"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"
)

// maxHeld is how many bytes of postings are in memory before they go to a temporary file.
const maxHeld = 16 << 20

// digits write a number in base 32, lowest digit first. Those of the second half say that more follow.
const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"

// postings say which pages have each term. A term's list has a number for each page: four times the distance
// from the page before, plus its level. A comma starts the distances from 0 again.
type postings struct {
	lists map[string]*list
	held  int
	limit int
	runs  []*os.File // each has lines of a term and its list, in order
}

type list struct {
	text []byte
	last int
}

// add takes pages in ascending order.
func (p *postings) add(term string, page, level int) {
	l := p.lists[term]
	if l == nil {
		l = &list{}
		p.lists[strings.Clone(term)], p.held = l, p.held+len(term)+100
	}
	n := 4*(page-l.last) + level
	for l.last = page; n >= 32; n /= 32 {
		l.text = append(l.text, digits[32+n%32])
	}
	l.text, p.held = append(l.text, digits[n]), p.held+3
}

// spill writes what is held as a run, if that is more than some bytes.
func (p *postings) spill(above int) error {
	if p.held <= above {
		return nil
	}
	file, err := os.CreateTemp("", "sitekeep-search-")
	if err != nil {
		return err
	}
	p.runs = append(p.runs, file)
	out := bufio.NewWriter(file)
	for _, term := range slices.Sorted(maps.Keys(p.lists)) {
		_, _ = out.WriteString(term + " " + string(p.lists[term].text) + "\n") // Flush reports it
	}
	clear(p.lists)
	p.held = 0
	if err := out.Flush(); err != nil {
		return err
	}
	_, err = file.Seek(0, 0)
	return err
}

// merged yields every term in order, with its whole list. It is done when *failure is known.
func (p *postings) merged(failure *error) iter.Seq2[string, string] {
	type cursor struct {
		*bufio.Scanner
		term, list string
	}
	advance := func(c *cursor) {
		c.Scan()
		c.term, c.list, _ = strings.Cut(c.Text(), " ")
		*failure = errors.Join(*failure, c.Err())
	}
	return func(yield func(string, string) bool) {
		*failure = p.spill(0)
		var cursors []*cursor
		for _, file := range p.runs {
			c := &cursor{Scanner: bufio.NewScanner(file)}
			c.Buffer(nil, 2*maxHeld)
			advance(c)
			cursors = append(cursors, c)
		}
		for {
			cursors = slices.DeleteFunc(cursors, func(c *cursor) bool { return c.term == "" })
			if len(cursors) == 0 {
				return
			}
			term := slices.MinFunc(cursors, func(a, b *cursor) int { return strings.Compare(a.term, b.term) }).term
			var lists []string
			for _, c := range cursors {
				if c.term == term {
					lists = append(lists, c.list)
					advance(c)
				}
			}
			if !yield(term, strings.Join(lists, ",")) {
				return
			}
		}
	}
}

func (p *postings) close() {
	for _, file := range p.runs {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
}
