// Command bundler joins each of the project's scripts with the modules that it imports. The bundles are committed, so
// that `go install` needs no Node and the program has no esbuild in it. Run it with `go generate ./internal/bundler`.
package main

//go:generate go run .

import (
	"log"
	"os"
	"path/filepath"
)

// root is the repository, as seen from this folder, where go generate and go test run.
const root = "../.."

func main() {
	bundles, err := bundleAll()
	if err != nil {
		log.Fatal(err)
	}
	for path, text := range bundles {
		if err := os.WriteFile(filepath.Join(root, path), []byte(text), 0o666); err != nil {
			log.Fatal(err)
		}
	}
}
