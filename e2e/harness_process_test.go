package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// result is how a process ended. Its code is 128+N after signal N.
type result struct {
	stdout, stderr string
	code           int
}

// delayRemark matches what berth says when a shell has kept it waiting for two seconds.
var delayRemark = regexp.MustCompile(`(?m)^berth: (r\d+ is queued, waiting for terminal t\d+ to |t\d+ has shown no prompt yet).*\n`)

// unhurried leaves out the remarks that a slow machine adds. A nested caller's are in stdout.
func (r result) unhurried() result {
	r.stdout, r.stderr = delayRemark.ReplaceAllString(r.stdout, ""), delayRemark.ReplaceAllString(r.stderr, "")
	return r
}

// transcript collects what a process writes, and may be read meanwhile.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *transcript) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *transcript) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// process is a program that a test started. It is killed if it outlives the test.
type process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr transcript
	// done is closed when it has ended.
	done chan struct{}
}

// processes are those that a sandbox started.
type processes struct {
	mu  sync.Mutex
	all []*process
}

func (ps *processes) add(p *process) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.all = append(slices.DeleteFunc(ps.all, (*process).ended), p)
}

func (ps *processes) kill() {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	for _, p := range ps.all {
		_ = p.cmd.Process.Kill()
		<-p.done
	}
}

// program prepares any program to run in the sandbox.
func (sb *sandbox) program(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = sb.dir, append(slices.Clone(sb.env), "PWD="+sb.dir)
	return cmd
}

// command prepares berth to run, for a test that sets its stdin or stdout before launch.
func (sb *sandbox) command(args ...string) *exec.Cmd { return sb.program(sb.bin, args...) }

// launch starts a command in a session of its own, and collects the streams that are not set.
func (sb *sandbox) launch(cmd *exec.Cmd) *process {
	sb.t.Helper()
	p := &process{t: sb.t, cmd: cmd, done: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.stderr
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	}
	cmd.WaitDelay = patience / 10
	require.NoError(sb.t, cmd.Start())
	sb.started.add(p)
	go func() {
		_ = cmd.Wait()
		close(p.done)
	}()
	return p
}

// start starts berth and does not wait for it.
func (sb *sandbox) start(args ...string) *process {
	sb.t.Helper()
	return sb.launch(sb.command(args...))
}

// berth runs berth to its end.
func (sb *sandbox) berth(args ...string) result {
	sb.t.Helper()
	return sb.start(args...).wait()
}

// ok runs berth, which must succeed, and returns its stdout.
func (sb *sandbox) ok(args ...string) string {
	sb.t.Helper()
	r := sb.berth(args...)
	require.Zero(sb.t, r.code, "berth %.200q\nstdout: %.2000s\nstderr: %s", args, r.stdout, r.stderr)
	return r.stdout
}

// id runs berth, which must succeed, and returns the id that it printed.
func (sb *sandbox) id(args ...string) string {
	sb.t.Helper()
	return strings.TrimSuffix(sb.ok(args...), "\n")
}

func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// wait returns how the process ended.
func (p *process) wait() result {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(patience):
		p.t.Fatalf("still running: %s", p)
	}
	return p.result()
}

func (p *process) result() result {
	code := p.cmd.ProcessState.ExitCode()
	if status := p.cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		code = 128 + int(status.Signal())
	}
	return result{stdout: p.stdout.String(), stderr: p.stderr.String(), code: code}
}

func (p *process) String() string {
	return fmt.Sprintf("%.200q\nstdout: %.2000s\nstderr: %s", p.cmd.Args, p.stdout.String(), p.stderr.String())
}

func (p *process) signal(sig os.Signal) {
	p.t.Helper()
	require.NoError(p.t, p.cmd.Process.Signal(sig), "%s", p)
}

// waitStdout waits until the process has written a text to stdout.
func (p *process) waitStdout(text string) { p.t.Helper(); p.waitText(&p.stdout, text) }

// waitStderr waits until the process has written a text to stderr.
func (p *process) waitStderr(text string) { p.t.Helper(); p.waitText(&p.stderr, text) }

