package judge

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/store"
)

// Harm says in what way an answer is worse than the good one that it would replace.
type Harm string

// The harms, each as the end of the sentence "The site now gives …".
const (
	SignInForm  Harm = "a sign-in form"
	Refusal     Harm = "a refusal"
	Notice      Harm = "a notice"
	Emptied     Harm = "next to nothing"
	WrongType   Harm = "another type of file"
	EmptiesPage Harm = "data with which its page shows next to nothing"
	SameForAll  Harm = "the same answer as for other addresses"
)

// A replacement is a good answer, and the other one that its address now gives.
type replacement struct {
	before crawl.Entry
	// now is the entry at the end of any redirects.
	now crawl.Entry
	// neighbours are pages near it in the order of the keys, as they were. What most of them have is the template.
	neighbours []*neighbour
}

// A neighbour is read once, and only if a page near it has changed.
type neighbour struct {
	key     string
	content func() (content, error)
}

func newNeighbour(ctx context.Context, s *store.Store, entry crawl.Entry) *neighbour {
	return &neighbour{entry.Key, sync.OnceValues(func() (content, error) { return readContent(ctx, s, entry) })}
}

// A judgement is what one replacement shows by itself.
type judgement struct {
	harm       Harm
	said, says string
	// isSuspect says that the answer would be harmful if other addresses gave it too.
	isSuspect bool
	// added are the lines that a page has gained. For another file, they are its digest.
	added []line
	// was tells the good answer from others. Two addresses that had the same may well get the same again.
	was phrase
	// keptNothing says that all of the page's own text has gone.
	keptNothing bool
}

func (r replacement) judge(ctx context.Context, s *store.Store) (judgement, error) {
	before, now := r.before.Kept(), r.now.Response
	if now.Status == http.StatusUnauthorized || now.Status == http.StatusForbidden {
		return judgement{harm: Refusal, says: now.Failure.Reason}, nil
	}
	if mediatype.IsPage(before.Type) && now.Size <= maxRead &&
		(mediatype.IsPage(now.Type) || mediatype.IsText(now.Type)) {
		return r.judgePage(ctx, s)
	}
	var files [2]file
	for i, response := range []*crawl.Response{before, now} {
		start, err := readBody(ctx, s, response.Digest)
		if err != nil {
			return judgement{}, err
		}
		files[i] = file{response, start}
	}
	j := judgement{
		harm:      harmToFile(files[0], files[1]),
		isSuspect: !files[1].isText(), // many lists may be empty, but many pictures are never the same
		added:     []line{{text: now.Digest, isAddress: true}},
		was:       hash(before.Digest),
	}
	if j.harm != "" {
		j.said, j.says = quote(files[0].lines()), quote(files[1].lines())
	}
	return j, nil
}

func (r replacement) judgePage(ctx context.Context, s *store.Store) (judgement, error) {
	before, err := readContent(ctx, s, r.before)
	if err != nil {
		return judgement{}, err
	}
	now, err := readContent(ctx, s, r.now)
	if err != nil {
		return judgement{}, err
	}
	if slices.Equal(before.lines, now.lines) {
		return judgement{}, nil
	}
	var neighbours []content
	for _, n := range r.neighbours {
		if n.key == r.before.Key {
			continue
		}
		c, err := n.content()
		if err != nil {
			return judgement{}, err
		}
		neighbours = append(neighbours, c)
	}
	c := comparePages(before, now, neighbours)
	// A page that was taken down may well redirect to a list or to the home page. It has gone, and is not replaced.
	if r.now.Key != r.before.Key && r.now.Response.Change != crawl.New && !now.asksPassword {
		return judgement{}, nil
	}
	return judgement{
		harm:        c.harm(),
		said:        quote(c.own),
		says:        quote(c.added),
		isSuspect:   c.lostMost(),
		added:       c.added[:min(len(c.added), longestNotice)],
		was:         gistOf(c.own, r.before.Key),
		keptNothing: c.lost == c.had,
	}, nil
}
