package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/atomicfile"
	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/snapshot"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

type compareFlags struct {
	threshold               float64
	report, junit, markdown string
	base, reportURL         string
	approve                 []string
	// approveAt is the number of arguments that came before --approve.
	approveAt int
	json      bool
}

func newCompareCommand() *cobra.Command {
	var c compareFlags
	command := &cobra.Command{
		Use:   "compare [flags] BASELINE SHOTS...",
		Short: "Compare two snapshots, and report changed, new and missing pages",
		Long: "It exits 0 if they match and 4 if they differ. BASELINE is a folder or s3://BUCKET/FOLDER. " +
			"Several SHOTS are the shards of one snapshot.",
		Example: "  sitekeep compare baseline shots --junit junit.xml\n  sitekeep compare baseline shots --approve\n" +
			"  sitekeep compare baseline shots --approve '/docs/*'\n" +
			"  sitekeep compare s3://ci/baselines shots-1 shots-2 --base origin/main",
		RunE: func(command *cobra.Command, args []string) error {
			// --approve GLOB, without the equals sign
			if len(args) > max(2, c.approveAt) && slices.Equal(c.approve, []string{"*"}) {
				if c.approveAt < 2 {
					return config.Usagef("write compare BASELINE SHOTS --approve GLOB in that order, or --approve=GLOB")
				}
				args, c.approve = args[:c.approveAt], args[c.approveAt:]
			}
			if len(args) < 2 {
				return takes("the baseline's folder", "the new pictures' folder")(command, args)
			}
			return c.run(command, args[0], args[1:])
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) {
		f.Var(parsed{"SHARE", c.setThreshold}, "threshold",
			"the share of a picture's pixels that may differ, as 0.001 or 0.1% (default 0)")
		f.StringVar(&c.base, "base", "",
			"BASELINE has a folder for each commit: compare with that of the merge base with `REVISION`, "+
				"and approve for HEAD")
		f.Var(parsed{"GLOB", func(text string) error {
			c.approveAt = command.Flags().NArg()
			return repeated("GLOB", &c.approve).Set(text)
		}}, "approve", "make the new pictures the baseline: all, or those whose file, address or group matches")
		f.Lookup("approve").NoOptDefVal = "*"
		f.StringVar(&c.report, "report", "", "the `FILE` of the HTML report (default SHOTS/report.html)")
		f.StringVar(&c.junit, "junit", "", "also write JUnit XML to `FILE`")
		f.StringVar(&c.markdown, "markdown", "",
			"also write a summary for a pull request to `FILE`; $GITHUB_STEP_SUMMARY always gets it")
		f.StringVar(&c.reportURL, "report-url", "",
			"the `URL` of the HTML report, for the summary (default: the artifacts of a GitHub or GitLab job)")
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

func (c *compareFlags) run(command *cobra.Command, baseline string, shots []string) error {
	c.report = cmp.Or(c.report, filepath.Join(shots[0], snapshot.ReportName))
	if err := cmp.Or(
		checkReplaceable("--report", c.report),
		checkReplaceable("--junit", c.junit),
		checkReplaceable("--markdown", c.markdown),
	); err != nil {
		return err
	}
	request := snapshot.Request{Baseline: baseline, Shots: shots, Threshold: c.threshold}
	request.Command = append([]string{"sitekeep", "compare", baseline}, shots...)
	request.ReportURL = cmp.Or(c.reportURL, artifactURL(c.report))
	if c.base != "" {
		request.Command = append(request.Command, "--base", c.base)
	}
	if c.base == "" && !strings.HasPrefix(baseline, "s3://") {
		return c.compare(command, request, func() error { return nil })
	}
	ctx := command.Context()
	shelf, err := snapshot.OpenShelf(ctx, baseline, c.base, func(variable, what string) (string, error) {
		return secret(command, variable, what)
	})
	if err != nil {
		return err
	}
	if request.Baseline, err = os.MkdirTemp("", "sitekeep-baseline-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(request.Baseline) }()
	if err := shelf.Fetch(ctx, request.Baseline); err != nil {
		return err
	}
	return c.compare(command, request, func() error { return shelf.Store(ctx, request.Baseline) })
}

// compare calls keep once an approval has changed the baseline's folder.
func (c *compareFlags) compare(command *cobra.Command, request snapshot.Request, keep func() error) error {
	if len(c.approve) > 0 {
		approved, err := snapshot.Approve(request, c.approve)
		if err == nil {
			err = keep()
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(command.ErrOrStderr(), "Approved %s.\n", count(approved, "picture"))
	}
	result, err := snapshot.Compare(request)
	if errors.Is(err, snapshot.ErrNoBaseline) {
		return errors.Join(err, c.summarize(request.WriteNoBaseline))
	} else if err != nil {
		return err
	}
	if err := errors.Join(
		writeIfNamed(c.report, result.WriteHTML),
		writeIfNamed(c.junit, result.WriteJUnit),
		c.summarize(result.WriteMarkdown),
	); err != nil {
		return err
	}
	if err := c.print(command, result); err != nil || result.Match {
		return err
	}
	return exitCode(exitDifferent)
}

func (c *compareFlags) print(command *cobra.Command, result *snapshot.Comparison) error {
	for _, warning := range result.Warnings {
		fmt.Fprintln(command.ErrOrStderr(), "Warning:", printable(warning))
	}
	out := command.OutOrStdout()
	if c.json {
		return writeJSON(out, result)
	}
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
	_, err := fmt.Fprintf(out, "%s\nReport: %s\n", result.Summary(), c.report)
	return err
}

func writeIfNamed(file string, write func(io.Writer) error) error {
	if file == "" {
		return nil
	}
	return atomicfile.Write(file, write)
}

// summarize writes the Markdown. GitHub's summary is appended to, since the step may have written to it.
func (c *compareFlags) summarize(write func(io.Writer) error) error {
	summary := os.Getenv("GITHUB_STEP_SUMMARY")
	if c.markdown != summary {
		if err := writeIfNamed(c.markdown, write); err != nil {
			return err
		}
	}
	if summary == "" {
		return nil
	}
	file, err := os.OpenFile(summary, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// artifactURL returns where a CI job will show a file that it keeps, or "" outside CI.
func artifactURL(file string) string {
	if os.Getenv("GITHUB_RUN_ID") != "" {
		return os.ExpandEnv("$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID#artifacts")
	}
	if job := os.Getenv("CI_JOB_URL"); job != "" && filepath.IsLocal(file) {
		return job + "/artifacts/file/" + weburl.EscapePath(filepath.ToSlash(file))
	}
	return ""
}
