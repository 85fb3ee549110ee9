package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/mirror"
)

func newVerifyCommand() *cobra.Command {
	var (
		options mirror.Options
		output  outputFlags
	)
	command := &cobra.Command{
		Use:   "verify [flags] DIR",
		Short: "Check that a copy works, with no network",
		Long: "It checks every file and local reference, opens scripted pages from disk, " +
			"repeats actions on them, and compares with the capture.\n" +
			"It exits 3 if the copy is broken or incomplete.",
		Args: takes("the folder of a copy"),
		RunE: func(command *cobra.Command, args []string) error {
			return output.run(command, func(onEvent func(mirror.Event)) (*mirror.Report, error) {
				options.OnEvent = onEvent
				return mirror.Verify(command.Context(), args[0], options)
			})
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) {
		choiceVar(f, &options.Verify, "verify", "sample|all", verifyUsage)
		choiceVar(f, &options.Browser.Mode, "browser", "auto|never",
			"never checks only files and references (default: auto)")
		defineChrome(f, &options.Browser)
		output.define(f)
	})
	return command
}
