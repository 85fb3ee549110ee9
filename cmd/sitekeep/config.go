package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/textfile"
)

// addConfig gives a command --config, whose keys are the names of its flags.
func addConfig(command *cobra.Command) {
	var file string
	group(command, "Other", func(f *pflag.FlagSet) {
		f.StringVar(&file, "config", "",
			"read flags from a TOML `FILE`, as in max-depth = 3; those on the command line win")
	})
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		if file == "" {
			return nil
		}
		if err := applyConfig(command, file); err != nil {
			return config.Usagef("--config %s: %w", file, err)
		}
		return nil
	}
}

// rivals are flags that answer one question. One of them on the command line sets aside the other in a file.
var rivals = [][2]string{
	{"output", "dest"}, {"max-depth", "infinite-depth"}, {"parallel", "recursive-parallel"}, {"quiet", "verbose"},
	{"page-requisites", "no-mirror-assets"}, {"no-robots", "strict-robots"}, {"insecure", "ca-cert"},
	{"scope", "span-hosts"}, {"scope", "follow-external"}, {"span-hosts", "follow-external"}, {"dark", "color-scheme"},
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
	settings = settingsFor(command, settings)
	flags := command.Flags()
	overruled := map[string]bool{}
	for _, pair := range rivals {
		for i, name := range pair {
			overruled[name] = overruled[name] || flags.Changed(pair[1-i])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		switch flag := flags.Lookup(name); {
		case name == "config" || name == "help" || name == "version":
			return fmt.Errorf("%s can only be given on the command line", name)
		case flag == nil:
			return fmt.Errorf("unknown key %q; did you mean %q?", name, nearestFlag(flags, name))
		case !flag.Changed && !overruled[name]:
			if err := setFromConfig(flag, settings[name]); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

// settingsFor returns what a file that may serve several commands says to one:
// the top-level keys that concern it, and over them its own table.
func settingsFor(command *cobra.Command, file map[string]any) map[string]any {
	root := command.Root()
	commands := append(slices.Clone(root.Commands()), root)
	settings, own := map[string]any{}, map[string]any{}
	for key, value := range file {
		name := strings.ToLower(key)
		table, isTable := value.(map[string]any)
		hasFlag := func(c *cobra.Command) bool { return c.Flags().Lookup(name) != nil }
		switch {
		case isTable && name == command.Name() && command != root:
			own = table
		case isTable && slices.ContainsFunc(root.Commands(), func(c *cobra.Command) bool { return c.Name() == name }):
		case name == "output" && command != root: // the copy's folder, which no other command may write to
		// At the top level, overwrite is about the copy's own files, and must not put other people's at risk.
		case name == "overwrite" && (command.Name() == "send" || command.Name() == "export"):
		case name == "verify" && command.Name() == "verify" && strings.EqualFold(fmt.Sprint(value), "none"):
		case hasFlag(command) || !slices.ContainsFunc(commands, hasFlag):
			settings[name] = value
		}
	}
	for key, value := range own {
		settings[strings.ToLower(key)] = value
	}
	return settings
}

// typedFlags returns the flags that were given on the command line, and not by a file.
func typedFlags(command *cobra.Command) (flags []*pflag.Flag) {
	command.Flags().Visit(func(flag *pflag.Flag) { flags = append(flags, flag) })
	return flags
}

// valueOf returns a flag's value as it was defined.
func valueOf(flag *pflag.Flag) pflag.Value {
	if given, ok := flag.Value.(*remembered); ok {
		return given.Value
	}
	return flag.Value
}

func takesSeveral(flag *pflag.Flag) bool {
	switch value := valueOf(flag).(type) {
	case repeatable:
		return true
	case parsed:
		return !slices.Contains([]string{"TIME", "SIZE", "DATE", "SHARE", "I/N"}, value.kind)
	}
	return false
}

func setFromConfig(flag *pflag.Flag, setting any) error {
	values, isList := setting.([]any)
	if !isList {
		values = []any{setting}
	} else if len(values) > 1 && !takesSeveral(flag) {
		return errors.New("it takes one value, not a list")
	}
	if list, ok := valueOf(flag).(repeatable); ok && list.takesEmpty && len(values) == 0 {
		values = []any{""}
	}
	for _, value := range values {
		if table, isTable := value.(map[string]any); isTable && flag.Value.Type() == "TABLE" {
			var err error
			if value, err = inlineTable(table); err != nil {
				return err
			}
		}
		switch typed := value.(type) {
		case string, bool, int64, float64, toml.LocalDate, toml.LocalDateTime:
		case time.Time:
			value = typed.Format(time.RFC3339)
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
