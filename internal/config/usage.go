package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrUsage is what errors wrap when the options are wrong. No request has been made then.
var ErrUsage = errors.New("wrong usage")

type usageError struct{ error }

func (usageError) Is(target error) bool { return target == ErrUsage }
func (e usageError) Unwrap() error      { return e.error }

// Usagef returns an error that wraps [ErrUsage].
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// OneOf refuses a flag's value that is neither empty nor allowed.
func OneOf(flag, value string, allowed ...string) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return Usagef("%s is %q, and must be one of: %s", flag, value, strings.Join(allowed, ", "))
}
