package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/mirror"
)

func newRestoreCommand() *cobra.Command {
	var (
		options mirror.Options
		output  outputFlags
	)
	command := &cobra.Command{
		Use:     "restore [flags] DIR VERSION",
		Short:   "Bring back any version of a copy",
		Long:    "It needs no network, and drops no version. `sitekeep undo` takes it back.",
		Example: "  sitekeep history manual\n  sitekeep restore manual 3",
		Args:    takes("the folder of a copy", "the number of a version"),
		RunE: func(command *cobra.Command, args []string) error {
			numbers, err := parseVersions(args[1:])
			if err != nil {
				return err
			}
			return output.run(command, func(onEvent func(mirror.Event)) (*mirror.Report, error) {
				options.OnEvent = onEvent
				return mirror.Restore(command.Context(), args[0], numbers[0], options)
			})
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) { defineChecking(f, &options, &output) })
	return command
}

// defineChecking adds the flags of a command that writes a copy from its store, and then verifies it.
func defineChecking(f *pflag.FlagSet, options *mirror.Options, output *outputFlags) {
	choiceVar(f, &options.Verify, "verify", "sample|all|none", verifyUsage)
	defineChrome(f, &options.Browser)
	output.define(f)
}
