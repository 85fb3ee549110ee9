package fetch

// This file asks a web archive, at the pace that the Wayback Machine allows. A [Client] is an [archive.Client].

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

const (
	// indexSlowness is how many times longer than for a capture the wait is for the index, which allows 30 requests a
	// minute. indexTries is how often a query is made, since one that has timed out will do so again.
	indexSlowness, indexTries = 10, 2
	// Whoever goes on asking for a minute after a 429 is shut out for an hour.
	coolingOff, shutOutFor = time.Minute, time.Hour
)

// Get takes an error that a web archive replays, which has a Memento-Datetime, for an answer like any other.
func (c *Client) Get(ctx context.Context, address string, header http.Header) (*http.Response, error) {
	return c.getPatiently(ctx, address, maxTries, func(h *host) (*http.Response, error) {
		return c.getOnce(ctx, h, address, header)
	})
}

// GetFromIndex is Get at the pace of an index.
func (c *Client) GetFromIndex(ctx context.Context, address string) (*http.Response, error) {
	return c.getPatiently(ctx, address, indexTries, func(h *host) (*http.Response, error) {
		if err := h.closed(); err != nil {
			return nil, err
		}
		lane := weburl.Split(address).Host + " index"
		leave, err := c.options.Gate.Enter(ctx, lane, 1, indexSlowness*c.options.Wait)
		if err != nil {
			return nil, err
		}
		defer leave()
		return c.getOnce(ctx, h, address, nil)
	})
}

// getPatiently holds all requests back once it is turned away.
// If that happens again, it ends them with a time to come back.
func (c *Client) getPatiently(
	ctx context.Context, address string, tries int, get func(*host) (*http.Response, error),
) (*http.Response, error) {
	p := weburl.Split(address)
	h := c.host(p)
	pauses := newPauses()
	wasTurnedAway := false
	for try := 1; ; try++ {
		answer, err := get(h)
		pause := coolingOff
		if err == nil && answer.Header.Get("Memento-Datetime") == "" {
			if f := statusFault(answer.StatusCode, answer.Header); f.Outcome == crawl.Failed {
				_ = answer.Body.Close()
				err = f
			}
			if wait := answer.Header.Get("Retry-After"); wait != "" {
				pause = retryAfter(wait)
			}
		}
		if err == nil || ctx.Err() != nil {
			h.succeeded()
			return answer, err
		}
		fault := classify(err)
		isTurnedAway := fault.status == http.StatusTooManyRequests || fault.noConnection && h.hasAnswered()
		if isTurnedAway && wasTurnedAway {
			fault.tries = 1
			fault.ComeBack = time.Now().Add(shutOutFor).UTC().Truncate(time.Second)
			fault.Reason += "; come back after " + fault.ComeBack.Local().Format(time.DateTime)
		}
		if worth := h.failed(fault); worth == 1 || !isTurnedAway && try >= min(worth, tries) {
			return nil, fault
		}
		if !isTurnedAway {
			pause = fault.retryAfter
		}
		wasTurnedAway = wasTurnedAway || isTurnedAway
		c.options.Gate.Pause(ctx, p.Host, pause)
		if err := sleep(ctx, pauses.NextBackOff()); err != nil {
			return nil, err
		}
	}
}

// getOnce takes its turn at the host only until the answer begins,
// since the caller may hold one open while it asks for another.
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
