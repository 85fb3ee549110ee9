package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/capture"
	"github.com/sitekeep/sitekeep/mirror"
	"github.com/sitekeep/sitekeep/rewrite"
)

// crawlFlags say what is fetched and how. Every command that crawls has them.
type crawlFlags struct {
	options mirror.Options
	reach   string
	explore bool
}

const (
	scopeGroup   = "What is copied"
	browserGroup = "The browser"
	networkGroup = "Manners and access"
	limitsGroup  = "Limits"
)

func (c *crawlFlags) defineMain(f *pflag.FlagSet) {
	choiceVar(f, &c.reach, "scope", "page|folder|host|domain|any", "how far links are followed (default: folder, which is at or below the start address)")
}

func (c *crawlFlags) define(command *cobra.Command) {
	o := &c.options
	group(command, browserGroup, func(f *pflag.FlagSet) {
		choiceVar(f, &o.Browser.Mode, "browser", "auto|always|never", "which pages Chrome renders (default: auto, which is all that can run something)")
		defineChrome(f, &o.Browser)
		f.BoolVar(&c.explore, "explore", true, "scroll, hover, click and type to find what only a reader would load; with credentials, clicks only if given")
		f.IntVar(&o.Browser.MaxActions, "max-actions", 0, "explore one page with at most `N` actions (default 500)")
		f.VarP(parsed{"NAME:ARG:FETCH", func(text string) error {
			rule, err := rewrite.ParseRule(text)
			o.Rules = append(o.Rules, rule)
			return err
		}}, "parse-js", "S", "treat argument ARG (0 for all) of the script function NAME as an address, fetched if FETCH is 1 (repeatable)")
	})
	n := &o.Network
	group(command, networkGroup, func(f *pflag.FlagSet) {
		f.IntVar(&n.Parallel, "parallel", 0, "open `N` connections per host (default 6)")
		f.BoolVar(&n.NoRobots, "no-robots", false, "ignore robots.txt")
		f.BoolVar(&n.StrictRobots, "strict-robots", false, "apply robots.txt also to what pages need to display")
	})
}

func defineChrome(f *pflag.FlagSet, b *mirror.Browser) {
	f.StringVar(&b.Path, "chrome", "", "the `PATH` of the headless shell, Chrome, Chromium or Edge (default: looked for)")
	f.Var(duration(&b.PageTimeout), "page-timeout", "how long a page may hang; it is explored for three times that (default 20s)")
}

// resolve returns the options that the flags and arguments stand for.
func (c *crawlFlags) resolve(command *cobra.Command, args []string) (mirror.Options, error) {
	o := &c.options
	o.URLs, o.Scope.Reach = args, capture.Reach(c.reach)
	if command.Flags().Changed("explore") {
		o.Browser.Explore = &c.explore
	}
	return *o, nil
}
