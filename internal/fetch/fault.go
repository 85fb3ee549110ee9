package fetch

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
)

// A fault is a failed attempt, with what it means for the next one.
type fault struct {
	crawl.Failure
	status       int
	tries        int // how many a request that fails in this way is worth
	busy         bool
	noConnection bool
	retryAfter   time.Duration
}

func newFault(outcome crawl.Outcome, rule string, tries int, format string, args ...any) *fault {
	return &fault{
		Failure: crawl.Failure{Outcome: outcome, Rule: rule, Reason: fmt.Sprintf(format, args...)},
		tries:   tries,
	}
}

// localError is a failure on our side, such as a full disk. It ends the run.
type localError struct{ error }

func classify(err error) *fault {
	if f, ok := errors.AsType[*fault](err); ok {
		return f
	}
	final := func(format string) *fault { return newFault(crawl.Failed, "", 1, format, err) }
	if _, ok := errors.AsType[x509.HostnameError](err); ok && !strings.Contains(err.Error(), "Common Name") {
		return final("%v (use a name that it is valid for, or skip the check with --insecure)")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return final("%v (trust its issuer with --ca-cert, or skip the check with --insecure)")
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		f := final("cannot connect: the server does not speak TLS (%v)")
		f.NotListening = true
		return f
	}
	text := err.Error()
	if strings.Contains(text, "protocol version") || strings.Contains(text, "handshake failure") {
		return final("%v (for an old server, try --old-tls)")
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		f := newFault(crawl.Failed, "", maxTries, "cannot connect: %v", op.Err)
		if refused, ok := errors.AsType[*os.SyscallError](err); ok {
			f.Reason = "cannot connect: " + refused.Err.Error()
		}
		if lookup, ok := errors.AsType[*net.DNSError](err); ok {
			f.Reason = "cannot connect: found no address for " + lookup.Name
		}
		f.noConnection, f.NotListening = true, true
		return f
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return newFault(crawl.Failed, "", maxTries, "the answer was cut short")
	}
	return newFault(crawl.Failed, "", maxTries, "%v", err)
}

// statusFault judges an answer that is neither good nor a redirect.
func statusFault(status int, header http.Header) *fault {
	f := newFault(crawl.Dead, "", 1, "%d %s", status, http.StatusText(status))
	f.status = status
	if cdn := challenger(header); cdn != "" {
		f.Reason += ", a challenge from " + cdn + " that lets only people through"
		f.Outcome, f.Rule = crawl.Failed, crawl.RuleShutOut
		return f
	}
	switch status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		f.busy = true
		f.retryAfter = retryAfter(header.Get("Retry-After"))
		f.Outcome, f.tries = crawl.Failed, maxTries
		if f.retryAfter > maxRetryAfter {
			f.tries = 1
			f.ComeBack = time.Now().Add(f.retryAfter).UTC().Truncate(time.Second)
			f.Reason += fmt.Sprintf("; the server asks us to come back in %s", f.retryAfter.Round(time.Second))
		}
	case http.StatusUnauthorized, http.StatusProxyAuthRequired:
		f.Outcome = crawl.Failed
		f.Reason += " (see --user, --header and --cookies)"
	case http.StatusNotImplemented:
	default:
		if status >= 500 || status == http.StatusRequestTimeout {
			f.Outcome, f.tries = crawl.Failed, maxTries
		}
	}
	return f
}

// challengeHeaders are the headers by which a CDN says that it answered in the site's place, to test for a person.
var challengeHeaders = []struct{ header, value, cdn string }{
	{"Cf-Mitigated", "challenge", "Cloudflare"},
	{"X-Vercel-Mitigated", "challenge", "Vercel"},
	{"X-Amzn-Waf-Action", "captcha", "AWS WAF"},
	{"X-Amzn-Waf-Action", "challenge", "AWS WAF"},
}

// challenger returns the CDN whose challenge an answer is, or "" if it is none.
func challenger(header http.Header) string {
	for _, c := range challengeHeaders {
		if strings.EqualFold(header.Get(c.header), c.value) {
			return c.cdn
		}
	}
	return ""
}

func retryAfter(value string) time.Duration {
	// For a number that is out of range, ParseInt gives the nearest that fits.
	if seconds, err := strconv.ParseInt(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(value); err == nil {
		return time.Until(when)
	}
	return 0
}
