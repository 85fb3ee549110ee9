package fetch

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/sitekeep/sitekeep/internal/crawl"
	"github.com/sitekeep/sitekeep/internal/mediatype"
)

// The first messages of a stream are those up to a pause, within these bounds.
const (
	streamPause   = 400 * time.Millisecond
	streamTime    = 2 * time.Second
	maxStreamSize = 1 << 20
)

// listen collects what next gives until there is a pause.
// next is left blocked, for the caller to end by closing its source.
func listen[T any](next func() (item T, size int, err error)) (items []T) {
	heard, done := make(chan T), make(chan struct{})
	defer close(done)
	go func() {
		defer close(heard)
		for total := 0; total < maxStreamSize; {
			item, size, err := next()
			total += size
			if size > 0 {
				select {
				case heard <- item:
				case <-done:
					return
				}
			}
			if err != nil {
				return
			}
		}
	}()
	for end, pause := time.After(streamTime), time.After(2*streamPause); ; pause = time.After(streamPause) {
		select {
		case item, more := <-heard:
			if !more {
				return items
			}
			items = append(items, item)
		case <-pause:
			return items
		case <-end:
			return items
		}
	}
}

// receiveEvents stores the first events of an event stream.
func (t transfer) receiveEvents(answer *http.Response) error {
	chunks := listen(func() ([]byte, int, error) {
		chunk := make([]byte, 16<<10)
		n, err := answer.Body.Read(chunk)
		return chunk[:n], n, err
	})
	return t.receiveWhole(bytes.Join(chunks, nil))
}

func (t transfer) receiveWhole(body []byte) error {
	if err := t.restart(""); err != nil {
		return err
	}
	return t.receive(bytes.NewReader(body), "", int64(len(body)))
}

// A socketMessage is one of the server's, as internal/replay/runtime/streams.js reads it.
type socketMessage struct {
	Text   *string `json:"text,omitempty"`
	Binary []byte  `json:"binary,omitempty"`
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// overWebSocket makes a request of [crawl.MethodSocket]: it sends what the page has sent, and stores what the server
// says at once.
func (c *Client) overWebSocket(ctx context.Context, t transfer) error {
	var talk struct {
		Protocols string
		Sent      map[int]string
	}
	request, err := c.newRequest(ctx, t)
	if err != nil || json.Unmarshal(t.req.Body, &talk) != nil {
		return newFault(crawl.LeftOut, crawl.RuleStream, 1, "it is no request for a socket")
	}
	request.Header.Del("Content-Type")
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	send := func(handshake *http.Request) (*http.Response, error) { return c.roundTrip(handshake, t.req) }
	client := &http.Client{Transport: roundTripFunc(send), CheckRedirect: stay}
	socket, _, err := websocket.Dial(ctx, t.req.URL, &websocket.DialOptions{ //nolint:bodyclose // the library closes it
		HTTPClient: client, HTTPHeader: request.Header,
		Subprotocols: strings.FieldsFunc(talk.Protocols, func(r rune) bool { return r == ',' }),
	})
	if err != nil {
		return newFault(crawl.LeftOut, crawl.RuleStream, 1, "the socket would not open: %v", err)
	}
	defer socket.CloseNow() //nolint:errcheck // all that is wanted has been read
	socket.SetReadLimit(maxStreamSize)
	for i := range len(talk.Sent) {
		if socket.Write(ctx, websocket.MessageText, []byte(talk.Sent[i])) != nil {
			break // the server may have said something before it hung up
		}
	}
	messages := listen(func() (socketMessage, int, error) {
		kind, data, err := socket.Read(ctx)
		if kind == websocket.MessageText {
			return socketMessage{Text: new(string(data))}, len(data), err
		}
		return socketMessage{Binary: data}, len(data), err
	})
	t.response.Status, t.response.Header = http.StatusOK, http.Header{"Content-Type": {mediatype.JSON}}
	// A socket needs no CORS, but the request that stands for it does.
	if origin := t.req.Header.Get("Origin"); origin != "" {
		t.response.Header.Set("Access-Control-Allow-Origin", origin)
	}
	answer := map[string]any{"protocol": socket.Subprotocol(), "messages": append([]socketMessage{}, messages...)}
	body, _ := json.Marshal(answer)
	return t.receiveWhole(body)
}
