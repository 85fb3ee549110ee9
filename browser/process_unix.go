//go:build unix

package browser

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// The watchdog waits for its input to close, which happens however we end, SIGKILL included.
const watchdog = `read _; kill -s KILL -- "-$1"; rm -rf "$2"`

// startTied starts a browser whose processes cannot outlive ours, and returns the function that ends them.
// They get a process group, since Debian's wrapper script does not exec, and so that Ctrl-C reaches only us.
func startTied(command *exec.Cmd, in, out *os.File, profile string) (func(), error) {
	command.ExtraFiles = []*os.File{in, out}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		return nil, err
	}
	kill := func() { _ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	dog := exec.Command("/bin/sh", "-c", watchdog, "sitekeep-watchdog", strconv.Itoa(command.Process.Pid), profile)
	dog.Env = []string{"PATH=/usr/bin:/bin"}
	dog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := dog.StdinPipe()
	if err == nil {
		err = dog.Start()
	}
	if err != nil {
		return kill, err
	}
	return func() {
		kill()
		_ = lifeline.Close()
		_ = dog.Wait()
	}, nil
}
