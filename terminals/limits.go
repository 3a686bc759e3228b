package terminals

import (
	"maps"

	"berth/internal/keeper"
	"berth/internal/limits"
	"berth/internal/shell"
)

// limited returns the command that starts a shell with its caller's limits, as far as the server may.
func (t *Terminal) limited(command keeper.Command, callers []string) keeper.Command {
	wanted := limits.In(callers)
	if len(wanted) == 0 {
		return command
	}
	inherited := limits.Inherited()
	taken := wanted.Within(inherited)
	t.process.Limits.Set(taken)
	if short := taken.Shortfall(wanted); short != "" {
		t.screen.Remark("berth: " + t.lacks(short))
	}
	if changed := taken.Unlike(inherited); len(changed) > 0 {
		command.Args = changed.Around(command.Args)
		command.Path = command.Args[0]
	}
	return command
}

func (t *Terminal) lacks(shortfall string) string {
	return "terminal " + t.id.String() + " has " + shortfall + ": the server was started with limits that it cannot lift"
}

// limitsFor returns those of a run's limits that differ from what the shell started with, so that a
// start-up file's own umask or ulimit stands otherwise. It warns of those that cannot be had.
func (t *Terminal) limitsFor(r *Run) limits.Limits {
	own := t.process.Limits.Get()
	wanted := limits.In(r.request.Vars).Unlike(own)
	if len(wanted) == 0 || r.internal() {
		return nil
	}
	taken := wanted.Within(own).Unlike(own)
	if len(r.request.Argv) == 0 {
		taken = shell.LineLimits(wanted, own)
	}
	inForce := maps.Clone(own)
	maps.Copy(inForce, taken)
	if short := inForce.Shortfall(wanted); short != "" {
		r.warn("the command runs with " + short + ": the shell of terminal " + t.id.String() + " cannot change that")
	}
	return taken
}
