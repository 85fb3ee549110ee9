package session

import (
	"cmp"
	"context"
	"io"

	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/secret"
	"github.com/sitekeep/sitekeep/internal/store"
)

// hideInStore replaces the secrets in every text that is stored, and leaves no trace of the texts as they were.
func hideInStore(ctx context.Context, s *store.Store, secrets *secret.Set) error {
	h := bodyHider{ctx: ctx, store: s, secrets: secrets, digests: map[string]string{"": ""}, sizes: map[string]int64{}}
	var keys []string
	for entry, err := range s.Entries() {
		if err != nil {
			return err
		}
		if good := entry.Response.Good(); good != nil && mediatype.IsText(good.Type) {
			keys = append(keys, entry.Key)
			h.hide(good.Digest)
		}
	}
	for _, key := range keys {
		if err := h.hideEntry(key); err != nil {
			return err
		}
	}
	if len(h.sizes) == 0 {
		return nil
	}
	return cmp.Or(s.Sweep(), s.Compact())
}

type bodyHider struct {
	ctx     context.Context
	store   *store.Store
	secrets *secret.Set
	digests map[string]string // of each body with stand-ins, by that of the body as it was
	sizes   map[string]int64  // of the new bodies
	err     error
}

// hide returns the digest of a body with stand-ins.
func (h *bodyHider) hide(digest string) string {
	if known, isDone := h.digests[digest]; isDone {
		return known
	}
	h.digests[digest] = digest
	if !h.store.Intact(h.ctx, digest) { // the next run fetches it again
		return digest
	}
	h.err = cmp.Or(h.err, h.replace(digest))
	return h.digests[digest]
}

// replace stores a body again with stand-ins, if it has a secret. Most have none, so a first reading writes nothing.
func (h *bodyHider) replace(digest string) error {
	hasSecret, err := h.copyHidden(io.Discard, digest)
	if err != nil || !hasSecret {
		return err
	}
	spool := h.store.Spool("")
	defer spool.Close()
	if _, err := h.copyHidden(spool, digest); err != nil {
		return err
	}
	hidden, size, err := spool.Commit(h.ctx)
	if err != nil {
		return err
	}
	h.digests[digest], h.sizes[hidden] = hidden, size
	return nil
}

func (h *bodyHider) copyHidden(to io.Writer, digest string) (changed bool, err error) {
	body, err := h.store.Open(h.ctx, digest)
	if err != nil {
		return false, err
	}
	defer body.Close()
	return h.secrets.HideStream(to, body)
}

func (h *bodyHider) hideEntry(key string) error {
	entry, err := h.store.Entry(h.ctx, key)
	if err != nil {
		return err
	}
	good := entry.Response.Good()
	if digest := h.hide(good.Digest); digest != good.Digest {
		good.Digest, good.Size, good.GaveToken = digest, h.sizes[digest], true
		h.secrets.HideResponse(good)
		err = h.store.PutResponse(h.ctx, key, entry.Response)
	}
	if r := entry.Rendering; r != nil {
		r.Source = h.hide(r.Source)
		r.DOM = h.hide(r.DOM)
		r.Look = h.hide(r.Look)
		r.Graph = h.hide(r.Graph)
		for i, link := range r.Links {
			r.Links[i].Digest = cmp.Or(h.digests[link.Digest], link.Digest)
		}
		err = cmp.Or(err, h.store.PutRendering(h.ctx, key, r))
	}
	return cmp.Or(h.err, err)
}
