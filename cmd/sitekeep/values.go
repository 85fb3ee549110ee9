package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
)

// A choice is a flag with a few allowed words, in any letter case. Unset, it leaves its string empty.
type choice struct {
	value   *string
	allowed []string
}

func choiceVar(flags *pflag.FlagSet, value *string, name, allowed, usage string) {
	flags.Var(&choice{value, strings.Split(allowed, "|")}, name, usage)
}

func (c *choice) String() string { return *c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(text string) error {
	text = strings.ToLower(strings.TrimSpace(text))
	if !slices.Contains(c.allowed, text) {
		return fmt.Errorf("it must be one of: %s", strings.Join(c.allowed, ", "))
	}
	*c.value = text
	return nil
}

// A parsed flag hands each of its values to a function.
type parsed struct {
	kind  string
	parse func(string) error
}

func (p parsed) String() string        { return "" }
func (p parsed) Type() string          { return p.kind }
func (p parsed) Set(text string) error { return p.parse(strings.TrimSpace(text)) }

// duration takes 90s, 1h30m, or a bare number of seconds as wget does.
func duration(value *time.Duration) parsed {
	return parsed{"TIME", func(text string) (err error) {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		if *value, err = time.ParseDuration(strings.ToLower(text)); err != nil {
			return errors.New("give a time such as 500ms, 2s or 1h30m")
		}
		return nil
	}}
}

func size(value *int64) parsed {
	return parsed{"SIZE", func(text string) error {
		n, err := humanize.ParseBytes(text)
		if err != nil || n > math.MaxInt64 {
			return errors.New("give a size such as 500KB, 20MB or 2GiB")
		}
		*value = int64(n)
		return nil
	}}
}

// A repeatable flag adds each of its values to a list. Together they replace the list that a copy has stored.
type repeatable struct {
	parsed
	clear      func()
	takesEmpty bool
}

func (r repeatable) Set(text string) error {
	switch {
	case strings.TrimSpace(text) != "":
		return r.parsed.Set(text)
	case !r.takesEmpty:
		return errors.New("it is empty")
	}
	r.clear()
	return nil
}

// clearable lets an empty value clear the list. It is for the lists that a copy stores.
func clearable(r repeatable) repeatable {
	r.takesEmpty = true
	return r
}

// several returns a repeatable flag whose add appends to values.
func several[Item any](kind string, values *[]Item, add func(text string) error) repeatable {
	return repeatable{parsed: parsed{kind, add}, clear: func() { *values = nil }}
}

// list takes values separated by commas, and may be repeated.
func list(kind string, values *[]string) repeatable {
	return several(kind, values, func(text string) error {
		before := len(*values)
		for item := range strings.SplitSeq(text, ",") {
			item = strings.TrimSpace(item)
			if item != "" {
				*values = append(*values, item)
			}
		}
		if len(*values) == before {
			return errors.New("it is empty")
		}
		return nil
	})
}

// repeated takes one value each time, commas and all.
func repeated(kind string, values *[]string) repeatable {
	return several(kind, values, func(text string) error {
		*values = append(*values, text)
		return nil
	})
}

// checkReplaceable refuses a name that a new file cannot be renamed onto, or should not: a folder, a device or a link.
func checkReplaceable(flag, name string) error {
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return config.Usagef("%s %s is there, and is not a regular file: name the file to make", flag, name)
	}
	return nil
}
