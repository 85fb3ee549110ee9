package fetch

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// An Archive stands in for the network. It is safe for concurrent use.
type Archive interface {
	// Answer returns an answer that a site once gave, and when. The error is a [*crawl.Failure] if it has none.
	Answer(ctx context.Context, req crawl.Request) (*http.Response, time.Time, error)
}

// A PackedBody is the body of an archive's answer that is unpacked from a file while it is read.
type PackedBody interface {
	// PackedSize returns how many bytes of the file have been read for it so far.
	PackedSize() int64
}

// fromArchive takes an archive's answer as it would a server's, within the same limits.
func (c *Client) fromArchive(ctx context.Context, req crawl.Request, spool crawl.Spool) (*crawl.Response, error) {
	response := newResponse(req)
	answer, when, err := c.options.Archive.Answer(ctx, req)
	if err == nil {
		t := transfer{req: req, response: response, spool: spool, readers: &c.readers, maxSize: c.options.MaxSize}
		t.packed, _ = answer.Body.(PackedBody)
		_, t.watch = startWatch(ctx, c.options.Timeout)
		defer t.watch.stop()
		defer context.AfterFunc(ctx, func() { _ = answer.Body.Close() })()
		dropFalseCoding(answer)
		response.Time, err = when.UTC(), c.take(t, answer, false)
	}
	if local, ok := errors.AsType[localError](err); ok || err == nil || ctx.Err() != nil {
		return response, cmp.Or(local.error, context.Cause(ctx))
	}
	failure, isLacking := errors.AsType[*crawl.Failure](err)
	switch fault := classify(err); {
	case isLacking:
	case response.Status >= 400 && response.Status != http.StatusNotFound && response.Status != http.StatusGone:
		failure = &crawl.Failure{Outcome: crawl.Dead, Rule: crawl.RuleArchive,
			Reason: fmt.Sprint("the archive has only the error ", response.Status)}
		if !req.Role.Has(crawl.Data) { // or an archived 403 would count as the site shutting us out
			response.Status = 0
		}
	default:
		failure = &fault.Failure
	}
	response.Failure = failure
	if failure.Rule != crawl.RuleArchive || !c.options.FillGaps || req.Role.Has(crawl.Guess|crawl.Sitemap) {
		return response, nil
	}
	// only a page's own POST may go out, and never one that the archive has listed
	if req.Method != "" && req.Header == nil {
		return response, nil
	}
	if !c.options.IgnoresRobots && req.Role.Has(crawl.Start|crawl.Linked) && c.allowsLive(ctx, req) != nil {
		return response, nil
	}
	live, err := c.fromNetwork(ctx, req, nil, spool)
	if err == nil && live.Failure != nil {
		failure.Reason += ", and the live site gave: " + live.Failure.Reason
		return response, nil
	}
	return live, err
}

// dropFalseCoding removes a Content-Encoding that is not true of the body. Some writers unpack it and leave the header.
func dropFalseCoding(answer *http.Response) {
	coding := codingsOf(answer)
	if coding == "" {
		return
	}
	body := bufio.NewReader(answer.Body)
	head, _ := body.Peek(body.Size())
	answer.Body = closing{body, answer.Body.Close}
	decoded, err := decoder(coding, bytes.NewReader(head))
	if err == nil {
		defer decoded.Close()
		_, err = decoded.Read(make([]byte, 1))
	}
	isCut := errors.Is(err, io.ErrUnexpectedEOF) && len(head) == body.Size()
	if err != nil && !errors.Is(err, io.EOF) && !isCut {
		answer.Header.Del("Content-Encoding")
	}
}

type closing struct {
	io.Reader
	close func() error
}

func (c closing) Close() error { return c.close() }

// Get is an [archive.Getter]. An error that a web archive replays, which has a Memento-Datetime, is an answer like any
// other.
func (c *Client) Get(ctx context.Context, address string, header http.Header) (*http.Response, error) {
	p := weburl.Split(address)
	h, pauses := c.host(p), newPauses()
	for try := 1; ; try++ {
		answer, err := c.getOnce(ctx, h, address, header)
		if err == nil {
			f := statusFault(answer.StatusCode, answer.Header)
			if f.Outcome == crawl.Failed && answer.Header.Get("Memento-Datetime") == "" {
				_, err = answer.Body.Close(), f
			}
		}
		if err == nil || ctx.Err() != nil {
			h.succeeded()
			return answer, err
		}
		fault := classify(err)
		if try >= h.failed(fault) {
			return nil, fault
		}
		c.options.Gate.Pause(ctx, p.Host, fault.retryAfter)
		if err := sleep(ctx, pauses.NextBackOff()); err != nil {
			return nil, err
		}
	}
}

// getOnce takes its turn at the host only until the answer begins, since the caller may hold one open while it asks for
// another.
func (c *Client) getOnce(ctx context.Context, h *host, address string, header http.Header) (*http.Response, error) {
	leave, err := c.options.Gate.Enter(ctx, weburl.Split(address).Host, c.options.Parallel, h.interval(c.options))
	if err != nil {
		return nil, err
	}
	defer leave()
	ctx, watch := startWatch(ctx, c.options.Timeout)
	t := transfer{req: crawl.Request{URL: address, Header: header}, spool: &headSpool{}}
	var answer *http.Response
	request, err := c.newRequest(ctx, t)
	if err = cmp.Or(err, h.closed()); err == nil {
		request.Header.Set("Accept-Encoding", "identity")
		answer, err = c.roundTrip(request, t.req)
	}
	if err != nil {
		defer watch.stop()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	body := answer.Body
	watch.source = body
	answer.Body = closing{watch, sync.OnceValue(func() error {
		defer watch.stop()
		return body.Close()
	})}
	return answer, nil
}
