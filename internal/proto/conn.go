package proto

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"berth/internal/version"
)

// Conn is one end of an exchange. Any goroutine may send; one at a time may receive.
type Conn struct {
	socket                  *net.UnixConn
	sendLimit, receiveLimit int

	reader  *bufio.Reader
	scratch []byte

	sending sync.Mutex

	mu     sync.Mutex
	file   *os.File // what the peer passed, until it is taken
	closed bool
}

// Own is this build's greeting.
func Own() Greeting { return Greeting{Protocol: Protocol, Release: version.String()} }

// NewClient wraps the client's end of a connection.
func NewClient(socket *net.UnixConn) *Conn {
	return &Conn{socket: socket, sendLimit: maxRequest, receiveLimit: maxReply, reader: bufio.NewReader(socket)}
}

// NewServer wraps the server's end of a connection.
func NewServer(socket *net.UnixConn) *Conn {
	c := &Conn{socket: socket, sendLimit: maxReply, receiveLimit: maxRequest}
	c.reader = bufio.NewReader(&fileReceiver{conn: c, control: make([]byte, syscall.CmsgSpace(4))})
	return c
}

// Prepare sets up the request's encoder, which its first use would otherwise wait for.
func (op Op[Request, Reply]) Prepare() {
	var request Request
	_, _ = json.Marshal(request)
}

// Ask sends the client's greeting and its request in one write. A file, if there is one, is
// passed to the server with its flags untouched.
func (op Op[Request, Reply]) Ask(c *Conn, request Request, file *os.File) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	size := len(op.Name) + 1 + len(body)
	if size > c.sendLimit {
		return tooLarge(size, c.sendLimit)
	}
	data := appendHeader(Own().append(nil), KindRequest, size)
	data = append(append(data, op.Name+"\n"...), body...)
	if file != nil {
		n, err := c.writeWithFile(data, file)
		if err != nil || n == len(data) {
			return err
		}
		data = data[n:]
	}
	return c.write(data)
}

func (c *Conn) writeWithFile(data []byte, file *os.File) (n int, err error) {
	raw, err := file.SyscallConn()
	if err != nil {
		return 0, err
	}
	if controlErr := raw.Control(func(fd uintptr) {
		n, _, err = c.socket.WriteMsgUnix(data, syscall.UnixRights(int(fd)), nil)
	}); controlErr != nil {
		return 0, controlErr
	}
	return n, err
}

// Greet sends the server's greeting.
func (c *Conn) Greet(g Greeting) error { return c.write(g.append(nil)) }

// ReadGreeting reads the peer's greeting, which comes before any frame.
func (c *Conn) ReadGreeting() (Greeting, error) { return readGreeting(c.reader) }

// Receive reads the next frame. The data of a KindOutput is valid only until the next call.
func (c *Conn) Receive() (Frame, error) {
	frame, err := readFrame(c.reader, c.scratch, c.receiveLimit)
	if c.scratch = nil; frame.Kind == KindOutput {
		c.scratch = frame.Data
	}
	return frame, err
}

// Send writes a note, a reply or a failure.
func Send[T any](c *Conn, kind Kind, message T) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if len(body) > c.sendLimit {
		return tooLarge(len(body), c.sendLimit)
	}
	return c.write(appendHeader(nil, kind, len(body)), body)
}

// SendOutput writes bytes as they are, with the position at their end.
func (c *Conn) SendOutput(data []byte, end Position) error {
	head := appendHeader(make([]byte, 0, headerSize+positionSize), KindOutput, positionSize+len(data))
	head = binary.BigEndian.AppendUint64(head, uint64(end.Bytes))
	head = binary.BigEndian.AppendUint64(head, uint64(end.Text))
	return c.write(head, data)
}

func (c *Conn) write(parts ...[]byte) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	buffers := net.Buffers(parts)
	_, err := buffers.WriteTo(c.socket)
	return err
}

// SetDeadline bounds reads and writes; the zero time lifts the bound.
func (c *Conn) SetDeadline(t time.Time) error { return c.socket.SetDeadline(t) }

// TakeFile returns the file that came with the request, or nil. The caller closes it.
func (c *Conn) TakeFile() *os.File {
	c.mu.Lock()
	defer c.mu.Unlock()
	file := c.file
	c.file = nil
	return file
}

// Close hangs up, and closes a passed file that nobody took. It may be called more than once.
func (c *Conn) Close() {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	if file := c.TakeFile(); file != nil {
		_ = file.Close()
	}
	_ = c.socket.Close()
}

// keep holds on to one passed descriptor and closes any other.
func (c *Conn) keep(fd int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.file != nil || c.closed {
		_ = syscall.Close(fd)
		return
	}
	c.file = os.NewFile(uintptr(fd), "client's terminal")
}

// fileReceiver reads a socket's bytes and collects the descriptors that come with them.
type fileReceiver struct {
	conn    *Conn
	control []byte
}

func (r *fileReceiver) Read(p []byte) (int, error) {
	n, controlSize, _, _, err := r.conn.socket.ReadMsgUnix(p, r.control)
	if err != nil {
		return 0, err
	}
	// Control data of any other kind holds no descriptor, so its errors lose nothing.
	messages, _ := syscall.ParseSocketControlMessage(r.control[:controlSize])
	for _, message := range messages {
		fds, _ := syscall.ParseUnixRights(&message)
		for _, fd := range fds {
			r.conn.keep(fd)
		}
	}
	if n == 0 {
		return 0, io.EOF
	}
	return n, nil
}
