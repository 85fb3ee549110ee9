package snapshot

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

// This file writes a comparison as one sentence, and as JUnit XML.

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
			strings.Join(Entry{Outcome: o}.Words(), "\n"),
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
