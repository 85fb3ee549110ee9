package store

import (
	"database/sql"
	"iter"
)

// batches pages through a query that takes the last key as its parameter, and holds no lock while yielding.
func batches[T any](
	s *Store,
	query string,
	scan func(*sql.Rows) (T, error),
	keyOf func(T) string,
) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		for after := ""; ; {
			var batch []T
			err := s.read(query, []any{after}, func(rows *sql.Rows) error {
				item, err := scan(rows)
				batch = append(batch, item)
				return err
			})
			if err == nil && len(batch) == 0 || !yield(batch, err) || err != nil {
				return
			}
			after = keyOf(batch[len(batch)-1])
		}
	}
}

func oneByOne[T any](batches iter.Seq2[[]T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for batch, err := range batches {
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range batch {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}
