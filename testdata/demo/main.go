// Demo serves the bundled site on the loopback interface and mirrors it into out/demo.
// `make run` starts it from the top of the repository. Its arguments are passed on to sitekeep.
package main

import (
	"fmt"
	"image/color"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"

	"github.com/sitekeep/sitekeep/internal/sitetest"
)

const (
	site   = "testdata/sites/retro"
	output = "out/demo"
)

func main() {
	if err := mirror(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func mirror(flags []string) error {
	// The port differs each time, so an earlier copy would be of another site.
	if err := os.RemoveAll(output); err != nil {
		return err
	}
	files := http.NewServeMux()
	files.Handle("/", http.FileServer(http.Dir(site)))
	files.HandleFunc("/sky/moonrise.swf", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/x-shockwave-flash")
		_, _ = w.Write(sitetest.Movie(color.RGBA{B: 0x55}))
	})
	server := httptest.NewServer(files)
	defer server.Close()

	fmt.Printf("Serving %s at %s\n", site, server.URL)
	sitekeep := exec.Command("bin/sitekeep", append(flags, "--output", output, server.URL+"/")...)
	sitekeep.Stdout, sitekeep.Stderr = os.Stdout, os.Stderr
	return sitekeep.Run()
}
