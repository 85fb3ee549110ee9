package imagemap

import (
	"cmp"
	"context"
	"fmt"
	"image"
	_ "image/gif" // for the size of a picture
	_ "image/jpeg"
	_ "image/png"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// maxProbes bounds the requests for one map.
const maxProbes = 400

// Loader adds to another the links of the server-side image maps that it can convert.
type Loader struct {
	crawl.Loader
	// Files are map files, as ReadDir returns them.
	Files map[string][]Area
	// Probe allows asking the server about a map that has no file.
	Probe bool

	mu        sync.Mutex
	converted map[string][]Area
}

// Converted returns the areas of each map that was converted, by its key, with absolute addresses.
func (l *Loader) Converted() map[string][]Area {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.converted, func(_ string, areas []Area) bool { return areas == nil })
	return maps.Clone(l.converted)
}

// Load implements [crawl.Loader].
func (l *Loader) Load(ctx context.Context, doc crawl.Document, fetcher crawl.Fetcher) (*crawl.Page, error) {
	page, err := l.Loader.Load(ctx, doc, fetcher)
	if err != nil {
		return nil, err
	}
	var targets []crawl.Link
	page.Links = slices.DeleteFunc(page.Links, func(link crawl.Link) bool {
		if !link.Role.Has(crawl.ImageMap) {
			return false
		}
		areas := l.areas(ctx, link, doc.URL, fetcher)
		for _, area := range areas {
			targets = append(targets, crawl.Link{URL: area.URL, Role: crawl.Linked})
		}
		return areas != nil
	})
	page.Links = append(page.Links, targets...)
	return page, nil
}

func (l *Loader) areas(ctx context.Context, link crawl.Link, from string, fetcher crawl.Fetcher) []Area {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := weburl.Key(link.URL)
	areas, known := l.converted[key]
	if known {
		return areas
	}
	name := strings.ToLower(weburl.Split(link.URL).Name())
	file := l.Files[name]
	if file == nil {
		file = l.Files[name+".map"]
	}
	for _, area := range file {
		base := link.URL
		if area.base == "referer" {
			base = from
		} else if named, ok := weburl.Resolve(base, area.base); ok && area.base != "map" {
			base = named
		}
		if address, ok := weburl.Resolve(base, area.URL); ok {
			area.URL = address
			areas = append(areas, area)
		}
	}
	if file == nil && l.Probe {
		areas = probe(ctx, link, from, fetcher)
	}
	if l.converted == nil {
		l.converted = map[string][]Area{}
	}
	l.converted[key] = areas
	return areas
}

// probe asks where the middle of each cell of a grid leads, and joins the cells that agree into rectangles.
func probe(ctx context.Context, link crawl.Link, from string, fetcher crawl.Fetcher) []Area {
	size := sizeOf(ctx, link.Picture, from, fetcher)
	if size.Width == 0 || size.Height == 0 {
		return nil
	}
	cell := max(4, int(math.Sqrt(float64(size.Width)*float64(size.Height)/maxProbes)))
	count := func(length int) int { return (length + cell - 1) / cell }
	for count(size.Width)*count(size.Height) > maxProbes {
		cell += 1 + cell/16
	}
	columns := count(size.Width)
	asked, answers := make([]string, columns*count(size.Height)), make([]*crawl.Response, columns*count(size.Height))
	var probes errgroup.Group
	probes.SetLimit(6)
	for i := range asked {
		x, y := min(i%columns*cell+cell/2, size.Width-1), min(i/columns*cell+cell/2, size.Height-1)
		asked[i] = fmt.Sprintf("%s?%d,%d", weburl.WithoutFragment(link.URL), x, y)
		probes.Go(func() error {
			answers[i], _ = fetcher.Fetch(ctx, crawl.Request{URL: asked[i], Role: crawl.Data, From: from})
			return nil
		})
	}
	_ = probes.Wait()
	var areas []Area
	firstWith := map[string]string{} // a server that answers with the page itself is asked for it at one point
	for i, answer := range answers {
		if answer == nil || answer.Failure != nil || answer.Location == "" && answer.Size == 0 {
			continue
		}
		if answer.Location == "" && firstWith[answer.Digest] == "" {
			firstWith[answer.Digest] = asked[i]
		}
		x, y := i%columns*cell, i/columns*cell
		area := Area{
			Shape:  "rect",
			Coords: []int{x, y, x + cell, y + cell},
			URL:    cmp.Or(answer.Location, firstWith[answer.Digest]),
		}
		n := len(areas) - 1
		if n >= 0 && areas[n].URL == area.URL && areas[n].Coords[2] == x && areas[n].Coords[1] == y {
			areas[n].Coords[2] += cell
		} else {
			areas = append(areas, area)
		}
	}
	return areas
}

func sizeOf(ctx context.Context, picture, from string, fetcher crawl.Fetcher) image.Config {
	response, err := fetcher.Fetch(ctx, crawl.Request{URL: picture, Role: crawl.Resource, From: from})
	if err != nil || response.Digest == "" {
		return image.Config{}
	}
	body, err := fetcher.Open(ctx, response.Digest)
	if err != nil {
		return image.Config{}
	}
	defer body.Close()
	size, _, _ := image.DecodeConfig(body)
	return size
}
