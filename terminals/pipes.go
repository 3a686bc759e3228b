package terminals

import (
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"berth/internal/fault"
	"berth/internal/fifo"
	"berth/internal/plain"
	"berth/internal/proc"
	"berth/internal/record"
	"berth/terminals/internal/locked"
)

const (
	// pipeChunk is the most that is taken from a pipe at once.
	pipeChunk = 64 << 10
	// lingerPatience is how long a command's pipes may stay open after its end, as for a filter
	// that it started in the background.
	lingerPatience = time.Second
)

// pipes carries a command's stdout and stderr from two FIFOs into the run's record, from which its
// caller reads them, and shows a readable copy in the tab.
//
// Nothing is lost with a server as long as two things hold, and the next one checks both. Somebody
// else keeps the FIFOs open: the caller, or if none waits, the command. And the record has as many
// bytes as the tally, a file that is written before each read.
type pipes struct {
	run  *Run
	flow locked.Value[flow]

	mu    sync.Mutex // taken before the run's lock
	ends  [2]pipeEnd
	tally *os.File
	// buffer is nil unless the FIFOs are open.
	buffer []byte
}

type pipeEnd struct {
	// writer writes nothing. While it is open the reader sees no end of file, which macOS does not report.
	reader, writer *os.File
	copy           plain.Readable
}

// flow is how far the caller has come.
type flow struct {
	sent record.Offsets
	// free says that the command need not wait for a caller.
	free bool
}

// pipePath names a FIFO, or the tally.
func (r *Run) pipePath(name string) string {
	return filepath.Join(r.manager.privateDir, r.id.String()+"."+name)
}

func (r *Run) pipePaths() [2]string {
	return [2]string{r.pipePath(record.Stdout.String()), r.pipePath(record.Stderr.String())}
}

// makePipes gives a new run its FIFOs. They are opened when its turn comes.
func (r *Run) makePipes() error {
	for _, path := range r.pipePaths() {
		if err := fifo.Make(path); err != nil {
			return fault.New(fault.Storage, "cannot make a pipe for the command's output: %v", err)
		}
	}
	_ = os.Remove(r.pipePath("tally")) // a server with another state folder may have left one
	r.Output().AddPipes()
	r.usePipes()
	return nil
}

func (r *Run) usePipes() {
	r.pipes = &pipes{run: r}
	r.pipes.flow.Set(flow{free: r.request.NoWait})
}

// open reports whether somebody else had both FIFOs open already.
func (p *pipes) open() (held bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.buffer != nil {
		return true, nil
	}
	held = true
	for i, path := range p.run.pipePaths() {
		end := &p.ends[i]
		end.writer, _ = fifo.Open(path, os.O_WRONLY) // it fails if there is no reader
		if end.reader, err = fifo.Open(path, os.O_RDONLY); err == nil && end.writer == nil {
			held = false
			end.writer, err = fifo.Open(path, os.O_WRONLY)
		}
		if err != nil {
			p.closeFiles()
			return false, fault.New(fault.Storage, "cannot open the pipe for the command's output: %v", err)
		}
	}
	p.tally, _ = os.OpenFile(p.run.pipePath("tally"), os.O_WRONLY|os.O_CREATE, 0o600) // without it, a crash counts as a loss
	p.buffer = make([]byte, pipeChunk)
	return held, nil
}

// start begins to take what the command writes.
func (p *pipes) start(t *Terminal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.buffer != nil {
		p.writeTally(p.run.Output().Pipes().Sizes())
		for i, end := range p.ends {
			go p.pump(t, record.Pipe(i), end.reader)
		}
	}
}

// pump ends when the FIFO is closed.
func (p *pipes) pump(t *Terminal, pipe record.Pipe, reader *os.File) {
	kept := p.run.Output().Pipes()[pipe]
	raw, err := reader.SyscallConn()
	for err == nil {
		if err = raw.Read(func(fd uintptr) bool { return proc.Unread(int(fd)) > 0 }); err != nil {
			return
		}
		_ = p.flow.When(context.Background(), func(f *flow) bool { return f.hasRoom(pipe, kept.Size()) })
		_ = t.manager.gate.When(context.Background(), (*gate).isOpen)
		t.step(func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			if p.buffer != nil {
				_, _ = p.take(t, pipe, min(p.unread(pipe), pipeChunk))
			}
		})
	}
}

func (f flow) hasRoom(pipe record.Pipe, size int64) bool {
	return f.free || size-f.sent[pipe] < streamRoom
}

// backedUp reports whether the command is held back by its caller, and how much that has been sent.
func (p *pipes) backedUp() (sent int64, backedUp bool) {
	f, sizes := p.flow.Get(), p.run.Output().Pipes().Sizes()
	return f.sent[record.Stdout] + f.sent[record.Stderr],
		!f.hasRoom(record.Stdout, sizes[record.Stdout]) || !f.hasRoom(record.Stderr, sizes[record.Stderr])
}

// release lets the command go on without a caller.
func (p *pipes) release() { p.flow.Change(func(f *flow) { f.free = true }) }

func (p *pipes) unread(pipe record.Pipe) (n int) {
	if raw, err := p.ends[pipe].reader.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { n = proc.Unread(int(fd)) })
	}
	return n
}

