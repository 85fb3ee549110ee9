package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/snapshot"
)

type compareFlags struct {
	threshold               float64
	report, junit, markdown string
	approve                 []string
	// approveAt is the number of arguments that came before --approve.
	approveAt int
	json      bool
}

func newCompareCommand() *cobra.Command {
	var c compareFlags
	command := &cobra.Command{
		Use:   "compare [flags] BASELINE SHOTS",
		Short: "Compare two snapshots, and report changed, new and missing pages",
		Long: "It exits 0 if they match and 4 if they differ. Only the parts of a page that would not hold still " +
			"are ignored.",
		Example: "  sitekeep compare baseline shots --junit junit.xml\n  sitekeep compare baseline shots --approve\n" +
			"  sitekeep compare baseline shots --approve '/docs/*'",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 2 && slices.Equal(c.approve, []string{"*"}) { // --approve GLOB, without the equals sign
				if c.approveAt != 2 {
					return config.Usagef("write compare BASELINE SHOTS --approve GLOB in that order, or --approve=GLOB")
				}
				args, c.approve = args[:2], args[2:]
			}
			if err := takes("the baseline's folder", "the new pictures' folder")(command, args); err != nil {
				return err
			}
			return c.run(command, args[0], args[1])
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) {
		f.Var(parsed{"SHARE", c.setThreshold}, "threshold",
			"the share of a picture's pixels that may differ, as 0.001 or 0.1% (default 0); anti-aliasing never counts")
		f.Var(parsed{"GLOB", func(text string) error {
			c.approveAt = command.Flags().NArg()
			return repeated("GLOB", &c.approve).Set(text)
		}}, "approve", "make the new pictures the baseline: all, or those whose file, address or group matches")
		f.Lookup("approve").NoOptDefVal = "*"
		f.StringVar(&c.report, "report", "", "the `FILE` of the HTML report (default SHOTS/report.html)")
		f.StringVar(&c.junit, "junit", "", "also write JUnit XML to `FILE`")
		f.StringVar(&c.markdown, "markdown", "", "also write a summary for a pull request to `FILE`")
		f.BoolVar(&c.json, "json", false, "print the result as JSON")
	})
	return command
}

func (c *compareFlags) setThreshold(text string) (err error) {
	c.threshold, err = parseShare(text)
	return err
}

func parseShare(text string) (float64, error) {
	number, isPercent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if isPercent {
		share /= 100
	}
	if inRange := share >= 0 && share < 1; err != nil || !inRange {
		return 0, errors.New("give a share below 1, such as 0.001, or a percentage, such as 0.1%")
	}
	return share, nil
}

func (c *compareFlags) run(command *cobra.Command, baseline, shots string) error {
	c.report = cmp.Or(c.report, filepath.Join(shots, snapshot.ReportName))
	if err := cmp.Or(
		checkReplaceable("--report", c.report),
		checkReplaceable("--junit", c.junit),
		checkReplaceable("--markdown", c.markdown),
	); err != nil {
		return err
	}
	if len(c.approve) > 0 {
		approved, err := snapshot.Approve(baseline, shots, c.approve)
		if err != nil {
			return err
		}
		fmt.Fprintf(command.ErrOrStderr(), "Approved %s.\n", count(approved, "picture"))
	}
	result, err := snapshot.Compare(baseline, shots, c.threshold)
	if err != nil {
		return err
	}
	for _, output := range []struct {
		file  string
		write func(io.Writer) error
	}{{c.report, result.WriteHTML}, {c.junit, result.WriteJUnit}, {c.markdown, result.WriteMarkdown}} {
		if output.file == "" {
			continue
		}
		if err := atomicfile.Write(output.file, output.write); err != nil {
			return err
		}
	}
	for _, warning := range result.Warnings {
		fmt.Fprintln(command.ErrOrStderr(), "Warning:", printable(warning))
	}
	out := command.OutOrStdout()
	if c.json {
		err = writeJSON(out, result)
	} else {
		for _, e := range result.Entries() {
			fmt.Fprintln(out, printable(strings.TrimSpace(fmt.Sprintf("%-9s %s  %s", e.Status, e.Place(), e.Detail()))))
			for _, sentence := range e.Words() {
				fmt.Fprintf(out, "%10s%s\n", "", printable(sentence))
			}
			if len(e.Others) > 0 {
				fmt.Fprintf(out, "%10sThe same in %s. To accept them all: %s\n",
					"", count(len(e.Others), "more picture"), printable(e.Approve))
			}
		}
		fmt.Fprintf(out, "%s\nReport: %s\n", result.Summary(), c.report)
	}
	if err == nil && !result.Match {
		return exitCode(exitDifferent)
	}
	return err
}
