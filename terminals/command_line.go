package terminals

import (
	"slices"

	"berth/internal/proc"
	"berth/terminals/internal/prompt"
)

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
