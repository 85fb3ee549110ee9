package deliver

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"
)

func newKey() (ed25519.PrivateKey, ssh.Signer) {
	_, key, err := ed25519.GenerateKey(nil)
	check(err)
	return key, must(ssh.NewSignerFromKey(key))
}

// sftpPlace lets in the holder of a key, or with none, whoever has the password.
// Of its two host keys, only the one that clients like less is on record.
func sftpPlace(t *testing.T, allowed ssh.PublicKey) *place {
	p, dir := newPlace(t), t.TempDir()
	verdict := func(ok bool) (*ssh.Permissions, error) {
		if !ok {
			return nil, errors.New("refused")
		}
		return nil, nil
	}
	config := &ssh.ServerConfig{
		PasswordCallback: func(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
			return verdict(allowed == nil && string(password) == rightSecret)
		},
		PublicKeyCallback: func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
			return verdict(allowed != nil && bytes.Equal(key.Marshal(), allowed.Marshal()))
		},
	}
	_, hostKey := newKey()
	config.AddHostKey(hostKey)
	config.AddHostKey(must(ssh.NewSignerFromKey(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)))))
	address := p.wire.serve(t, func(conn net.Conn) {
		_, channels, requests, err := ssh.NewServerConn(conn, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		for opening := range channels {
			if channel, requests, err := opening.Accept(); err == nil {
				if request := <-requests; request != nil && request.Reply(true, nil) == nil {
					_ = must(sftp.NewServer(channel, sftp.WithServerWorkingDirectory(dir))).Serve()
				}
			}
		}
	})
	writeTree(
		os.Getenv("HOME"),
		map[string]string{".ssh/known_hosts": knownhosts.Line([]string{address}, hostKey.PublicKey())},
	)
	p.address = "sftp://ann@" + address + "/~/www/site"
	return p.onDisk(filepath.Join(dir, "www", "site"))
}

func TestSFTPKeys(t *testing.T) {
	key, signer := newKey()
	for name, give := range map[string]func(*trial){
		"file with a passphrase": func(tr *trial) {
			tr.config.SSHKey = filepath.Join(tr.TempDir(), "key")
			locked := must(ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte(rightSecret)))
			check(os.WriteFile(tr.config.SSHKey, pem.EncodeToMemory(locked), 0o600))
		},
		"usual file": func(*trial) {
			encoded := pem.EncodeToMemory(must(ssh.MarshalPrivateKey(key, "")))
			writeTree(os.Getenv("HOME"), map[string]string{".ssh/id_ed25519": string(encoded)})
		},
		"agent": func(tr *trial) {
			keyring := agent.NewKeyring()
			check(keyring.Add(agent.AddedKey{PrivateKey: key}))
			dir := must(os.MkdirTemp("", "agent")) // a socket's path must be short
			listener := must(net.Listen("unix", filepath.Join(dir, "s")))
			tr.Cleanup(func() { check(errors.Join(listener.Close(), os.RemoveAll(dir))) })
			tr.Setenv("SSH_AUTH_SOCK", listener.Addr().String())
			go func() {
				for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
					go func() { _ = agent.ServeAgent(keyring, conn) }()
				}
			}()
		},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTrial(t, sftpPlace(t, signer.PublicKey()))
			give(tr)
			tr.sends(len(tr.site))
		})
	}
}

func TestSFTPChecksTheHost(t *testing.T) {
	tr := newTrial(t, sftpPlace(t, nil))
	tr.config.KnownHosts = filepath.Join(t.TempDir(), "hosts")
	tr.fails("--known-hosts")
	check(os.WriteFile(tr.config.KnownHosts, nil, 0o666))
	tr.fails("the host is not in")
	_, other := newKey()
	check(
		os.WriteFile(
			tr.config.KnownHosts,
			[]byte(knownhosts.Line([]string{must(url.Parse(tr.address)).Host}, other.PublicKey())),
			0o666,
		),
	)
	tr.fails("may be another machine")
}
