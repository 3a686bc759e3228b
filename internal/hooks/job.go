package hooks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"berth/internal/envvar"
	"berth/internal/plain"
	"berth/internal/proto"
)

const (
	// maxValue keeps a variable well within what the kernel allows. The JSON has the whole text.
	maxValue = 8 << 10
	// keptOutput is how much of a line's stderr is kept, for its last line.
	keptOutput = 400
	// outputGrace is how long a line's background programs may keep its stdin and stderr open.
	outputGrace = 100 * time.Millisecond
)

// KeyEvent is the kind of the event that a key's line is given.
const KeyEvent proto.EventKind = "key"

// Job is a line for sh, with what it is told.
type Job struct {
	Line  string
	Event proto.Event
	// Dir is where it starts, if that exists here. Otherwise that is the home folder.
	Dir  string
	Vars []string
}

// run returns why a line has failed. At the time limit it is killed with all that it has started.
func (r *Runner) run(job Job, chain *chain) error {
	limit, event := r.options.Limit(), job.Event.Public()
	ctx, cancel := context.WithTimeout(r.ctx, limit)
	defer cancel()
	input, _ := json.Marshal(event) // its types cannot fail
	var stderr tail
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", job.Line)
	cmd.Dir, cmd.Stdin, cmd.Stderr = startDir(job), bytes.NewReader(append(input, '\n')), &stderr
	cmd.Env = envvar.Set(envvar.Set(withEvent(job.Vars, job.Event), "BERTH_SOCKET", r.options.Socket), "PWD", cmd.Dir)
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, outputGrace
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err := r.start(cmd, chain)
	if err == nil {
		err = cmd.Wait()
		r.ended(cmd.Process.Pid)
	}
	line := fmt.Sprintf("%.60s", plain.Spaced(job.Line))
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%s: it was ended after %s, which is hook_timeout", line, limit)
	}
	return fmt.Errorf("%s: %w%s", line, err, stderr.lastLine())
}

func startDir(job Job) string {
	for _, dir := range []string{job.Dir, envvar.Get(job.Vars, "HOME")} {
		if info, err := os.Stat(dir); err == nil && info.IsDir() && strings.HasPrefix(dir, "/") {
			return dir
		}
	}
	return "/"
}

// withEvent replaces whatever the variables say of another event or terminal.
func withEvent(vars []string, e proto.Event) []string {
	values := map[string]string{
		"EVENT": string(e.Kind), "TERMINAL": e.Terminal, "RUN": e.Run, "SESSION": e.Session, "TAB": e.Tab,
		"CWD": string(e.Cwd), "NAME": string(e.Name), "COMMAND": e.Command,
		"TITLE": *cmp.Or(e.Title, new("")), "MESSAGE": *cmp.Or(e.Message, new("")),
	}
	if e.ExitCode != nil {
		values["EXIT_CODE"] = strconv.Itoa(*e.ExitCode)
	}
	if status := e.Status.Status; status != nil {
		values["STATUS"], values["MESSAGE"] = string(status.State), status.Message
	}
	vars = append([]string{}, vars...)
	for _, name := range append(envvar.OfEvent(), "BERTH_TERMINAL", "BERTH_RUN") {
		vars = envvar.Unset(vars, name)
		if value := strings.ReplaceAll(values[strings.TrimPrefix(name, "BERTH_")], "\x00", ""); value != "" {
			vars = append(vars, name+"="+value[:min(len(value), maxValue)])
		}
	}
	return vars
}

// tail keeps the end of what is written to it.
type tail struct{ data []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	t.data = t.data[max(0, len(t.data)-keptOutput):]
	return len(p), nil
}

// lastLine returns a colon and the line that usually says what went wrong, or nothing.
func (t *tail) lastLine() string {
	text := strings.TrimSpace(string(t.data))
	if text == "" {
		return ""
	}
	return ": " + plain.Printable(text[strings.LastIndexByte(text, '\n')+1:])
}
