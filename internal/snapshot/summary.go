package snapshot

import (
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// This file writes a comparison as text, for programs and pull requests.

// Summary returns the counts as a sentence.
func (c *Comparison) Summary() string {
	var parts []string
	for _, status := range statuses {
		if n := c.Counts[status]; n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", status))
		}
	}
	verdict := "The pictures differ: "
	if c.Match {
		verdict = "The pictures match: "
	}
	return verdict + strings.Join(parts, ", ") + "."
}

// WriteJUnit writes a test case for each picture. An unstable one counts as skipped.
func (c *Comparison) WriteJUnit(w io.Writer) error {
	type message struct {
		Text  string `xml:"message,attr"`
		Words string `xml:",chardata"`
	}
	type testCase struct {
		Name    string   `xml:"name,attr"`
		Class   string   `xml:"classname,attr"`
		Failure *message `xml:"failure"`
		Skipped *message `xml:"skipped"`
	}
	var suite struct {
		XMLName  xml.Name   `xml:"testsuite"`
		Name     string     `xml:"name,attr"`
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Skipped  int        `xml:"skipped,attr"`
		Cases    []testCase `xml:"testcase"`
	}
	suite.Name, suite.Tests, suite.Skipped = "sitekeep", len(c.Pictures), c.Counts[Unstable]
	for _, o := range c.Pictures {
		test := testCase{Name: o.File, Class: "snapshot"}
		said := &message{
			strings.TrimSuffix(fmt.Sprint(o.Place(), " is ", o.Status, ": ", o.Detail()), ": "),
			strings.Join(o.Words(), "\n"),
		}
		if o.Status.Differs() {
			test.Failure = said
			suite.Failures++
		} else if o.Status == Unstable {
			test.Skipped = said
		}
		suite.Cases = append(suite.Cases, test)
	}
	text, err := xml.MarshalIndent(suite, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

// A pull request's comment is limited to 65,536 characters.
const maxMarkdown = 55_000

var endsCode = regexp.MustCompile("[`|\\pC]")

// WriteMarkdown writes a summary for a pull request. A site's text goes in as code, where it can neither link
// nor mention.
func (c *Comparison) WriteMarkdown(w io.Writer) error {
	code := func(text string) string {
		runes := []rune(endsCode.ReplaceAllString(text, " "))
		return "` " + string(runes[:min(len(runes), 320)]) + " `"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "### %s\n\n", c.Summary())
	for _, warning := range c.Warnings {
		fmt.Fprintf(&out, "%s\n\n", code(warning))
	}
	entries := c.Entries()
	if len(entries) > 0 {
		out.WriteString("| Status | Page | Title | Viewport | Difference |\n|---|---|---|---|---|\n")
	}
	for i, e := range entries {
		if out.Len() > maxMarkdown {
			fmt.Fprintf(&out, "\nAnd %d more, in the HTML report.\n", len(entries)-i)
			break
		}
		page, difference := code(e.URL), e.Detail()
		if e.State != "" {
			page += "<br>" + code(e.State)
		}
		if len(e.Others) > 0 {
			page += fmt.Sprintf("<br>and %d more, as %s", len(e.Others), e.Group)
		}
		for _, sentence := range e.Words() {
			difference += "<br>" + code(sentence)
		}
		fmt.Fprintf(&out, "| %s | %s | %s | %s | %s |\n", e.Status, page, code(e.Title), code(e.Screen), difference)
	}
	_, err := io.WriteString(w, out.String())
	return err
}
