package store

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
	"github.com/sitekeep/sitekeep/rewrite"
)

// Earlier releases took any parameter of this form for a session ID, and left it out of their keys.
const oldSessionID = `(s|sid|sess|session|sessid|session_?id)=[0-9a-z-]{26,}`

var (
	isOldSessionID  = regexp.MustCompile(`(?i)^` + oldSessionID + `$`)
	hasOldSessionID = regexp.MustCompile(`(?i)` + oldSessionID)
)

// oldKey returns the key that earlier releases had for one of today's.
func oldKey(key string) string {
	place, query, _ := strings.Cut(key, "?")
	kept := strings.Join(slices.DeleteFunc(strings.Split(query, "&"), isOldSessionID.MatchString), "&")
	if kept == "" {
		return place
	}
	return place + "?" + kept
}

// upgradeKeys gives a table of entries a twin for each address that it mentions and now has another key for, so that
// links still lead to the files that they did.
func (s *Store) upgradeKeys(table string) error {
	query := "SELECT key, response, visit, rendering FROM " + table + " WHERE key > ? ORDER BY key LIMIT 256"
	scan := func(rows *sql.Rows) (r Row, err error) {
		err = rows.Scan(&r.Key, &r.Response, &r.Visit, &r.Rendering)
		return r, err
	}
	for row, err := range oneByOne(batches(s, query, scan, func(r Row) string { return r.Key })) {
		if err != nil {
			return err
		}
		entry, err := row.Decode()
		if err != nil || entry.Visit == nil { // a damaged record is named by whoever needs it
			continue
		}
		addresses, err := s.addressesIn(entry)
		if err != nil {
			return fmt.Errorf("upgrading the links of %s: %w", row.Key, err)
		}
		for _, address := range addresses {
			if err := s.addTwin(table, address, entry.Visit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Store) addTwin(table, address string, from *crawl.Visit) error {
	key := weburl.Key(address)
	if !hasOldSessionID.MatchString(key) || oldKey(key) == key {
		return nil
	}
	task := crawl.Task{Key: key, URL: weburl.WithoutFragment(address), Role: crawl.Linked, Via: from.URL}
	twin := crawl.Visit{Task: task, Roles: task.Role, Epoch: from.Epoch}
	twin.BecomeTwin(oldKey(key))
	const insert = `INSERT INTO %[1]s (key, visit) SELECT ?1, ?2
		WHERE EXISTS (SELECT 1 FROM %[1]s WHERE key = ?3) AND NOT EXISTS (SELECT 1 FROM %[1]s WHERE key = ?1)`
	return s.write(fmt.Sprintf(insert, table), key, Encode(twin), twin.Twin)
}

// addressesIn returns the addresses that an entry has, and those of its body if any may have an old session ID.
func (s *Store) addressesIn(entry crawl.Entry) ([]string, error) {
	addresses := []string{entry.Visit.URL}
	if entry.Response != nil && entry.Response.Location != "" {
		addresses = append(addresses, entry.Response.Location)
	}
	good := entry.Response.Good()
	if good == nil || !rewrite.Parses(good.Type) {
		return addresses, nil
	}
	digests := []string{good.Digest}
	if r := entry.Rendering; r != nil {
		digests = append(digests, r.DOM)
		for _, link := range r.Links {
			addresses = append(addresses, link.URL)
		}
	}
	for _, digest := range slices.DeleteFunc(digests, func(digest string) bool { return digest == "" }) {
		content, err := s.ReadUnlessDamaged(context.Background(), digest)
		if err != nil {
			return nil, err
		}
		if hasOldSessionID.Match(content) {
			for _, ref := range rewrite.Parse(content, good.Source(nil)).Refs {
				addresses = append(addresses, ref.URL)
			}
		}
	}
	return addresses, nil
}
