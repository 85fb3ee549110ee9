package export

import (
	"cmp"
	"context"
	"io"
	"path"
	"path/filepath"
	"strings"

	markdown "github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/layout"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/plaintext"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/rewrite"
)

// Markdown writes each page with its headings, lists, tables and links. A folder gets the pictures too.
func (e *Exporter) Markdown(ctx context.Context, output string) error {
	return e.eachPage(ctx, output, ".md", func(ctx context.Context, p store.Page, file string) ([]Problem, error) {
		return nil, e.writeTexts(ctx, p, file, func(body []byte, source rewrite.Source) (_ string, err error) {
			plan := rewrite.Plan{Detach: true, NoScripts: true, Map: func(ref rewrite.Ref) string {
				var failure error
				text := ref.URL
				if ref.Kind == rewrite.Link {
					text, failure = e.link(ctx, p, ref.URL)
				} else if e.Page == "" && ref.In != rewrite.InStyle {
					text, failure = e.savePicture(ctx, p, file, ref.URL)
				}
				err = cmp.Or(err, failure)
				return text
			}}
			text, failure := markdownOf(rewrite.Parse(body, source).Rewrite(plan), source.ContentType)
			return text, cmp.Or(err, failure)
		})
	})
}

func markdownOf(page []byte, contentType string) (string, error) {
	root, err := plaintext.Shown(page, contentType)
	if err != nil {
		return "", pageError{err}
	}
	tables := table.NewTablePlugin(table.WithHeaderPromotion(true),
		table.WithNewlineBehavior(table.NewlineBehaviorPreserve))
	common := commonmark.NewCommonmarkPlugin(
		commonmark.WithLinkEmptyHrefBehavior(commonmark.LinkBehaviorSkip),
		commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip),
	)
	plugins := markdown.WithPlugins(base.NewBasePlugin(), common, tables)
	text, err := markdown.NewConverter(plugins).ConvertNode(root)
	return string(text), err
}

// savePicture writes a picture into the folder, where the copy has it, and returns the reference from a page's file.
// Anything else keeps its address.
func (e *Exporter) savePicture(ctx context.Context, p store.Page, file, address string) (string, error) {
	entry, err := e.follow(ctx, address)
	good := entry.Response.Good()
	if err != nil || good == nil || !mediatype.IsImage(good.Type) {
		return address, err
	}
	name, err := e.Store.NameOf(entry.Key)
	if err != nil || name == "" {
		return address, err
	}
	body, err := e.Store.Open(ctx, good.Digest)
	if err != nil {
		return address, err
	}
	defer body.Close()
	name = path.Clean("/" + name)[1:]
	dir := strings.TrimSuffix(filepath.ToSlash(file), e.files[p.Key])
	err = atomicfile.Write(filepath.Join(dir, name), func(w io.Writer) error { return copyUntilDone(ctx, w, body) })
	return layout.Relative(e.files[p.Key], name, nil), err
}
