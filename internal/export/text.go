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
		return nil, e.writeTexts(ctx, p, file, func(body []byte, source rewrite.Source) (string, error) {
			return plaintext.Of(body, source.ContentType), nil
		})
	})
}

// A textMaker turns one document into text.
type textMaker func(body []byte, source rewrite.Source) (string, error)

func (e *Exporter) writeTexts(ctx context.Context, p store.Page, file string, textOf textMaker) error {
	entry, err := e.Store.Entry(ctx, p.Key)
	if err != nil {
		return err
	}
	texts, err := e.textsOf(ctx, entry, textOf, map[string]bool{})
	if err != nil {
		return err
	}
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	return atomicfile.WriteBytes(file, []byte(strings.Join(texts, "\n\n")+"\n"))
}

func (e *Exporter) textsOf(
	ctx context.Context, entry crawl.Entry, textOf textMaker, seen map[string]bool,
) ([]string, error) {
	good := entry.Response.Good()
	if good == nil || !mediatype.IsPage(good.Type) || seen[entry.Key] {
		return nil, nil
	}
	seen[entry.Key] = true
	body, contentType, err := e.shown(ctx, entry)
	if err != nil {
		return nil, err
	}
	source := rewrite.Source{URL: good.URL, ContentType: contentType}
	text, err := textOf(body, source)
	if err != nil {
		return nil, err
	}
	texts := []string{strings.Trim(text, "\n")}
	for _, ref := range rewrite.Parse(body, source).Refs {
		if ref.Kind == rewrite.Frame {
			frame, err := e.follow(ctx, ref.URL)
			if err != nil {
				return nil, err
			}
			inner, err := e.textsOf(ctx, frame, textOf, seen)
			if err != nil {
				return nil, err
			}
			texts = append(texts, inner...)
		}
	}
	return texts, nil
}
