package deliver

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"
)

// An sshLogin is how to sign in to one server, and how to know that it is that server.
type sshLogin struct {
	user, address string
	knownHosts    string
	known         ssh.HostKeyCallback
	keys          []ssh.Signer
	agentSocket   string
	password      func() (string, error)
}

func newSSHLogin(u *url.URL, config Config) (_ *sshLogin, err error) {
	home, _ := os.UserHomeDir()
	l := &sshLogin{
		user:       u.User.Username(),
		address:    hostPort(u, "22"),
		knownHosts: cmp.Or(config.KnownHosts, filepath.Join(home, ".ssh", "known_hosts")),
	}
	if l.user == "" {
		current, err := user.Current()
		if err != nil {
			return nil, errors.New("name the user, as in sftp://USER@HOST/FOLDER")
		}
		l.user = current.Username[strings.LastIndexByte(current.Username, '\\')+1:] // Windows gives DOMAIN\name
	}
	if l.known, err = knownhosts.New(l.knownHosts); err != nil {
		return nil, fmt.Errorf("reading the known hosts: %w; connect once with ssh, or give --known-hosts", err)
	}
	l.password = sync.OnceValues(func() (string, error) {
		return config.password("SITEKEEP_SFTP_PASSWORD", l.user, u.Hostname())
	})
	if config.SSHKey != "" {
		key, err := readKey(config.SSHKey, config.Secret)
		if err != nil {
			return nil, fmt.Errorf("--ssh-key %s: %w", config.SSHKey, err)
		}
		l.keys = []ssh.Signer{key}
		return l, nil
	}
	for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
		if key, err := readKey(filepath.Join(home, ".ssh", name), nil); err == nil {
			l.keys = append(l.keys, key)
		}
	}
	l.agentSocket = agentSocket()
	if l.agentSocket == "" && len(l.keys) == 0 {
		_, err = l.password()
	}
	return l, err
}

// agentSocket returns where an SSH agent listens, or "". On Windows that is a named pipe.
func agentSocket() string {
	const pipe = `\\.\pipe\openssh-ssh-agent`
	if runtime.GOOS == "windows" && os.Getenv("SSH_AUTH_SOCK") == "" {
		if _, err := os.Stat(pipe); err == nil {
			return pipe
		}
	}
	return os.Getenv("SSH_AUTH_SOCK")
}

func dialAgent(ctx context.Context, socket string) (io.ReadWriteCloser, error) {
	if strings.HasPrefix(socket, `\\.\pipe\`) {
		return os.OpenFile(socket, os.O_RDWR, 0)
	}
	return (&net.Dialer{}).DialContext(ctx, "unix", socket)
}

// readKey reads a private key. Without secret, one that has a passphrase is an error.
func readKey(name string, secret func(variable, what string) (string, error)) (ssh.Signer, error) {
	pem, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	key, err := ssh.ParsePrivateKey(pem)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); !locked || secret == nil {
		return key, err
	}
	passphrase, err := secret("SITEKEEP_SSH_PASSPHRASE", "the passphrase of "+name)
	if err != nil {
		return nil, err
	}
	return ssh.ParsePrivateKeyWithPassphrase(pem, []byte(passphrase))
}

func (l *sshLogin) connect(ctx context.Context) (*ssh.Client, error) {
	keys := l.keys
	if l.agentSocket != "" {
		if socket, err := dialAgent(ctx, l.agentSocket); err == nil { // a dead agent leaves the other ways
			defer socket.Close()
			held, _ := agent.NewClient(socket).Signers()
			keys = append(held, keys...)
		}
	}
	conn, err := dial(ctx, l.address)
	if err != nil {
		return nil, err
	}
	tried := false // many servers take the one password in both ways, and count each failure
	password := func() (string, error) {
		if tried {
			return "", errors.New("the server refused the password")
		}
		tried = true
		return l.password()
	}
	client, channels, requests, err := ssh.NewClientConn(conn, l.address, &ssh.ClientConfig{
		User:              l.user,
		HostKeyCallback:   l.checkHost,
		HostKeyAlgorithms: l.hostKeyAlgorithms(conn.RemoteAddr()),
		Auth: []ssh.AuthMethod{ssh.PublicKeys(keys...), ssh.PasswordCallback(password),
			ssh.KeyboardInteractive(func(_, _ string, questions []string, _ []bool) ([]string, error) {
				if len(questions) == 0 {
					return nil, nil
				}
				answer, err := password()
				return []string{answer}, err
			})},
	})
	if err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("signing in as %s: %w", l.user, err)
	}
	return ssh.NewClient(client, channels, requests), nil
}

func (l *sshLogin) checkHost(host string, remote net.Addr, key ssh.PublicKey) error {
	err := l.known(host, remote, key)
	mismatch, ok := errors.AsType[*knownhosts.KeyError](err)
	switch {
	case !ok:
		return err
	case len(mismatch.Want) == 0:
		return fmt.Errorf("the host is not in %s; connect once with ssh, and check that its key is %s",
			l.knownHosts, ssh.FingerprintSHA256(key))
	}
	return fmt.Errorf("the host's key %s is not the one in %s, line %d; it may be another machine, so ask its keeper",
		ssh.FingerprintSHA256(key), l.knownHosts, mismatch.Want[0].Line)
}

// hostKeyAlgorithms puts the kinds of key that are known for the host first. A server has
// several, and would otherwise show one that is not on record and be taken for an impostor.
func (l *sshLogin) hostKeyAlgorithms(remote net.Addr) []string {
	nobody, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	mismatch, ok := errors.AsType[*knownhosts.KeyError](l.known(l.address, remote, nobody))
	if !ok {
		return nil
	}
	var first, rest []string
	for _, algorithm := range ssh.SupportedAlgorithms().HostKeys {
		if slices.ContainsFunc(mismatch.Want, func(known knownhosts.KnownKey) bool {
			return known.Key.Type() == algorithm ||
				known.Key.Type() == ssh.KeyAlgoRSA &&
					slices.Contains([]string{ssh.KeyAlgoRSASHA256, ssh.KeyAlgoRSASHA512}, algorithm)
		}) {
			first = append(first, algorithm)
		} else {
			rest = append(rest, algorithm)
		}
	}
	return append(first, rest...)
}
