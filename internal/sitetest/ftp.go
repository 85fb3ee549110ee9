package sitetest

import (
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/textproto"
	"path"
	"strings"
	"testing"
)

// ServeFTP starts an FTP server for files, which stops when the test ends, and returns its address.
// With a password, nobody gets in without it. All of its sockets are on the loopback interface.
func ServeFTP(t testing.TB, files fs.FS, password string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go (&ftpSession{files: files, password: password, folder: "."}).serve(textproto.NewConn(conn))
		}
	}()
	return "ftp://" + listener.Addr().String()
}

type ftpSession struct {
	files            fs.FS
	password, folder string
	signedIn         bool
	passive          net.Listener
}

func (s *ftpSession) serve(control *textproto.Conn) {
	defer control.Close()
	defer s.closePassive()
	for reply := "220 Ready"; control.PrintfLine("%s", reply) == nil; {
		line, err := control.ReadLine()
		if err != nil || line == "QUIT" {
			return
		}
		verb, argument, _ := strings.Cut(line, " ")
		reply = s.answer(control, verb, argument)
	}
}

func (s *ftpSession) closePassive() {
	if s.passive != nil {
		_ = s.passive.Close()
	}
}

func (s *ftpSession) answer(control *textproto.Conn, verb, argument string) string {
	name := path.Join(s.folder, argument)
	info, err := fs.Stat(s.files, name)
	switch {
	case verb == "USER":
		return "331 Password, please"
	case verb == "PASS" && (s.password == "" || argument == s.password):
		s.signedIn = true
		return "230 Welcome"
	case !s.signedIn:
		return "530 Not logged in"
	case verb == "TYPE":
		return "200 Binary"
	case verb == "EPSV":
		s.closePassive()
		if s.passive, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return "425 No port"
		}
		return fmt.Sprintf("229 Passive (|||%d|)", s.passive.Addr().(*net.TCPAddr).Port)
	case verb != "CWD" && verb != "LIST" && verb != "SIZE" && verb != "RETR":
		return "502 Not implemented"
	case err != nil || info.IsDir() != (verb == "CWD" || verb == "LIST"):
		return "550 No such file or folder"
	case verb == "CWD":
		s.folder = name
		return "250 Changed"
	case verb == "SIZE":
		return fmt.Sprint("213 ", info.Size())
	case s.passive == nil:
		return "425 Use EPSV first"
	}
	data, err := s.passive.Accept()
	if err != nil {
		return "425 No connection"
	}
	defer data.Close()
	_ = control.PrintfLine("150 Sending")
	s.send(data, name)
	return "226 Sent"
}

// send writes a file, or a folder as ls -l shows it.
func (s *ftpSession) send(data io.Writer, name string) {
	if content, err := fs.ReadFile(s.files, name); err == nil {
		_, _ = data.Write(content)
		return
	}
	entries, _ := fs.ReadDir(s.files, name)
	for _, entry := range entries {
		fmt.Fprintf(data, "%crw-r--r-- 1 ftp ftp 1 Jan 02  1997 %s\r\n", entry.Type().String()[0], entry.Name())
	}
}
