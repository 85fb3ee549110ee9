package snapshot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Windows has no zones that Go can read

	"golang.org/x/text/language"

	"github.com/sitekeep/sitekeep/browser"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/photo"
	"github.com/sitekeep/sitekeep/internal/progress"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// Shots says which pictures a snapshot takes.
type Shots struct {
	// Output is the folder for the pictures and their manifest.
	Output string
	// Screens are what each page is shown on; by default one of 1280 by 800.
	Screens []browser.Screen
	Pose    photo.Pose
	World   browser.World
	// States also photographs what the pages' controls open: menus, dialogs, tabs.
	States bool
	// Scenarios are photographed besides the pages.
	Scenarios []Scenario
	// Shard, unless it is zero, takes only a part of the pictures.
	Shard Shard
}

// Account says how a snapshot went.
type Account struct {
	Output string `json:"output"`
	// Copy is the folder whose store was photographed, or "" for a site.
	Copy     string `json:"copy,omitempty"`
	Browser  string `json:"browser"`
	Pictures int    `json:"pictures"`
	// Unstable are the pages that would not hold still, and Cut those too tall to take whole.
	Unstable report.List `json:"unstable"`
	Cut      report.List `json:"cut"`
	// Failed is what could not be fetched or photographed.
	Failed report.List `json:"failed"`
	// Lacking are the files that pages asked for in vain, each with one such page.
	Lacking report.List `json:"lacking"`
	// Notes say what was left untried, withheld or out of scope.
	Notes report.List `json:"notes"`
	// Unmatched are the selectors to mask or hide that matched nothing in any picture.
	Unmatched []string `json:"unmatched,omitempty"`
	// Removed are the pictures of an earlier snapshot in the same folder that this one does not have.
	Removed report.List `json:"removed"`
	// Stopped says why the crawl ended early, if it did.
	Stopped string  `json:"stopped,omitempty"`
	Seconds float64 `json:"seconds"`
}

// Run photographs every page and popup in scope, so that the same site gives the same bytes.
// options.URLs are start addresses, or one folder.
// The folder is a copy, whose store is replayed with no network, or any other static site.
func Run(ctx context.Context, options config.Config, shots Shots) (*Account, error) {
	began := time.Now()
	if err := shots.normalize(); err != nil {
		return nil, err
	}
	if options.Browser.Mode == "never" {
		return nil, config.Usagef("a snapshot needs a browser, and --browser is never")
	}
	options.DryRun = true
	subject, err := openSubject(ctx, options, shots.World)
	defer subject.close()
	if err != nil {
		return nil, err
	}
	camera, account := &subject.camera, &subject.account
	camera.Screens, camera.Pose, camera.World = shots.Screens, shots.Pose, shots.World
	camera.FindsStates, camera.Scenarios, camera.Shard = shots.States, shots.Scenarios, shots.Shard
	camera.Progress = func(address string, left int) {
		subject.teller.Send(progress.Event{Phase: progress.Photographing, URL: address, Queued: left})
	}
	taken, err := camera.Take(ctx, shots.Output)
	if errors.Is(err, browser.ErrSelector) {
		return nil, config.Usagef("%w", err)
	} else if err != nil {
		return nil, err
	}
	account.Output, account.Browser, account.Pictures = shots.Output, taken.Browser, len(taken.Pictures)
	account.Unmatched = taken.Unmatched
	for list, remarks := range map[*report.List][]Remark{&account.Failed: taken.Failures, &account.Notes: taken.Notes} {
		for _, remark := range remarks {
			list.Add(report.Item{URL: remark.URL, Reason: remark.Reason})
		}
	}
	for _, file := range taken.Removed {
		account.Removed.Add(report.Item{URL: file})
	}
	isNamed := map[string]bool{}
	for _, picture := range taken.Pictures {
		for _, file := range picture.Lacks {
			if !isNamed[file] {
				isNamed[file] = true
				account.Lacking.Add(report.Item{URL: file, Reason: "on " + picture.URL})
			}
		}
		if item := (report.Item{URL: picture.URL, Reason: picture.File}); picture.Unstable {
			account.Unstable.Add(item)
		} else if picture.Cut {
			account.Cut.Add(item)
		}
	}
	account.Seconds = time.Since(began).Seconds()
	return account, nil
}

func (s *Shots) normalize() error {
	if s.Output == "" {
		return config.Usagef("a snapshot needs --output, the folder for its pictures")
	}
	screens := s.Screens
	s.Screens = nil
	if len(screens) == 0 {
		screens = []browser.Screen{{}}
	}
	for _, screen := range screens {
		screen = browser.Screen{
			Width: cmp.Or(screen.Width, 1280), Height: cmp.Or(screen.Height, 800),
			Scale: cmp.Or(screen.Scale, 1), Dark: screen.Dark, Touch: screen.Touch,
		}
		if min(screen.Width, screen.Height) < 1 || max(screen.Width, screen.Height) > 8000 {
			return config.Usagef("--viewport %dx%d is not between 1x1 and 8000x8000", screen.Width, screen.Height)
		}
		if inRange := screen.Scale >= 0.25 && screen.Scale <= 4; !inRange {
			return config.Usagef("--scale %g is not between 0.25 and 4", screen.Scale)
		}
		if !slices.Contains(s.Screens, screen) {
			s.Screens = append(s.Screens, screen)
		}
	}
	if _, err := time.LoadLocation(s.World.Zone); err != nil || s.World.Zone == "Local" {
		return config.Usagef("--time-zone %s is not the name of a zone, such as Europe/Paris", s.World.Zone)
	}
	if s.World.Locale != "" {
		tag, err := language.Parse(s.World.Locale)
		if err != nil {
			return config.Usagef("--locale %s is not a language tag, such as fr-FR", s.World.Locale)
		}
		s.World.Locale = tag.String()
	}
	return checkScenarios(s.Scenarios)
}

func checkScenarios(scenarios []Scenario) error {
	names := map[string]bool{}
	for _, s := range scenarios {
		isUnknown := func(step photo.Step) bool {
			return !slices.Contains(photo.StepActions(), step.Action) || step.Target == ""
		}
		switch _, isAddress := weburl.Resolve("https://example.com/", s.Page); {
		case strings.TrimSpace(s.Name) == "":
			return config.Usagef("a scenario needs a name")
		case names[s.Slug()]:
			return config.Usagef("two scenarios are named like %q", s.Name)
		case !isAddress:
			return config.Usagef("scenario %q: its page %q is neither a path nor a web address", s.Name, s.Page)
		case s.Element != "" && s.WindowOnly:
			return config.Usagef("scenario %q: crop to an element or to the viewport, not both", s.Name)
		case slices.ContainsFunc(s.Steps, isUnknown):
			return config.Usagef("scenario %q: step %d must be one of %s, with what it applies to", s.Name,
				slices.IndexFunc(s.Steps, isUnknown)+1, strings.Join(photo.StepActions(), ", "))
		}
		names[s.Slug()] = true
	}
	return nil
}
