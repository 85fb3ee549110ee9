// Package flash has the player with which Flash movies play again, which is Ruffle, and reads movies for the names of
// the files that they load.
package flash

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
)

const (
	// Package is as pinned in package.json.
	Package = "@ruffle-rs/ruffle@0.6.0"
	// Origin is where the player believes that its files are. The name never resolves.
	Origin = "https://player.sitekeep.invalid/"

	// The files that a copy needs. Of Ruffle's two builds this is the one for browsers since 2023.
	loader  = "ruffle.js"
	Core    = "core.ruffle.c80159b526e567babaf5.js"
	Program = "826bb0938097485a2c9d.wasm"
	Licence = "LICENSE_MIT"
)

var digests = map[string]string{
	loader:  "a686a305345b06542dddedada71869104916a61e393f174687571528ac4225f5",
	Core:    "624b0b23bc4460d73e789e608fd1274546a5a411f71f7e873414aca94bc5bc4f",
	Program: "e4ba64aa1dc9f7f2368602dd0fc2c51046f3e35baba8116d6cf3ae930a63aa02",
	Licence: "4de9338a7879c68e911742a7d691f0797ff1ef8d8a6fb978b0c711e258fe959c",
}

var (
	// built has ruffle.tgz, if `make build` has put it there.
	//
	//go:embed built
	built embed.FS
	//go:embed settings.js
	settings []byte
)

// A Player is Ruffle's files, which have been checked.
type Player struct{ files map[string][]byte }

// File returns the content of [Core], [Program] or [Licence].
func (p *Player) File(name string) []byte { return p.files[name] }

// Loader returns the script that makes a page's movies play.
func (p *Player) Loader() []byte {
	return bytes.Join([][]byte{settings, p.files[loader]}, []byte(";\n"))
}

// Find returns the player from a folder, or with none named, from this program or else through the user's npm.
func Find(folder string) (*Player, error) {
	if folder != "" {
		return read(folder, func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(folder, name)) })
	}
	packed, err := built.ReadFile("built/ruffle.tgz")
	if err != nil {
		packed, err = fetchWithNpm()
	}
	if err != nil {
		return nil, fmt.Errorf("this build has no Ruffle, and npm could not get %s: %w", Package, err)
	}
	files, err := unpack(packed)
	if err != nil {
		return nil, fmt.Errorf("unpacking %s: %w", Package, err)
	}
	return read(Package, func(name string) ([]byte, error) { return files[name], nil })
}

func read(source string, open func(name string) ([]byte, error)) (*Player, error) {
	p := &Player{map[string][]byte{}}
	for _, name := range []string{loader, Core, Program, Licence} {
		content, err := open(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if fmt.Sprintf("%x", sha256.Sum256(content)) != digests[name] {
			return nil, fmt.Errorf("%s does not have the %s of %s", source, name, Package)
		}
		p.files[name] = content
	}
	return p, nil
}

// fetchWithNpm runs no script of the package's. npm keeps it in its own cache for the next time.
func fetchWithNpm() ([]byte, error) {
	folder, err := os.MkdirTemp("", "sitekeep-ruffle-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	npm := exec.Command("npm", "pack", "--silent", "--ignore-scripts", "--prefer-offline", "--fetch-retries=0", Package)
	npm.Dir = folder
	name, err := npm.Output()
	packed, readErr := os.ReadFile(filepath.Join(folder, string(bytes.TrimSpace(name))))
	return packed, cmp.Or(err, readErr)
}

func unpack(packed []byte) (map[string][]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for entries := tar.NewReader(unzipped); ; {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		if name := path.Base(entry.Name); digests[name] != "" {
			if files[name], err = io.ReadAll(entries); err != nil {
				return nil, err
			}
		}
	}
}
