// Package parallel shares many small jobs among a few goroutines.
package parallel

import (
	"cmp"
	"context"
	"iter"

	"golang.org/x/sync/errgroup"
)

// Each calls do for every item, on so many goroutines, until something fails or ctx ends.
// A goroutine for each item would spend much of its time growing its stack for SQLite.
func Each[T any](ctx context.Context, workers int, items iter.Seq2[T, error], do func(context.Context, T) error) error {
	group, workCtx := errgroup.WithContext(ctx)
	queue := make(chan T, 64)
	group.Go(func() error {
		defer close(queue)
		for item, err := range items {
			if err != nil {
				return err
			}
			select {
			case queue <- item:
			case <-workCtx.Done():
				return nil
			}
		}
		return nil
	})
	for range workers {
		group.Go(func() error {
			for item := range queue {
				if err := workCtx.Err(); err != nil {
					return err
				}
				if err := do(workCtx, item); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// Items yields a slice for [Each].
func Items[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// Range yields the numbers from 0 up to n for [Each].
func Range(n int) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for i := range n {
			if !yield(i, nil) {
				return
			}
		}
	}
}
