package export

import (
	"context"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/plaintext"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/rewrite"
)

// Text writes each page as plain text in UTF-8, followed by the text of its frames.
func (e *Exporter) Text(ctx context.Context, output string) error {
	return e.eachPage(ctx, output, ".txt", func(ctx context.Context, p store.Page, file string) ([]Problem, error) {
		texts, err := e.textsOf(ctx, p.URL, map[string]bool{})
		if err != nil {
			return nil, err
		}
		texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
		return nil, atomicfile.WriteBytes(file, []byte(strings.Join(texts, "\n\n")+"\n"))
	})
}

func (e *Exporter) textsOf(ctx context.Context, address string, seen map[string]bool) ([]string, error) {
	entry, err := e.follow(ctx, address)
	good := entry.Response.Good()
	if err != nil || good == nil || !mediatype.IsPage(good.Type) || seen[entry.Key] {
		return nil, err
	}
	seen[entry.Key] = true
	body, contentType, err := e.shown(ctx, entry)
	if err != nil {
		return nil, err
	}
	texts := []string{strings.Trim(plaintext.Of(body, contentType), "\n")}
	for _, ref := range rewrite.Parse(body, rewrite.Source{URL: good.URL, ContentType: contentType}).Refs {
		if ref.Kind == rewrite.Frame {
			inner, err := e.textsOf(ctx, ref.URL, seen)
			if err != nil {
				return nil, err
			}
			texts = append(texts, inner...)
		}
	}
	return texts, nil
}
