package browser

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/gofrs/flock"
)

const profilePrefix = "sitekeep-chrome-"

var commonFlags = []string{
	"--remote-debugging-pipe",
	"--no-first-run",
	"--no-default-browser-check",
	"--disable-background-networking",
	"--disable-component-update",
	"--disable-sync",
	"--disable-default-apps",
	"--disable-breakpad",
	"--disable-crash-reporter",
	"--password-store=basic",
	"--use-mock-keychain",
	// On Windows, Chrome as an administrator and Edge would each start again as a new process, which lacks our pipe.
	"--do-not-de-elevate",
	"--edge-skip-compat-layer-relaunch",
	// Chrome takes only the last of these, so headlessFlags repeats it. On macOS a browser that is killed would leave a
	// clone of itself.
	"--disable-features=MacAppCodeSignClone",
}

var headlessFlags = []string{
	"--headless",
	"--disable-gpu",
	"--disable-extensions",
	"--disable-dev-shm-usage",
	"--mute-audio",
	"--hide-scrollbars",
	"--disable-popup-blocking",
	"--disable-hang-monitor",
	"--disable-ipc-flooding-protection",
	"--allow-running-insecure-content",
	"--disable-background-timer-throttling",
	"--disable-backgrounding-occluded-windows",
	"--disable-renderer-backgrounding",
	"--force-color-profile=srgb",
	"--js-flags=--max-old-space-size=1024",
	// Every request is answered by us. These stop the few kinds that interception does not see.
	"--host-resolver-rules=MAP * ~NOTFOUND",
	"--no-proxy-server",
	"--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
	"--webrtc-ip-handling-policy=disable_non_proxied_udp",
	// Without RenderDocument a tab keeps its frame from page to page, which saves a third of the time.
	"--disable-features=MacAppCodeSignClone,RenderDocument,BackForwardCache,Translate,MediaRouter,OptimizationHints," +
		"HttpsUpgrades,HttpsFirstBalancedModeAutoEnable," +
		"PaintHolding,Prerender2,LocalNetworkAccessChecks,SpareRendererForSitePerProcess," +
		// Handing work to other threads costs more than it saves when every core has a tab,
		// and a streamed script is compiled anew on each page.
		"ScriptStreaming,ThreadedPreloadScanner,ThreadedBodyLoader,BackgroundResourceFetch",
	// Chrome is giving up XSLT, and says so in a banner on each page that uses it.
	"--enable-blink-features=XSLT",
	"--disable-blink-features=GenerateXSLTWarningBanner",
	// The network service has no network to guard.
	"--enable-features=NetworkServiceInProcess2",
}

// desktopFlags give pages a mouse, which a browser without a window lacks,
// so that their scripts do not take it for a phone.
var desktopFlags = []string{
	"--blink-settings=" + mouseSettings, "--autoplay-policy=no-user-gesture-required",
}

const mouseSettings = "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4"

// NoSandboxVariable names the environment variable that, set to 1, has Chrome run without its sandbox.
const NoSandboxVariable = "SITEKEEP_NO_SANDBOX"

// IsSandboxed reports whether Chrome is started with its sandbox. It refuses to have one as root.
func IsSandboxed() bool {
	isWaived, _ := strconv.ParseBool(os.Getenv(NoSandboxVariable))
	return !isWaived && os.Geteuid() != 0
}

// maxTemporaryPath leaves room for the socket that Chrome makes in its temporary folder,
// whose whole path may have 104 bytes.
const maxTemporaryPath = 56

// A process is a running browser with a profile of its own.
type process struct {
	pipe    *chromedp.PipeConn
	command *exec.Cmd
	output  *tail
	profile string
	lock    *flock.Flock
	release func() // ends every process of the browser
}

func startProcess(path string, flags []string) (*process, error) {
	return startProcessWith(path, flags, "")
}

func startProcessWith(path string, flags []string, preferences string) (_ *process, err error) {
	p := &process{output: &tail{}}
	if p.profile, err = os.MkdirTemp("", profilePrefix); err != nil {
		return nil, err
	}
	p.lock = flock.New(filepath.Join(p.profile, "owner"))
	defer func() {
		if err != nil {
			p.stop()
		}
	}()
	if err := p.lock.Lock(); err != nil {
		return nil, err
	}
	if err := writePreferences(p.profile, preferences); err != nil {
		return nil, err
	}
	flags = append(append([]string{"--user-data-dir=" + p.profile}, commonFlags...), flags...)
	if !IsSandboxed() {
		flags = append(flags, "--no-sandbox")
	}
	theirIn, ourOut, err1 := os.Pipe()
	ourIn, theirOut, err2 := os.Pipe()
	defer theirIn.Close()
	defer theirOut.Close()
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	p.pipe = chromedp.NewPipeConn(ourIn, ourOut)
	p.command = exec.Command(path, append(flags, "about:blank")...)
	if len(p.profile) < maxTemporaryPath { // so that its own temporary files go with its profile
		p.command.Env = append(os.Environ(), "TMPDIR="+p.profile)
	}
	p.command.Stderr, p.command.WaitDelay = p.output, time.Second
	p.release, err = startTied(p.command, theirIn, theirOut, p.profile)
	return p, err
}

// stop ends the browser at once. It has nothing worth saving.
func (p *process) stop() {
	if p.release != nil {
		p.release()
		_ = p.command.Wait()
	}
	if p.pipe != nil {
		_ = p.pipe.Close()
	}
	_ = p.lock.Close()
	_ = os.RemoveAll(p.profile)
}

// removeStaleProfiles clears up after runs that ended with their machine.
func removeStaleProfiles() {
	owners, _ := filepath.Glob(filepath.Join(os.TempDir(), profilePrefix+"*", "owner"))
	for _, owner := range owners {
		// The owner of a very new profile may be about to lock it.
		if info, err := os.Stat(owner); err != nil || time.Since(info.ModTime()) < time.Second {
			continue
		}
		lock := flock.New(owner)
		if free, _ := lock.TryLock(); free {
			_ = lock.Close()
			_ = os.RemoveAll(filepath.Dir(owner))
		}
	}
}

var sandboxTrouble = regexp.MustCompile(`No usable sandbox|SUID sandbox helper|move to new namespace`)

// tail keeps the last thing that a browser printed, which says why it would not start.
type tail struct {
	mu   sync.Mutex
	last string
	// lacksSandbox says that any of it was about the sandbox.
	lacksSandbox bool
}

func (t *tail) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := strings.Split(strings.TrimSpace(string(b)), "\n")
	t.last = lines[len(lines)-1]
	t.lacksSandbox = t.lacksSandbox || sandboxTrouble.Match(b)
	return len(b), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lacksSandbox {
		return "(Chrome's sandbox needs user namespaces, which this system denies it; allow those, " +
			"or for sites that you trust add --no-sandbox or set " + NoSandboxVariable + "=1)"
	}
	return t.last
}

// writePreferences gives a new profile the settings that no flag can, as JSON. Empty ones leave it as it is.
func writePreferences(profile, preferences string) error {
	if preferences == "" {
		return nil
	}
	folder := filepath.Join(profile, "Default")
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "Preferences"), []byte(preferences), 0o600)
}
