package parallel

import "sync/atomic"

// Failures keeps the first error of work that has nowhere to return it, such as a callback that gives only a text.
// Whoever started the work returns Err. The zero value is ready, and safe for concurrent use.
type Failures struct{ first atomic.Pointer[error] }

// Add notes an error, unless it is nil.
func (f *Failures) Add(err error) {
	if err != nil {
		f.first.CompareAndSwap(nil, &err)
	}
}

// Err returns the first error, or nil.
func (f *Failures) Err() error {
	if first := f.first.Load(); first != nil {
		return *first
	}
	return nil
}
