package terminals

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/keeper"
	"berth/internal/plain"
	"berth/internal/proc"
	"berth/internal/shell"
	"berth/internal/store"
	"berth/terminals/internal/lifecycle"
)

// Stay says when a terminal remains, showing the exit code, after its shell or program has ended.
type Stay uint8

// The choices. The values are stored.
const (
	// StayAsUsual is StayOnFailure for a program, and StayNever for a shell.
	StayAsUsual Stay = iota
	StayNever
	StayOnFailure
	StayAlways
)

// A task is what a terminal's process is started with. Respawn replaces it.
type task struct {
	// program says that it is not the shell. argv is empty as well if it was not saved.
	program bool
	argv    []string
	// dir overrides the key's, and extraVars are set over all others.
	dir       string
	extraVars []string
	stay      Stay
	// exit is how the process ended, until another starts.
	exit *keeper.Status
	// respawned says that the terminal has outlived a process. restored is set until then if Recover
	// found it without a shell that was ready. In either case vars are those of whoever asked for the start.
	respawned bool
	restored  *restored
	vars      []string
	// requests wait for the driver.
	requests []respawnRequest
}

func newTask(spec Spec) task {
	return task{program: len(spec.Command) > 0, argv: spec.Command, extraVars: spec.ExtraVars, stay: spec.Stay}
}

// name is the program's, without its folder.
func (k task) name() string {
	if len(k.argv) == 0 {
		return ""
	}
	return plain.Printable(filepath.Base(k.argv[0]))
}

func (k task) staysAfter(status keeper.Status) bool {
	if k.stay == StayOnFailure || k.stay == StayAsUsual && k.program {
		return !status.Known || status.Code != 0
	}
	return k.stay == StayAlways
}

func (t *Terminal) holdsProgram() bool { return t.task.Get().program }

// Command returns the program that the terminal holds, with its arguments, or nil for a shell.
func (t *Terminal) Command() []string { return slices.Clone(t.task.Get().argv) }

// Stay returns when the terminal remains after its process.
func (t *Terminal) Stay() Stay { return t.task.Get().stay }

// SetStay changes that, for the processes that have yet to end.
func (t *Terminal) SetStay(stay Stay) {
	t.step(func() {
		t.task.Change(func(k *task) { k.stay = stay })
		t.save()
	})
}

// ExitCode returns the code with which the shell or program ended by itself, 128+N after signal N.
// It is known while the terminal is Exited, unless a reboot took the process, and once it has closed so.
func (t *Terminal) ExitCode() (code int, known bool) {
	if exit := t.task.Get().exit; exit != nil {
		return exit.Code, exit.Known
	}
	return 0, false
}

// programCommand returns what starts the task's program on this machine, in its environment.
func (t *Terminal) programCommand(k task, activation environ.Activation, env []string, dir string) (keeper.Command, error) {
	env, args := overlay(activation.Apply(env), k.extraVars...), k.argv
	if activation.Setup != "" {
		args = shell.AfterSetup(t.program.path, activation.Setup, args)
	}
	name := args[0]
	if strings.Contains(name, "/") && !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	path, found := findProgram(name, env)
	if !found {
		return keeper.Command{}, fault.New(fault.NoProgram, "there is no program %s", plain.Printable(args[0])).
			WithHint("For a line of shell code, put sh -c before it.")
	}
	return keeper.Command{Path: path, Args: args, Env: env, Dir: dir}, nil
}

func errCommandNotSaved(id ID) *fault.Error {
	return fault.New(fault.NoProgram, "the command of terminal %s was not saved", id).WithHint("Name it: respawn -- CMD...")
}

// savedTask is the part of a terminal's record that is about its task. Variables may be secret, and
// travel only with a hand-over.
type savedTask struct {
	Program bool `json:"program,omitzero"`
	// Argv is left out unless contents may be saved.
	Argv      []store.Text   `json:"argv,omitempty"`
	Dir       store.Text     `json:"dir,omitzero"`
	Stay      Stay           `json:"stay,omitzero"`
	Exit      *keeper.Status `json:"exit,omitzero"`
	Respawned bool           `json:"respawned,omitzero"`
}

func (t *Terminal) describeTask() savedTask {
	k := t.task.Get()
	saved := savedTask{Program: k.program, Dir: store.Text(k.dir), Stay: k.stay, Exit: k.exit, Respawned: k.respawned}
	if t.manager.settings().SaveContents {
		saved.Argv = store.Texts(k.argv)
	}
	return saved
}

// restoreTask gives a recovered terminal its task, and if it has no process, its phase.
func (t *Terminal) restoreTask(saved savedTerminal, handed handedTerminal, alive *keeper.Shell) {
	k := task{
		program: saved.Task.Program, argv: store.Strings(saved.Task.Argv), dir: string(saved.Task.Dir), stay: saved.Task.Stay,
		respawned: saved.Task.Respawned, vars: store.Strings(handed.TaskVars), extraVars: store.Strings(handed.ExtraVars),
	}
	old := &restored{cwd: string(saved.Cwd), command: string(saved.Command)}
	switch {
	case alive == nil && (k.program || saved.Task.Exit != nil):
		k.exit = saved.Task.Exit
		t.life.Move(lifecycle.Created, lifecycle.Exited)
	case alive == nil:
		k.respawned, k.restored, old.untold = false, old, true
		t.life.Move(lifecycle.Created, lifecycle.Dormant)
	case saved.Restoring:
		k.restored = old
	case k.program && k.argv == nil && !t.isFar():
		k.argv = proc.Args(alive.PID)
	}
	t.task.Set(k)
}

// startDir is where the task starts.
func (t *Terminal) startDir() string { return cmp.Or(t.task.Get().dir, t.spec.Dir) }
