package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitekeep/sitekeep/internal/config"
	"github.com/sitekeep/sitekeep/internal/export"
	"github.com/sitekeep/sitekeep/mirror"
)

func newExportCommand() *cobra.Command {
	var (
		options mirror.ExportOptions
		output  outputFlags
	)
	command := &cobra.Command{
		Use:   "export [flags] DIR --format FORMAT --output PATH",
		Short: "Write a copy as one file, or as a file for each page, with no network",
		Long: "The output appears whole or not at all. It exits 3 if a page could not be exported or does not " +
			"work in a single file, or if the copy is unfinished.",
		Example: "  sitekeep export manual --format single -o manual.html\n" +
			"  sitekeep export manual --format pdf -o manual.pdf\n" +
			"  sitekeep export manual --format html --page example.com/docs/ -o docs.html",
		Args: takes("the folder of a copy"),
		RunE: func(command *cobra.Command, args []string) error {
			result, err := watch(output, command, func(func(mirror.Event)) (*export.Report, error) {
				return mirror.Export(command.Context(), args[0], options)
			})
			if err != nil {
				return err
			}
			return output.concludeExport(command, result)
		},
	}
	group(command, "Flags", func(f *pflag.FlagSet) {
		choiceVar(f, &options.Format, "format", export.Formats,
			"single is the working site as one HTML file; the last four give a file for each page")
		f.StringVarP(&options.Output, "output", "o", "",
			"the `PATH` of the file or the new folder; NAME.pdf is one PDF of all pages, and NAME.gz a compressed warc")
		f.StringVar(&options.Page, "page", "", "export only the page at `URL`, as html, pdf, markdown or text")
		f.BoolVar(&options.Overwrite, "overwrite", false, "replace a file that is not an earlier export of this copy")
		defineChrome(f, &options.Browser)
		output.define(f)
	})
	return command
}

func (o outputFlags) concludeExport(command *cobra.Command, r *export.Report) error {
	return o.finish(command, r, !r.IsWhole(), func(out io.Writer) {
		o.writeList(out, "Could not be exported", "", r.Failed)
		o.writeList(out, "Does not work in the file", "Hand these on as a zip or a ZIM.", r.Faults)
		o.writeList(out, "Not embedded", "", r.Omitted)
		for _, sentence := range r.Omissions() {
			fmt.Fprintln(out, printable(sentence))
		}
		if r.Unfinished {
			fmt.Fprintln(out, unfinishedCopy)
		}
		fmt.Fprintln(out, printable(r.Summary()))
	})
}

const unfinishedCopy = "The copy is unfinished, so pages may be missing. Run the mirror again to finish it."

// warcFlag has a mirror run end with an export.
type warcFlag struct{ file string }

func (w *warcFlag) define(f *pflag.FlagSet) {
	f.StringVar(&w.file, "warc-file", "",
		"also write the capture to `FILE` as WARC, compressed if its name ends in .gz")
}

func (w *warcFlag) options() mirror.ExportOptions {
	return mirror.ExportOptions{Format: "warc", Output: w.file}
}

// check finds before the run what would stop the export after it.
func (w *warcFlag) check(run mirror.Options) error {
	switch {
	case w.file == "":
		return nil
	case run.DryRun:
		return config.Usagef("--dry-run leaves the disk as it is, so it cannot write a --warc-file")
	case w.file == "-":
		return config.Usagef("--warc-file needs the name of a file")
	}
	return w.options().Check(destinedFolder(run))
}

func (w *warcFlag) write(command *cobra.Command, dir string) error {
	if w.file == "" {
		return nil
	}
	_, err := mirror.Export(command.Context(), dir, w.options())
	return err
}
