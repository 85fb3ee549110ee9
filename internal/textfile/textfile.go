// Package textfile reads the files that users type and save.
package textfile

import (
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a file's text without any byte order mark, with its line ends as \n.
func Read(name string) (string, error) {
	content, err := os.ReadFile(name)
	if err != nil {
		return "", err
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)), err
}

// Line is a line that is not blank, trimmed.
type Line struct {
	Number int
	Text   string
}

// Lines returns a file's lines that are not blank.
func Lines(name string) ([]Line, error) {
	text, err := Read(name)
	var lines []Line
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, Line{i + 1, line})
		}
	}
	return lines, err
}
