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
	"time"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
	"github.com/sitekeep/sitekeep/internal/weburl"
)

// An Archive stands in for the network. It is safe for concurrent use.
type Archive interface {
	// Answer returns an answer that a site once gave, and when. The error is a [*crawl.Failure] if it has none.
	Answer(ctx context.Context, req crawl.Request) (*http.Response, crawl.Capture, error)
}

// A PackedBody is the body of an archive's answer that is unpacked from a file while it is read.
type PackedBody interface {
	// PackedSize returns how many bytes of the file have been read for it so far.
	PackedSize() int64
}

// takeArchived takes an archive's answer as it would a server's, within the same limits.
func (c *Client) takeArchived(
	ctx context.Context, source Archive, req crawl.Request, spool crawl.Spool,
) (*crawl.Response, error) {
	response := newResponse(req)
	answer, capture, err := source.Answer(ctx, req)
	if err == nil {
		t := transfer{req: req, response: response, spool: spool, readers: &c.readers, maxSize: c.options.MaxSize}
		t.packed, _ = answer.Body.(PackedBody)
		_, t.watch = startWatch(ctx, c.options.Timeout)
		defer t.watch.stop()
		defer context.AfterFunc(ctx, func() { _ = answer.Body.Close() })()
		dropFalseCoding(answer)
		response.Time, response.Substitution = capture.Time.UTC(), capture.Substitution
		err = c.take(t, answer, false)
	}
	if local, ok := errors.AsType[localError](err); ok || err == nil || ctx.Err() != nil {
		return response, cmp.Or(local.error, context.Cause(ctx))
	}
	failure, isLacking := errors.AsType[*crawl.Failure](err)
	switch fault := classify(err); {
	case isLacking:
	case response.Status >= 400:
		failure = &crawl.Failure{Outcome: crawl.Dead, Rule: crawl.RuleArchive}
		failure.Reason = fmt.Sprint("the archive has only the error ", response.Status)
		// An archived 403 would count as the site shutting us out.
		if !req.Role.Has(crawl.Data) && response.Status != http.StatusNotFound {
			response.Status = 0
		}
	default:
		failure = &fault.Failure
		if failure.Outcome == crawl.Failed && failure.Rule == "" {
			failure.Rule, failure.Reason = crawl.RuleArchiveFailed, "the archive failed: "+failure.Reason
		}
	}
	response.Failure = failure
	return response, nil
}

// orFromSpare returns the live site's answer, unless that is for a file which is gone and the spare archive has it.
func (c *Client) orFromSpare(
	ctx context.Context, req crawl.Request, live *crawl.Response, spool crawl.Spool,
) (*crawl.Response, error) {
	p := weburl.Split(req.URL)
	isGone := live.Status == http.StatusNotFound || live.Status == http.StatusGone ||
		live.Failure.NotListening && !c.trusts(p)
	isFile := req.Role.Has(crawl.Resource|crawl.Data) || req.Role.Has(crawl.Linked) && !crawl.MayBePage(p)
	mayHoldSecret := c.trusts(p) && p.Query != ""
	if !isGone || !isFile || req.Method != "" || mayHoldSecret {
		return live, nil
	}
	if err := spool.Restart(""); err != nil {
		return nil, err
	}
	spare, err := c.takeArchived(ctx, c.options.Spare, req, spool)
	if err != nil || spare.Failure != nil || mediatype.IsPage(spare.Type) { // a parked domain has a page for any name
		return live, err
	}
	const format = "it is an archive's capture of %s, since the site gave: %s"
	spare.Substitution = fmt.Sprintf(format, spare.Time.Format(time.DateOnly), live.Failure.Reason)
	return spare, nil
}

// fromArchive asks the archive, and with FillGaps then the site.
func (c *Client) fromArchive(ctx context.Context, req crawl.Request, spool crawl.Spool) (*crawl.Response, error) {
	response, err := c.takeArchived(ctx, c.options.Archive, req, spool)
	if err != nil || response.Failure == nil {
		return response, err
	}
	failure := response.Failure
	if failure.Rule != crawl.RuleArchive || !c.options.FillGaps || req.Role.Has(crawl.Guess|crawl.Sitemap) {
		return response, nil
	}
	// Only a page's own POST may go out, and never one that the archive has listed.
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
