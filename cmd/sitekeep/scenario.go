package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/sitekeep/sitekeep/internal/photo"
	"github.com/sitekeep/sitekeep/internal/snapshot"
)

// parseScenario reads an inline TOML table, such as {name = "Menu", steps = [{hover = "nav"}]}.
func parseScenario(table string) (s snapshot.Scenario, err error) {
	var written struct {
		Scenario struct {
			Name, Page, Element string
			Steps               []map[string]string
			ViewportOnly        bool `toml:"viewport-only"`
			Mask, Hide          any
			Threshold           any
		}
	}
	err = toml.NewDecoder(strings.NewReader("scenario = " + table)).DisallowUnknownFields().Decode(&written)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		key := unknown.Errors[0].Key()
		return s, fmt.Errorf(
			"unknown key %q; a scenario has name, page, steps, element, viewport-only, mask, hide and threshold",
			key[len(key)-1])
	} else if err != nil {
		return s, fmt.Errorf(`give a table such as {name = "Menu", page = "/", steps = [{hover = "nav"}]}: %w`, err)
	}
	w := written.Scenario
	s = snapshot.Scenario{Name: w.Name, Page: w.Page, Element: w.Element,
		WindowOnly: w.ViewportOnly, Mask: texts(w.Mask), Hide: texts(w.Hide)}
	if w.Threshold != nil {
		share, err := parseShare(fmt.Sprint(w.Threshold))
		s.Threshold = &share
		if err != nil {
			return s, fmt.Errorf("the threshold of %q: %w", s.Name, err)
		}
	}
	for i, fields := range w.Steps {
		step := photo.Step{Text: fields["text"]}
		_, hasText := fields["text"]
		delete(fields, "text")
		for action := range fields {
			step.Action, step.Target = strings.ToLower(action), fields[action]
		}
		if len(fields) != 1 || hasText != (step.Action == "type") {
			return s, fmt.Errorf(
				`step %d of %q must be one action, as in {click = "#menu"} or {type = "#q", text = "boats"}`,
				i+1, s.Name)
		}
		s.Steps = append(s.Steps, step)
	}
	return s, nil
}

// texts takes a setting that may be one value or a list.
func texts(setting any) (all []string) {
	values, isList := setting.([]any)
	if !isList && setting != nil {
		values = []any{setting}
	}
	for _, value := range values {
		all = append(all, fmt.Sprint(value))
	}
	return all
}

// inlineTable returns a table of a config file as its flag takes it.
func inlineTable(table map[string]any) (string, error) {
	var text strings.Builder
	err := toml.NewEncoder(&text).SetTablesInline(true).Encode(map[string]any{"table": table})
	return strings.TrimPrefix(text.String(), "table = "), err
}
