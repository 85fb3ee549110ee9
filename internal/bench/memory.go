//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// memory is what a process took, in KiB.
type memory struct {
	own  int   // its own peak
	tree []int // with its descendants, each second
}

// watchMemory samples a process until done is closed. Measuring a tree is slow, and so done less often.
func watchMemory(pid string, done <-chan struct{}) (m memory) {
	for tick := 1; ; tick++ {
		select {
		case <-done:
			return m
		case <-time.After(100 * time.Millisecond):
		}
		m.own = max(m.own, kibibytes(pid+"/status", "VmHWM:"))
		if tick%10 == 0 {
			m.tree = append(m.tree, treeMemory(pid))
		}
	}
}

// String gives the tree's peak in each third of the run, which shows whether it grows.
func (m memory) String() string {
	text := fmt.Sprintf("%3d MB", m.own>>10)
	if n := len(m.tree); n >= 3 && slices.Max(m.tree) > m.own {
		peak := func(third int) int { return slices.Max(m.tree[third*n/3:(third+1)*n/3]) >> 10 }
		text += fmt.Sprintf(", with its children %d, %d, %d MB", peak(0), peak(1), peak(2))
	}
	return text
}

// treeMemory adds up the proportional set sizes of a process and its descendants, so that shared pages count once.
func treeMemory(pid string) int {
	total := kibibytes(pid+"/smaps_rollup", "Pss:")
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for _, child := range strings.Fields(string(children)) {
			total += treeMemory(child)
		}
	}
	return total
}

func kibibytes(file, label string) (n int) {
	text, _ := os.ReadFile("/proc/" + file)
	_, rest, _ := strings.Cut(string(text), label)
	_, _ = fmt.Sscan(rest, &n)
	return n
}
