package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/mirror"
)

// A remembered flag keeps the texts that it was given, on the command line or in the file of --config.
// The flags say which copy is meant, so they must be parsed once before its stored options can be loaded.
type remembered struct {
	pflag.Value
	texts []string
}

func (r *remembered) Set(text string) error {
	r.texts = append(r.texts, text)
	return r.Value.Set(text)
}

// parseOver puts stored options in the place that a command's flags are bound to, and parses the given flags again.
// So a flag that was not given changes nothing, and --insecure=false turns off what was on.
func parseOver(command *cobra.Command, bound *mirror.Options, stored mirror.Options) (err error) {
	*bound = stored
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		given, ok := flag.Value.(*remembered)
		if !ok || len(given.texts) == 0 {
			return
		}
		if list, ok := given.Value.(repeatable); ok {
			list.clear()
		}
		for _, text := range given.texts {
			err = errors.Join(err, given.Value.Set(text))
		}
	})
	return err
}

// dropOverruled ends the stored options that cannot stand beside a given flag, such as --no-robots beside
// --strict-robots. If both were given, both stay, and the run is refused.
func dropOverruled(given func(flag string) bool, o *mirror.Options) {
	n, c := &o.Network, &o.Copy
	noBrowser, noArchive := o.Browser.Mode == "never", len(o.From) == 0
	isVerbatim := c.Verbatim && (given("convert-links") || given("recursive"))
	for _, rule := range []struct {
		applies bool
		flag    string
		drop    func()
	}{
		{given("strict-robots") && n.StrictRobots, "no-robots", func() { n.NoRobots = false }},
		{given("no-robots") && n.NoRobots, "strict-robots", func() { n.StrictRobots = false }},
		{given("ca-cert") && n.CACertFile != "", "insecure", func() { n.Insecure = false }},
		{given("insecure") && n.Insecure, "ca-cert", func() { n.CACertFile = "" }},
		{given("wait") && n.Wait == 0, "random-wait", func() { n.RandomWait = false }},
		{given("scope") && o.Scope.Reach == crawl.ReachHost, "no-parent", func() { o.Scope.NoParent = false }},
		{given("from") && noArchive, "at", func() { o.At = time.Time{} }},
		{given("from") && noArchive, "fill-gaps", func() { o.FillGaps = false }},
		{given("browser") && noBrowser, "explore", func() { o.Browser.Explore = nil }},
		{given("browser") && noBrowser && c.Save == "frozen", "save", func() { c.Save = "auto" }},
		{isVerbatim && c.Save == "frozen", "save", func() { c.Save = "auto" }},
		{isVerbatim, "annotate", func() { c.Annotate = false }},
		{isVerbatim, "backup-converted", func() { c.Originals = false }},
		{isVerbatim && len(c.ConvertImages) > 0, "convert-images", func() { c.ConvertImages = []string{"none"} }},
	} {
		if rule.applies && !given(rule.flag) {
			rule.drop()
		}
	}
}
