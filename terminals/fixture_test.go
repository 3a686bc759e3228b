package terminals

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"berth/internal/environ"
	"berth/internal/keeper"
	"berth/internal/proc"
	"berth/internal/record"
	"berth/internal/testenv"
	"berth/internal/vt"
	"berth/terminals/internal/prompt"
)

func TestMain(m *testing.M) {
	testenv.HeedSignals()
	testenv.Overlap(6)
	goleak.VerifyTestMain(m)
}

// patience is generous, for a loaded machine. No passing test waits for it.
const patience = 60 * time.Second

// A fixture is a manager with a home, a project and one kind of shell, whose prompt is "ready> ".
type fixture struct {
	*Manager
	t        *testing.T
	shell    string
	home     string
	spec     Spec
	settings atomic.Pointer[Settings]
}

func newFixture(t *testing.T, shell string) *fixture {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	f := &fixture{t: t, shell: shell, home: filepath.Join(root, "home")}
	program := testenv.Need(t, shell)
	f.spec = Spec{Dir: filepath.Join(root, "app"), Vars: []string{
		"HOME=" + f.home, "SHELL=" + program, "PATH=/usr/bin:/bin", "LANG=C.UTF-8", "ENV=" + f.home + "/.shrc",
	}}
	require.NoError(t, os.MkdirAll(filepath.Join(f.spec.Dir, "sub"), 0o700))
	// fish would otherwise start a program that outlives it, to read the manual pages.
	require.NoError(t, os.MkdirAll(filepath.Join(f.home, ".local/share/fish/generated_completions"), 0o700))
	f.startup("")
	f.settings.Store(&Settings{History: true, SaveContents: true, Scrollback: 1000})
	f.Manager, err = NewManager(Options{
		Dir: filepath.Join(root, "state"), Socket: filepath.Join(root, "socket"), Starter: keeper.Direct{},
		Envs:     environ.NewResolver(filepath.Join(root, "pins.json"), func() map[string]environ.Definition { return nil }),
		Settings: func() Settings { return *f.settings.Load() },
	})
	require.NoError(t, err)
	t.Cleanup(func() { f.Shutdown(false) })
	return f
}

func inEachShell(t *testing.T, test func(*testing.T, *fixture), shells ...string) {
	t.Helper()
	t.Parallel()
	if len(shells) == 0 {
		shells = []string{"bash", "zsh", "fish", "dash"}
	}
	for _, shell := range shells {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			test(t, newFixture(t, shell))
		})
	}
}

// startup writes the user's start-up file.
func (f *fixture) startup(lines string) {
	name, setPrompt := "."+f.shell+"rc", "PS1='ready> '"
	switch f.shell {
	case "dash":
		name = ".shrc"
	case "fish":
		name, setPrompt = ".config/fish/config.fish", "set fish_greeting; function fish_prompt; printf 'ready> '; end"
	}
	f.write(filepath.Join(f.home, name), setPrompt+"\n"+lines+"\n")
}

