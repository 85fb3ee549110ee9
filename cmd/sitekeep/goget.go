package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/mirror"
)

// recursiveDepth is how far --recursive goes unless told otherwise.
const recursiveDepth = 5

// gogetFlags are presets over the ordinary options, so that goget's command lines keep their meaning.
type gogetFlags struct {
	urls                                     []string
	mirror, recursive, infinite, span        bool
	convertLinks, requisites, noMirrorAssets bool
	parallel                                 int
}

func (g *gogetFlags) define(command *cobra.Command, o *mirror.Options) {
	group(command, "As in goget", func(f *pflag.FlagSet) {
		f.Var(repeated("URL", &g.urls), "url",
			"a start address; with none of --mirror, --recursive and --scope, fetch just that, as it is")
		f.BoolVar(&g.mirror, "mirror", false, "copy the whole host; DIR is then ./mirror unless given")
		f.BoolVar(&g.recursive, "recursive", false,
			"follow links on the whole host, 5 deep, with requisites and converted links only if asked for")
		f.BoolVar(&g.convertLinks, "convert-links", false,
			"rewrite references for use offline (the default, except with --url alone or --recursive)")
		f.BoolVar(&g.requisites, "page-requisites", false,
			"copy what pages need to display (the default, except with --url alone or --recursive)")
		f.BoolVar(&g.noMirrorAssets, "no-mirror-assets", false, "leave out what pages need to display")
		f.BoolVar(&g.infinite, "infinite-depth", false,
			"follow links to any depth (the default, except with --recursive)")
		f.BoolVar(&g.span, "span-hosts", false, "follow links to any host, or to those of --domains")
		f.BoolVar(&g.span, "follow-external", false, "the same as --span-hosts")
		f.BoolVar(&o.Scope.NoParent, "no-parent", false,
			"stay at or below the start folder on the start host (the default, unless a flag widens the scope)")
		f.IntVar(&g.parallel, "recursive-parallel", 0, "the same as --parallel `N`; 0 is one at a time")
		f.BoolVar(&o.Copy.Originals, "backup-converted", false,
			"also write each rewritten file as it came, with .orig added")
	})
}

func (g *gogetFlags) apply(flags *pflag.FlagSet, o *mirror.Options) error {
	given := flags.Changed
	hasDepth := given("max-depth") && o.Scope.MaxDepth > 0
	switch {
	case g.infinite && given("max-depth"):
		return config.Usagef("--infinite-depth and --max-depth contradict each other")
	case g.requisites && g.noMirrorAssets:
		return config.Usagef("--page-requisites and --no-mirror-assets contradict each other")
	case g.span && given("scope") && o.Scope.Reach != crawl.ReachAny:
		return config.Usagef("--span-hosts and --scope %s contradict each other", o.Scope.Reach)
	case o.Scope.Reach == crawl.ReachPage && given("scope") && (g.mirror || g.recursive || g.infinite || hasDepth):
		return config.Usagef("--scope page follows no link, which contradicts --mirror, --recursive and any depth")
	case o.Scope.NoParent && given("scope") && o.Scope.Reach == crawl.ReachHost:
		return config.Usagef("--no-parent and --scope host contradict each other")
	case given("recursive-parallel") && given("parallel") && g.parallel != o.Network.Parallel:
		return config.Usagef("--recursive-parallel and --parallel are the same setting, and differ")
	case g.parallel < 0:
		return config.Usagef("--recursive-parallel cannot be negative")
	}
	isSingle := len(g.urls) > 0 && len(o.URLs) == 0 && !g.mirror && !g.recursive && !given("scope")
	if isSingle && (g.span || g.infinite || hasDepth) {
		return config.Usagef("--url alone fetches one address: add --recursive or --mirror to follow its links")
	}
	o.URLs = append(o.URLs, g.urls...)
	if !given("scope") && (hasDepth || !given("max-depth")) {
		o.Scope.Reach = g.reach(given, o.Scope.Reach, isSingle)
	}
	isBare := isSingle || g.recursive && !g.mirror
	if g.infinite {
		o.Scope.MaxDepth = 0
	} else if g.recursive && isBare && !given("max-depth") {
		o.Scope.MaxDepth = recursiveDepth
	}
	if isBare || given("page-requisites") {
		o.Scope.NoResources = g.noMirrorAssets || !g.requisites
	} else if given("no-mirror-assets") {
		o.Scope.NoResources = g.noMirrorAssets
	}
	if isBare || given("convert-links") {
		o.Copy.Verbatim = !g.convertLinks
	}
	if isSingle && o.Scope.NoResources && o.Browser.Mode == "" && o.Browser.Script == "" {
		o.Browser.Mode = "never"
	}
	if given("recursive-parallel") {
		o.Network.Parallel = max(1, g.parallel)
	}
	dropOverruled(given, o)
	return nil
}

// reach returns how far the presets have links followed. If they say nothing of it, that is as far as before.
func (g *gogetFlags) reach(given func(flag string) bool, before crawl.Reach, isSingle bool) crawl.Reach {
	switch {
	case isSingle:
		return crawl.ReachPage
	case g.span:
		return crawl.ReachAny
	case g.mirror || g.recursive:
		return crawl.ReachHost
	case before == crawl.ReachAny && (given("span-hosts") || given("follow-external")),
		before == crawl.ReachHost && (given("mirror") || given("recursive")),
		before == crawl.ReachPage && g.infinite:
		return ""
	}
	return before
}
