package main

import (
	"fmt"
	"io"
	"strconv"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/history"
)

func newHistoryCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "history [flags] DIR",
		Short: "List the versions of a copy",
		Long:  "Every run that changes a copy leaves a version. A star marks the one that the folder holds.",
		Args:  takes("the folder of a copy"),
		RunE: func(command *cobra.Command, args []string) error {
			h, err := history.Of(args[0])
			switch {
			case err != nil:
				return err
			case asJSON:
				return writeJSON(command.OutOrStdout(), h)
			}
			return writeHistory(command.OutOrStdout(), h)
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) {
		f.BoolVar(&asJSON, "json", false, "print the versions as JSON")
	})
	return command
}

func writeHistory(out io.Writer, h *history.History) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  Version\tMade\tBy\tChanges")
	for _, v := range h.Versions {
		star, changes := " ", "-"
		if v.Number == h.Current {
			star = "*"
		}
		if v.Parent > 0 {
			changes = fmt.Sprintf("%d new, %d changed, %d gone, from version %d", v.New, v.Changed, v.Gone, v.Parent)
		}
		fmt.Fprintf(table, "%s %d\t%s\t%s\t%s\n",
			star, v.Number, v.Time.Format(history.TimeLayout), history.Noun(v.Cause), changes)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if h.CutOff != "" {
		fmt.Fprintf(out, "The last %s has not ended. Run it again, or take it back with `sitekeep undo`.\n",
			history.Noun(h.CutOff))
	}
	if len(h.Versions) > 1 {
		fmt.Fprintf(out, "The other versions take %s, which `sitekeep forget` frees.\n",
			humanize.Bytes(uint64(h.Bytes)))
	}
	return nil
}

// parseVersions reads the numbers of versions from a command's arguments.
func parseVersions(args []string) (numbers []int, err error) {
	for _, text := range args {
		number, err := strconv.Atoi(text)
		if err != nil || number < 1 {
			return nil, config.Usagef("%q is not the number of a version; `sitekeep history` lists them", text)
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}
