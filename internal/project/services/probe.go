package services

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"berth/internal/fault"
	"berth/internal/plain"
	"berth/terminals"
)

const (
	// defaultTimeout is how long a service may take to be ready. A task has no limit unless it sets one.
	defaultTimeout = time.Minute
	// settleFor is how long a service without a probe must last, so that one which cannot even start
	// is not taken for ready.
	settleFor = 500 * time.Millisecond
	// tryFor bounds one try of a probe.
	tryFor = 10 * time.Second
	// The pause between tries is a tenth of the time so far, within these.
	leastPause, mostPause = 20 * time.Millisecond, time.Second
)

var errRunOver = errors.New("the run is over")

// probe returns nil once the started run is ready. For a task, that is never.
func (w *watcher) probe(run *terminals.Run) error {
	ready, started := w.definition.Ready, run.Record().Started
	ctx, cancel := context.WithCancel(w.ctx)
	defer cancel()
	go func(over <-chan struct{}) {
		select {
		case <-run.Done():
		case <-w.supervisor.ctx.Done():
		case <-over:
		}
		cancel()
	}(ctx.Done())
	timeout := ready.Timeout
	if timeout == 0 && !w.definition.Once {
		timeout = defaultTimeout
	}
	if timeout > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithDeadline(ctx, started.Add(timeout))
		defer stop()
	}
	var err error
	switch {
	case w.definition.Once:
		<-ctx.Done()
		err = errors.New("it has not ended")
	case ready.Log != "":
		err = awaitLog(ctx, run, w.ports.expand(ready.Log))
	case ready.Port.Picked || ready.Port.Number != 0:
		port := w.ports["PORT"]
		if ready.Port.Number != 0 {
			port = strconv.Itoa(ready.Port.Number)
		}
		err = retry(ctx, started, func(ctx context.Context) error { return connect(ctx, port) })
	case ready.HTTP != "":
		err = retry(ctx, started, func(ctx context.Context) error { return get(ctx, w.ports.expand(ready.HTTP)) })
	case ready.Run != "":
		err = retry(ctx, started, func(ctx context.Context) error { return runLine(ctx, run, ready.Run, w.vars) })
	default:
		if sleep(ctx, min(time.Until(started.Add(settleFor)), timeout/2)); run.Record().State.Finished() {
			err = errRunOver
		}
	}
	if err != nil && run.Record().WaitingForInput {
		err = fmt.Errorf("it is waiting for input in %s", terminals.ID(run.Record().Terminal))
	}
	if err != nil {
		return fault.New(fault.ServiceFailed, "%s was not ready after %s: %s", w.definition.Name, timeout, plain.Printable(err.Error()))
	}
	return nil
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
}

// retry returns nil at the first success, and otherwise the last failure that ctx did not cause.
func retry(ctx context.Context, since time.Time, try func(context.Context) error) (last error) {
	for {
		one, cancel := context.WithTimeout(ctx, tryFor)
		err := try(one)
		if cancel(); err == nil || last == nil || ctx.Err() == nil {
			last = err
		}
		if err == nil || ctx.Err() != nil {
			return last
		}
		sleep(ctx, min(max(time.Since(since)/10, leastPause), mostPause))
	}
}

func awaitLog(ctx context.Context, run *terminals.Run, pattern string) error {
	compiled, err := regexp.Compile("(?m)" + pattern)
	if err != nil {
		return err
	}
	if _, _, err := run.WaitText(ctx, compiled, 0); err != nil {
		return fmt.Errorf("nothing in its output matches %s", pattern)
	}
	return nil
}

func connect(ctx context.Context, port string) error {
	for _, host := range loopbacks() {
		if conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(host, port)); err == nil {
			_ = conn.Close()
			return nil
		}
	}
	return fmt.Errorf("nothing listens on port %s", port)
}

// get asks the address itself: through no proxy, and following no redirect, which counts as an answer.
func get(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	// A development server signs its own certificate, and only the status of its answer is read.
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	client := http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	if _ = response.Body.Close(); response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("%s answers %s", url, response.Status)
	}
	return nil
}

// runLine runs a line in the service's directory and environment, outside its terminal.
func runLine(ctx context.Context, run *terminals.Run, line string, callerVars []string) error {
	dir, vars, err := run.Surroundings(callerVars)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, vars, &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	said := lastBytes{}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &said, &said, time.Second
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("%s: %s", line, cmp.Or(said.lastLine(), err.Error()))
	}
	return nil
}

// lastBytes keeps enough of the end of what is written for one line of a message.
type lastBytes []byte

func (b *lastBytes) Write(p []byte) (int, error) {
	const kept = 200
	all := append(*b, p...)
	*b = all[max(len(all)-kept, 0):]
	return len(p), nil
}

func (b *lastBytes) lastLine() string {
	text := strings.TrimSpace(string(*b))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
