package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/mirror"
)

func newUndoCommand() *cobra.Command {
	var (
		options mirror.Options
		output  outputFlags
		forgets bool
	)
	command := &cobra.Command{
		Use:   "undo [flags] DIR",
		Short: "Take back the last run that changed a copy",
		Long: "It needs no network. Run again, it takes back the one before. " +
			"`sitekeep restore` brings back what it took.",
		Args: takes("the folder of a copy"),
		RunE: func(command *cobra.Command, args []string) error {
			if forgets {
				return forgetOthers(command, output, args[0], 0)
			}
			return output.run(command, func(onEvent func(mirror.Event)) (*mirror.Report, error) {
				options.OnEvent = onEvent
				return mirror.Undo(command.Context(), args[0], options)
			})
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) {
		f.BoolVar(&forgets, "forget", false, "leave the copy as it is, and drop all its other versions")
		defineChecking(f, &options, &output)
	})
	return command
}