func (f *fixture) write(path, text string) {
	require.NoError(f.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(f.t, os.WriteFile(path, []byte(text), 0o700))
}

func (f *fixture) configure(change func(*Settings)) {
	settings := *f.settings.Load()
	change(&settings)
	f.settings.Store(&settings)
	f.Reconfigure()
}

// shortGrace is for a grace that a test waits out.
const shortGrace = 200 * time.Millisecond

// say picks the line for this shell.
func (f *fixture) say(bourne, fish string) string {
	if f.shell == "fish" {
		return fish
	}
	return bourne
}

func (f *fixture) context() context.Context {
	ctx, cancel := context.WithTimeout(f.t.Context(), patience)
	f.t.Cleanup(cancel)
	return ctx
}

func (f *fixture) open() *Terminal {
	f.t.Helper()
	opening, err := f.Open(f.spec, false)
	require.NoError(f.t, err)
	defer opening.Release()
	require.NoError(f.t, opening.Wait(f.context()), f.screens())
	f.shows(opening.Terminal, ">")
	return opening.Terminal
}

func (f *fixture) submit(q Request) Ticket {
	f.t.Helper()
	if q.Dir == "" {
		q.Spec = f.spec
	}
	ticket, err := f.Submit(q)
	require.NoError(f.t, err)
	return ticket
}

type result struct {
	record.Run
	output string
	code   int
}

func (f *fixture) await(ticket Ticket) result {
	f.t.Helper()
	var output bytes.Buffer
	ctx := f.context()
	for ticket.Stream != nil {
		chunk, _, err := ticket.Stream.Next(ctx)
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(f.t, err, "the run did not end\n%s", f.screens())
		output.Write(chunk)
	}
	select {
	case <-ticket.Run.Done():
	case <-ctx.Done():
		require.FailNow(f.t, "the run did not end", f.screens())
	}
	if ticket.Stream == nil {
		text, _, _ := ticket.Run.Output().Excerpt(0, 0)
		output.Write(text)
	}
	run := ticket.Run.Record()
	return result{Run: run, output: output.String(), code: *run.ExitCode}
}

func (f *fixture) run(argv ...string) result {
	f.t.Helper()
	return f.await(f.submit(Request{Argv: argv, Format: PlainText}))
}

func (f *fixture) line(line string) result {
	f.t.Helper()
	return f.await(f.submit(Request{Line: line, Format: PlainText}))
}

// hanging submits a run and returns once it has printed "going".
func (f *fixture) hanging(q Request) (Ticket, *Terminal) {
	f.t.Helper()
	if q.Line == "" && q.Argv == nil {
		q.Argv = []string{"sh", "-c", "echo going; exec sleep 600"}
	}
	ticket := f.submit(q)
	f.eventually("the run is going", func() bool {
		text, _, _ := ticket.Run.Output().Excerpt(0, 0)
		return bytes.Contains(text, []byte("going"))
	})
	return ticket, ticket.Run.terminal.Load()
}

func (f *fixture) eventually(what string, holds func() bool) {
	f.t.Helper()
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; !holds(); pause = min(pause+pause/2, 20*time.Millisecond) {
		if time.Now().After(deadline) {
			require.FailNow(f.t, "gave up waiting until "+what, f.screens())
		}
		time.Sleep(pause)
	}
}

func screenOf(t *Terminal) (text string) {
	t.View(func(e vt.Emulator) { text = string(e.Freeze(true).Capture(vt.CaptureOptions{Join: true})) })
	return strings.TrimRight(text, "\n")
}

func (f *fixture) shows(t *Terminal, text string) {
	f.t.Helper()
	f.eventually("the screen shows "+text, func() bool { return strings.Contains(screenOf(t), text) })
}

// endsWith returns the screen that did. A later one may be in the middle of a redraw.
func (f *fixture) endsWith(t *Terminal, text string) (screen string) {
	f.t.Helper()
	f.eventually("the screen ends with "+text, func() bool {
		screen = screenOf(t)
		return strings.HasSuffix(screen, text)
	})
	return screen
}

// leftAlone waits until berth has heard the prompt's mark, which follows its text, and has no key left to press.
func (f *fixture) leftAlone(t *Terminal) {
	f.t.Helper()
	f.eventually("the shell is left alone at its prompt", func() bool {
		p := t.prompt.State()
		return p.Position == prompt.AtPrompt && p.MergeAt.IsZero() && p.PressedAt.IsZero()
	})
}

// inForeground waits until a program has the terminal, and is past its exec.
func (f *fixture) inForeground(t *Terminal, program string) {
	f.t.Helper()
	f.eventually(program+" has the terminal", func() bool {
		group, _ := proc.Foreground(t.process.Shell().Pty)
		info, _ := proc.Stat(group)
		return info.Name == program
	})
}

func (f *fixture) screens() (all string) {
	for _, t := range f.List() {
		all += "--- " + t.id.String() + " " + t.Info().State.String() + "\n" + screenOf(t) + "\n"
	}
	return all
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
