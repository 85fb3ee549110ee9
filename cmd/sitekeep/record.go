package main

import (
	"cmp"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/store"
	"github.com/sitekeep/sitekeep/mirror"
)

func newRecordCommand() *cobra.Command {
	var (
		crawling crawlFlags
		output   outputFlags
	)
	o := &crawling.options
	command := &cobra.Command{
		Use:   "record [flags] URL",
		Short: "Browse a site in a visible browser, and keep all that you load and do",
		Long:  "On a copy that exists, it adds to it. Passwords, session cookies and tokens are stored as stand-ins.",
		Example: "  sitekeep record example.com/app             a copy of what you do there\n" +
			"  sitekeep record -o manual example.com/faq   add to a copy what exploring missed",
		Args: takes("an address"),
		RunE: func(command *cobra.Command, args []string) error {
			if err := reachAsBefore(command, o, args[0]); err != nil {
				return err
			}
			options, err := crawling.resolve(command, args)
			if err != nil {
				return err
			}
			done := untilEnter(command, "Recording. Browse, then close the window or press Enter here.")
			return output.run(command, func(onEvent func(mirror.Event)) (*mirror.Report, error) {
				options.OnEvent = onEvent
				return mirror.RunRecorded(command.Context(), options, done)
			})
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) {
		f.StringVarP(&o.Output, "output", "o", "", "the `DIR` of the copy (default: named after the host)")
		output.define(f)
		choiceVar(f, &o.Verify, "verify", "sample|all|none", verifyUsage)
		f.StringVar(&o.Browser.Path, "chrome", "", "the `PATH` of Chrome, Chromium or Edge (default: looked for)")
		defineNoSandbox(f)
	})
	group(command, networkGroup, func(f *pflag.FlagSet) {
		crawling.defineCredentials(f)
		crawling.defineTrust(f)
	})
	return command
}

// reachAsBefore has the flags change how a copy that exists has reached its site, as with its cookies.
func reachAsBefore(command *cobra.Command, bound *mirror.Options, address string) error {
	folder, err := config.FolderFor(address)
	if err != nil {
		return err
	}
	folder = cmp.Or(bound.Output, folder)
	if !store.Exists(folder) {
		return nil
	}
	stored, err := config.LoadFolder(folder)
	if err != nil {
		return err
	}
	return parseOver(command, bound, mirror.Options{Network: stored.Network})
}
