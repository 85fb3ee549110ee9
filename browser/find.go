package browser

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// The headless shell comes first: it starts and loads pages several times faster.
var (
	shellNames = []string{"chromium-headless-shell", "chrome-headless-shell", "headless_shell", "headless-shell"}
	fullNames  = []string{
		"google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome",
		"microsoft-edge", "microsoft-edge-stable", "msedge",
	}
)

func installedPlaces() []string {
	var places []string
	switch runtime.GOOS {
	case "darwin":
		for _, app := range []string{"Google Chrome", "Chromium", "Microsoft Edge"} {
			inside := filepath.Join("Applications", app+".app", "Contents", "MacOS", app)
			places = append(places, "/"+inside, filepath.Join(os.Getenv("HOME"), inside))
		}
	case "windows":
		programs := []string{
			`Google\Chrome\Application\chrome.exe`,
			`Chromium\Application\chrome.exe`,
			`Microsoft\Edge\Application\msedge.exe`,
		}
		for _, program := range programs {
			for _, folder := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				places = append(places, filepath.Join(os.Getenv(folder), program))
			}
		}
	default:
		places = []string{"/opt/google/chrome/chrome", "/opt/microsoft/msedge/msedge", "/snap/bin/chromium"}
	}
	return places
}

// Find returns the path of the headless shell, Chrome, Chromium or Edge. With visible set it
// passes over the shell, which has no window. The error wraps [crawl.ErrNoBrowser] and says how to install one.
func Find(visible bool) (string, error) {
	paths, err := findAll(visible)
	if err != nil {
		return "", err
	}
	return paths[0], nil
}

// findAll returns every browser that is installed, the best first. A snap is last, since it cannot read every folder.
func findAll(visible bool) (paths []string, err error) {
	candidates := slices.Concat(fullNames, installedPlaces())
	if !visible {
		candidates = slices.Concat(shellNames, candidates)
	}
	var snaps []string
	for _, candidate := range candidates {
		switch path, err := exec.LookPath(candidate); {
		case err != nil || slices.Contains(paths, path):
		case isSnap(path):
			snaps = append(snaps, path)
		default:
			paths = append(paths, path)
		}
	}
	paths = append(paths, snaps...)
	if paths == nil {
		release, _ := os.ReadFile("/etc/os-release")
		return nil, fmt.Errorf("%w: found no Chrome, Chromium or Edge; install one with %s, or name it with --chrome",
			crawl.ErrNoBrowser, howToInstall(runtime.GOOS, string(release)))
	}
	return paths, nil
}

// isSnap reports whether a program is a snap, or Ubuntu's script that starts one.
func isSnap(path string) bool {
	if info, err := os.Stat(path); err != nil || info.Size() > 10_000 {
		return strings.HasPrefix(path, "/snap/")
	}
	script, _ := os.ReadFile(path)
	return bytes.Contains(script, []byte("/snap/bin/"))
}

// canRead returns why a browser cannot open an address, or nil.
// A snap sees only what is in the home folder and not hidden.
func canRead(path, address string) error {
	file, isFile := strings.CutPrefix(weburl.Unescape(address), "file://")
	inside, isAtHome := strings.CutPrefix(file, os.Getenv("HOME")+"/")
	if !isFile || isAtHome && !strings.HasPrefix(inside, ".") || !isSnap(path) {
		return nil
	}
	const format = "%w: %s is a snap, which cannot read that folder; keep the copy in your home folder, or install %s"
	return fmt.Errorf(format, crawl.ErrNoBrowser, path, ubuntuChrome)
}

// Ubuntu's own Chromium is a snap, and it has no headless shell.
const ubuntuChrome = "the .deb from https://www.google.com/chrome/"

var distribution = regexp.MustCompile(`(?m)^ID(?:_LIKE)?="?([^"\n]*)`)

// howToInstall takes the text of /etc/os-release.
func howToInstall(system, release string) string {
	ways := map[string]string{
		"darwin":  "`brew install --cask google-chrome`",
		"windows": "`winget install Google.Chrome`",
		"ubuntu":  ubuntuChrome,
		"debian":  "`sudo apt-get install chromium chromium-headless-shell`",
		"fedora":  "`sudo dnf install chromium`",
		"arch":    "`sudo pacman -S chromium`",
		"alpine":  "`apk add chromium`",
		"suse":    "`sudo zypper install chromium`",
	}
	names := []string{system}
	for _, match := range distribution.FindAllStringSubmatch(release, -1) {
		names = append(names, strings.Fields(match[1])...)
	}
	for _, name := range names {
		if ways[name] != "" {
			return ways[name]
		}
	}
	return "your system's package of Chromium"
}
