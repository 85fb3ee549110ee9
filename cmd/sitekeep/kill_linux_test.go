package main

import (
	"bufio"
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/sitekeep/sitekeep/internal/sitetest"
)

// With this variable set, the test binary is sitekeep. Its value is the largest file that it can write, or 0.
const childVariable = "SITEKEEP_TEST_CHILD"

func init() {
	if limit, err := strconv.ParseUint(os.Getenv(childVariable), 10, 64); err == nil {
		if limit > 0 {
			_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: limit})
		}
		main()
	}
}

func newChild(t *testing.T, fileLimit int, args ...string) *exec.Cmd {
	child := exec.CommandContext(t.Context(), os.Args[0], args...)
	child.Env = append(os.Environ(), fmt.Sprint(childVariable, "=", fileLimit), "GORACE=atexit_sleep_ms=0")
	return child
}

func startChild(t *testing.T, child *exec.Cmd) {
	t.Helper()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
}

// killWhen runs sitekeep until a condition holds, and reports whether it was still there to be killed.
func killWhen(t *testing.T, args []string, due func() bool) bool {
	child, ended := newChild(t, 0, args...), atomic.Bool{}
	startChild(t, child)
	var waiting sync.WaitGroup
	waiting.Go(func() { _ = child.Wait(); ended.Store(true) })
	for !ended.Load() && !due() {
		time.Sleep(50 * time.Microsecond)
	}
	_ = child.Process.Kill()
	waiting.Wait()
	return !child.ProcessState.Exited()
}

func TestKilledAnywhereTheNextRunCompletes(t *testing.T) {
	for _, edition := range []int{1, 2} {
		t.Run([]string{1: "first copy", 2: "update"}[edition], func(t *testing.T) {
			t.Parallel()
			site, base := sitetest.ServeLive(t, sitetest.Library(1)), t.TempDir()
			argsFor := func(dir string) []string {
				return []string{"-q", "--browser=never", "--prune", "-o", dir,
					site.URL}
			}
			if edition == 2 {
				mustComplete(t, argsFor(base)...)
				site.Change(sitetest.Library(2))
				site.Change(sitetest.Files{"/shelf2/book2.html": nil})
			}
			newFolder := func() string {
				dir := t.TempDir()
				if err := os.CopyFS(dir, os.DirFS(base)); err != nil {
					t.Fatal(err)
				}
				return dir
			}
			whole, before := newFolder(), sitetest.Tree(t, base)
			mustComplete(t, argsFor(whole)...)
			want := sitetest.Tree(t, whole)
			written := slices.DeleteFunc(
				slices.Sorted(maps.Keys(want)),
				func(name string) bool { return before[name] == want[name] },
			)

			random := rand.New(rand.NewPCG(5, uint64(edition)))
			atRequest := func(string) func() bool {
				var left atomic.Int32
				left.Store(1 + random.Int32N(25))
				site.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
					if left.Add(-1) == 0 {
						<-r.Context().Done()
					}
					return false
				})
				return func() bool { return left.Load() <= 0 }
			}
			whileStaging := func(dir string) func() bool {
				n := 1 + random.IntN(len(written))
				return func() bool {
					staged, _ := os.ReadDir(filepath.Join(dir, ".sitekeep",
						"tmp"))
					return len(staged) >= n
				}
			}
			whilePlacing := func(dir string) func() bool {
				name := written[random.IntN(len(written))]
				return func() bool {
					content,
						_ := os.ReadFile(filepath.Join(dir, name))
					return string(content) == want[name]
				}
			}
			points := []func(dir string) func() bool{atRequest, whileStaging, atRequest, whilePlacing}
			for kills, tries := 0, 0; kills < 12; tries++ {
				if tries == 200 {
					t.Fatal("the runs keep ending before they can be killed")
				}
				dir := newFolder()
				if !killWhen(t, argsFor(dir), points[kills%len(points)](dir)) {
					continue
				}
				kills++
				site.Intercept(nil)
				for name, content := range sitetest.Tree(t, dir) {
					if content != want[name] && content != before[name] {
						t.Errorf("after kill %d, %s is neither the old file nor the new", kills, name)
					}
				}
				mustComplete(t, argsFor(dir)...)
				sitetest.WantTree(t, dir, want)
			}
		})
	}
}

func TestAfterAFullDiskTheNextRunCompletes(t *testing.T) {
	site, whole := sitetest.ServeLive(t, sitetest.Library(1)), t.TempDir()
	site.Change(sitetest.Files{"/all.zip": sitetest.Noise(1, 4<<20)})
	mustComplete(t, "--browser=never", "-o", whole, site.URL)
	for _, limit := range []int{10 << 10, 200 << 10, 300 << 10, 3 << 20} {
		dir := t.TempDir()
		args := []string{"--browser=never", "-o", dir, site.URL}
		child := newChild(t, limit, args...)
		printed, _ := child.CombinedOutput()
		if child.ProcessState.ExitCode() != exitCannotRun || !bytes.Contains(printed, []byte("sitekeep: ")) {
			t.Errorf("with room for %d bytes: %v: %s", limit, child.ProcessState, printed)
		}
		mustComplete(t, args...)
		sitetest.WantTree(t, dir, sitetest.Tree(t, whole))
	}
}

