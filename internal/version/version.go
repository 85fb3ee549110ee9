// Package version says which sitekeep this is.
package version

import (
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

// UserAgent returns how we introduce ourselves to servers.
func UserAgent() string {
	return "Mozilla/5.0 (compatible; sitekeep/" + String() + "; +https://github.com/sitekeep/sitekeep)"
}
