package search

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// text returns words that are about as unevenly common as a language's.
func text(random *rand.Zipf, words int) string {
	var out strings.Builder
	for range words {
		for n := random.Uint64() * 7919; ; n /= 26 {
			out.WriteByte(byte('a' + n%26))
			if n < 26 {
				break
			}
		}
		out.WriteByte(' ')
	}
	return out.String()
}

func build(t testing.TB, pages, held int) (files map[string]string, textSize int, index *Index) {
	files = map[string]string{}
	index = NewIndex(func(path string, content []byte) error { files[path] = string(content); return nil })
	defer index.Close()
	index.postings.limit = held
	random := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 200_000)
	for n := range pages {
		page := Page{Link: fmt.Sprintf("wiki/%d.html", n), Title: text(random, 3), Text: text(random, 1000)}
		textSize += len(page.Text)
		if index.Add(page) != nil {
			t.Fatal("adding failed")
		}
	}
	if err := index.Finish(); err != nil {
		t.Fatal(err)
	}
	return files, textSize, index
}

// pagesOf decodes an index into the pages of each term.
func pagesOf(files map[string]string) map[string][]int {
	all := map[string][]int{}
	for path, content := range files {
		if !strings.HasPrefix(path, folder+"t") {
			continue
		}
		for entry := range strings.FieldsSeq(strings.Split(content, `"`)[3]) {
			term, list, _ := strings.Cut(entry, ":")
			for run := range strings.SplitSeq(list, ",") {
				page, n, scale := 0, 0, 1
				for _, digit := range run {
					value := strings.IndexRune(digits, digit)
					n, scale = n+value%32*scale, scale*32
					if value < 32 {
						page, n, scale = page+n/4, 0, 1
						all[term] = append(all[term], page)
					}
				}
			}
		}
	}
	return all
}

func TestSpillingChangesNoResult(t *testing.T) {
	whole, _, _ := build(t, 120, maxHeld)
	spilt, _, index := build(t, 120, 300_000)
	if len(index.postings.runs) < 5 || len(index.manifest.Firsts) < 2 {
		t.Fatalf("%d runs and %d shards prove nothing", len(index.postings.runs), len(index.manifest.Firsts))
	}
	if want, got := pagesOf(whole), pagesOf(spilt); len(want["a"]) != 120 || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Error("the two indexes differ")
	}
}

// BenchmarkIndex reports the index's size against the text's, and the most that a query of two words can load.
func BenchmarkIndex(b *testing.B) {
	for b.Loop() {
		files, textSize, index := build(b, 20_000, maxHeld)
		largest := map[byte]int{}
		for path, content := range files {
			largest[path[len(folder)]] = max(largest[path[len(folder)]], len(content))
		}
		b.ReportMetric(float64(index.Bytes)/float64(textSize), "of-text")
		b.ReportMetric(float64(largest['i']+4*largest['t']+10*largest['p']+20*largest['x'])/1000, "kB/query")
	}
}