func (p *process) waitText(stream *transcript, text string) {
	p.t.Helper()
	written := func() bool { return strings.Contains(stream.String(), text) }
	if poll(func() bool { return p.ended() || written() }); !written() {
		p.t.Fatalf("%q never came from %s", text, p)
	}
}

// The JSON of the contract. The product's own types are not used, so that a renamed field fails.
type (
	runJSON struct {
		ID              string   `json:"id"`
		Terminal        string   `json:"terminal"`
		Created         bool     `json:"created"`
		Env             string   `json:"env"`
		Cwd             string   `json:"cwd"`
		Command         string   `json:"command"`
		State           string   `json:"state"`
		ExitCode        *int     `json:"exit_code"`
		Output          string   `json:"output"`
		Truncated       bool     `json:"truncated"`
		Offset          int64    `json:"offset"`
		WaitingForInput bool     `json:"waiting_for_input"`
		DurationMS      int64    `json:"duration_ms"`
		Error           string   `json:"error"`
		ErrorCode       string   `json:"error_code"`
		Warnings        []string `json:"warnings"`
	}
	terminalJSON struct {
		ID    string `json:"id"`
		Env   string `json:"env"`
		Cwd   string `json:"cwd"`
		Name  string `json:"name"`
		Owner bool   `json:"owner"`
		State string `json:"state"`
		PID   int    `json:"pid"`
		Title string `json:"title"`
		Run   string `json:"run"`
	}
	infoJSON struct {
		PID       int      `json:"pid"`
		Version   string   `json:"version"`
		Count     int      `json:"count"`
		Terminals []string `json:"terminals"`
		DiskBytes int64    `json:"disk_bytes"`
		StateDir  string   `json:"state_dir"`
	}
)

// code returns the exit code, or -1 while there is none.
func (r runJSON) code() int {
	if r.ExitCode == nil {
		return -1
	}
	return *r.ExitCode
}

func decode[T any](t testing.TB, text string) T {
	t.Helper()
	var v T
	require.NoError(t, json.Unmarshal([]byte(text), &v), "not the JSON expected: %.2000q", text)
	return v
}

// run is `berth run --json`, whatever its exit code.
func (sb *sandbox) run(args ...string) runJSON {
	sb.t.Helper()
	return decode[runJSON](sb.t, sb.berth(append([]string{"run", "--json"}, args...)...).stdout)
}

// open is `berth open --json`, which must succeed.
func (sb *sandbox) open(args ...string) terminalJSON {
	sb.t.Helper()
	return decode[terminalJSON](sb.t, sb.ok(append([]string{"open", "--json"}, args...)...))
}

func (sb *sandbox) ls() []terminalJSON {
	sb.t.Helper()
	return decode[[]terminalJSON](sb.t, sb.ok("ls", "--json"))
}

func (sb *sandbox) runs() []runJSON {
	sb.t.Helper()
	return decode[[]runJSON](sb.t, sb.ok("runs", "--json"))
}

func (sb *sandbox) info() infoJSON {
	sb.t.Helper()
	return decode[infoJSON](sb.t, sb.ok("info", "--json"))
}

// waitState waits until a terminal or a run is in a state. A closed terminal's is "".
func (sb *sandbox) waitState(id, want string) {
	sb.t.Helper()
	list, state := "ls", ""
	if strings.HasPrefix(id, "r") {
		list = "runs"
	}
	if !poll(func() bool {
		state = ""
		for _, item := range decode[[]struct{ ID, State string }](sb.t, sb.ok(list, "--json")) {
			if item.ID == id {
				state = item.State
			}
		}
		return state == want
	}) {
		sb.t.Fatalf("%s is %q and never became %q", id, state, want)
	}
}

// waitCapture waits until a terminal's own screen holds a text, and returns the screen.
func (sb *sandbox) waitCapture(terminal, text string) string {
	sb.t.Helper()
	var screen string
	if !poll(func() bool {
		screen = sb.ok("capture", terminal)
		return strings.Contains(screen, text)
	}) {
		sb.t.Fatalf("%s never showed %q:\n%s", terminal, text, screen)
	}
	return screen
}
