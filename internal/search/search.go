// Package search makes a copy's full-text index, and the page that searches it.
//
// On file:// a page can read other files only as scripts, so the index is scripts: runs of terms in
// order, each with the pages that have it, batches of titles, and the texts in parts.
// A query loads only the few that it needs.
package search

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/terms"
)

const (
	folder = layout.Offline + "/search/"

	bytesPerShard = 32_000
	pagesPerBatch = 25
	// A text is stored in parts of about this size, so that a snippet loads one part of a long page and not all of it.
	bytesPerPart = 8_000
	// partMark joins a term to the part in which a page first has it, as in "lock!3". It sorts before all letters.
	partMark = "!"

	titleLevel = 3
)

// A Page is one that can be found.
type Page struct {
	// Link leads to it from the top of the copy.
	Link        string
	Title, Text string
	// Tier ranks it after all pages of earlier tiers, which must be added before it.
	Tier Tier
}

// A Tier is a group of results.
type Tier int

// The tiers, in their order.
const (
	Articles Tier = iota
	// Queries have a query in their address, and no link gives them a title.
	Queries
	// Views show an article again, as its edit form and its history do.
	Views
)

// A listing is what a result shows. Each part of the text is given by its file's number and its place in that file.
type listing struct {
	Link  string   `json:"link"`
	Title string   `json:"title"`
	Parts [][2]int `json:"parts"`
}

// An Index takes pages, and gives its files to a function. Its memory does not grow with the site.
type Index struct {
	put                 func(path string, content []byte) error
	postings            postings
	batch               []listing
	texts               []string // of the file that is being filled
	textSize, textFiles int
	manifest            manifest
	// Bytes is the size of the files so far.
	Bytes int64
}

// manifest is what the search page knows before it has loaded anything.
type manifest struct {
	Pages int `json:"pages"`
	// Ends has, for each tier but the last, the number of pages up to its end.
	Ends  [Views]int `json:"ends"`
	Batch int        `json:"batch"`
	// Firsts has the first term of each shard.
	Firsts []string `json:"firsts"`
}

// NewIndex returns an empty index, which must be closed.
func NewIndex(put func(path string, content []byte) error) *Index {
	return &Index{
		put: put, postings: postings{lists: map[string]*list{}, limit: maxHeld},
		manifest: manifest{Batch: pagesPerBatch, Firsts: []string{}},
	}
}

// Pages returns how many have been added.
func (x *Index) Pages() int { return x.manifest.Pages }

// Add takes the next page. Among pages that match equally, the earlier ranks first.
func (x *Index) Add(page Page) error {
	counts := map[string]int{}
	for term := range terms.Of(page.Text) {
		counts[term]++
	}
	for term, count := range counts {
		counts[term] = min(count/2, 1) + min(count/6, 1)
	}
	for term := range terms.Of(page.Title) {
		counts[term] = titleLevel
	}
	for term, level := range counts {
		x.postings.add(term, x.manifest.Pages, level)
	}
	parts, err := x.addText(page.Text)
	if err != nil {
		return err
	}
	x.manifest.Pages++
	for tier := page.Tier; tier < Views; tier++ {
		x.manifest.Ends[tier] = x.manifest.Pages
	}
	x.batch = append(x.batch, listing{page.Link, page.Title, parts})
	if len(x.batch) == pagesPerBatch {
		if err := x.writeBatch(); err != nil {
			return err
		}
	}
	return x.postings.spill(x.postings.limit)
}

// addText stores the next page's text, notes in which part each term first stands, and returns the parts' places.
func (x *Index) addText(text string) ([][2]int, error) {
	places := [][2]int{}
	met := map[string]bool{}
	for text != "" {
		part := firstPart(text)
		text = text[len(part):]
		for term := range terms.Of(part) {
			if !met[term] && len(places) > 0 {
				x.postings.add(fmt.Sprint(term, partMark, len(places)), x.manifest.Pages, 0)
			}
			met[term] = true
		}
		if x.textSize+len(part) > bytesPerShard {
			if err := x.writeTexts(); err != nil {
				return nil, err
			}
		}
		places = append(places, [2]int{x.textFiles, len(x.texts)})
		x.texts = append(x.texts, part)
		x.textSize += len(part)
	}
	return places, nil
}

// firstPart ends at a space, or between two letters in a language that has no spaces.
func firstPart(text string) string {
	if len(text) <= bytesPerPart {
		return text
	}
	if space := strings.LastIndexByte(text[:bytesPerPart], ' '); space > bytesPerPart/2 {
		return text[:space+1]
	}
	end := bytesPerPart
	for end > bytesPerPart-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

func (x *Index) writeTexts() error {
	if x.texts == nil {
		return nil
	}
	err := x.write(fmt.Sprint("x", x.textFiles), x.texts)
	x.texts, x.textSize = nil, 0
	x.textFiles++
	return err
}

func (x *Index) writeBatch() error {
	batch := x.batch
	x.batch = nil
	if batch == nil {
		return nil
	}
	return x.write(fmt.Sprint("p", (x.manifest.Pages-1)/pagesPerBatch), batch)
}

func (x *Index) write(name string, content any) error {
	encoded, _ := json.Marshal(content)
	script := slices.Concat([]byte(`arrived("`+name+`",`), encoded, []byte(")\n"))
	x.Bytes += int64(len(script))
	return x.put(folder+name+".js", script)
}

// Finish writes the rest of the index.
func (x *Index) Finish() error {
	var (
		shard   strings.Builder
		failure error
	)
	flush := func() error {
		defer shard.Reset()
		return x.write(fmt.Sprint("t", len(x.manifest.Firsts)-1), shard.String())
	}
	for term, list := range x.postings.merged(&failure) {
		isPart := strings.Contains(term, partMark) // it stays in the shard of its term
		if !isPart && shard.Len() > 0 && shard.Len()+len(list) > bytesPerShard {
			if err := flush(); err != nil {
				return err
			}
		}
		if shard.Len() == 0 {
			x.manifest.Firsts = append(x.manifest.Firsts, term)
		}
		shard.WriteString(term + ":" + list + " ")
	}
	if failure == nil && shard.Len() > 0 {
		failure = flush()
	}
	if failure == nil {
		failure = x.writeBatch()
	}
	if failure == nil {
		failure = x.writeTexts()
	}
	if failure != nil {
		return failure
	}
	return x.write("index", x.manifest)
}

// Close removes its temporary files.
func (x *Index) Close() { x.postings.close() }
