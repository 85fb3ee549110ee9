package deliver

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/pkg/sftp"

	"github.com/sitekeep/sitekeep/internal/bucket"
)

// A link is a connection to a destination, made when it is needed and again when it is lost.
type link struct {
	destination *Destination
	options     Options
	target      Target
}

// do runs a step until it succeeds, fails for a lasting reason, or is out of retries.
func (l *link) do(ctx context.Context, step func(Target) error) error {
	pauses := backoff.ExponentialBackOff{InitialInterval: l.options.RetryWait, Multiplier: 2, MaxInterval: time.Minute}
	for attempt := 1; ; attempt++ {
		err := l.try(ctx, step)
		if err == nil {
			return nil
		}
		l.close()
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case !mayPass(err):
			return advise(err)
		case attempt > l.options.Retries:
			return fmt.Errorf("gave up at attempt %d: %w", attempt, err)
		}
		select {
		case <-time.After(pauses.NextBackOff()):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *link) try(ctx context.Context, step func(Target) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if l.target == nil {
		target, err := l.destination.connect(ctx)
		if err != nil {
			return err
		}
		l.target = target
	}
	return step(l.target)
}

func (l *link) close() {
	if l.target != nil {
		_ = l.target.Close() // every file was acknowledged by itself
		l.target = nil
	}
}

var errCut = errors.New("the server did not get the whole file")

// mayPass reports whether an error is a lost connection or a busy server.
// A refusal is never retried: repeating a wrong password gets an account locked.
func mayPass(err error) bool {
	if reply, ok := errors.AsType[*textproto.Error](err); ok { // FTP and SMTP
		return reply.Code/100 == 4 && reply.Code != 430
	}
	if bucket.IsBusy(err) {
		return true
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	if errors.Is(err, errChanged) {
		return false
	}
	for _, lost := range []error{errCut, io.EOF, io.ErrUnexpectedEOF, net.ErrClosed, sftp.ErrSSHFxConnectionLost} {
		if errors.Is(err, lost) {
			return true
		}
	}
	_, ok := errors.AsType[*net.OpError](err)
	return ok
}

func advise(err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; to trust a private certificate, give --send-ca-cert", err)
	}
	return err
}
