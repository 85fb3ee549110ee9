package secret

import (
	"bytes"
	"context"
	"io"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// Loader is a browser whose pages may have been given a token that nothing marked as one, until a script sent it as
// such. It then loads the page again with the stand-in, so that the token is in no key and no rendering.
type Loader struct {
	crawl.Loader
	Secrets *Set
}

// Load implements [crawl.Loader].
func (l Loader) Load(ctx context.Context, doc crawl.Document, fetcher crawl.Fetcher) (*crawl.Page, error) {
	if !l.Secrets.SignedIn() {
		return l.Loader.Load(ctx, doc, fetcher)
	}
	before := l.Secrets.Late()
	watching := watchingFetcher{fetcher, l.Secrets}
	page, err := l.Loader.Load(ctx, doc, watching)
	if err != nil || l.Secrets.Late() == before {
		return page, err
	}
	doc.Content = l.Secrets.HideBody(doc.Content)
	return l.Loader.Load(ctx, doc, watching)
}

type watchingFetcher struct {
	crawl.Fetcher
	secrets *Set
}

func (f watchingFetcher) Fetch(ctx context.Context, req crawl.Request) (*crawl.Response, error) {
	f.secrets.Learn(Exchange{Request: req})
	return f.Fetcher.Fetch(ctx, f.secrets.HideRequest(req))
}

func (f watchingFetcher) Open(ctx context.Context, digest string) (io.ReadCloser, error) {
	body, err := f.Fetcher.Open(ctx, digest)
	if err != nil || f.secrets.Late() == 0 {
		return body, err
	}
	head, err := io.ReadAll(io.LimitReader(body, maxHeld))
	if err != nil {
		_ = body.Close()
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(f.secrets.HideBody(head)), body), body}, nil
}
