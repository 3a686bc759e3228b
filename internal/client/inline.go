package client

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/proc"
	"berth/internal/proto"
	"berth/internal/record"
	"berth/internal/store"
)

const (
	// killGrace is how long a command may ignore an interrupt.
	killGrace = 3 * time.Second
	// pipeCapacity is the most that a pipe can hold when its writer exits.
	pipeCapacity = 1 << 20
)

// runInline executes a request that was made from inside its own terminal's active run, which it
// would otherwise wait for for ever. Such a run is a part of the outer one and has no id.
func runInline(ctx context.Context, request proto.RunRequest, reply proto.RunReply, streams Streams) (proto.Run, error) {
	cmd := inlineCommand(request, *reply.Inline)
	if request.Stdin {
		cmd.Stdin = streams.Stdin
	} else if keyboard, err := os.Open("/dev/tty"); err == nil {
		defer keyboard.Close()
		cmd.Stdin = keyboard
	}
	kept := record.NewOutput()
	sink := &inlineSink{format: request.Format, out: streams.Output, kept: kept}
	reader, writer, err := os.Pipe()
	if err != nil {
		return proto.Run{}, err
	}
	defer reader.Close()
	cmd.Stdout, cmd.Stderr = writer, writer
	switch {
	case request.Pipe && request.Format != "":
		cmd.Stdout, cmd.Stderr = streams.Output, streams.Stderr
	case request.Pipe:
		kept.AddPipes()
		cmd.Stdout, cmd.Stderr = pipeSink{kept.Pipes()[record.Stdout], writer}, pipeSink{kept.Pipes()[record.Stderr], writer}
		cmd.WaitDelay = time.Second // for a job that the command leaves in the background
	case request.Format == proto.Styled:
		cmd.Stdout, cmd.Stderr = streams.Output, streams.Output
	}

	run, began := reply.Run, time.Now()
	err = cmd.Start()
	defer writer.Close()
	if err != nil {
		return proto.Run{}, fault.New(fault.BadShell, "cannot start the command: %v", err)
	}
	copied := make(chan error, 1)
	go func() { copied <- sink.copyFrom(reader) }()
	run.State, run.ExitCode, run.Failure = supervise(ctx, cmd, request.Timeout, streams.Cancel)
	// A job that the command left in the background may hold the pipe open for ever.
	_ = reader.SetReadDeadline(time.Now())
	err = <-copied

	run.QueuedAt, run.StartedAt, run.DurationMS = &began, &began, time.Since(began).Milliseconds()
	kept.Close()
	if run.Offset = kept.Size(); request.MaxOutput > 0 {
		text, _, truncated := kept.Excerpt(0, request.MaxOutput)
		run.Output, run.Truncated = store.Text(text), truncated
	}
	return run.WithPipes(kept.Pipes(), request.MaxOutput), err
}

// pipeSink keeps the bytes of one of a command's pipes, and adds them to its merged output.
type pipeSink struct {
	kept   *record.Output
	merged io.Writer
}

func (s pipeSink) Write(p []byte) (int, error) {
	s.kept.Write(p)
	return s.merged.Write(p)
}

func inlineCommand(request proto.RunRequest, how proto.Inline) *exec.Cmd {
	cmd := exec.Command(string(how.Shell), "-c", string(request.Line))
	if len(request.Argv) > 0 {
		// sh looks the program up on the run's PATH, and gives 126 and 127.
		cmd = exec.Command("/bin/sh", append([]string{"-c", `exec "$@"`, "berth"}, store.Strings(request.Argv)...)...)
	}
	cmd.Dir, cmd.Env = string(how.Dir), append(store.Strings(how.Vars), "PWD="+string(how.Dir))
	return cmd
}

// supervise waits for a command, and ends it at its timeout or when it is cancelled.
func supervise(ctx context.Context, cmd *exec.Cmd, timeout time.Duration, cancel <-chan struct{}) (record.State, *int, proto.Failure) {
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // Its status is in ProcessState.
		close(exited)
	}()
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	select {
	case <-exited:
		code := cmd.ProcessState.ExitCode()
		if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			code = 128 + int(status.Signal())
		}
		return record.Done, &code, proto.Failure{}
	case <-expired:
		interrupt(cmd.Process.Pid, exited)
		return record.Timeout, new(proto.ExitTimeout), proto.FailureOf(fault.New(fault.Timeout, "the run timed out after %v", timeout))
	case <-cancel:
	case <-ctx.Done():
	}
	interrupt(cmd.Process.Pid, exited)
	return record.Cancelled, new(proto.ExitCancelled), proto.FailureOf(fault.New(fault.Cancelled, "the run was cancelled"))
}

// interrupt signals each process of a tree by itself, since their group is the outer run's.
func interrupt(pid int, exited <-chan struct{}) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		tree, _ := proc.Tree(pid)
		for _, p := range tree {
			_ = syscall.Kill(p.PID, signal)
		}
		select {
		case <-exited:
			return
		case <-time.After(killGrace):
		}
	}
	<-exited
}

// inlineSink takes an inline run's output to its caller and to its record.
type inlineSink struct {
	format proto.Format
	out    io.Writer
	kept   *record.Output
	filter plain.Filter
}

// copyFrom reads a pipe to its end, or once its deadline has passed as far as it is filled.
// It closes the pipe, so that the command meets the same end as the caller's own output.
func (s *inlineSink) copyFrom(pipe *os.File) error {
	defer pipe.Close()
	buf := make([]byte, pipeCapacity)
	for {
		n, readErr := pipe.Read(buf)
		if errors.Is(readErr, os.ErrDeadlineExceeded) {
			n = readWaiting(pipe, buf)
		}
		text := s.filter.Release(s.filter.Append(nil, buf[:n])) // nothing redraws in a pipe
		if readErr != nil {
			text = s.filter.Flush(text)
		}
		if s.kept.Write(text); s.format == proto.Raw {
			text = buf[:n]
		}
		if s.out != nil && s.format != "" && len(text) > 0 {
			if _, err := s.out.Write(text); err != nil {
				return err
			}
		}
		if readErr != nil {
			return nil
		}
	}
}

// readWaiting reads what a non-blocking pipe holds now.
func readWaiting(pipe *os.File, buf []byte) (n int) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), buf) })
	}
	return max(n, 0)
}
