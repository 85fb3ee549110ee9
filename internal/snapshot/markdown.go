package snapshot

// This file writes a comparison for a pull request.
// A site's text goes in as code, where it can neither make a link nor mention a user.

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

// A pull request's comment is limited to 65,536 characters.
const maxMarkdown = 55_000

var endsCode = regexp.MustCompile("[`|\\pC]")

func code(text string) string {
	runes := []rune(endsCode.ReplaceAllString(text, " "))
	return "` " + string(runes[:min(len(runes), 320)]) + " `"
}

// codeBlock is indented, since a fence could be closed by what it holds.
func codeBlock(command string) string {
	return "    " + strings.ReplaceAll(command, "\n", "\n    ") + "\n"
}

// WriteMarkdown writes a summary with the commands that approve, and a link to the report.
func (c *Comparison) WriteMarkdown(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "### %s\n\n", c.Summary())
	for _, warning := range c.Warnings {
		fmt.Fprintf(&out, "%s\n\n", code(warning))
	}
	entries := c.Entries()
	if link := c.request.ReportURL; link != "" && len(entries) > 0 {
		fmt.Fprintf(&out, "[See the pictures in the report](<%s>)\n\n", escapeLink.Replace(link))
	}
	if len(entries) > 0 {
		out.WriteString("| Status | Page | Title | Viewport | Difference |\n|---|---|---|---|---|\n")
	}
	for i, e := range entries {
		if out.Len() > maxMarkdown {
			fmt.Fprintf(&out, "\nAnd %d more, in the HTML report.\n", len(entries)-i)
			break
		}
		out.WriteString(rowFor(e))
	}
	if !c.Match {
		fmt.Fprintf(&out, "\nTo accept all of this:\n\n%s", codeBlock(c.request.approval("")))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

var escapeLink = strings.NewReplacer("<", "%3C", ">", "%3E", "\n", "", `\`, "%5C")

func rowFor(e Entry) string {
	page, difference := code(e.URL), e.Detail()
	if e.State != "" {
		page += "<br>" + code(e.State)
	}
	if len(e.Others) > 0 {
		page += fmt.Sprintf("<br>and %d more: `--approve=%s`", len(e.Others), e.Group)
	}
	for _, sentence := range e.Words() {
		difference += "<br>" + code(sentence)
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s |\n", e.Status, page, code(e.Title), code(e.Screen), difference)
}

// WriteNoBaseline writes the summary of a comparison that ended with [ErrNoBaseline].
func (r Request) WriteNoBaseline(w io.Writer) error {
	const format = "### There is no baseline, so nothing was compared.\n\nTo make these pictures the baseline:\n\n%s"
	_, err := fmt.Fprintf(w, format, codeBlock(r.approval("")))
	return err
}
