package main

import (
	"reflect"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/mirror"
)

// withStored returns the options that the copy in given.Output was made with, as amended by those that were given.
func withStored(given mirror.Options) (mirror.Options, error) {
	copied, err := mirror.Reopen(given.Output)
	if err != nil {
		return given, err
	}
	n := given.Network
	if copied.NeedsCredentials && n.User == "" && len(n.Header) == 0 && n.CookieFile == "" && given.Browser.Script == "" {
		return given, config.Usagef("%s was made with --user, --header, --script or a sign-in that is not stored: "+
			"give them again, or give --cookies", given.Output)
	}
	amend(&copied.Options, given)
	return copied.Options, nil
}

// amend sets each field that is not zero in another struct of the same type.
func amend[Options any](options *Options, given Options) {
	amendFields(reflect.ValueOf(options).Elem(), reflect.ValueOf(given))
}

func amendFields(options, given reflect.Value) {
	for i := range options.NumField() {
		switch field, value := options.Field(i), given.Field(i); {
		case !field.CanSet() || value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0 && field.Len() > 0:
		case field.Kind() == reflect.Struct:
			amendFields(field, value)
		default:
			field.Set(value)
		}
	}
}
