package deliver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
)

type sftpTarget struct {
	ssh    *ssh.Client
	client *sftp.Client
	base   string
	made   map[string]bool
}

func parseSFTP(u *url.URL, config Config) (*Destination, error) {
	login, err := newSSHLogin(u, config)
	if err != nil {
		return nil, err
	}
	base := u.Path
	if rest, ok := strings.CutPrefix(base+"/", "/~/"); ok { // servers read a relative path from the home folder
		base = "./" + rest
	}
	return &Destination{connections: 4, connect: func(ctx context.Context) (Target, error) {
		conn, err := login.connect(ctx)
		if err != nil {
			return nil, err
		}
		client, err := sftp.NewClient(conn)
		if err != nil {
			_ = conn.Close()
			return nil, fmt.Errorf("starting SFTP: %w", err)
		}
		return &sftpTarget{ssh: conn, client: client, base: base, made: map[string]bool{}}, nil
	}}, nil
}

func (t *sftpTarget) Look(ctx context.Context, folder string, files []File) ([]remote, error) {
	found := make([]remote, len(files))
	entries, err := t.client.ReadDirContext(ctx, path.Join(t.base, folder))
	if errors.Is(err, fs.ErrNotExist) {
		return found, nil
	}
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	listed := map[string]fs.FileInfo{}
	for _, entry := range entries {
		listed[entry.Name()] = entry
	}
	for i, file := range files {
		info, isListed := listed[path.Base(file.Path)]
		var statErr error
		if !isListed { // the listing may be forbidden, or have the name in another letter case
			info, statErr = t.client.Lstat(path.Join(t.base, file.Path))
		}
		if found[i], err = remoteOf(info, statErr); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (t *sftpTarget) Get(_ context.Context, name string) (io.ReadCloser, error) {
	return t.client.Open(path.Join(t.base, name))
}

func (t *sftpTarget) Put(_ context.Context, file File, content io.Reader) error {
	name := path.Join(t.base, file.Path)
	if folder := path.Dir(name); !t.made[folder] {
		if err := t.client.MkdirAll(folder); err != nil {
			// The library hides a connection that is lost while it looks whether another one made the folder first.
			if _, lost := t.client.Stat(folder); mayPass(lost) {
				err = lost
			}
			return fmt.Errorf("making the folder %s: %w", folder, err)
		}
		t.made[folder] = true
	}
	part := partName(name)
	remote, err := t.client.OpenFile(part, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return err
	}
	written, err := remote.ReadFromWithConcurrency(content, int(min(file.Size>>15+1, 64))) // packets hold 32 KB
	err = errors.Join(err, remote.Close())
	if err == nil && written != file.Size {
		err = errCut
	}
	if err == nil {
		err = t.rename(part, name)
	}
	if err != nil {
		_ = t.client.Remove(part)
	}
	return err
}

func (t *sftpTarget) rename(part, name string) error {
	if _, ok := t.client.HasExtension("posix-rename@openssh.com"); ok {
		return t.client.PosixRename(part, name)
	}
	if info, err := t.client.Lstat(name); err == nil && !info.IsDir() {
		return swap(part, name, t.client.Rename, t.client.Remove)
	}
	return t.client.Rename(part, name)
}

// Close ends the connection first, since the client would wait for a server that may be gone.
func (t *sftpTarget) Close() error { return errors.Join(t.ssh.Close(), t.client.Close()) }
