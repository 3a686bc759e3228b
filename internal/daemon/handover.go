package daemon

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/keeper"
	"berth/internal/limits"
	"berth/internal/proc"
	"berth/internal/store"
	"berth/internal/timelimit"
)

// How one release starts the server of another. All of it is for ever.
const (
	serverCommand, inheritFlag = "server", "--inherit"
	keeperCommand              = "keeper"

	handoverVar     = "BERTH_HANDOVER"
	binaryVar       = "BERTH_BINARY"
	handoverVersion = 1

	lockFD, socketFD, linkFD, reportFD = 3, 4, 5, 6
	keeperLinkFD                       = 3
)

// loadTimeout is how long a new server may take to load its state.
const loadTimeout = 15 * time.Second

// Origin is how a server came to be the one at its paths.
type Origin string

// The origins.
const (
	Foreground Origin = "foreground"
	OnDemand   Origin = "cold"
	Restarted  Origin = "restarted"
	Upgraded   Origin = "upgraded"
	// Replaced is a foreground server that has a successor. It may only ForwardSignals.
	Replaced Origin = "retired"
)

// handover is the value of handoverVar.
type handover struct {
	Version   int        `json:"version"`
	Origin    Origin     `json:"arrival"`
	Socket    store.Text `json:"socket"`
	State     store.Text `json:"state"`
	Config    store.Text `json:"config"`
	Installed store.Text `json:"installed"`
	// Limits are those of the client that starts a server.
	Limits limits.Limits `json:"limits,omitzero"`
}

// report is a new server's one line to whoever started it.
type report struct {
	Version int          `json:"version"`
	Error   *fault.Error `json:"error,omitempty"`
	Notices []string     `json:"notices,omitempty"`
}

func serverArgs(program string) []string { return []string{program, serverCommand, inheritFlag} }

func newHandover(paths Paths, installed string, origin Origin) handover {
	return handover{
		Version: handoverVersion, Origin: origin, Installed: store.Text(installed),
		Socket: store.Text(paths.Socket), State: store.Text(paths.State), Config: store.Text(paths.Config),
	}
}

// environ returns the variables of the process that is to get the hand-over.
func (h handover) environ() []string {
	env := envvar.Unset(os.Environ(), handoverVar, binaryVar, keeper.CrashesVar, "BERTH_TERMINAL", "BERTH_RUN")
	return append(env, handoverVar+"="+string(h.encode()))
}

func (h handover) encode() []byte {
	value, _ := json.Marshal(h) //nolint:errchkjson // Text encodes anything.
	return value
}

func parseHandover(value []byte) (h handover, ok bool) {
	err := json.Unmarshal(value, &h)
	return h, err == nil && h.Version > 0
}

func readHandover(command string) (handover, error) {
	h, ok := parseHandover([]byte(os.Getenv(handoverVar)))
	if !ok {
		return h, fault.New(fault.Usage, "only berth itself starts 'berth %s'", command)
	}
	return h, nil
}

func (h handover) paths() Paths {
	return Paths{Socket: string(h.Socket), State: string(h.State), Config: string(h.Config)}
}

// Inherit takes the lock and socket that this process was started with.
func Inherit() (*Ownership, error) {
	h, err := readHandover(serverCommand + " " + inheritFlag)
	if err != nil {
		return nil, err
	}
	if h.Origin == Replaced {
		return &Ownership{Paths: h.paths(), Origin: Replaced}, nil
	}
	owner := &Ownership{Paths: h.paths(), Origin: h.Origin, installed: string(h.Installed), lock: lockFD, socket: socketFD, link: linkFD}
	limits.StartedWith(h.Limits)
	owner.socketFile, _ = os.Lstat(owner.Paths.Socket)
	owner.Crashes, _ = strconv.Atoi(os.Getenv(keeper.CrashesVar))
	if h.Origin == Restarted {
		detachFromCaller(linkFD)
	} else {
		detachFromCaller(reportFD)
		owner.reporter = os.NewFile(reportFD, "report")
	}
	if h.Version > handoverVersion {
		err := fault.New(fault.Version, "this berth is too old to take over from the running server")
		owner.Fail(err)
		return nil, err
	}
	return owner, nil
}

// ReadPausedState returns what the old server gave to StartSuccessor. It is nil after any
// other origin, and if that server died meanwhile.
func (o *Ownership) ReadPausedState() []byte {
	if o.Origin != Upgraded {
		return nil
	}
	return readPausedState(o.reporter)
}

// The paused state travels on the report's socket, as a big-endian 64-bit length and that many bytes.
func writePausedState(w io.Writer, paused []byte) {
	// A successor that does not read it says why in its report, or by its exit.
	if binary.Write(w, binary.BigEndian, int64(len(paused))) == nil {
		_, _ = w.Write(paused)
	}
}