// hangOnce returns a handler that leaves its first request unanswered until released, and a channel that closes when
// that has come.
func hangOnce(released <-chan struct{}) (http.HandlerFunc, <-chan struct{}) {
	arrived, asked := make(chan struct{}), atomic.Bool{}
	return func(_ http.ResponseWriter, r *http.Request) {
		if !asked.Swap(true) {
			close(arrived)
			select {
			case <-released:
			case <-r.Context().Done():
			}
		}
	}, arrived
}

func TestSignalsStopARunThatExcludesOthers(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		hang, arrived := hangOnce(nil)
		site, dir := sitetest.Serve(t, sitetest.Files{"/": `<a href=slow>So far</a>`, "/slow": hang}), t.TempDir()
		args := []string{"--browser=never", "-o", dir, site.URL}
		child := newChild(t, 0, args...)
		startChild(t, child)
		<-arrived
		for _, second := range [][]string{args, {"rebuild", dir}} {
			code, _, stderr := sitekeep(t.Context(), second...)
			if code != exitCannotRun || !strings.Contains(stderr, "in use") {
				t.Errorf("%q beside a run: got %d and %q", second, code, stderr)
			}
		}
		_ = child.Process.Signal(signal)
		_ = child.Wait()
		if child.ProcessState.ExitCode() != exitInterrupted ||
			!strings.Contains(sitetest.Tree(t, dir)["index.html"], "So far") {
			t.Errorf("%v: %v, with the files %q", signal, child.ProcessState, sitetest.Tree(t, dir))
		}
		mustComplete(t, args...)
	}
}

func TestSecondInterruptStopsAtOnce(t *testing.T) {
	hang, arrived := hangOnce(nil)
	site := sitetest.Serve(t, sitetest.Files{"/": `<a href=slow>So far</a>`, "/slow": hang})
	// With its output on a full pipe, the run cannot end by itself.
	unread, full, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer unread.Close()
	defer full.Close()
	_ = full.SetWriteDeadline(time.Now().Add(200 * time.Millisecond))
	_, _ = full.Write(make([]byte, 4<<20))
	child := newChild(t, 0, "--browser=never", "-o", t.TempDir(), site.URL)
	child.Stdout = full
	stderr, _ := child.StderrPipe()
	startChild(t, child)
	<-arrived
	_ = child.Process.Signal(os.Interrupt)
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if strings.Contains(lines.Text(), "Ctrl-C again") {
			_ = child.Process.Signal(os.Interrupt)
		}
	}
	_ = child.Wait()
	if child.ProcessState.ExitCode() != exitInterrupted {
		t.Error(child.ProcessState)
	}
}

// browserProcesses returns the command lines of the browsers whose profiles are in a test's own folder.
// It notes their process groups, by which it knows the processes that do not name the profile.
func browserProcesses(folder string, groups map[int]bool) map[int]string {
	lines, groupOf := map[int]string{}, map[int]int{}
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
		line, _ := os.ReadFile(file) // empty once it has ended
		if group, err := syscall.Getpgid(pid); err == nil && len(line) > 0 {
			lines[pid], groupOf[pid] = string(line), group
			groups[group] = groups[group] || group == pid && strings.Contains(lines[pid], "--user-data-dir="+folder+"/")
		}
	}
	maps.DeleteFunc(lines, func(pid int, _ string) bool { return !groups[groupOf[pid]] })
	return lines
}

func TestBrowsersDieWithUsAndWeOutliveThem(t *testing.T) {
	for _, victim := range []string{"sitekeep", "--user-data-dir", "--type=renderer"} {
		t.Run(victim, func(t *testing.T) {
			released := make(chan struct{})
			hang, arrived := hangOnce(released)
			site := sitetest.Serve(t, sitetest.Files{"/slow": hang,
				"/": `<script>fetch("slow").then(() => new Image().src = ["/pics/", 7, ".p", "ng"].join(""))</script>`})
			temp, err := os.MkdirTemp("", "") // short, since Chrome puts a socket in it
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = os.RemoveAll(temp) })
			stale := filepath.Join(temp, "sitekeep-chrome-stale")
			_ = os.Mkdir(stale, 0o777)
			_ = os.WriteFile(filepath.Join(stale, "owner"), nil, 0o666)
			if err := os.Chtimes(filepath.Join(stale, "owner"), sitetest.Modified, sitetest.Modified); err != nil {
				t.Fatal(err)
			}
			child := newChild(t, 0, "--verify=none", "--explore=false", "-o", t.TempDir(), site.URL)
			child.Env = append(child.Env, "TMPDIR="+temp)
			startChild(t, child)
			<-arrived
			groups := map[int]bool{}
			doomed := browserProcesses(temp, groups)
			maps.DeleteFunc(doomed, func(_ int, line string) bool { return !strings.Contains(line, victim) })
			if len(doomed) == 0 {
				t.Fatal("no browser is running")
			}
			if victim == "sitekeep" {
				doomed = map[int]string{child.Process.Pid: victim}
			}
			for pid := range doomed {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
			close(released)
			if err := child.Wait(); victim != "sitekeep" && (err != nil || site.Count("GET /pics/7.png") != 1) {
				t.Errorf("the run gave %v after the requests %q", err, site.Requests())
			}
			for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
				profiles, _ := filepath.Glob(filepath.Join(temp, "sitekeep-*"))
				if left := browserProcesses(temp, groups); len(left)+len(profiles) == 0 {
					break
				} else if time.Now().After(deadline) {
					t.Fatalf("the processes %v and the profiles %q are left", left, profiles)
				}
			}
		})
	}
}
