package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/sitekeep/sitekeep/internal/report"
)

// The web page has the same test, in internal/ui.
func TestEveryKindOfFindingReachesEveryView(t *testing.T) {
	codes := map[report.Cause]exitCode{report.ByEstimate: exitIncomplete, report.ByFailure: exitIncomplete}
	for _, kind := range report.Kinds() {
		t.Run(string(kind), func(t *testing.T) {
			const address = "https://example.com/tide-table"
			var findings report.Findings
			findings.Add(kind, "", report.Item{URL: address})
			r := &report.Report{Verification: &report.Verification{}}
			r.Conclude(findings.Sorted())

			show := func(flags outputFlags) (string, exitCode) {
				var out bytes.Buffer
				command := &cobra.Command{}
				command.SetOut(&out)
				code, _ := errors.AsType[exitCode](flags.conclude(command, r))
				return out.String(), code
			}
			terminal, code := show(outputFlags{})
			asJSON, _ := show(outputFlags{json: true})
			var page bytes.Buffer
			var decoded report.Report
			if err := errors.Join(r.WritePage(&page, nil), json.Unmarshal([]byte(asJSON), &decoded)); err != nil {
				t.Fatal(err)
			}
			if !strings.Contains(terminal, r.Sections()[0].Title) || !strings.Contains(terminal, address) {
				t.Errorf("the terminal shows:\n%s", terminal)
			}
			if !strings.Contains(page.String(), address) {
				t.Errorf("the report's page is:\n%s", &page)
			}
			if f := decoded.Findings; len(f) != 1 || f[0].Kind != kind || f[0].Cause != kind.Cause() {
				t.Errorf("the JSON is:\n%s", asJSON)
			}
			want := codes[kind.Cause()]
			if kind == report.Interrupt {
				want = exitInterrupted
			}
			mayBeComplete := kind.Cause() == report.BySite || kind.Cause() == report.ByUser
			if code != want || r.Headline() == "" || !mayBeComplete && strings.Contains(r.Headline(), "is complete") {
				t.Errorf("it exits %d, want %d, and says %q", code, want, r.Headline())
			}
		})
	}
}
