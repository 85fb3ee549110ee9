package deliver

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

// ftpServer takes uploads. Like vsftpd, it hides dot files in listings. A timid one will not rename onto a file.
type ftpServer struct{ secure, timid, unreadable bool }

func (s ftpServer) place(t *testing.T) *place {
	p, dir, scheme := newPlace(t), t.TempDir(), "ftp"
	var config *tls.Config
	if s.secure {
		scheme = "ftps"
		config, p.config.CACert = certificate(t)
	}
	p.address = scheme + "://ann@" + p.wire.serve(t, func(conn net.Conn) {
		session := &ftpSession{
			ftpServer: s,
			t:         t,
			wire:      p.wire,
			tls:       config,
			dir:       dir,
			control:   textproto.NewConn(conn),
		}
		for reply := "220 Ready"; session.control.PrintfLine("%s", reply) == nil; {
			if strings.HasPrefix(reply, "234") {
				session.control = textproto.NewConn(tls.Server(conn, config))
			}
			line, err := session.control.ReadLine()
			if err != nil {
				return
			}
			verb, argument, _ := strings.Cut(line, " ")
			reply = session.answer(verb, argument)
		}
	}) + "/www/site"
	check(os.Mkdir(filepath.Join(dir, "home"), 0o777))
	return p.onDisk(filepath.Join(dir, "home", "www", "site"))
}

type ftpSession struct {
	ftpServer
	t                 *testing.T
	wire              *wire
	tls               *tls.Config
	control           *textproto.Conn
	dir, folder, from string
	passive           net.Listener
}

func (s *ftpSession) answer(verb, argument string) string {
	name := filepath.Join(s.dir, path.Clean("/"+argument))
	info, err := os.Stat(name)
	reply := map[string]string{"USER": "331 Password", "TYPE": "200 Yes", "PBSZ": "200 Yes", "PROT": "200 Yes",
		"PWD": `257 "/home"`}[verb]
	switch {
	case reply != "":
		return reply
	case verb == "AUTH" && s.secure:
		return "234 Go on"
	case verb == "PASS" && argument == rightSecret:
		return "230 Welcome"
	case verb == "PASS":
		return "530 Wrong password"
	case verb == "EPSV":
		s.passive = s.wire.listen(s.t)
		return fmt.Sprintf("229 Passive (|||%d|)", s.passive.Addr().(*net.TCPAddr).Port)
	case verb == "MKD" && os.Mkdir(name, 0o777) == nil:
		return "257 Made"
	case verb == "CWD" && err == nil:
		s.folder = name
		return "250 Changed"
	case verb == "SIZE" && err == nil && !info.IsDir():
		return fmt.Sprint("213 ", info.Size())
	case verb == "RNFR":
		s.from = name
		return "350 Go on"
	case verb == "RNTO" && (err != nil || !s.timid) && os.Rename(s.from, name) == nil,
		verb == "DELE" && os.Remove(name) == nil:
		return "250 Done"
	case verb == "STOR" || verb == "LIST" || verb == "RETR" && err == nil && !s.unreadable:
		return s.transfer(verb, name)
	}
	return "550 No"
}

func (s *ftpSession) transfer(verb, name string) string {
	defer s.passive.Close()
	data, err := s.passive.Accept()
	if err != nil {
		return "425 No connection"
	}
	if s.secure {
		data = tls.Server(data, s.tls)
	}
	defer data.Close()
	if verb == "LIST" {
		_ = s.control.PrintfLine("150 Go on")
		var listing []byte
		entries, _ := os.ReadDir(s.folder)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && entry.Name()[0] != '.' {
				listing = fmt.Appendf(
					listing,
					"%s 1 ftp ftp %d Jan 02  1997 %s\r\n",
					info.Mode(),
					info.Size(),
					entry.Name(),
				)
			}
		}
		_, _ = data.Write(listing)
		return "226 Done"
	}
	if verb == "RETR" {
		_ = s.control.PrintfLine("150 Go on")
		_, _ = data.Write(must(os.ReadFile(name)))
		return "226 Done"
	}
	file, err := os.Create(name)
	if err != nil {
		return "553 Cannot write"
	}
	defer file.Close()
	_ = s.control.PrintfLine("150 Go on")
	_, _ = io.Copy(file, data) // a cut looks like the end
	return "226 Done"
}

func TestFTPSIsNeverPlainOrUnchecked(t *testing.T) {
	tr := newTrial(t, ftpServer{secure: true}.place(t))
	tr.config.CACert = ""
	tr.fails("--send-ca-cert")

	tr = newTrial(t, ftpServer{}.place(t))
	tr.address = strings.Replace(tr.address, "ftp", "ftps", 1)
	tr.fails("connecting")
}

func TestAHostsOwnPasswordWins(t *testing.T) {
	tr := newTrial(t, ftpServer{}.place(t))
	tr.config.Secret = always("another host's")
	t.Setenv("SITEKEEP_FTP_PASSWORD_127_0_0_1", rightSecret)
	tr.sends(len(tr.site))
}
