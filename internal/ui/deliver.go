package ui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/sitekeep/sitekeep/mirror"
)

// finished returns the folder of the open copy, if no run is changing it.
func (s *session) finished() (string, error) {
	switch st := s.snapshot(); {
	case st.cancel != nil:
		return "", errRunning
	case st.options.Output == "":
		return "", errNoCopy
	default:
		return st.options.Output, nil
	}
}

// export and send go on if the tab closes, as a run does.
func (s *session) export(_ context.Context, request struct{ Format, Output string }) (any, error) {
	dir, err := s.finished()
	if err != nil {
		return nil, err
	}
	output := pathOf(request.Output)
	if _, err := mirror.Export(s.lifetime, dir, mirror.ExportOptions{Format: request.Format, Output: output}); err != nil {
		return nil, err
	}
	return "Exported to " + output, nil
}

func (s *session) send(_ context.Context, request struct{ Target, SMTP, Password string }) (any, error) {
	dir, err := s.finished()
	if err != nil {
		return nil, err
	}
	target := strings.TrimSpace(request.Target)
	if !strings.Contains(target, "://") && !strings.HasPrefix(target, "mailto:") {
		target = pathOf(target)
	}
	report, err := mirror.Send(s.lifetime, dir, mirror.SendOptions{
		Targets: []string{target}, SMTP: strings.TrimSpace(request.SMTP),
		Secret: func(variable, what string) (string, error) {
			if value, ok := os.LookupEnv(variable); ok && request.Password == "" {
				return value, nil
			} else if request.Password == "" {
				return "", fmt.Errorf("type %s into the password field", what)
			}
			return request.Password, nil
		},
	})
	if err != nil {
		return nil, err
	}
	result := report.Targets[0]
	if result.Error != "" {
		return nil, errors.New(result.Error)
	}
	return fmt.Sprintf("Sent %d to %s; %d were there already.", result.Sent, result.Target, result.Unchanged), nil
}
