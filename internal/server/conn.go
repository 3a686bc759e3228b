package server

import (
	"context"
	"errors"
	"net"
	"runtime/debug"
	"slices"
	"time"

	"berth/internal/fault"
	"berth/internal/fdlimit"
	"berth/internal/proto"
)

const (
	// maxCallers bounds the requests in progress, attached clients included.
	maxCallers = 4096
	// requestTimeout is how long a connection may take to say what it wants.
	requestTimeout = 30 * time.Second
)

// shortRequests are served from the reserve of descriptors, so that a full server can be looked
// into and relieved.
var shortRequests = []string{
	proto.List.Name, proto.ReadTree.Name, proto.Runs.Name, proto.Info.Name,
	proto.Capture.Name, proto.SendInput.Name, proto.Cancel.Name, proto.Close.Name, proto.SetStatus.Name,
}

// route is how one kind of request is served.
type route struct {
	proto.Traits
	serve func(s *Server, ctx context.Context, c *caller, body []byte) error
}

// routes is filled before main starts, by each handler's file.
var routes = map[string]route{}

// handle routes an Op to its handler. The handler's context ends when the client hangs up or the
// server ends. Its result is sent unless it has called reply itself.
func handle[Request, Reply any](op proto.Op[Request, Reply], handler func(*Server, context.Context, *caller, Request) (Reply, error)) {
	routes[op.Name] = route{op.Traits, func(s *Server, ctx context.Context, c *caller, body []byte) error {
		request, err := op.DecodeRequest(body)
		if err != nil {
			return err
		}
		result, err := handler(s, ctx, c, request)
		if err != nil || c.replied {
			return err
		}
		return reply(c, result)
	}}
}

// caller is the client of one request.
type caller struct {
	conn     *proto.Conn
	socket   *net.UnixConn
	greeting proto.Greeting
	// notes are the client's, if the Op talks. Each is taken before a later hang-up is noticed.
	notes <-chan proto.Frame
	// present ends when the client hangs up, but not when the server ends.
	present context.Context
	replied bool
}

// reply answers a request, for a handler that has more to do afterwards.
func reply[Reply any](c *caller, result Reply) error {
	c.replied = true
	return proto.Send(c.conn, proto.KindReply, result)
}

// remark tells the person behind the request something. A client that is gone is noticed elsewhere.
func (c *caller) remark(text string) {
	_ = proto.Send(c.conn, proto.KindNote, proto.Remark{Text: text})
}

// serve answers the one request of a connection, and closes it.
func (s *Server) serve(ctx context.Context, socket *net.UnixConn) {
	c := &caller{conn: proto.NewServer(socket), socket: socket}
	defer c.conn.Close()
	err := s.dispatch(ctx, c)
	// After a hand-over the client asks the successor.
	if err == nil || c.replied || s.handingOver() {
		return
	}
	switch {
	case errors.Is(err, proto.ErrUnknownField):
		err = proto.Mismatch(c.greeting, proto.Own())
	case errors.Is(err, context.Canceled):
		err = fault.New(fault.Stopping, "the server is stopping")
	}
	_ = c.conn.SetDeadline(time.Now().Add(requestTimeout))
	_ = proto.Send(c.conn, proto.KindFailure, fault.From(err))
}

func (s *Server) dispatch(ctx context.Context, c *caller) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("a request panicked", "cause", cause, "stack", string(debug.Stack()))
			err = fault.New(fault.Internal, "the server failed on this request: %v", cause)
		}
	}()
	name, body, err := c.readRequest()
	if err != nil {
		return err
	}
	route, known := routes[name]
	if !known || !route.Eternal && !c.greeting.Supported() {
		return proto.Mismatch(c.greeting, proto.Own())
	}
	defer s.callers.Add(-1)
	if s.callers.Add(1) > maxCallers && !route.Eternal {
		return fault.New(fault.Limit, "the server has %d clients already, which is its limit", maxCallers)
	}
	if !fdlimit.LongRequest.Allows(descriptorOf(c.socket)) && !route.Eternal && !slices.Contains(shortRequests, name) {
		return fdlimit.Refusal()
	}
	if route.Starts {
		s.warnIfUnsaved(c)
	}
	s.config.Refresh()
	defer s.hooks.serving(c, name, body)()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	present, leave := context.WithCancel(context.Background())
	defer leave()
	notes := make(chan proto.Frame)
	c.present, c.notes = present, notes
	go func() {
		defer cancel()
		defer leave()
		c.listen(notes, route.Talks)
	}()
	return route.serve(s, ctx, c, body)
}

// warnIfUnsaved tells a caller who is about to make something that it will not be stored.
func (s *Server) warnIfUnsaved(c *caller) {
	if err := s.paths.CheckWritable(); err != nil {
		c.remark("nothing is being saved, so a crash would lose the tabs and the record of runs: " + err.Error())
	}
}

// readRequest goes on while the server stops. A caller that is greeted and then dropped cannot know
// that nothing was done.
func (c *caller) readRequest() (name string, body []byte, err error) {
	_ = c.conn.SetDeadline(time.Now().Add(requestTimeout))
	// This also fails for a client that gave up while it was queued, whose request is not to be served.
	if err := c.conn.Greet(proto.Own()); err != nil {
		return "", nil, err
	}
	if c.greeting, err = c.conn.ReadGreeting(); err != nil {
		return "", nil, err
	}
	frame, err := c.conn.Receive()
	if err != nil {
		return "", nil, err
	}
	_ = c.conn.SetDeadline(time.Time{})
	return frame.Request()
}

// listen passes the client's notes on until it hangs up or says something out of place.
func (c *caller) listen(notes chan<- proto.Frame, talks bool) {
	for {
		frame, err := c.conn.Receive()
		if err != nil || !talks || frame.Kind != proto.KindNote {
			return
		}
		select {
		case notes <- frame:
		case <-c.present.Done():
			return
		}
	}
}
