package store

import (
	"context"
	"database/sql"
	"net/http"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/match"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Fetch implements [crawl.Fetcher] with the stored answers, so that a browser can show the site as it was captured.
func (s *Store) Fetch(ctx context.Context, req crawl.Request) (*crawl.Response, error) {
	key, err := s.Nearest(req)
	if err != nil {
		return nil, err
	}
	entry, err := s.Entry(ctx, key)
	switch {
	case err != nil:
		return nil, err
	case entry.Response == nil:
		return nil, &crawl.Failure{Outcome: crawl.LeftOut, Reason: "it was not captured"}
	case entry.Response.Good() != nil:
		return entry.Response.Good(), nil
	case entry.Response.Location != "" && entry.Response.Failure != nil: // it redirected before it failed
		return &crawl.Response{
			URL:      entry.Response.URL,
			Status:   http.StatusFound,
			Location: entry.Response.Location,
		}, nil
	}
	return entry.Response, nil
}

// maxCandidates bounds the stored requests with one path that a new one is compared with.
const maxCandidates = 5000

// Nearest returns the key of the stored request that may answer a request, by the policy of package match.
// If there is none, it returns the request's own key.
func (s *Store) Nearest(req crawl.Request) (string, error) {
	text := req.Key()
	if entry, err := s.Entry(context.Background(), text); err != nil || entry.Response != nil {
		return text, err
	}
	key := weburl.ParseRequestKey(text)
	// The place itself with any method, and with any query.
	const query = `SELECT key, response FROM entries WHERE response IS NOT NULL AND
		(key >= ?1 AND key < ?1 || '!' OR key >= ?1 || '?' AND key < ?1 || '@') ORDER BY key LIMIT ?2`
	var keys []string
	var candidates []match.Candidate
	err := s.read(query, []any{key.Place(), maxCandidates}, func(rows *sql.Rows) error {
		var row Row
		if err := rows.Scan(&row.Key, &row.Response); err != nil {
			return err
		}
		entry, err := row.Decode()
		if other, r := weburl.ParseRequestKey(row.Key), entry.Response; err == nil && other.Method == key.Method {
			fields := match.FieldsOf(other, r.RequestBody)
			keys = append(keys, row.Key)
			candidate := match.Candidate{Fields: fields, Content: r.ContentID(), Nonces: fields.Nonces(r.Time)}
			candidates = append(candidates, candidate)
		}
		return err
	})
	fields := match.FieldsOf(key, req.Body)
	if i := match.Nearest(fields, candidates, match.AskingOf(key, fields)); i >= 0 {
		text = keys[i]
	}
	return text, err
}
