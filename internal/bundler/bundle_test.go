package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestBundlesAreCurrent(t *testing.T) {
	bundles, err := bundleAll()
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range bundles {
		if got, _ := os.ReadFile(filepath.Join(root, path)); string(got) != want {
			t.Errorf("%s is out of date: run go generate ./internal/bundler", path)
		}
	}
}
