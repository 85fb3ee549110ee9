package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/snapshot"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/mirror"
)

func newSnapshotCommand() *cobra.Command {
	var (
		crawling crawlFlags
		output   outputFlags
		shots    snapshot.Shots
		screens  screenFlags
	)
	command := &cobra.Command{
		Use:   "snapshot [flags] URL|DIR --output SHOTS",
		Short: "Photograph every page and popup, the same way every time",
		Long: "It takes a live site, a copy, a folder of static files or a Storybook build. " +
			"It exits 3 if a page, a step or a script fails.",
		Example: "  sitekeep snapshot http://localhost:3000/ -o shots --viewport 1280x800 --viewport 390x844\n" +
			"  sitekeep snapshot public -o shots --states --device phone --device desktop --color-scheme both",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 1 && store.Exists(args[0]) {
				if err := checkFlagsForCopy(command, args[0]); err != nil {
					return err
				}
				crawling.options.Network.User = "" // from a config file; no password is needed
			}
			options, err := crawling.resolve(command, args)
			if err != nil {
				return err
			}
			if err := screens.resolve(command, &shots); err != nil {
				return err
			}
			result, err := watch(output, command, func(onEvent func(mirror.Event)) (*snapshot.Account, error) {
				options.OnEvent = onEvent
				return snapshot.Run(command.Context(), options, shots)
			})
			if err != nil {
				return err
			}
			return output.concludeSnapshot(command, result)
		},
	}
	group(command, mainGroup, func(f *pflag.FlagSet) {
		f.StringVarP(&shots.Output, "output", "o", "", "the `DIR` for the pictures and manifest.json")
		f.BoolVar(&shots.States, "states", false, "also photograph what controls open: menus, dialogs, tabs")
		f.Var(parsed{"TABLE", func(text string) error {
			scenario, err := parseScenario(text)
			shots.Scenarios = append(shots.Scenarios, scenario)
			return err
		}}, "scenario", "also photograph a page after some steps; usually [[snapshot.scenario]] in the file of "+
			"--config (repeatable)")
		f.Var(parsed{"I/N", func(text string) (err error) {
			shots.Shard, err = parseShard(text)
			return err
		}}, "shard", "take only one part of the pictures, such as 2/4; compare takes all the parts together")
		f.StringVar(&shots.Pose.WaitFor, "wait-for", "", "wait on each page until something matches `SELECTOR`")
		f.Var(repeated("SELECTOR", &shots.Pose.Mask), "mask", "paint over what matches (repeatable)")
		f.Var(repeated("SELECTOR", &shots.Pose.Hide), "hide", "make what matches invisible (repeatable)")
		crawling.defineMain(f)
		output.define(f)
	})
	group(command, "The screen", screens.define)
	crawling.define(command)
	return command
}

func (o outputFlags) concludeSnapshot(command *cobra.Command, r *snapshot.Account) error {
	return o.finish(command, r, r.Failed.Count > 0 || r.Stopped != "", func(out io.Writer) {
		o.writeList(out, "Could not be fetched or photographed", "", r.Failed)
		o.writeList(out, "Missing files", "Pages were photographed without these.", r.Lacking)
		o.writeList(out, "Unstable", "These would not hold still. --mask or --hide what moves.", r.Unstable)
		o.writeList(out, "Too tall to take whole", "", r.Cut)
		o.writeList(out, "Notes", "", r.Notes)
		o.writeList(out, "Removed",
			"An earlier snapshot in this folder had these. To keep both, give each its own --output.", r.Removed)
		for _, selector := range r.Unmatched {
			fmt.Fprintf(out, "Warning: %s, which is to be masked or hidden, matched nothing.\n", printable(selector))
		}
		if r.Copy != "" {
			fmt.Fprintf(out,
				"Photographed the copy in %s. For the live site, give its address with https:// in front.\n",
				printable(r.Copy))
		}
		if r.Stopped != "" {
			fmt.Fprintf(out, "The crawl stopped at --%s, so pages may be missing.\n", r.Stopped)
		}
		fmt.Fprintf(out, "%s in %s, in %.1f s.\n", count(r.Pictures, "picture"), r.Output, r.Seconds)
	})
}

// checkFlagsForCopy refuses the flags of a crawl, which a snapshot of a copy does not make.
func checkFlagsForCopy(command *cobra.Command, dir string) error {
	for _, flag := range typedFlags(command) {
		groups := flag.Annotations[groupAnnotation]
		inCrawlGroup := len(groups) > 0 &&
			slices.Contains([]string{scopeGroup, archiveGroup, networkGroup, limitsGroup}, groups[0])
		if inCrawlGroup || slices.Contains([]string{"explore", "max-actions", "allow-post", "parse-js"}, flag.Name) {
			return config.Usagef("%s is a copy, which is photographed as it was captured: leave out --%s, "+
				"or give the site's address with https:// in front", dir, flag.Name)
		}
	}
	return nil
}

func parseShard(text string) (snapshot.Shard, error) {
	first, second, _ := strings.Cut(text, "/")
	index, _ := strconv.Atoi(first)
	total, _ := strconv.Atoi(second)
	if index < 1 || index > total {
		return snapshot.Shard{}, errors.New("give a part and the number of parts, such as 2/4")
	}
	return snapshot.Shard{Index: index, Count: total}, nil
}
