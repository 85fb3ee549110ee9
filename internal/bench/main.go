//go:build linux

// Command bench times sitekeep and its peers on generated sites, which it serves on loopback. `make bench` runs it.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// tools gives the command line that has each tool copy an address into a folder. "update" is timed on its second run.
var tools = map[string]func(address, out string) []string{
	"sitekeep": func(address, out string) []string { return []string{"bin/sitekeep", "-q", "-o", out, address} },
	"unverified": func(address, out string) []string {
		return []string{"bin/sitekeep", "-q", "--verify=none", "-o", out, address}
	},
	"update": func(address, out string) []string { return []string{"bin/sitekeep", "-q", "-o", out, address} },
	"wget2": func(address, out string) []string {
		return []string{
			"wget2", "-q", "--mirror", "--convert-links", "--page-requisites", "--max-threads=6", "-P", out, address,
		}
	},
	"scraper": func(address, out string) []string { return []string{"node", "internal/bench/peer.mjs", address, out} },
}

func main() {
	var s site
	flag.IntVar(&s.pages, "pages", 200, "the number of pages")
	flag.BoolVar(&s.scripted, "scripted", false,
		"give each page a picture that only its script knows, and a menu with rollovers")
	flag.IntVar(&s.lines, "lines", 40, "the number of lines of text on each page")
	flag.IntVar(&s.pictures, "pictures", 0, "the number of pictures of 3 kB on the first page")
	flag.StringVar(&s.folder, "folder", "", "serve this folder in the place of generated pages")
	flag.DurationVar(&s.delay, "delay", 20*time.Millisecond, "how long each answer takes")
	rounds := flag.Int("rounds", 1, "how often the tools take turns; the median of each is shown")
	flag.Parse()
	fmt.Printf("%s, %s for each answer\n", s.name(), s.delay)
	runs := map[string][]measurement{}
	for range max(1, *rounds) {
		for _, name := range flag.Args() {
			if tools[name] == nil {
				log.Fatalf("there is no tool named %q", name)
			}
			m, err := measure(name, &s)
			if err != nil {
				log.Fatalf("%s: %v", name, err)
			}
			runs[name] = append(runs[name], m)
		}
	}
	for _, name := range flag.Args() {
		m, first := median(runs[name]), median(runs[flag.Arg(0)])
		fmt.Printf("  %-10s %7.2f s  %5.2f x  %6.2f ms a page  %.2f s of CPU  %d missed  %.2f x the site's size  %s\n",
			name, m.took.Seconds(), float64(m.took)/float64(first.took), 1000*m.took.Seconds()/float64(s.pages),
			m.cpu.Seconds(), m.missed, m.room, m.memory)
	}
}

type measurement struct {
	took   time.Duration
	cpu    time.Duration // of the tool, without its browser
	missed int
	room   float64 // the folder's size against the site's
	memory memory
}

func median(runs []measurement) measurement {
	slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(a.took, b.took) })
	return runs[len(runs)/2]
}

func measure(name string, s *site) (m measurement, err error) {
	s.asked.Clear()
	server := httptest.NewServer(s)
	defer server.Close()
	dir, err := os.MkdirTemp("", "sitekeep-bench-")
	if err != nil {
		return m, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	words := tools[name](server.URL+"/", filepath.Join(dir, "copy"))
	if name == "update" {
		if err := exec.Command(words[0], words[1:]...).Run(); err != nil {
			return m, err
		}
	}
	command := exec.Command(words[0], words[1:]...)
	command.Stderr = os.Stderr
	began := time.Now()
	if err := command.Start(); err != nil {
		return m, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = command.Wait()
		m.took = time.Since(began)
		m.cpu = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}()
	m.memory = watchMemory(fmt.Sprint(command.Process.Pid), done)
	m.missed = s.missed()
	m.room = float64(sizeOf(dir)) / float64(s.size())
	return m, err
}

// sizeOf adds up the sizes of the files and folders in a folder, and counts a file with several names once.
func sizeOf(dir string) (total int64) {
	counted := map[uint64]bool{}
	_ = filepath.Walk(dir, func(_ string, info os.FileInfo, err error) error {
		if err == nil && !counted[info.Sys().(*syscall.Stat_t).Ino] {
			counted[info.Sys().(*syscall.Stat_t).Ino] = true
			total += info.Size()
		}
		return err
	})
	return total
}
