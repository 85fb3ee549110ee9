package main

import (
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/history"
)

func newForgetCommand() *cobra.Command {
	var (
		keep   int
		output outputFlags
	)
	command := &cobra.Command{
		Use:     "forget [flags] DIR [VERSION...]",
		Short:   "Drop versions of a copy for good, and free their room",
		Long:    "The version that the folder holds always stays.",
		Example: "  sitekeep forget manual 2 3\n  sitekeep forget manual --keep 10",
		RunE: func(command *cobra.Command, args []string) error {
			keepsSome := command.Flags().Changed("keep")
			if len(args) == 0 || keepsSome == (len(args) > 1) || keep < 0 {
				return config.Usagef(
					"forget takes the folder of a copy, and either the numbers of versions or --keep with a count",
				)
			}
			if keepsSome {
				return forgetOthers(command, output, args[0], keep)
			}
			numbers, err := parseVersions(args[1:])
			if err != nil {
				return err
			}
			return forget(command, output, args[0], numbers)
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) {
		f.IntVar(&keep, "keep", 0, "drop all but the newest `N` versions")
		output.define(f)
	})
	return command
}

func forgetOthers(command *cobra.Command, output outputFlags, dir string, keep int) error {
	h, err := history.Of(dir)
	if err != nil {
		return err
	}
	return forget(command, output, dir, h.Others(keep))
}

func forget(command *cobra.Command, output outputFlags, dir string, numbers []int) error {
	freed, err := history.Forget(dir, numbers)
	if err != nil {
		return err
	}
	return output.finish(command, map[string]int64{"freed": freed}, false, func(out io.Writer) {
		fmt.Fprintf(out, "Dropped %s, and freed about %s.\n",
			count(len(numbers), "version"), humanize.Bytes(uint64(freed)))
	})
}
