package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"io/fs"
	"iter"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// Live stands, in place of a version's number, for the ledger as it is now.
const Live = -1

// isLive reports whether the rows of a version are the ledger's own.
func (s *Store) isLive(number int) (bool, error) {
	head, err := s.Head()
	return number == Live || number > 0 && number == head.Number && head.UnderWay == "", err
}

// EntriesAt is [Store.Entries] for a version.
func (s *Store) EntriesAt(number int) iter.Seq2[crawl.Entry, error] {
	return func(yield func(crawl.Entry, error) bool) {
		isLive, err := s.isLive(number)
		switch {
		case err != nil:
			yield(crawl.Entry{}, err)
		case isLive:
			s.Entries()(yield)
		default:
			s.frozenEntries(number)(yield)
		}
	}
}

func (s *Store) frozenEntries(number int) iter.Seq2[crawl.Entry, error] {
	return decodeRows(func(yield func([]Row, error) bool) {
		for block, err := range s.frozenRows(number, "entries") {
			rows := make([]Row, len(block))
			for i, cells := range block {
				rows[i] = Row{Key: string(cells[0]), Response: cells[1], Visit: cells[2], Rendering: cells[3]}
			}
			if !yield(rows, err) {
				return
			}
		}
	})
}

// SettingAt is [Store.Setting] for a version.
func (s *Store) SettingAt(number int, name string, value any) error {
	isLive, err := s.isLive(number)
	if err != nil {
		return err
	}
	if isLive {
		return s.Setting(name, value)
	}
	for row, err := range oneByOne(s.frozenRows(number, "settings")) {
		if err != nil {
			return err
		}
		if string(row[0]) == name {
			return json.Unmarshal(row[1], value)
		}
	}
	return nil
}

// A Pair is what two versions have under one key. An entry that one of them lacks has only the key.
type Pair struct{ Before, Now crawl.Entry }

// Change says how the copy's file for the key differs between the two, or is "" if it does not.
func (p Pair) Change() crawl.Change {
	before, now := p.Before.Kept(), p.Now.Kept()
	switch {
	case before == nil && now == nil:
		return ""
	case before == nil:
		return crawl.New
	case now == nil:
		return crawl.Gone
	case before.Digest != now.Digest:
		return crawl.Changed
	}
	return ""
}

// Pairs yields every key that either of two versions has, in order.
func (s *Store) Pairs(from, to int) iter.Seq2[Pair, error] {
	return func(yield func(Pair, error) bool) {
		nextBefore, stopBefore := iter.Pull2(s.EntriesAt(from))
		defer stopBefore()
		nextNow, stopNow := iter.Pull2(s.EntriesAt(to))
		defer stopNow()

		before, beforeErr, hasBefore := nextBefore()
		now, nowErr, hasNow := nextNow()
		for hasBefore || hasNow {
			if err := errors.Join(beforeErr, nowErr); err != nil {
				yield(Pair{}, err)
				return
			}
			key := now.Key
			if !hasNow || hasBefore && before.Key < now.Key {
				key = before.Key
			}
			pair := Pair{Before: crawl.Entry{Key: key}, Now: crawl.Entry{Key: key}}
			if hasBefore && before.Key == key {
				pair.Before = before
				before, beforeErr, hasBefore = nextBefore()
			}
			if hasNow && now.Key == key {
				pair.Now = now
				now, nowErr, hasNow = nextNow()
			}
			if !yield(pair, nil) {
				return
			}
		}
	}
}

// countChanges returns a Version with only its counts. A first version is not counted, since all of it is new.
func (s *Store) countChanges(from, to int) (v Version, err error) {
	if from == 0 {
		return v, nil
	}
	for pair, err := range s.Pairs(from, to) {
		if err != nil {
			return v, err
		}
		switch pair.Change() {
		case crawl.New:
			v.New++
		case crawl.Changed:
			v.Changed++
		case crawl.Gone:
			v.Gone++
		}
	}
	return v, nil
}

// keepBodiesOf keeps the bodies of a frozen version from being swept.
func (s *Store) keepBodiesOf(number int) error {
	if number == 0 {
		return nil
	}
	for entry, err := range s.frozenEntries(number) {
		if err != nil {
			return err
		}
		for _, digest := range bodiesOf(entry) {
			if err := s.write("INSERT OR IGNORE INTO kept_bodies SELECT ?1 WHERE ?1 != ''", digest); err != nil {
				return err
			}
		}
	}
	return nil
}

// bodiesOf returns the digests that an entry refers to. The query liveBodies gives the same for the whole ledger.
func bodiesOf(entry crawl.Entry) (digests []string) {
	if good := entry.Response.Good(); good != nil {
		digests = append(digests, good.Digest)
	}
	if r := entry.Rendering; r != nil {
		digests = append(digests, r.DOM, r.Look, r.Graph)
	}
	return digests
}

const liveBodies = `SELECT value FROM entries, json_each(json_array(response ->> 'digest', response ->>
	'$.former.digest',
	rendering ->> 'dom', rendering ->> 'look', rendering ->> 'graph')) WHERE value IS NOT NULL`

// SizeOfHistory returns about how many bytes it takes to keep the versions other than the current one.
func (s *Store) SizeOfHistory() (size int64, err error) {
	err = s.read("SELECT coalesce(sum(length(content)), 0) FROM frozen", nil, func(rows *sql.Rows) error {
		return rows.Scan(&size)
	})
	if err != nil || size == 0 {
		return 0, err
	}
	const query = `SELECT digest, length(content) FROM kept_bodies LEFT JOIN bodies USING (digest)
		WHERE digest NOT IN (` + liveBodies + `)`
	err = s.read(query, nil, func(rows *sql.Rows) error {
		var digest string
		var inline sql.NullInt64
		if err := rows.Scan(&digest, &inline); err != nil || inline.Valid {
			size += inline.Int64
			return err
		}
		info, err := s.root.Stat(bodyPath(digest))
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		size += info.Size()
		return nil
	})
	return size, err
}
