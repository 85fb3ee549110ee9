package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/sitekeep/sitekeep/internal/deliver"
	"github.com/sitekeep/sitekeep/internal/export"
	"github.com/sitekeep/sitekeep/internal/report"
	"github.com/sitekeep/sitekeep/mirror"
)

// An outcome is what an export or a send tells the page.
type outcome struct {
	Text string `json:"text"`
	// Partial says that pages are missing from it, or may be.
	Partial bool `json:"partial"`
	Working bool `json:"working"`
	Failed  bool `json:"failed"`
	// Confirm is the label of a button that overrules a failure.
	Confirm string `json:"confirm"`
}

func (o *outcome) lacks(sentence string) { o.Text, o.Partial = o.Text+" "+sentence, true }

func (o *outcome) tell(sentences []string) {
	for _, sentence := range sentences {
		o.Text += " " + sentence
	}
}

const unfinished = "The copy is unfinished, so pages may be missing."

// hold returns the folder of the open copy, and keeps runs from changing it until release is called.
func (s *desk) hold() (dir string, release func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.cancel != nil:
		return "", nil, errRunning
	case s.options.Output == "":
		return "", nil, errNoCopy
	case s.lifetime.Err() != nil:
		return "", nil, s.lifetime.Err()
	}
	s.delivering++
	s.running.Add(1)
	return s.options.Output, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.delivering--
		s.running.Done()
	}, nil
}

// exportForm is the form for exporting, as typed. Confirmed allows replacing a file.
type exportForm struct {
	Format, Output string
	Confirmed      bool
}

// deliver does an export or a send, and keeps its outcome for every tab to see. It goes on if the tab closes.
func (s *desk) deliver(shown *outcome, work func(dir string) (outcome, error)) (any, error) {
	dir, release, err := s.hold()
	if err != nil {
		return nil, err
	}
	defer release()
	s.edit(func() { *shown = outcome{Text: "Working…", Working: true} })
	result, err := work(dir)
	if err != nil {
		asked, _ := errors.AsType[confirmation](err)
		result = outcome{Text: err.Error(), Failed: true, Confirm: asked.button}
	}
	s.edit(func() { *shown = result })
	return result, nil
}

func (s *desk) export(_ context.Context, request exportForm) (any, error) {
	return s.deliver(&s.exported, func(dir string) (outcome, error) { return s.exportFrom(dir, request) })
}

func (s *desk) exportFrom(dir string, request exportForm) (outcome, error) {
	output := pathOf(request.Output)
	options := mirror.ExportOptions{Format: request.Format, Output: output, Overwrite: request.Confirmed}
	options.Browser.Path = s.settings.Chrome
	exported, err := mirror.Export(s.lifetime, dir, options)
	switch {
	case errors.Is(err, export.ErrFileInTheWay):
		return outcome{}, confirmation{output + " is there already.", "Replace it"}
	case errors.Is(err, export.ErrFolderInTheWay):
		return outcome{}, fmt.Errorf("%s is there already, and holds other files: name a new folder", output)
	case err != nil:
		return outcome{}, err
	}
	result := outcome{Text: exported.Summary() + "."}
	result.tell(exported.Omissions())
	tellOf := func(list report.List, what string) {
		if list.Count > 0 {
			first := list.Items[0]
			result.lacks(fmt.Sprintf("%d %s, such as %s: %s.", list.Count, what, first.URL, first.Reason))
		}
	}
	tellOf(exported.Failed, "could not be exported")
	tellOf(exported.OverLimit, "could not be embedded")
	tellOf(exported.Faults, "did not work in the file")
	if exported.Unfinished {
		result.lacks(unfinished)
	}
	return result, nil
}

// sendForm is the form for sending, as typed.
type sendForm struct {
	Target, SMTP, KeyID, Password string
	Confirmed                     bool
}

// secret answers from the form, or else from the environment. A key's ID travels readable, so it is never the password.
func (f sendForm) secret(variable, what string) (string, error) {
	typed, field := f.Password, "password"
	if variable == "AWS_ACCESS_KEY_ID" {
		typed, field = strings.TrimSpace(f.KeyID), "key ID"
	}
	if value, ok := os.LookupEnv(variable); ok || typed != "" {
		return cmp.Or(typed, value), nil
	}
	return "", fmt.Errorf("type %s into the %s field", what, field)
}

func (s *desk) send(_ context.Context, f sendForm) (any, error) {
	return s.deliver(&s.sent, func(dir string) (outcome, error) { return s.sendFrom(dir, f) })
}

func (s *desk) sendFrom(dir string, f sendForm) (outcome, error) {
	report, err := deliver.Send(s.lifetime, dir, deliver.SendOptions{
		Targets:   []string{expanded(f.Target)},
		SMTP:      strings.TrimSpace(f.SMTP),
		Secret:    f.secret,
		Overwrite: f.Confirmed,
	})
	if err != nil {
		return outcome{}, err
	}
	sent := report.Targets[0]
	if sent.InTheWay > 0 {
		files := english.Plural(sent.InTheWay, "other file", "")
		reason := "That would replace " + files + ", such as " + sent.FirstInTheWay + "."
		return outcome{}, confirmation{reason, "Replace"}
	} else if sent.Error != "" {
		return outcome{}, errors.New(sent.Error)
	}
	where := sent.Target
	if !strings.Contains(where, ":") {
		where = "the folder " + pathOf(where)
	}
	result := outcome{Text: fmt.Sprintf("Sent %s to %s.", english.Plural(sent.Sent, "file", ""), where)}
	if sent.Unchanged > 0 {
		result.Text += fmt.Sprintf(" %d had been sent before.", sent.Unchanged)
	}
	result.tell(report.Omissions())
	if report.Unfinished {
		result.lacks(unfinished)
	}
	return result, nil
}
