package main

import (
	"bufio"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/history"
)

func newDiffCommand() *cobra.Command {
	var (
		patterns []string
		asJSON   bool
	)
	command := &cobra.Command{
		Use:   "diff [flags] DIR [FROM [TO]]",
		Short: "Show what differs between two versions of a copy",
		Long:  "It lists what is new, changed and gone, with the text that each changed page has lost and gained.",
		Example: "  sitekeep diff manual                        what the last change did\n" +
			"  sitekeep diff manual 2                      version 2 against the current one\n" +
			"  sitekeep diff manual 2 5 --match '/news/*'  some pages, in two versions",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 3 {
				return config.Usagef("diff takes the folder of a copy and up to two versions, and got %d arguments",
					len(args))
			}
			numbers, err := parseVersions(args[1:])
			if err != nil {
				return err
			}
			numbers = append(numbers, 0, 0)
			diff, err := history.Compare(command.Context(), args[0], numbers[0], numbers[1], patterns)
			switch {
			case err != nil:
				return err
			case asJSON:
				return writeJSON(command.OutOrStdout(), diff)
			}
			return writeDiff(command.OutOrStdout(), diff)
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) {
		f.Var(repeated("GLOB", &patterns), "match", "only the addresses that match (repeatable)")
		f.BoolVar(&asJSON, "json", false, "print the differences as JSON")
	})
	return command
}

func writeDiff(to io.Writer, diff *history.Diff) error {
	out := bufio.NewWriter(to)
	counts := map[crawl.Change]int{}
	for _, file := range diff.Files {
		counts[file.Change]++
		fmt.Fprintf(out, "%-8s %s\n", file.Change, printable(file.URL))
		for _, line := range file.Lines {
			fmt.Fprintf(out, "    %s\n", printable(line))
		}
	}
	fmt.Fprintf(out, "From version %d to %d: %d new, %d changed, %d gone.\n",
		diff.From, diff.To, counts[crawl.New], counts[crawl.Changed], counts[crawl.Gone])
	return out.Flush()
}
