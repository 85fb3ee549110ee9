package main

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/snapshot"
)

var viewportSyntax = regexp.MustCompile(`^([1-9]\d{0,5}) *[xX×] *([1-9]\d{0,5})$`)

var devices = map[string]browser.Screen{
	"phone":   {Width: 390, Height: 844, Scale: 3, Touch: true},
	"tablet":  {Width: 820, Height: 1180, Scale: 2, Touch: true},
	"desktop": {Width: 1280, Height: 800},
}

// screenFlags say what a snapshot's pages are shown on, and when and where.
type screenFlags struct {
	screens      []browser.Screen
	scale        float64
	dark         bool
	scheme, date string
	world        browser.World
}

func (s *screenFlags) define(f *pflag.FlagSet) {
	f.Var(parsed{"WxH", func(text string) error {
		match := viewportSyntax.FindStringSubmatch(text)
		if match == nil {
			return errors.New("give a width and a height, as in 1280x800")
		}
		width, _ := strconv.Atoi(match[1])
		height, _ := strconv.Atoi(match[2])
		s.screens = append(s.screens, browser.Screen{Width: width, Height: height})
		return nil
	}}, "viewport", "the size of a window that has a mouse (repeatable; default 1280x800)")
	f.Var(parsed{"phone|tablet|desktop", func(text string) error {
		screen, known := devices[strings.ToLower(text)]
		s.screens = append(s.screens, screen)
		if !known {
			return errors.New("it must be phone, tablet or desktop")
		}
		return nil
	}}, "device", "a screen with that device's size, scale and pointer (repeatable)")
	f.Float64Var(&s.scale, "scale", 1, "`N` device pixels to a CSS pixel; a device has its own unless this is given")
	choiceVar(f, &s.scheme, "color-scheme", "light|dark|both", "the colour scheme to prefer (default: light)")
	f.BoolVar(&s.dark, "dark", false, "the same as --color-scheme dark")
	f.StringVar(&s.date, "date", "",
		"start the clock at `DATE`, as in 2030-12-24 or 2030-12-24T18:30 (default: noon UTC on 2024-01-15)")
	f.StringVar(&s.world.Zone, "time-zone", "", "a `ZONE` such as Europe/Paris (default: UTC)")
	f.StringVar(&s.world.Locale, "locale", "", "a language `TAG` such as fr-FR (default: en-US)")
}

func (s *screenFlags) resolve(command *cobra.Command, shots *snapshot.Shots) error {
	if s.scale == 0 {
		return config.Usagef("--scale cannot be 0")
	} else if s.dark && s.scheme != "" && s.scheme != "dark" {
		return config.Usagef("--dark and --color-scheme %s contradict each other", s.scheme)
	}
	if s.screens == nil {
		s.screens = []browser.Screen{{}}
	}
	for _, screen := range s.screens {
		if command.Flags().Changed("scale") {
			screen.Scale = s.scale
		}
		if s.scheme == "both" {
			shots.Screens = append(shots.Screens, screen)
		}
		screen.Dark = s.dark || s.scheme == "dark" || s.scheme == "both"
		shots.Screens = append(shots.Screens, screen)
	}
	shots.World = s.world
	if s.date == "" {
		return nil
	}
	zone, _ := time.LoadLocation(s.world.Zone) // the snapshot refuses a wrong one
	date := strings.Replace(strings.ToUpper(s.date), " ", "T", 1)
	for _, spelled := range []string{date + "T12:00:00", date + ":00", date} {
		for _, layout := range []string{"2006-01-02T15:04:05", time.RFC3339} {
			if at, err := time.ParseInLocation(layout, spelled, cmp.Or(zone, time.UTC)); err == nil {
				shots.World.Time = at
				return nil
			}
		}
	}
	return config.Usagef("--date %s is not like 2030-12-24 or 2030-12-24T18:30", s.date)
}
