package main

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/glob"
	"github.com/sitekeep/sitekeep/mirror"
)

func newListCommand() *cobra.Command {
	var (
		statuses, types, patterns []string
		asJSON                    bool
	)
	passes := func(filter []string, matches func(string) bool) bool {
		return len(filter) == 0 || slices.ContainsFunc(filter, matches)
	}
	command := &cobra.Command{
		Use:     "list [flags] DIR",
		Short:   "List every address that was met, saved or not",
		Long:    "Each line has the status, address, file, title and reason, separated by tabs.",
		Example: "  sitekeep list manual --status failed,dead\n  sitekeep list manual --type 'image/*' --json",
		Args:    takes("the folder of a copy"),
		RunE: func(command *cobra.Command, args []string) error {
			for i, status := range statuses {
				statuses[i] = strings.ToLower(status)
				if !slices.Contains(crawl.Outcomes(), crawl.Outcome(statuses[i])) {
					return config.Usagef("--status is %q, and must be among %v", status, crawl.Outcomes())
				}
			}
			out := bufio.NewWriter(command.OutOrStdout())
			separator := "["
			for r, err := range mirror.Records(args[0]) {
				switch {
				case err != nil:
					return err
				case !passes(statuses, func(s string) bool { return s == string(r.Status) }),
					!passes(types, func(t string) bool { return glob.Match(strings.ToLower(t), r.Type) }),
					!passes(patterns, func(p string) bool { return glob.MatchAddress(p, r.URL) }):
				case asJSON:
					fmt.Fprint(out, separator)
					separator = ","
					if err := writeJSON(out, r); err != nil {
						return err
					}
				default:
					fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%s\n",
						r.Status, printable(r.URL), cell(r.File), cell(r.Title), cell(r.Reason))
				}
			}
			if asJSON {
				fmt.Fprintln(out, strings.TrimPrefix(separator, ",")+"]")
			}
			return out.Flush()
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) {
		f.Var(list("LIST", &statuses), "status",
			"only these: saved, redirected, failed, dead, unreachable, pending, left-out, missed (a wrong guess)")
		f.Var(list("LIST", &types), "type", "only these media types, such as text/html or image/*")
		f.Var(repeated("GLOB", &patterns), "match", "only the addresses that match (repeatable)")
		f.BoolVar(&asJSON, "json", false, "print a JSON array")
	})
	return command
}

// cell keeps a site's text from being a formula, should the lines be pasted into a spreadsheet.
func cell(text string) string {
	if strings.IndexAny(text, `=+-@"`) == 0 {
		text = "'" + text
	}
	return cmp.Or(printable(text), "-")
}
