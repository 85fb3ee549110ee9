package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/mirror"
)

func newWhyCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "why [flags] DIR URL",
		Short:   "Name the page that led to an address, and the rule that decided about it",
		Example: "  sitekeep why manual /shop/",
		Args:    takes("the folder of a copy", "an address"),
		RunE: func(command *cobra.Command, args []string) error {
			chain, err := mirror.Why(args[0], args[1])
			if err != nil {
				return err
			}
			out, r := command.OutOrStdout(), chain[0]
			if asJSON {
				return writeJSON(out, chain)
			}
			fmt.Fprintln(out, printable(r.URL))
			for _, line := range [][2]string{
				{"status", string(r.Status)}, {"file", r.File}, {"rule", r.Rule}, {"reason", r.Reason},
				{"met as", r.Role},
			} {
				if line[1] != "" {
					fmt.Fprintf(out, "  %-7s %s\n", line[0], printable(line[1]))
				}
			}
			for _, step := range chain {
				if step.From != "" {
					fmt.Fprintf(out, "  %-7s %s\n", "from", printable(step.From))
				}
			}
			return nil
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) {
		f.BoolVar(&asJSON, "json", false, "print the address's record, and those of the pages that led to it, as JSON")
	})
	return command
}
