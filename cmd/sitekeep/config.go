package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/textfile"
)

// addConfig gives a command --config, whose keys are the names of its flags.
func addConfig(command *cobra.Command) {
	var file string
	group(command, "Other", func(f *pflag.FlagSet) {
		f.StringVar(&file, "config", "", "read flags from a TOML `FILE`, as in max-depth = 3; those on the command line win")
	})
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		if file == "" {
			return nil
		}
		if err := applyConfig(command, file); err != nil {
			return usagef("--config %s: %w", file, err)
		}
		return nil
	}
}

// rivals are flags that answer one question. One of them on the command line sets aside the other in a file.
var rivals = [][2]string{
	{"output", "dest"}, {"max-depth", "infinite-depth"}, {"parallel", "recursive-parallel"}, {"quiet", "verbose"},
	{"page-requisites", "no-mirror-assets"}, {"no-robots", "strict-robots"}, {"insecure", "ca-cert"},
	{"scope", "span-hosts"}, {"scope", "follow-external"}, {"span-hosts", "follow-external"},
}

func applyConfig(command *cobra.Command, file string) error {
	text, err := textfile.Read(file)
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err)
	}
	var settings map[string]any
	if err := toml.Unmarshal([]byte(text), &settings); err != nil {
		if place, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := place.Position()
			return fmt.Errorf("line %d: %w", line, err)
		}
		return err
	}
	flags := command.Flags()
	overruled := map[string]bool{}
	for _, pair := range rivals {
		for i, name := range pair {
			overruled[name] = overruled[name] || flags.Changed(pair[1-i])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		name := strings.ToLower(key)
		switch flag := flags.Lookup(name); {
		case name == "config" || name == "help" || name == "version":
			return fmt.Errorf("%s can only be given on the command line", key)
		case flag == nil && command.Root().Flags().Lookup(name) != nil: // one file may serve several commands
		case flag == nil:
			return fmt.Errorf("unknown key %q; did you mean %q?", key, nearestFlag(flags, key))
		case !flag.Changed && !overruled[name]:
			if err := setFromConfig(flag, settings[key]); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	return nil
}

func setFromConfig(flag *pflag.Flag, setting any) error {
	values, isList := setting.([]any)
	if !isList {
		values = []any{setting}
	} else if p, ok := flag.Value.(parsed); len(values) > 1 && (!ok || p.kind == "TIME" || p.kind == "SIZE") {
		return errors.New("it takes one value, not a list")
	}
	for _, value := range values {
		switch value.(type) {
		case string, bool, int64, float64:
		default:
			return errors.New("give a string, a number, true or false")
		}
		if err := flag.Value.Set(fmt.Sprint(value)); err != nil {
			return err
		}
		flag.Changed = true
	}
	return nil
}
