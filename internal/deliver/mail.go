package deliver

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	netmail "net/mail"
	"net/netip"
	"net/textproto"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"
)

// DefaultMailLimit is the size of a zip that, once encoded, fits the 25 MB that most mail services take.
const DefaultMailLimit = 18_000_000

// A mailRoute is who gets a message, and through which server.
type mailRoute struct {
	server   *url.URL
	secure   *tls.Config
	password string
	from     *netmail.Address
	to       []string
}

type mailTarget struct {
	*mailRoute
	client *smtp.Client
	hangUp context.CancelFunc
	idle   bool // no message is half sent
}

func parseMail(recipients string, config Config) (*Destination, error) {
	name := "mailto:" + recipients
	route, err := newMailRoute(recipients, config)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &Destination{
		Name: name, identity: name, connections: 1, zipLimit: cmp.Or(config.MailLimit, DefaultMailLimit),
		connect: func(ctx context.Context) (Target, error) {
			ctx, hangUp := context.WithCancel(ctx)
			t := &mailTarget{mailRoute: route, hangUp: hangUp, idle: true}
			if err := t.open(ctx); err != nil {
				hangUp()
				return nil, fmt.Errorf("mail server %s: %w", route.server.Host, err)
			}
			return t, nil
		},
	}, nil
}

func newMailRoute(recipients string, config Config) (*mailRoute, error) {
	r := &mailRoute{}
	list, _ := url.PathUnescape(recipients)
	addresses, err := netmail.ParseAddressList(list)
	if err != nil || len(addresses) == 0 || strings.Contains(recipients, "?") || strings.HasPrefix(recipients, "//") {
		return nil, errors.New("write mailto:ADDRESS, with commas between several addresses")
	}
	for _, address := range addresses {
		r.to = append(r.to, address.Address)
	}
	server := config.SMTP
	if server == "" {
		return nil, errors.New("name the mail server, as in --smtp USER@mail.example.com:587")
	} else if !strings.Contains(server, "://") {
		server = "smtp://" + server
	}
	if r.server, err = parseServer(server); err != nil {
		return nil, fmt.Errorf("--smtp %w", err)
	}
	if r.server.Scheme != "smtp" && r.server.Scheme != "smtps" || strings.Trim(r.server.Path, "/") != "" {
		return nil, errors.New("--smtp must be [USER@]HOST[:PORT], with smtps:// before it for TLS from the start")
	}
	user, from := r.server.User.Username(), r.to[0]
	if strings.Contains(user, "@") {
		from = user
	}
	if r.from, err = netmail.ParseAddress(cmp.Or(config.MailFrom, from)); err != nil {
		return nil, fmt.Errorf("the sender %q is not a mail address; give one with --mail-from",
			cmp.Or(config.MailFrom, from))
	}
	r.secure, err = config.tls(r.server.Hostname())
	if err == nil && user != "" {
		r.password, err = config.password("SITEKEEP_SMTP_PASSWORD", user, r.server.Hostname())
	}
	return r, err
}

func (t *mailTarget) open(ctx context.Context) error {
	host, port := t.server.Hostname(), "587"
	encrypted := t.server.Scheme == "smtps" || t.server.Port() == "465"
	if encrypted {
		port = "465"
	}
	conn, err := dial(ctx, hostPort(t.server, port))
	if err != nil {
		return err
	}
	if encrypted {
		conn = tls.Client(conn, t.secure)
	}
	if t.client, err = smtp.NewClient(conn, host); err != nil {
		return err
	}
	if err := t.client.Hello(ownName(conn)); err != nil {
		return err
	}
	// A relay on this machine needs no TLS, and seldom has a certificate that would pass.
	local := host == "localhost" || net.ParseIP(host).IsLoopback()
	if offered, _ := t.client.Extension("STARTTLS"); offered && !encrypted && (!local || t.secure.RootCAs != nil) {
		if err := t.client.StartTLS(t.secure); err != nil {
			return err
		}
		encrypted = true
	}
	user := t.server.User.Username()
	if user == "" {
		return nil
	}
	if !encrypted && !local {
		return errors.New("it offers no TLS, so the password was not sent; try smtps:// or another port")
	}
	auth := smtp.PlainAuth("", user, t.password, host, true)
	if _, offered := t.client.Extension("AUTH"); !slices.Contains(strings.Fields(offered), "PLAIN") {
		auth = smtp.LoginAuth(user, t.password, host, true)
	}
	if err := t.client.Auth(auth); err != nil {
		return fmt.Errorf("signing in as %s: %w", user, err)
	}
	return nil
}

// ownName returns what to greet a server with.
// Strict servers refuse a name without a domain, so RFC 5321 allows an IP address instead.
func ownName(conn net.Conn) string {
	name, _ := os.Hostname()
	if strings.Contains(name, ".") && !strings.HasSuffix(name, ".local") && !strings.HasPrefix(name, "localhost") {
		return name
	}
	address, _ := netip.ParseAddrPort(conn.LocalAddr().String())
	if ip := address.Addr().Unmap().WithZone(""); ip.Is6() {
		return "[IPv6:" + ip.String() + "]"
	}
	return "[" + address.Addr().Unmap().String() + "]"
}

// Look takes a message that was accepted to be there still: a mailbox cannot be asked.
func (t *mailTarget) Look(_ context.Context, _ string, files []File) (found []remote, _ error) {
	for _, file := range files {
		found = append(found, remote{regular, file.Size})
	}
	return found, nil
}

func (t *mailTarget) Get(context.Context, string) (io.ReadCloser, error) {
	return nil, fs.ErrPermission
}

func (t *mailTarget) Put(_ context.Context, file File, content io.Reader) error {
	_, offered := t.client.Extension("SIZE")
	encoded := file.Size * 78 / 57 // base64 turns 57 bytes into a line of 78
	if limit, _ := strconv.ParseInt(offered, 10, 64); limit > 0 && encoded > limit {
		return fmt.Errorf("it makes a message of %s, and the mail server takes at most %s",
			humanize.Bytes(uint64(encoded)), humanize.Bytes(uint64(limit)))
	}
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	site := strings.TrimSuffix(file.Path, ".zip")
	message.Subject("A copy of " + site)
	message.SetBodyString(mail.TypeTextPlain,
		"Attached is a copy of "+site+", made by sitekeep.\nUnpack it, and open index.html in a browser.\n")
	if err := errors.Join(message.From(t.from.String()), message.To(t.to...),
		message.AttachReader(file.Path, content, mail.WithFileContentType("application/zip"))); err != nil {
		return err
	}
	if err := t.client.Mail("<" + t.from.Address + ">"); err != nil {
		return fmt.Errorf("from %s: %w", t.from.Address, err)
	}
	for _, to := range t.to {
		if err := t.client.Rcpt("<" + to + ">"); err != nil {
			return fmt.Errorf("to %s: %w", to, err)
		}
	}
	data, err := t.client.Data()
	if err != nil {
		return err
	}
	if _, err := message.WriteTo(data); err != nil {
		t.idle = false
		return fmt.Errorf("%w: %w", errCut, err)
	}
	err = data.Close()
	reply, ok := errors.AsType[*textproto.Error](err)
	if ok && reply.Code == 552 && strings.Contains(reply.Msg, "5.7.0") {
		return fmt.Errorf("%w; Gmail refuses any zip with a .js file in it, so send the copy elsewhere and mail a link",
			err)
	}
	return err
}

// Close only hangs up on a half-sent message, which any further command would end and so deliver.
func (t *mailTarget) Close() error {
	defer t.hangUp()
	if !t.idle {
		return nil
	}
	return t.client.Quit()
}
