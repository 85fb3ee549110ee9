package browser

import (
	"context"
	"errors"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

var (
	errCrashed  = errors.New("the page crashed the browser's renderer")
	errExited   = errors.New("the browser exited")
	errDetached = errors.New("the window was closed")
)

// A protocolError is Chrome's refusal of a command.
type protocolError string

func (e protocolError) Error() string { return string(e) }

// conn is a thin client of the DevTools protocol. chromedp's own layer drops
// sessions that attach by themselves, and leaves calls to a crashed page waiting.
type conn struct {
	pipe     *chromedp.PipeConn
	outgoing chan *cdproto.Message
	closed   chan struct{}

	mu      sync.Mutex
	lastID  int64
	pending map[int64]call
}

type call struct {
	session target.SessionID
	done    chan reply
}

type reply struct {
	result jsonv2.Value
	err    error
}

func newConn(pipe *chromedp.PipeConn) *conn {
	return &conn{
		pipe:     pipe,
		outgoing: make(chan *cdproto.Message, 1024),
		closed:   make(chan struct{}),
		pending:  map[int64]call{},
	}
}

// serve passes events to handle, in order, until the pipe closes. handle must not wait for a call.
func (c *conn) serve(handle func(*cdproto.Message)) {
	defer close(c.closed)
	go func() { // so that a browser which has stopped reading blocks no caller for good
		for {
			select {
			case message := <-c.outgoing:
				if c.pipe.Write(context.Background(), message) != nil {
					_ = c.pipe.Close()
				}
			case <-c.closed:
				return
			}
		}
	}()
	for {
		var message cdproto.Message
		switch err := c.pipe.Read(context.Background(), &message); {
		case err != nil:
			return
		case message.Method != "":
			handle(&message)
		case message.Error != nil:
			c.settle(message.ID, reply{err: protocolError(message.Error.Message)})
		default:
			c.settle(message.ID, reply{result: message.Result})
		}
	}
}

func (c *conn) settle(id int64, r reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if waiting, ok := c.pending[id]; ok {
		delete(c.pending, id)
		waiting.done <- r
	}
}

// abandon fails the calls that are waiting on a session.
func (c *conn) abandon(session target.SessionID, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, waiting := range c.pending {
		if waiting.session == session {
			delete(c.pending, id)
			waiting.done <- reply{err: err}
		}
	}
}

// A session is the browser itself, a window, or a frame in a process of its own.
type session struct {
	conn *conn
	id   target.SessionID
}

func (s session) start(ctx context.Context, method string, params any, done chan reply) (int64, error) {
	encoded, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	if err != nil {
		return 0, err
	}
	c := s.conn
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	if done != nil {
		c.pending[id] = call{s.id, done}
	}
	c.mu.Unlock()
	select {
	case c.outgoing <- &cdproto.Message{ID: id, SessionID: s.id, Method: cdproto.MethodType(method), Params: encoded}:
		return id, nil
	case <-c.closed:
		return id, errExited
	case <-ctx.Done():
		return id, context.Cause(ctx)
	}
}

// Call implements [cdp.Session].
func (s session) Call(ctx context.Context, method string, params, result any) error {
	done := make(chan reply, 1)
	id, err := s.start(ctx, method, params, done)
	defer s.conn.settle(id, reply{})
	if err != nil {
		return err
	}
	select {
	case r := <-done:
		if r.err != nil {
			return r.err
		}
		return jsonv2.Unmarshal(r.result, result, chromedp.DefaultUnmarshalOptions)
	case <-s.conn.closed:
		return errExited
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Subscribe implements [cdp.Session]. Nothing arrives: events go to the one handler, which needs them in order.
func (s session) Subscribe(string) (<-chan jsonv2.Value, func()) { return nil, func() {} }

// send gives a command and does not wait. Commands are carried out in the order given.
func send[P, R any](s session, command cdp.Command[P, R], params P) {
	_, _ = s.start(context.Background(), command.Method, params, nil) // the next call finds a dead browser
}

// on decodes an event and passes it to handle, if it is of the kind given.
func on[E any](message *cdproto.Message, event cdp.Event[E], handle func(*E)) {
	var payload E
	if string(message.Method) == event.Method &&
		jsonv2.Unmarshal(message.Params, &payload, chromedp.DefaultUnmarshalOptions) == nil {
		handle(&payload)
	}
}
