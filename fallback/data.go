package fallback

// This file finds the files that only data names: JSON, XML, a list, a movie or an applet's class.

import (
	"encoding/binary"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/flash"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// readData guesses each name twice, since it may be relative to the data or to the page that reads it.
func readData(doc crawl.Document) (*crawl.Page, error) {
	page, text := &crawl.Page{URL: doc.URL}, doc.Content
	switch mediatype.OfData(doc.Type, weburl.Split(doc.URL).Ext()) {
	case mediatype.JavaClass:
		return readClass(doc), nil
	case mediatype.Flash:
		movie, err := flash.Read(doc.Content)
		if err != nil {
			page.Caveats = []crawl.Caveat{{Kind: crawl.Other, Detail: "not read for names of files: " + err.Error()}}
		}
		for _, address := range movie.Links {
			if strings.ContainsAny(address, "./") && !strings.HasSuffix(address, ".swf") {
				page.Links = append(page.Links, crawl.Link{URL: address, Role: crawl.Linked, PerPage: true})
			}
		}
		text, page.Counted = movie.Text, movie.Counted
	}
	for _, name := range rewrite.Names(text) {
		if address, ok := weburl.Resolve(doc.URL, name); ok {
			page.Links = append(page.Links,
				crawl.Link{URL: name, Role: crawl.Guess, PerPage: true}, crawl.Link{URL: address, Role: crawl.Guess})
		}
	}
	return page, nil
}

// constantSizes has the size of each kind of constant in a class file, but for text.
var constantSizes = map[byte]int{3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 18: 4}

// readClass returns the other classes, and the pictures and sounds, that a class of an applet names.
func readClass(doc crawl.Document) *crawl.Page {
	const textKind, classKind, header = 1, 7, 10
	texts, classes := map[int]string{}, []int{}
	var all []byte
	pool := doc.Content[min(header, len(doc.Content)):]
	for n := 1; len(pool) >= 3 && (pool[0] == textKind || constantSizes[pool[0]] > 0); n++ {
		kind, value := pool[0], int(binary.BigEndian.Uint16(pool[1:]))
		size := constantSizes[kind]
		switch {
		case kind == textKind:
			size = 2 + value
			texts[n] = string(pool[3:min(1+size, len(pool))])
			all = append(append(all, texts[n]...), '\n')
		case kind == classKind:
			classes = append(classes, value)
		case size == 8: // it takes two places
			n++
		}
		pool = pool[min(1+size, len(pool)):]
	}
	names, top := rewrite.Names(all), doc.URL
	for _, n := range classes {
		name := texts[n]
		if folder, isOwn := strings.CutSuffix(doc.URL, "/"+name+".class"); isOwn { // its package is a folder
			top = folder + "/"
		}
		if !strings.HasPrefix(name, "java") && !strings.HasPrefix(name, "[") {
			names = append(names, name+".class")
		}
	}
	page := &crawl.Page{URL: doc.URL}
	for _, name := range names {
		if address, ok := weburl.Resolve(top, name); ok {
			page.Links = append(page.Links, crawl.Link{URL: address, Role: crawl.Guess})
		}
	}
	return page
}