func readPausedState(r io.Reader) []byte {
	var size int64
	if binary.Read(r, binary.BigEndian, &size) != nil {
		return nil
	}
	// With pictures it may be large, and growing a buffer to it would take twice the memory.
	const trusted = 1 << 30
	var paused bytes.Buffer
	if size >= 0 && size <= trusted {
		paused.Grow(int(size) + bytes.MinRead)
	}
	if n, err := paused.ReadFrom(io.LimitReader(r, size)); err != nil || n != size {
		return nil
	}
	return paused.Bytes()
}

// Loaded tells whoever started this server that it has read its state. After an upgrade it then
// waits for the old server to exit.
func (o *Ownership) Loaded(log *slog.Logger, notices []string) {
	if o.reporter == nil {
		return
	}
	_ = json.NewEncoder(o.reporter).Encode(report{Version: handoverVersion, Notices: notices})
	if o.Origin == Upgraded {
		log.Info("ready to take over")
		_, _ = io.Copy(io.Discard, o.reporter)
		endOtherKeepers(o.Paths, o.keeper.PID())
		o.keeper.AllowReplacement()
	}
	_ = o.reporter.Close()
}

// Fail tells whoever started this server why it cannot serve. The lock and socket stay with
// another server or the keeper that still has a use for them.
func (o *Ownership) Fail(err error) {
	if o.Origin == OnDemand || o.Origin == Foreground {
		o.Release()
	}
	if o.reporter != nil {
		_ = json.NewEncoder(o.reporter).Encode(report{Version: handoverVersion, Error: fault.From(err)})
	}
}

// ErrSuperseded reports that a server could not get the writer's lock back. It must exit, touching nothing.
var ErrSuperseded = errors.New("another server has taken over")

// StartSuccessor gives up the writer's lock, starts program as this server's successor, and waits
// until that has loaded everything. The caller must then ExitAfterHandOver, touching nothing. On
// an error the successor is gone again, and the lock is back unless the error is ErrSuperseded.
func (o *Ownership) StartSuccessor(program string, paused []byte) error {
	link, err := o.keeper.Join()
	if err != nil {
		return err
	}
	o.writer.release()
	if err = o.awaitSuccessor(program, link, paused); err == nil {
		return nil
	}
	if fault.Is(o.Lock(), fault.Busy) {
		return ErrSuperseded
	}
	o.keeper.AllowReplacement()
	return err
}

// awaitSuccessor closes link.
func (o *Ownership) awaitSuccessor(program string, link int, paused []byte) error {
	reporter, theirs, err := reportPair()
	if err != nil {
		keeper.CloseAll(link)
		return err
	}
	pid, err := keeper.Detach(program, serverArgs(program), newHandover(o.Paths, program, Upgraded).environ(), nil, []int{o.lock, o.socket, link, theirs})
	keeper.CloseAll(link, theirs)
	if err == nil {
		go writePausedState(reporter, paused)
		if _, err = awaitReport(context.Background(), reporter, o.Paths); err == nil {
			// The successor goes on when this closes, which is left to the process's exit.
			o.reporter = reporter
			return nil
		}
		proc.EndTree(pid, 0)
		_, _ = proc.Reap(pid)
	}
	_ = reporter.Close()
	return err
}

func reportPair() (ours *os.File, theirs int, err error) {
	fd, theirs, err := keeper.Pair()
	if err != nil {
		return nil, 0, err
	}
	_ = unix.SetNonblock(fd, true)
	return os.NewFile(uintptr(fd), "report"), theirs, nil
}

func readReport(from io.Reader) (r report, err error) {
	if err = json.NewDecoder(from).Decode(&r); err == nil && r.Error == nil && r.Version < 1 {
		err = errors.New("a report without a version")
	}
	return r, err
}

func awaitReport(ctx context.Context, reporter *os.File, paths Paths) (notices []string, err error) {
	_ = reporter.SetReadDeadline(time.Now().Add(timelimit.Of(loadTimeout)))
	defer context.AfterFunc(ctx, func() { _ = reporter.SetReadDeadline(time.Now()) })()
	r, err := readReport(reporter)
	switch {
	case err == nil && r.Error != nil:
		return nil, r.Error
	case err == nil:
		return r.Notices, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = fmt.Errorf("was not ready after %v", loadTimeout)
	default:
		err = errors.New("exited before it was ready")
	}
	return nil, fault.New(fault.Internal, "the new server %v", err).WithHint("See %s and %s.", paths.Log(), paths.CrashLog())
}
