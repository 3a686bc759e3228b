package terminals

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"berth/internal/plain"
	"berth/internal/proc"
	"berth/internal/vt"
	"berth/terminals/internal/prompt"
	"berth/terminals/internal/screen"
)

// A foreground is what the system said of a terminal at the last look. No event tells when that
// changes, but a mark or output nearly always comes with it, so looking after those needs no timer
// of its own.
type foreground struct {
	program, dir string
	// during is the command that the program belongs to.
	during commandID
}

// A commandID tells the typed line or the run that has a terminal from those before it.
type commandID struct {
	turn uint64
	run  RunID
}

func (t *Terminal) commandID() commandID {
	return commandID{turn: t.prompt.State().Turns, run: t.queue.Get().lastRun}
}

// startDelay is how long after a line is entered its program has usually started.
const startDelay = 100 * time.Millisecond

// occupied reports whether something other than the shell's prompt has the terminal.
func (t *Terminal) occupied() bool {
	return t.queue.Get().running() != nil || t.prompt.State().Position == prompt.InUse || !t.runnable()
}

// Foreground asks the system for the names of the processes that get the terminal's keys, parents
// first. A shell is named only if it has them alone. For another machine there are none.
func (t *Terminal) Foreground() (names []string) {
	sh := t.process.Shell()
	if !sh.Local() {
		return nil
	}
	group, residents := cmp.Or(sh.Job(), sh.OwnPID()), t.prompt.State().Residents
	tree, _ := proc.Tree(sh.OwnPID()) // a shell that has ended has no foreground
	for _, p := range tree {
		if p.Group == group && p.PID != sh.OwnPID() && !slices.Contains(residents, p.PID) {
			names = append(names, plain.Printable(p.Name))
		}
	}
	if len(tree) > 0 && (len(names) == 0 || t.holdsProgram() && group == sh.OwnPID()) {
		names = slices.Insert(names, 0, plain.Printable(tree[0].Name))
	}
	return names
}

// Refresh asks the system for Info's Foreground and CurrentDir now, and emits Changed if they differ.
func (t *Terminal) Refresh() {
	if t.look() {
		t.emit(Event{Kind: Changed})
	}
}

func (t *Terminal) look() (changed bool) {
	var now foreground
	return t.foreground.Change(func(f *foreground) { // under the lock, so that the later look stands
		if now.dir = t.Cwd(); t.isFar() {
			now.dir = cmp.Or(screen.Read(&t.screen, vt.Emulator.Dir), now.dir)
		}
		if t.occupied() {
			now.during = t.commandID()
			if names := t.Foreground(); len(names) > 0 {
				if now.program = names[0]; now.program == "sh" && len(names) > 1 {
					now.program = names[1] // a project's lines are for sh -c, which only waits
				}
			}
		}
		*f = now
	}) != now
}

// lookAfterTurn follows the start or the end of a typed line.
func (t *Terminal) lookAfterTurn() {
	if t.look(); t.occupied() {
		t.after(startDelay, t.Refresh)
	}
}

// describeForeground fills in what the last look found, unless that program has ended since.
func (t *Terminal) describeForeground(info *Info) {
	f, k := t.foreground.Get(), t.task.Get()
	if info.CurrentDir = cmp.Or(f.dir, t.spec.Dir); f.dir == "" && k.restored != nil {
		info.CurrentDir = cmp.Or(k.restored.cwd, t.spec.Dir)
	}
	if t.occupied() && f.during == t.commandID() {
		info.Foreground = f.program
	}
	if k.program && (info.State == Exited || info.Foreground == "") {
		info.Foreground = k.name()
	}
	if info.Foreground == "" && !t.isFar() && t.program.path != "" {
		info.Foreground = plain.Printable(filepath.Base(t.program.path))
	}
}

// CommandLine returns the arguments of the program that the terminal holds, or that a person runs in
// it on this machine. It is nil at a prompt and during a run.
func (t *Terminal) CommandLine() []string {
	if argv := t.Command(); argv != nil {
		return argv
	}
	sh := t.process.Shell()
	if job := sh.Job(); sh.Local() && job != 0 && t.queue.Get().running() == nil && t.prompt.State().Position == prompt.InUse {
		return slices.Clone(proc.Args(job))
	}
	return nil
}

// noteProgram looks at what a person runs. It follows only output that has gone on or
// stopped for a second, so that a quick command is never named.
func (t *Terminal) noteProgram() {
	if t.prompt.State().Position != prompt.InUse {
		return
	}
	program, _ := proc.Stat(t.process.Shell().Job()) // a pipeline whose first process has ended has no name
	if before := t.prompt.Change(func(s *prompt.State) {
		if s.Position == prompt.InUse {
			s.Program = program.Name
		}
	}); before.Program != program.Name {
		t.emit(Event{Kind: Changed})
	}
}
