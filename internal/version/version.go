// Package version says which sitekeep this is.
package version

import (
	"crypto/rand"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
)

// release is set by the linker when a release is built.
var release string

// String returns the version: the release's, or the one that `go install` recorded, or "dev".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "dev"
}

// Long returns the version with the commit and its date, where the build recorded them: "1.2.0 (3f9a1c2, 2026-01-31)".
func Long() string {
	var commit, date string
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch setting.Key {
			case "vcs.revision":
				commit = setting.Value[:min(len(setting.Value), 7)]
			case "vcs.time":
				date, _, _ = strings.Cut(setting.Value, "T")
			}
		}
	}
	if commit == "" { // `go install` of a version has both in that version, unless it is a release
		return String()
	}
	return String() + " (" + commit + ", " + date + ")"
}

// UserAgent returns how we introduce ourselves, to servers and to scripts: as the desktop Chrome
// that renders the pages, since both choose what to send by that, and then by our own name.
func UserAgent() string {
	return "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/150.0.0.0 Safari/537.36 " +
		"sitekeep/" + String()
}

// Build returns a text that differs between any two builds of the program, also of one version.
func Build() string {
	program, _ := os.Executable()
	info, err := os.Stat(program)
	if err != nil {
		return rand.Text() // it is then like no other
	}
	return fmt.Sprint(String(), " ", info.Size(), " ", info.ModTime().UnixNano())
}
