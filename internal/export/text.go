package export

import (
	"context"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/plaintext"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/rewrite"
)

// Text writes each page as plain text in UTF-8, followed by the text of its frames.
func (e *Exporter) Text(ctx context.Context, output string) error {
	return e.eachPage(ctx, output, ".txt", func(ctx context.Context, p store.Page, file string) ([]Problem, error) {
		entry, err := e.Store.Entry(ctx, p.Key)
		if err != nil {
			return nil, err
		}
		texts, err := e.textsOf(ctx, entry, map[string]bool{})
		if err != nil {
			return nil, err
		}
		texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
		return nil, atomicfile.WriteBytes(file, []byte(strings.Join(texts, "\n\n")+"\n"))
	})
}

func (e *Exporter) textsOf(ctx context.Context, entry crawl.Entry, seen map[string]bool) ([]string, error) {
	good := entry.Response.Good()
	if good == nil || !mediatype.IsPage(good.Type) || seen[entry.Key] {
		return nil, nil
	}
	seen[entry.Key] = true
	body, contentType, err := e.shown(ctx, entry)
	if err != nil {
		return nil, err
	}
	texts := []string{strings.Trim(plaintext.Of(body, contentType), "\n")}
	for _, ref := range rewrite.Parse(body, rewrite.Source{URL: good.URL, ContentType: contentType}).Refs {
		if ref.Kind == rewrite.Frame {
			frame, err := e.follow(ctx, ref.URL)
			if err != nil {
				return nil, err
			}
			inner, err := e.textsOf(ctx, frame, seen)
			if err != nil {
				return nil, err
			}
			texts = append(texts, inner...)
		}
	}
	return texts, nil
}
