package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// oldNotes are the sentences that releases stored in the place of caveats. They stay as they are when today's change.
var oldNotes = map[crawl.CaveatKind]*regexp.Regexp{
	crawl.NotRendered:    note("copied without the browser, so what its scripts load may be missing: {detail}"),
	crawl.NotParsed:      note("not read for references: {detail}"),
	crawl.TooLarge:       note("saved but not read for references: it is larger than --max-parse-size {detail}"),
	crawl.NeverIdle:      note("it never went idle, and was taken as it stood (--page-timeout allows more time)"),
	crawl.ScriptFailed:   note("--script failed: {detail}"),
	crawl.Withheld:       note("not sent, since it could change something: {subject}"),
	crawl.NotUsed:        note(`did not use "{subject}": {detail}`),
	crawl.OutOfActions:   note("exploring stopped after {detail} actions (--max-actions raises that)"),
	crawl.OutOfTime:      note("exploring stopped after {detail} (--page-timeout raises that)"),
	crawl.OutOfRepeats:   note(`stopped using "{subject}" after {detail} times`),
	crawl.OutOfScrolls:   note("it was still growing after being scrolled to its end {detail} times"),
	crawl.TooManyLinks:   note("it asks for more than {detail} addresses; the rest were not recorded"),
	crawl.PopupsClosed:   note("it opens more than {detail} popups; the rest were closed"),
	crawl.PopupsOrphaned: note("it opens more than {detail} popups; the rest were loaded without their opener"),
}

func note(sentence string) *regexp.Regexp {
	gaps := strings.NewReplacer(`\{subject\}`, "(?P<subject>.*?)", `\{detail\}`, "(?P<detail>.*)")
	return regexp.MustCompile("(?s)^" + gaps.Replace(regexp.QuoteMeta(sentence)) + "$")
}

func caveatOfNote(text string) crawl.Caveat {
	for kind, pattern := range oldNotes {
		if pattern.MatchString(text) {
			subject := pattern.ReplaceAllString(text, "${subject}")
			return crawl.Caveat{Kind: kind, Subject: subject, Detail: pattern.ReplaceAllString(text, "${detail}")}
		}
	}
	return crawl.Caveat{Kind: crawl.Other, Detail: text}
}

// idleLimits are the limits that the first release noted even where nothing new was coming, so they show no loss.
var idleLimits = []crawl.CaveatKind{crawl.OutOfActions, crawl.OutOfTime, crawl.OutOfRepeats, crawl.OutOfScrolls}

// upgradeCaveats brings the visits and renderings in a table of entries from format 2 up to date.
func (s *Store) upgradeCaveats(table string) error {
	query := "SELECT key, visit, rendering FROM " + table + ` WHERE key > ? AND
		(instr(visit, '"notes"') OR instr(visit, '"caveats"') OR
		instr(rendering, '"notes"') OR instr(rendering, '"caveats"')) ORDER BY key LIMIT 256`
	scan := func(rows *sql.Rows) (r Row, err error) {
		err = rows.Scan(&r.Key, &r.Visit, &r.Rendering)
		return r, err
	}
	for row, err := range oneByOne(batches(s, query, scan, func(r Row) string { return r.Key })) {
		if err != nil {
			return err
		}
		if err := s.upgradeRow(table, row); err != nil {
			return fmt.Errorf("upgrading the record of %s: %w", row.Key, err)
		}
	}
	return nil
}

func (s *Store) upgradeRow(table string, row Row) error {
	var rendering struct {
		Graph string `json:"graph"`
	}
	if err := decode(row.Rendering, &rendering); err != nil {
		return err
	}
	isOfFirstRelease := rendering.Graph == ""
	for column, part := range map[string][]byte{"visit": row.Visit, "rendering": row.Rendering} {
		if part == nil {
			continue
		}
		caveats, err := caveatsOfOld(part, isOfFirstRelease)
		if err != nil {
			return err
		}
		if caveats == nil {
			continue
		}
		const update = `UPDATE %s SET %s = json_set(json_remove(%[2]s, '$.notes'), '$.caveats', json(?)) WHERE key = ?`
		if err := s.write(fmt.Sprintf(update, table, column), Encode(caveats), row.Key); err != nil {
			return err
		}
	}
	return nil
}

// caveatsOfOld returns the caveats of a visit or a rendering that has notes, old caveats, or both.
func caveatsOfOld(part []byte, isOfFirstRelease bool) ([]crawl.Caveat, error) {
	var old struct {
		Caveats []crawl.Caveat
		Notes   []string
	}
	if err := json.Unmarshal(part, &old); err != nil {
		return nil, err
	}
	caveats := old.Caveats
	if caveats == nil {
		for _, text := range old.Notes {
			caveats = append(caveats, caveatOfNote(text))
		}
	}
	for i, c := range caveats {
		method, address, hasMethod := strings.Cut(c.Subject, " ")
		switch {
		case c.Kind == crawl.Withheld && hasMethod:
			caveats[i].Subject, caveats[i].Detail = address, method
		case isOfFirstRelease && slices.Contains(idleLimits, c.Kind):
			caveats[i] = crawl.Caveat{Kind: crawl.Other, Detail: c.String()}
		}
	}
	return caveats, nil
}
