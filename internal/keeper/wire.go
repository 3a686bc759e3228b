package keeper

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"berth/internal/fault"
	"berth/internal/store"
)

// protocol is the version of the messages below. A keeper outlives upgrades, so a server must
// speak every earlier version. Kinds and fields that a side does not know are ignored.
const protocol = 1

const (
	// maxMessage is well above the largest environment that a kernel lets a program start with.
	maxMessage = 32 << 20
	maxFiles   = 8
)

// kind says what a message is.
type kind string

// From the server.
const (
	kindStart       kind = "start"   // Command; answered by shell or failed
	kindRelease     kind = "release" // ID, PID
	kindAdopt       kind = "adopt"   // ID, PID, perhaps Status; the master
	kindRestartPlan kind = "guard"   // Restart; the binary, then the server's files
	kindJoin        kind = "join"    // a further link; answered by listed on that link
	kindQuit        kind = "quit"
)

// From the keeper. A link opens with a shell for each that it holds, and then listed.
const (
	kindShell  kind = "shell"  // ID, PID, perhaps Status; the master
	kindListed kind = "listed" // the keeper's PID
	kindFailed kind = "failed" // Error
	kindExited kind = "exited" // ID, PID, Status
)

// message travels as a 32-bit big-endian length and that much JSON.
type message struct {
	Version int  `json:"version"`
	Kind    kind `json:"kind"`
	// Call pairs an answer with its request.
	Call    uint64       `json:"call,omitempty"`
	ID      uint64       `json:"id,omitempty"`
	PID     int          `json:"pid,omitempty"`
	Status  *Status      `json:"status,omitempty"`
	Command *program     `json:"command,omitempty"`
	Restart *program     `json:"restart,omitempty"`
	Error   *fault.Error `json:"error,omitempty"`
	// Files counts the descriptors sent with it. Fewer arrive when the receiver has run out.
	Files int `json:"files,omitempty"`
}

// program is a Command on the wire.
type program struct {
	Path store.Text   `json:"path"`
	Args []store.Text `json:"args"`
	Env  []store.Text `json:"env"`
	Dir  store.Text   `json:"dir,omitempty"`
	Cols int          `json:"cols,omitempty"`
	Rows int          `json:"rows,omitempty"`
	Cell image.Point  `json:"cell,omitzero"`
}

func (c Command) program() *program {
	return &program{store.Text(c.Path), store.Texts(c.Args), store.Texts(c.Env), store.Text(c.Dir), c.Cols, c.Rows, c.Cell}
}

func (p *program) command(id uint64) Command {
	return Command{id, string(p.Path), store.Strings(p.Args), store.Strings(p.Env), string(p.Dir), p.Cols, p.Rows, p.Cell}
}

func encode(m message) ([]byte, error) {
	body, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	if len(body) > maxMessage {
		return nil, fault.New(fault.Limit, "the shell's arguments and variables take %d bytes; the limit is %d", len(body), maxMessage)
	}
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...), nil
}

// decode reads one message and not a byte more, since descriptors may ride on the next.
func decode(r io.Reader) (message, error) {
	var head [4]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return message{}, err
	}
	size := binary.BigEndian.Uint32(head[:])
	if size > maxMessage {
		return message{}, fmt.Errorf("a message of %d bytes", size)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r, body); err != nil {
		return message{}, err
	}
	var m message
	if err := json.Unmarshal(body, &m); err != nil {
		return message{}, err
	}
	if !m.complete() {
		return message{}, fmt.Errorf("an incomplete %q message", m.Kind)
	}
	return m, nil
}

// complete reports whether a message has the parts that its receiver relies on.
func (m message) complete() bool {
	if m.Version < 1 {
		return false
	}
	switch m.Kind {
	case kindStart:
		return m.Command != nil
	case kindRestartPlan:
		return m.Restart != nil && m.Files > 0
	case kindAdopt, kindShell:
		return m.PID > 0 && m.Files == 1
	case kindJoin:
		return m.Files == 1
	case kindFailed:
		return m.Error != nil
	case kindExited:
		return m.Status != nil
	default:
		return true
	}
}

// link is one end of the socket between a server and the keeper. Any goroutine may send; one
// receives.
type link struct {
	conn    *net.UnixConn
	sending sync.Mutex
	control []byte
	files   []int // of the message being read
}

// Pair returns the two ends of a new link, as descriptors that are closed on exec.
func Pair() (ours, theirs int, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return 0, 0, os.NewSyscallError("socketpair", err)
	}
	unix.CloseOnExec(fds[0])
	unix.CloseOnExec(fds[1])
	return fds[0], fds[1], nil
}

// newLink takes over a descriptor.
func newLink(fd int) (*link, error) {
	file := os.NewFile(uintptr(fd), "link")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	socket, ok := conn.(*net.UnixConn)
	if !ok {
		_ = conn.Close()
		return nil, errors.New("the link is not a Unix socket")
	}
	return &link{conn: socket, control: make([]byte, unix.CmsgSpace(4*maxFiles))}, nil
}

// send passes copies of the files.
func (l *link) send(m message, files ...int) error {
	m.Version, m.Files = protocol, len(files)
	data, err := encode(m)
	if err != nil {
		return err
	}
	l.sending.Lock()
	defer l.sending.Unlock()
	for len(files) > 0 {
		n, _, err := l.conn.WriteMsgUnix(data[:4], unix.UnixRights(files...), nil)
		switch {
		case err == nil:
			data, files = data[n:], nil
		case errors.Is(err, unix.EMSGSIZE), errors.Is(err, unix.ENOBUFS), errors.Is(err, unix.ETOOMANYREFS):
			// The kernel refuses rather than blocks while too many descriptors are on their way.
			time.Sleep(time.Millisecond)
		default:
			return err
		}
	}
	_, err = l.conn.Write(data)
	return err
}

// receive returns all of a message's files, which the caller closes, or none of them.
func (l *link) receive() (message, []int, error) {
	m, err := decode(l)
	files := l.files
	l.files = nil
	if err != nil || len(files) != m.Files {
		CloseAll(files...)
		return m, nil, err
	}
	return m, files, nil
}

// Read collects the descriptors that come with the bytes.
func (l *link) Read(p []byte) (int, error) {
	n, size, _, _, err := l.conn.ReadMsgUnix(p, l.control)
	if err != nil {
		return 0, err
	}
	controls, _ := unix.ParseSocketControlMessage(l.control[:size])
	for _, control := range controls {
		fds, _ := unix.ParseUnixRights(&control)
		l.files = append(l.files, fds...)
	}
	return n, nil
}

func (l *link) close() { _ = l.conn.Close() }

// CloseAll closes bare descriptors.
func CloseAll(fds ...int) {
	for _, fd := range fds {
		_ = unix.Close(fd)
	}
}
