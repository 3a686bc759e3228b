package terminals

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"berth/internal/environ"
	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/keeper"
	"berth/internal/machine"
	"berth/internal/plain"
	"berth/internal/proc"
	"berth/internal/remote"
	"berth/internal/shell"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/process"
	"berth/terminals/internal/prompt"
)

func (t *Terminal) privateDir() string { return filepath.Join(t.manager.privateDir, t.id.String()) }

// launchOnce starts the shell beside the driver, unless that has been done.
func (d *driver) launchOnce() {
	if d.abortLaunch != nil || d.process.Shell().Machine != nil {
		return
	}
	ctx, abort := context.WithCancel(d.ctx)
	d.abortLaunch = abort
	d.emit(Event{Kind: Changed})
	d.background.Go(func() {
		defer d.endOnPanic()
		if err := d.launch(ctx); err != nil {
			d.launchFailed <- fault.From(err)
		}
	})
}

// launch starts the shell. The terminal is ready once its first prompt shows.
func (t *Terminal) launch(ctx context.Context) error {
	settings := t.manager.settings()
	vars := t.launchVars()
	// A restored terminal starts even without its environment, so that its scrollback stays in reach.
	dir, restored := t.startDir(), t.task.Get().restored
	if restored != nil {
		dir = t.prepareRestored(restored, vars)
	}
	activation, err := t.startingActivation(ctx, vars)
	if err != nil && restored == nil {
		return err
	}
	startup := shell.Startup{
		Nonce: t.process.Nonce, Activation: activation, Login: settings.LoginShell, Activate: settings.Activation == environ.Startup,
	}
	if settings.Activation == environ.Command && t.runnable() && (t.spec.Env.ID != "" || len(activation.Set) > 0) {
		t.queueInternal(activationLine, vars)
	}
	for _, warning := range t.process.Warnings.Get() {
		t.screen.Remark("berth: " + warning)
	}
	env := t.shellVars(vars, dir)
	if t.isFar() {
		return t.launchFar(ctx, startup, env)
	}

	k := t.task.Get()
	extras := t.manager.extrasFor(t.id, k.extraVars)
	env, startup.Path = overlay(environ.Activation{Path: extras.Path}.Apply(env), extras.Vars...), extras.Path
	if k.program {
		command, err := t.programCommand(k, activation, env, dir)
		if err != nil {
			return err
		}
		return t.start(t.limited(command, vars))
	}
	if t.runnable() {
		env = t.asNested(env, vars)
		files := machine.NewLocal(t.privateDir(), nil)
		if err := files.WriteStartupFiles(startup.Files(t.program.kind)); err != nil {
			return fault.New(fault.Storage, "cannot write the shell's private files: %v", err)
		}
		defer files.ReserveRoom() // while the shell starts
	} else {
		env = activation.Apply(env)
	}
	args, env := startup.Command(t.program.path, t.privateDir(), env)
	return t.start(t.limited(keeper.Command{Path: t.program.path, Args: args, Env: overlay(env, k.extraVars...), Dir: dir}, vars))
}

func (t *Terminal) launchFar(ctx context.Context, startup shell.Startup, env []string) error {
	far := *t.spec.Env.Far
	if !t.process.Shell().Started() { // an earlier server may have come this far
		if err := t.startFar(far, env); err != nil {
			return err
		}
	}
	k, vars := t.task.Get(), []string{"BERTH_TERMINAL=" + t.id.String(), "COLORTERM=truecolor"}
	files := shell.FarProgramFiles(t.startDir(), overlay(vars, k.extraVars...), startup.Activation, k.argv)
	if !k.program {
		files = startup.FarFiles(t.startDir(), overlay(t.asNested(vars, nil), k.extraVars...))
	}
	reached, err := remote.Connect(ctx, far, t.privateDir(), files)
	if err == nil {
		t.reach(reached)
	}
	return err
}

func (t *Terminal) startFar(far environ.Far, env []string) error {
	args, err := remote.Command(far, t.privateDir())
	if err != nil {
		return err
	}
	path, found := findProgram(args[0], env)
	if !found {
		return fault.New(fault.BadEnvironment, "there is no program %s to reach %s with", plain.Printable(args[0]), t.spec.Env.Label)
	}
	return t.start(keeper.Command{Path: path, Args: args, Env: env, Dir: firstDir(envvar.Get(env, "HOME"))})
}

// firstDir returns the first of the paths that is a folder, or the root.
func firstDir(paths ...string) string {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return path
		}
	}
	return "/"
}

// start starts a program on a new pty, at the screen's size.
func (t *Terminal) start(command keeper.Command) (err error) {
	t.step(func() {
		size := t.screen.Size()
		command.ID, command.Cols, command.Rows, command.Cell = uint64(t.id), size.Cols, size.Rows, t.screen.Cell()
		var started *keeper.Shell
		if started, err = t.manager.options.Starter.Start(command); err != nil {
			return
		}
		t.setShell(started, 0)
		t.process.SetCell(t.screen.Cell) // a keeper of the first release sets none
		t.connect()
		t.wake()
		t.emit(Event{Kind: Changed})
	})
	return err
}

func (t *Terminal) setShell(started *keeper.Shell, pid int) {
	sh := process.Shell{Shell: started, Far: t.isFar(), Reported: pid, Scanner: shell.NewScanner(t.process.Nonce), Drained: make(chan struct{})}
	if !sh.Far {
		sh.Machine = machine.NewLocal(t.privateDir(), started.Pty)
	}
	t.prompt.Change(func(s *prompt.State) { s.Since = time.Now() })
	t.process.Set(sh)
}

// connect begins to read and write the shell's pty.
func (t *Terminal) connect() {
	sh := t.process.Shell()
	t.process.Resize(t.screen.Size) // a client may have resized the screen meanwhile
	go t.read(sh)
	t.keyboard.Connect(sh.Pty)
}

// reach completes the way to a shell on another machine.
func (t *Terminal) reach(far machine.Machine) {
	t.process.Change(func(sh *process.Shell) { sh.Machine = far })
	t.wake()
}

// failStart closes a new terminal that has yet to show its prompt, and reports whether this is one.
func (t *Terminal) failStart(cause *fault.Error) bool {
	starting := !t.wasRestored() && !t.task.Get().respawned && t.life.Phase() == lifecycle.Starting
	if starting {
		t.end(lifecycle.Failed, cause)
	}
	return starting
}

// becomeReady lets the waiters go. It saves first, so that what they are told survives a crash.
func (d *driver) becomeReady() {
	var residents []int
	if sh := d.process.Shell(); sh.Local() {
		for _, p := range proc.Family(sh.PID) {
			residents = append(residents, p.PID)
		}
	}
	d.prompt.Change(func(s *prompt.State) {
		if s.Input == prompt.Untouched { // otherwise they may be a person's programs, typed ahead
			s.Residents = residents
		}
	})
	d.files = append(d.files, shell.ActivationFiles()...)
	d.removeFiles()
	d.use(time.Now(), false)
	d.save()
	d.emit(Event{Kind: Ready})
	if old := d.task.Get().restored; d.life.Move(lifecycle.Prompted, lifecycle.Ready) && old != nil {
		d.offer(old.command)
	}
	d.emit(Event{Kind: Changed})
}
