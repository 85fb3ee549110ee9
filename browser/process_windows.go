package browser

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// startTied starts a browser whose processes cannot outlive ours, and returns the function that ends them.
// They go into a job, which Windows ends when its last handle closes.
func startTied(command *exec.Cmd, in, out *os.File, _ string) (func(), error) {
	handles := []syscall.Handle{syscall.Handle(in.Fd()), syscall.Handle(out.Fd())}
	for _, handle := range handles {
		const inherit = syscall.HANDLE_FLAG_INHERIT
		if err := syscall.SetHandleInformation(handle, inherit, inherit); err != nil {
			return nil, err
		}
	}
	pipes := fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", handles[0], handles[1])
	command.Args = slices.Insert(command.Args, 1, pipes)
	command.SysProcAttr = &syscall.SysProcAttr{
		AdditionalInheritedHandles: handles,
		CreationFlags:              syscall.CREATE_NEW_PROCESS_GROUP,
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		_ = windows.CloseHandle(job)
		return nil, err
	}
	release := func() {
		_ = command.Process.Kill()
		_ = windows.CloseHandle(job)
	}
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE
	child, err := windows.OpenProcess(access, false, uint32(command.Process.Pid))
	if err != nil {
		return release, err
	}
	defer func() { _ = windows.CloseHandle(child) }()
	return release, windows.AssignProcessToJobObject(job, child)
}
