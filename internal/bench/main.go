//go:build linux

// Command bench times sitekeep and its peers on generated sites, which it serves on loopback. `make bench` runs it.
package main

import (
	"flag"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// tools gives the command line that has each tool copy an address into a folder.
var tools = map[string]func(address, out string) []string{
	"sitekeep": func(address, out string) []string { return []string{"bin/sitekeep", "-q", "-o", out, address} },
	"unverified": func(address, out string) []string {
		return []string{"bin/sitekeep", "-q", "--verify=none", "-o", out, address}
	},
	"wget2": func(address, out string) []string {
		return []string{"wget2", "-q", "--mirror", "--convert-links", "--page-requisites", "--max-threads=6", "-P", out, address}
	},
	"scraper": func(address, out string) []string { return []string{"node", "internal/bench/peer.mjs", address, out} },
}

func main() {
	var s site
	flag.IntVar(&s.pages, "pages", 200, "the number of pages")
	flag.BoolVar(&s.scripted, "scripted", false, "give each page a picture that only its script knows, and a menu with rollovers")
	flag.DurationVar(&s.delay, "delay", 20*time.Millisecond, "how long each answer takes")
	flag.Parse()
	fmt.Printf("%d pages, scripted: %v, %s for each answer\n", s.pages, s.scripted, s.delay)
	var first time.Duration
	for _, name := range flag.Args() {
		if tools[name] == nil {
			log.Fatalf("there is no tool named %q", name)
		}
		m, err := measure(tools[name], &s)
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
		if first == 0 {
			first = m.took
		}
		fmt.Printf("  %-10s %7.2f s  %5.2f x  %6.2f ms a page  %4d MB itself  %4d MB with its children  %d missed\n",
			name, m.took.Seconds(), float64(m.took)/float64(first), 1000*m.took.Seconds()/float64(s.pages), m.own>>10, m.all>>10, s.missed())
	}
}

type measurement struct {
	took     time.Duration
	own, all int // peak memory in KiB
}

func measure(tool func(address, out string) []string, s *site) (m measurement, err error) {
	s.asked.Clear()
	server := httptest.NewServer(s)
	defer server.Close()
	dir, err := os.MkdirTemp("", "sitekeep-bench-")
	if err != nil {
		return m, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	words := tool(server.URL+"/", filepath.Join(dir, "copy"))
	command := exec.Command(words[0], words[1:]...)
	command.Stderr, command.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Setsid: true}
	began := time.Now()
	if err := command.Start(); err != nil {
		return m, err
	}
	done := make(chan error, 1)
	go func() { err := command.Wait(); m.took = time.Since(began); done <- err }()
	for own, all := 0, 0; ; {
		select {
		case err := <-done:
			m.own, m.all = own, max(own, all)
			return m, err
		case <-time.After(500 * time.Millisecond):
			pid := fmt.Sprint(command.Process.Pid)
			own, all = max(own, kibibytes(pid+"/status", "VmHWM:")), max(all, treeMemory(pid))
		}
	}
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
