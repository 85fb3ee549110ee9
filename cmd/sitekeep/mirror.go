package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/mirror"
)

func newMirrorCommand() *cobra.Command {
	var (
		crawling     crawlFlags
		placing      copyFlags
		output       outputFlags
		goget        gogetFlags
		send         sendFlags
		warc         warcFlag
		timestamping bool
		dest         string
	)
	o := &crawling.options
	command := &cobra.Command{
		Use:   "sitekeep [flags] URL...",
		Short: "Copy a web site into a folder that still works offline, and check that it does",
		Long:  "The same command again resumes an unfinished copy, or updates a finished one.",
		Example: `  sitekeep example.com                          the whole site, into ./example.com
  sitekeep -o manual https://example.com/docs/  one folder of it, into ./manual
  sitekeep --scope page example.com/gallery     one page, with its frames and popups
  sitekeep --from crawl.warc.gz                 a site that is gone, from its archive
  sitekeep -o manual                            update that copy, as it was made
  sitekeep verify manual                        check a copy, with the site gone`,
		Args: cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 && command.Flags().NFlag() == 0 {
				writeHelp(command.ErrOrStderr(), command)
				return exitCode(exitUsage)
			}
			if err := refuseMistypedCommand(command, args); err != nil {
				return err
			}
			hasAddress := len(args) > 0 || len(goget.urls) > 0 || crawling.inputFile != ""
			if dir := cmp.Or(o.Output, dest); !hasAddress && dir != "" && store.Exists(dir) {
				if err := startFromCopy(command, &crawling, dir); err != nil {
					return err
				}
			}
			placing.resolve(command)
			options, err := crawling.resolve(command, args)
			if err != nil {
				return err
			}
			if err := cmp.Or(goget.apply(command.Flags(), &options), applyDest(command, &options, dest)); err != nil {
				return err
			}
			if command.Flags().Changed("timestamping") {
				options.Network.Unconditional = !timestamping
			}
			if store.IsOnNetworkDrive(options.Output) && !options.DryRun {
				fmt.Fprintln(command.ErrOrStderr(), networkDriveWarning)
			}
			if goget.mirror && options.Output == "" {
				options.Output = "mirror"
			}
			if err := cmp.Or(warc.check(options), send.check(command, options)); err != nil {
				return err
			}
			result, err := watch(output, command, func(onEvent func(mirror.Event)) (*mirror.Report, error) {
				options.OnEvent = onEvent
				return mirror.Run(command.Context(), options)
			})
			if err != nil {
				return err
			}
			verdict := output.conclude(command, result)
			switch {
			case options.DryRun:
				return verdict
			case result.Verdict == report.Interrupted:
				return errors.Join(send.deliver(command, result), verdict)
			}
			return errors.Join(warc.write(command, result.Output), send.deliver(command, result), verdict)
		},
	}
	group(command, mainGroup, func(f *pflag.FlagSet) {
		f.StringVarP(&o.Output, "output", "o", "", "the `DIR` of the copy (default: named after the host)")
		crawling.defineMain(f)
		output.define(f)
	})
	crawling.define(command)
	placing.define(command, &o.Copy)
	group(command, copyGroup, func(f *pflag.FlagSet) {
		f.StringVarP(&dest, "dest", "d", "",
			"like --output, but the places of --redirect start at the current directory, outside `DIR`")
		f.StringVar(&o.MapsDir, "maps", "", "convert server-side image maps with the NCSA or CERN map files in `DIR`")
		f.BoolVar(&o.ProbeMaps, "probe-maps", false,
			"convert the others by asking the server about up to 400 points of each")
		choiceVar(f, &o.Verify, "verify", "sample|all|none", verifyUsage)
		f.BoolVar(&o.DryRun, "dry-run", false, "list what would be copied, and leave nothing on disk")
		warc.define(f)
		f.BoolVar(&o.Prune, "prune", false,
			"after a complete run, remove the files of ours that the site no longer has")
		f.BoolVar(&o.AcceptChanges, "accept-changes", false,
			"apply an update even if much of the site has gone, or has turned into one page")
		f.BoolVar(&timestamping, "timestamping", true,
			"update with conditional requests; this names the default, and false fetches every body again")
	})
	send.define(command)
	group(command, "Several machines", func(f *pflag.FlagSet) { defineCluster(f, &o.Cluster) })
	goget.define(command, o)
	return command
}

// startFromCopy has the flags change the options that a copy was made with.
func startFromCopy(command *cobra.Command, crawling *crawlFlags, dir string) error {
	stored, err := config.LoadFolder(dir)
	if err != nil {
		return err
	}
	if stored.NeedsSecrets && !crawling.hasCredentials() {
		return config.Usagef("%s was made with --user, --header, --script or a sign-in that is not stored: "+
			"give them again, or give --cookies", dir)
	}
	stored.Output = "" // --output or --dest names it
	return parseOver(command, &crawling.options, stored.Config)
}

const (
	networkDriveWarning = "Warning: the copy is on a network drive, where its ledger can be damaged. " +
		"Make it on a local disk, and `sitekeep send` it there."

	mainGroup   = "Main flags"
	verifyUsage = "how many pages and actions to try offline; sample (the default) takes pages that differ, and " +
		"some actions of each kind"
)
