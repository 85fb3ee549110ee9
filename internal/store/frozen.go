package store

import (
	"bytes"
	"database/sql"
	"encoding/gob"
	"fmt"
	"iter"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// The rows of a version are frozen in compressed blocks, in the order of their keys.

// A cell is one column of a row. No column holds an empty text, so that stands for NULL.
type cell = []byte

// versioned are the tables that a version has, with their columns. The first column is the key.
// The record of the files on disk is not among them, so that the next write knows what to replace.
var versioned = map[string][]string{
	"entries":  {"key", "response", "visit", "rendering"},
	"names":    {"key", "path", "pinned"},
	"settings": {"name", "value"},
}

const rowsInBlock = 1024

var (
	compressor = sync.OnceValues(func() (*zstd.Encoder, error) {
		return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	})
	decompressor = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	})
)

// freeze stores, as the rows of a version, those of the tables whose names have a prefix.
func (s *Store) freeze(number int, prefix string) error {
	for table, columns := range versioned {
		const format = "SELECT %s FROM %s WHERE %[3]s > ? ORDER BY %[3]s LIMIT %d"
		query := fmt.Sprintf(format, strings.Join(columns, ", "), prefix+table, columns[0], rowsInBlock)
		scan := func(rows *sql.Rows) ([]cell, error) { return scanCells(rows, len(columns)) }
		for block, err := range batches(s, query, scan, func(row []cell) string { return string(row[0]) }) {
			if err != nil {
				return err
			}
			content, err := encodeBlock(block)
			if err != nil {
				return err
			}
			const insert = "INSERT INTO frozen VALUES (?, ?, ?, ?)"
			if err := s.write(insert, number, table, string(block[0][0]), content); err != nil {
				return err
			}
		}
	}
	return nil
}

func scanCells(rows *sql.Rows, count int) ([]cell, error) {
	row := make([]cell, count)
	targets := make([]any, count)
	for i := range row {
		targets[i] = &row[i]
	}
	return row, rows.Scan(targets...)
}

// frozenRows yields the rows that a version has of a table.
func (s *Store) frozenRows(number int, table string) iter.Seq2[[][]cell, error] {
	const format = "SELECT first, content FROM frozen WHERE version = %d AND name = '%s' AND first > ? " +
		"ORDER BY first LIMIT 1"
	type stored struct {
		first   string
		content []byte
	}
	scan := func(rows *sql.Rows) (b stored, err error) {
		err = rows.Scan(&b.first, &b.content)
		return b, err
	}
	blocks := oneByOne(batches(s, fmt.Sprintf(format, number, table), scan, func(b stored) string { return b.first }))
	return func(yield func([][]cell, error) bool) {
		for b, err := range blocks {
			var block [][]cell
			if err == nil {
				block, err = decodeBlock(b.content)
			}
			if err != nil {
				err = fmt.Errorf("reading version %d of %s: %w", number, s.dir, err)
			}
			if !yield(block, err) || err != nil {
				return
			}
		}
	}
}

// Load puts the rows of a frozen version in the place of the ledger's.
func (s *Store) Load(number int) error {
	return s.atomically(func() error {
		for table, columns := range versioned {
			if err := s.write("DELETE FROM " + table); err != nil {
				return err
			}
			insert := "INSERT INTO " + table + " VALUES (?" + strings.Repeat(", ?", len(columns)-1) + ")"
			for row, err := range oneByOne(s.frozenRows(number, table)) {
				if err != nil {
					return err
				}
				if err := s.write(insert, valuesOf(row)...); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func valuesOf(row []cell) []any {
	values := make([]any, len(row))
	for i, c := range row {
		if len(c) > 0 {
			values[i] = string(c)
		}
	}
	return values
}

func encodeBlock(block [][]cell) ([]byte, error) {
	var plain bytes.Buffer
	if err := gob.NewEncoder(&plain).Encode(block); err != nil {
		return nil, err
	}
	encoder, err := compressor()
	if err != nil {
		return nil, err
	}
	return encoder.EncodeAll(plain.Bytes(), nil), nil
}

func decodeBlock(content []byte) (block [][]cell, err error) {
	decoder, err := decompressor()
	if err != nil {
		return nil, err
	}
	plain, err := decoder.DecodeAll(content, nil)
	if err != nil {
		return nil, err
	}
	err = gob.NewDecoder(bytes.NewReader(plain)).Decode(&block)
	return block, err
}
