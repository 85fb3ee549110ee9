package deliver

import (
	"archive/zip"
	"bytes"
	"crypto/tls"
	"encoding/base64"
	"io"
	"log"
	"mime"
	"mime/multipart"
	"net/mail"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// A mailbox keeps the last message. Its server takes a password only over TLS.
type mailbox struct{ last atomic.Pointer[[]byte] }

func (*mailbox) Reset()                               {}
func (*mailbox) Logout() error                        { return nil }
func (*mailbox) Mail(string, *smtp.MailOptions) error { return nil }
func (*mailbox) AuthMechanisms() []string             { return []string{sasl.Plain} }

func (*mailbox) Rcpt(to string, _ *smtp.RcptOptions) error {
	if !strings.HasSuffix(to, "@example.com") {
		return &smtp.SMTPError{Code: 550, Message: "No such user"}
	}
	return nil
}

func (*mailbox) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if user != "ann@example.com" || password != rightSecret {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (m *mailbox) Data(r io.Reader) error {
	message, err := io.ReadAll(r)
	if err == nil {
		m.last.Store(&message)
	}
	return err
}

func (m *mailbox) files() map[string]string {
	if m.last.Load() == nil {
		return nil
	}
	message := must(mail.ReadMessage(bytes.NewReader(*m.last.Load())))
	_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	check(err)
	for parts := multipart.NewReader(message.Body, parameters["boundary"]); ; {
		if part := must(parts.NextPart()); strings.HasSuffix(part.FileName(), ".zip") {
			archive := must(io.ReadAll(base64.NewDecoder(base64.StdEncoding, part)))
			return readTree(must(zip.NewReader(bytes.NewReader(archive), int64(len(archive)))))
		}
	}
}

func mailPlace(t *testing.T, scheme string, maxSize int64) *place {
	p, box := newPlace(t), &mailbox{}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return box, nil }))
	server.MaxMessageBytes, server.ErrorLog = maxSize, log.New(io.Discard, "", 0)
	server.TLSConfig, p.config.CACert = certificate(t)
	listener := p.wire.listen(t)
	if scheme == "smtps" {
		listener = tls.NewListener(listener, server.TLSConfig)
	}
	p.address, p.files = "mailto:bob@example.com,eve@example.com", box.files
	p.config.SMTP = scheme + "://ann@example.com@" + listener.Addr().String()
	if scheme == "" { // a relay with no account and no TLS
		server.TLSConfig, p.config.SMTP = nil, listener.Addr().String()
	}
	go func() { _ = server.Serve(listener) }()
	return p
}

func TestMailRefusals(t *testing.T) {
	tr := newTrial(t, mailPlace(t, "smtp", 200_000))
	tr.fails("the mail server takes at most 200 kB")
	tr.config.MailLimit = 100_000
	tr.fails("larger than the limit of 100 kB")

	tr = newTrial(t, mailPlace(t, "smtp", 0))
	tr.address = "mailto:bob@example.com,nobody@example.org"
	tr.fails("to nobody@example.org: 550")
	if tr.files() != nil {
		t.Error("a message was delivered")
	}
}
