package barformat

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"

	"berth/internal/format"
	"berth/internal/plain"
)

const (
	// startDelay keeps a value that changes all the time, or a walk through tabs, from starting a process for each step.
	startDelay = 50 * time.Millisecond
	// A command's output is taken in pieces of at most keptBytes, with restBetweenReads after each, so
	// that one that prints without end costs little.
	keptBytes        = 32 << 10
	restBetweenReads = 50 * time.Millisecond
	// widestOutput is more than any screen's width.
	widestOutput = 1000
	// mostRunning bounds a tab's format that has commands, and mostRemembered the outputs of those no longer shown.
	mostRunning    = 64
	mostRemembered = 256
	// endPatience is how long the end of a command waits for children that still hold its output, and for a hung disk.
	endPatience = time.Second
)

// Commands runs the #(commands) that one client's bar shows. Each runs again when the interval has
// passed since it ended, and is killed when a frame no longer has it.
type Commands struct {
	vars    []string
	changed func()
	ended   sync.WaitGroup

	// These belong to whoever draws.
	interval time.Duration
	running  map[job]context.CancelFunc
	wanted   map[job]format.Command

	mu       sync.Mutex
	outputs  map[job]string
	failures []string
	// version counts the changes to outputs.
	version int
}

// job is a command in a directory.
type job struct{ dir, argv string }

// NewCommands returns Commands that run with these variables, and call changed from any goroutine
// when there is a new output or failure.
func NewCommands(vars []string, changed func()) *Commands {
	return &Commands{
		vars: append([]string{}, vars...), changed: changed, // with nil they would get the server's
		running: map[job]context.CancelFunc{}, wanted: map[job]format.Command{}, outputs: map[job]string{},
	}
}

// Output returns the last line that a command has printed, if any, and notes that this frame has it.
func (c *Commands) Output(dir string, command format.Command) string {
	j := job{dir, strings.Join(command.Argv(), "\x00")}
	c.wanted[j] = command
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.outputs[j]
}

// EndFrame starts the commands that Output has been asked for since the last call, and kills the
// others. With an interval of 0 each runs once.
func (c *Commands) EndFrame(interval time.Duration) {
	for j, cancel := range c.running {
		if _, wanted := c.wanted[j]; !wanted || interval != c.interval {
			cancel()
			delete(c.running, j)
		}
	}
	c.interval = interval
	for j, command := range c.wanted {
		if c.running[j] == nil && len(c.running) < mostRunning {
			ctx, cancel := context.WithCancel(context.Background())
			c.running[j] = cancel
			c.ended.Go(func() { c.repeat(ctx, j, command, interval) })
		}
	}
	clear(c.wanted)
	c.mu.Lock()
	defer c.mu.Unlock()
	for j := range c.outputs {
		if len(c.outputs) > mostRemembered && c.running[j] == nil {
			delete(c.outputs, j)
		}
	}
}

// News returns a number that changes with any output, and the failures since the last call.
func (c *Commands) News() (version int, failures []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	failures, c.failures = c.failures, nil
	return c.version, failures
}

// Close kills the commands, and waits a moment for their end.
func (c *Commands) Close() {
	clear(c.wanted)
	c.EndFrame(0)
	ended := make(chan struct{})
	go func() {
		c.ended.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(endPatience):
	}
}

func (c *Commands) repeat(ctx context.Context, j job, command format.Command, interval time.Duration) {
	reported := false
	for pause := startDelay; pause > 0 && sleep(ctx, max(pause, startDelay)); pause = interval {
		err := c.run(ctx, j, command)
		if err != nil && !reported && ctx.Err() == nil {
			c.mu.Lock()
			c.failures = append(c.failures, fmt.Sprintf("the bar's #(%s) failed in %s: %v", command.Line, j.dir, err))
			c.mu.Unlock()
			c.changed()
		}
		reported = err != nil
	}
}

func sleep(ctx context.Context, d time.Duration) (completed bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// run returns an error only with a cause to show: a silent exit code is how a test says no.
func (c *Commands) run(ctx context.Context, j job, command format.Command) error {
	argv := command.Argv()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	stdout := &lastLine{ctx: ctx, show: func(line string) { c.show(j, line) }}
	stderr := &lastLine{ctx: ctx, show: func(string) {}}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = j.dir, c.vars, stdout, stderr
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, endPatience
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		c.show(j, "")
		return err
	}
	err := cmd.Wait()
	if errors.Is(err, exec.ErrWaitDelay) {
		_ = cmd.Cancel() // each turn would leave one more child behind
		err = nil
	}
	if ctx.Err() == nil {
		c.show(j, lineOf(stdout.tail))
	}
	if cause := lineOf(stderr.tail); err != nil && cause != "" {
		return errors.New(cause)
	}
	return nil
}

func (c *Commands) show(j job, line string) {
	c.mu.Lock()
	differs := c.outputs[j] != line
	if differs {
		c.outputs[j] = line
		c.version++
	}
	c.mu.Unlock()
	if differs {
		c.changed()
	}
}

// lastLine keeps the end of a command's output, and shows each whole line as it comes.
type lastLine struct {
	ctx  context.Context
	show func(string)
	tail []byte
}

func (l *lastLine) Write(p []byte) (int, error) {
	if l.tail != nil {
		sleep(l.ctx, restBetweenReads)
	}
	l.tail = append(l.tail[max(len(l.tail)-keptBytes, 0):], p...)
	if end := bytes.LastIndexByte(l.tail, '\n'); end >= 0 {
		l.show(lineOf(l.tail[:end]))
	}
	return len(p), l.ctx.Err()
}

// lineOf returns the last line that is not empty, as text alone.
func lineOf(output []byte) string {
	text := strings.TrimRight(ansi.Strip(string(output)), "\r\n")
	text = text[strings.LastIndexAny(text, "\r\n")+1:]
	return ansi.Truncate(plain.Spaced(text), widestOutput, "")
}