// read does not wait, nor for the pump, which may be waiting.
func (p *pipes) read(pipe record.Pipe, into []byte) (n int, err error) {
	if raw, rawErr := p.ends[pipe].reader.SyscallConn(); rawErr == nil {
		_ = raw.Control(func(fd uintptr) { n, err = syscall.Read(int(fd), into) })
	}
	return max(n, 0), err
}

// take moves up to n bytes from a FIFO to the record and the tab. The lock is held.
func (p *pipes) take(t *Terminal, pipe record.Pipe, n int) (int, error) {
	kept := p.run.Output().Pipes()
	taken := kept.Sizes()
	taken[pipe] += int64(n)
	p.writeTally(taken)
	n, err := p.read(pipe, p.buffer[:n])
	kept[pipe].Write(p.buffer[:n])
	p.show(t, p.ends[pipe].copy.Append(nil, p.buffer[:n]))
	return n, err
}

func (p *pipes) show(t *Terminal, text []byte) {
	if len(text) > 0 {
		t.followOutput(t.writeToScreen(text))
		t.screen.Repaint()
	}
}

func (p *pipes) writeTally(taken record.Offsets) {
	if p.tally == nil {
		return
	}
	data, _ := binary.Append(nil, binary.LittleEndian, taken) // its size is fixed
	if _, err := p.tally.WriteAt(data, 0); err != nil {
		_, _, p.tally = os.Remove(p.tally.Name()), p.tally.Close(), nil
	}
}

// drain takes the rest of the output of a command that has ended.
func (p *pipes) drain(t *Terminal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.buffer == nil {
		return
	}
	deadline := time.Now().Add(lingerPatience)
	for i := range p.ends {
		pipe, end := record.Pipe(i), &p.ends[i]
		_ = end.writer.Close()
		if !p.takeToEnd(t, pipe, deadline) && p.run.stopped.Load() == nil {
			p.run.warn("the command left a process running; what that writes to stdout or stderr from now on is not passed on")
		}
		p.show(t, end.copy.Flush(nil, pipe.String()))
	}
	p.closeFiles()
}

// takeToEnd reports whether the last writer closed the FIFO in time. The lock is held.
func (p *pipes) takeToEnd(t *Terminal, pipe record.Pipe, deadline time.Time) bool {
	for room := 2 * extraRoom; room > 0; {
		n, err := p.take(t, pipe, min(max(p.unread(pipe), 1), pipeChunk))
		switch room -= n; {
		case n > 0:
		case err == nil:
			return true
		case time.Now().After(deadline):
			return false
		default:
			time.Sleep(time.Millisecond) // macOS does not tell when the last writer goes
		}
	}
	return false
}

// closeFiles may be called again. The lock is held.
func (p *pipes) closeFiles() {
	for _, file := range []*os.File{p.ends[0].reader, p.ends[0].writer, p.ends[1].reader, p.ends[1].writer, p.tally} {
		_ = file.Close() // it may be nil, or closed
	}
	p.buffer = nil
}

// abandon takes no more from the FIFOs.
func (p *pipes) abandon() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closeFiles()
}

// remove is for a run that is over.
func (p *pipes) remove() {
	p.abandon()
	p.release()
	for _, path := range p.run.pipePaths() {
		_ = os.Remove(path)
	}
	_ = os.Remove(p.run.pipePath("tally"))
}

// recover opens the FIFOs of a run that a shell may have claimed, and reports whether every byte
// is still there.
func (p *pipes) recover(t *Terminal, token string) (whole bool) {
	held, err := p.open()
	if _, unclaimed := t.process.Shell().ReadFile(token); err == nil && errors.Is(unclaimed, os.ErrNotExist) {
		return true
	}
	var taken record.Offsets
	data, _ := os.ReadFile(p.run.pipePath("tally"))
	// Nothing is read before the run is on record as started.
	if _, err := binary.Decode(data, binary.LittleEndian, &taken); err != nil && p.run.Record().State != record.Queued {
		return false
	}
	return held && taken == p.run.Output().Pipes().Sizes()
}

func lostBytes() outcome {
	return lost("a part of the command's output was lost when the server ended")
}

// Piped reports whether the command writes to pipes.
func (r *Run) Piped() bool { return len(r.Output().Pipes()) > 0 }

// ReleasePipes says that nobody is going to call ReadPipes, so that the command need not wait.
func (r *Run) ReleasePipes() {
	if r.pipes != nil {
		r.pipes.release()
	}
}

// ReadPipes gives send each piece of a piped run's stdout and stderr after from, with the place at
// its end, until the run is over. The command waits for a send that is slow.
func (r *Run) ReadPipes(ctx context.Context, from record.Offsets, send func(data []byte, end record.Offsets) error) error {
	kept := r.Output().Pipes()
	for {
		over, before := r.finished(), from
		stdout, stderr := kept[record.Stdout].Changed(), kept[record.Stderr].Changed()
		if r.pipes != nil {
			r.pipes.flow.Change(func(f *flow) { f.sent = from })
		}
		for pipe, output := range kept {
			data, start := output.ReadFrom(from[pipe], streamRoom)
			if start != from[pipe] || output.Size() < from[pipe] {
				r.stop(lostBytes())
				return lostBytes().Cause
			}
			if from[pipe] += int64(len(data)); len(data) > 0 {
				if err := send(data, from); err != nil {
					return err
				}
			}
		}
		switch {
		case from != before:
			continue
		case over:
			return nil
		}
		select {
		case <-stdout:
		case <-stderr:
		case <-r.done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
