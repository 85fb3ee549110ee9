package fallback

import (
	"bytes"
	"compress/gzip"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// maxSitemapSize is the sitemap protocol's own limit, after decompression.
const maxSitemapSize = 50 << 20

// readSitemap reads a sitemap, an index of sitemaps or a plain list, gzipped or not.
func readSitemap(doc crawl.Document) (*crawl.Page, error) {
	content := doc.Content
	if zipped, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
		if content, err = io.ReadAll(io.LimitReader(zipped, maxSitemapSize)); err != nil {
			return nil, fmt.Errorf("unpacking the sitemap: %w", err)
		}
	}
	page := &crawl.Page{URL: doc.URL}
	add := func(addresses []string, role crawl.Role) {
		for _, text := range addresses {
			if address, ok := weburl.Parse(text); ok {
				page.Links = append(page.Links, crawl.Link{URL: address, Role: role})
			}
		}
	}
	if !bytes.Contains(content, []byte("<")) {
		add(strings.Fields(strings.TrimPrefix(string(content), "\ufeff")), crawl.Linked)
		return page, nil
	}
	var sitemap struct {
		Pages    []string `xml:"url>loc"`
		Sitemaps []string `xml:"sitemap>loc"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(content))
	decoder.Strict, decoder.CharsetReader = false, charset.NewReaderLabel
	err := decoder.Decode(&sitemap)
	add(sitemap.Pages, crawl.Linked)
	add(sitemap.Sitemaps, crawl.Sitemap)
	if err != nil && len(page.Links) == 0 && !mediatype.IsPage(doc.Type) {
		return nil, fmt.Errorf("reading the sitemap: %w", err)
	}
	return page, nil
}
