package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/mirror"
)

func newRebuildCommand() *cobra.Command {
	var (
		options mirror.Options
		placing copyFlags
		output  outputFlags
	)
	command := &cobra.Command{
		Use:     "rebuild [flags] DIR",
		Short:   "Write a copy again from its store, with no network",
		Long:    "Missing files come back. What the flags do not change stays as it was.",
		Example: "  sitekeep rebuild manual --names 8.3\n  sitekeep rebuild manual --save frozen",
		Args:    takes("the folder of a copy"),
		RunE: func(command *cobra.Command, args []string) error {
			stored, err := config.LoadFolder(args[0])
			if err != nil {
				return err
			}
			if err := parseOver(command, &options, mirror.Options{Copy: stored.Copy}); err != nil {
				return err
			}
			placing.resolve(command)
			return output.run(command, func(onEvent func(mirror.Event)) (*mirror.Report, error) {
				options.OnEvent = onEvent
				return mirror.Rebuild(command.Context(), args[0], options)
			})
		},
	}
	placing.define(command, &options.Copy)
	group(command, "Checking", func(f *pflag.FlagSet) {
		choiceVar(f, &options.Verify, "verify", "sample|all|none", verifyUsage)
		defineChrome(f, &options.Browser)
		output.define(f)
	})
	return command
}
