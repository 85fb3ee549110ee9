package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"runtime"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/parallel"
)

// metTasks holds the least depth at which this pass has met each task. It is not
// stored: a later pass walks from the start addresses again, through the stored answers.
type metTasks map[[12]byte]int32

// Row is an entry as it is stored, each part as JSON or nil.
type Row struct {
	Key                        string
	Response, Visit, Rendering []byte
}

// Decode returns the entry.
func (r Row) Decode() (crawl.Entry, error) {
	entry := crawl.Entry{Key: r.Key}
	err := errors.Join(
		decode(r.Response, &entry.Response),
		decode(r.Visit, &entry.Visit),
		decode(r.Rendering, &entry.Rendering),
	)
	if err != nil {
		return entry, fmt.Errorf("the ledger's record of %s is damaged: %w", r.Key, err)
	}
	return entry, nil
}

func decode(text []byte, value any) error {
	if text == nil {
		return nil
	}
	return jsonv2.Unmarshal(text, value) // it takes half the time, and a run reads the ledger several times
}

// Encode returns a part of an entry as it is stored.
func Encode(part any) string {
	text, _ := json.Marshal(part) // the parts hold nothing that JSON cannot
	return string(text)
}

// Entry implements [crawl.Ledger].
func (s *Store) Entry(_ context.Context, key string) (crawl.Entry, error) {
	row := Row{Key: key}
	const query = "SELECT response, visit, rendering FROM entries WHERE key = ?"
	err := s.read(query, []any{key}, func(rows *sql.Rows) error {
		return rows.Scan(&row.Response, &row.Visit, &row.Rendering)
	})
	if err != nil {
		return crawl.Entry{}, err
	}
	return row.Decode()
}

// PutResponse implements [crawl.Ledger].
func (s *Store) PutResponse(_ context.Context, key string, response *crawl.Response) error {
	const upsert = "INSERT INTO entries (key, response) VALUES (?, ?) " +
		"ON CONFLICT DO UPDATE SET response = excluded.response"
	return s.write(upsert, key, Encode(response))
}

// PutRendering implements [crawl.Ledger].
func (s *Store) PutRendering(_ context.Context, key string, rendering *crawl.Rendering) error {
	const upsert = "INSERT INTO entries (key, rendering) VALUES (?, ?) " +
		"ON CONFLICT DO UPDATE SET rendering = excluded.rendering"
	return s.write(upsert, key, Encode(rendering))
}

// Record implements [crawl.Ledger].
func (s *Store) Record(_ context.Context, visit *crawl.Visit, found []crawl.Task) ([]crawl.Task, error) {
	ids := make([][12]byte, len(found))
	for i, task := range found {
		sum := sha256.Sum256([]byte(task.Identity()))
		ids[i] = [12]byte(sum[:])
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if visit != nil {
		if err := s.merge(visit); err != nil {
			return nil, err
		}
	}
	var fresh []crawl.Task
	for i, task := range found {
		if depth, met := s.met[ids[i]]; !met || int32(task.Depth) < depth {
			s.met[ids[i]] = int32(task.Depth)
			fresh = append(fresh, task)
		}
	}
	return fresh, nil
}

func (s *Store) merge(visit *crawl.Visit) error {
	var text []byte
	var before *crawl.Visit
	const query = "SELECT visit FROM entries WHERE key = ?"
	err := s.scan(query, []any{visit.Key}, func(rows *sql.Rows) error { return rows.Scan(&text) })
	if err := errors.Join(err, decode(text, &before)); err != nil {
		return err
	}
	const upsert = "INSERT INTO entries (key, visit) VALUES (?, ?) ON CONFLICT DO UPDATE SET visit = excluded.visit"
	return s.exec(upsert, visit.Key, Encode(visit.Merge(before)))
}

// BeginPass forgets which tasks have been met, so that the crawl can walk from the start addresses again.
func (s *Store) BeginPass() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.met)
}

// PutEntry replaces all that is known about a key.
func (s *Store) PutEntry(entry crawl.Entry) error {
	const replace = "INSERT OR REPLACE INTO entries VALUES (?, nullif(?, 'null'), nullif(?, 'null'), nullif(?, 'null'))"
	return s.write(replace, entry.Key, Encode(entry.Response), Encode(entry.Visit), Encode(entry.Rendering))
}

// Entries yields every entry in the order of its key. The store may be used, and changed, meanwhile.
func (s *Store) Entries() iter.Seq2[crawl.Entry, error] { return s.entriesWhere("TRUE") }

// RenderedEntries is [Store.Entries] for only those that have a rendering.
func (s *Store) RenderedEntries() iter.Seq2[crawl.Entry, error] {
	return s.entriesWhere("rendering IS NOT NULL")
}

func (s *Store) entriesWhere(condition string) iter.Seq2[crawl.Entry, error] {
	query := "SELECT key, response, visit, rendering FROM entries WHERE key > ? AND " + condition +
		" ORDER BY key LIMIT 256"
	scan := func(rows *sql.Rows) (r Row, err error) {
		err = rows.Scan(&r.Key, &r.Response, &r.Visit, &r.Rendering)
		return r, err
	}
	return decodeRows(batches(s, query, scan, func(r Row) string { return r.Key }))
}

// decodeRows decodes each batch on every core, since that is most of the work of reading a ledger.
func decodeRows(batches iter.Seq2[[]Row, error]) iter.Seq2[crawl.Entry, error] {
	return oneByOne(func(yield func([]crawl.Entry, error) bool) {
		for rows, err := range batches {
			entries := make([]crawl.Entry, len(rows))
			decodeRow := func(_ context.Context, i int) (err error) {
				entries[i], err = rows[i].Decode()
				return err
			}
			if err == nil {
				err = parallel.Each(context.Background(), runtime.NumCPU(), parallel.Range(len(rows)), decodeRow)
			}
			if !yield(entries, err) {
				return
			}
		}
	})
}

// Prune takes an entry out of the copy. One that the given pass visited keeps its
// record of that, such as a redirect or a 404. Its bodies stay until [Store.Sweep].
func (s *Store) Prune(ctx context.Context, key string, pass int) error {
	entry, err := s.Entry(ctx, key)
	if err != nil {
		return err
	}
	if entry.Visit == nil || entry.Visit.Pass != pass || entry.Response == nil {
		return s.write("DELETE FROM entries WHERE key = ?", key)
	}
	entry.Visit.Kept = entry.Visit.Outcome == crawl.Redirected
	entry.Response.Former = nil
	if entry.Response.Failure != nil {
		entry.Response.Location = ""
	}
	const update = "UPDATE entries SET response = ?, visit = ?, rendering = NULL WHERE key = ?"
	return s.write(update, Encode(entry.Response), Encode(entry.Visit), key)
}
