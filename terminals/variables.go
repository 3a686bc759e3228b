package terminals

import (
	"os"
	"slices"
	"strings"

	"berth/internal/environ"
	"berth/internal/envvar"
	"berth/internal/limits"
	"berth/terminals/internal/lifecycle"
)

// shellVars returns the variables that a new shell starts with.
func (t *Terminal) shellVars(callers []string, dir string) []string {
	lasting, _ := environ.SplitInvocation(callers)
	vars := environ.Deactivated(lasting)
	if _, insideRun := envvar.Lookup(vars, "BERTH_RUN"); insideRun {
		vars = without(vars, noPagerVars())
	}
	// These describe the caller's terminal or shell, not this one.
	vars = envvar.Unset(vars, envvar.OfEvent()...)
	vars = envvar.Unset(vars, limits.Variable, "BERTH_RUN", "_", "OLDPWD", "SHLVL", "LINES", "COLUMNS", "TERMCAP", "TMUX", "TMUX_PANE", "STY",
		"ZELLIJ", "ZELLIJ_PANE_ID", "ZELLIJ_SESSION_NAME", "KITTY_WINDOW_ID", "VTE_VERSION", "WEZTERM_PANE",
		"ITERM_SESSION_ID", "TERM_SESSION_ID", "LC_TERMINAL", "LC_TERMINAL_VERSION")
	// xterm-256color is in the smallest terminfo packages, and on macOS.
	return overlay(vars, "TERM=xterm-256color", "COLORTERM=truecolor", "TERM_PROGRAM=berth", "TERM_PROGRAM_VERSION="+t.manager.options.Version,
		"BERTH_SOCKET="+t.manager.options.Socket, "BERTH_TERMINAL="+t.id.String(), "PWD="+dir)
}

// launchVars returns the variables of whoever caused the shell to be started.
func (t *Terminal) launchVars() []string {
	k, first, second := t.task.Get(), t.spec.Vars, t.manager.ClientVars()
	if k.restored != nil {
		first, second = second, first
	} else if len(k.vars) == 0 && t.life.Phase() != lifecycle.Exited {
		return first
	}
	for _, vars := range [][]string{k.vars, first, second} {
		if len(vars) > 0 {
			return vars
		}
	}
	return os.Environ() // those of the caller who started this server
}

// Extras are what a process gets besides its caller's variables.
type Extras struct {
	// Vars are NAME=value entries, and Path lists folders to put first in PATH.
	Vars, Path []string
}

func (m *Manager) extrasFor(id ID, own []string) Extras {
	if m.options.Extras == nil {
		return Extras{}
	}
	return m.options.Extras(id, own)
}

// vars returns the variables that are set for this run only.
func (r *Run) vars() []string {
	if r.internal() {
		return nil
	}
	return r.request.applyTo(overlay(r.terminal.Load().sharedVars(), "BERTH_RUN="+r.id.String()))
}

func (q Request) applyTo(vars []string) []string {
	vars = overlay(vars, q.invocation.Set...)
	if q.NoPager {
		vars = overlay(vars, noPagerVars()...)
	}
	return overlay(overlay(vars, q.VariableFile.entries...), q.SetVars...)
}

// noPagerVars keep programs from waiting for a person when their output goes to another program.
func noPagerVars() []string {
	return []string{"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "SYSTEMD_PAGER=cat", "GH_PAGER=cat", "GIT_EDITOR=true"}
}

// sharedVars returns the variables that every run in the terminal gets, as its project's ports.
func (t *Terminal) sharedVars() []string {
	if t.manager.options.RunVars == nil || t.isFar() {
		return nil
	}
	return t.manager.options.RunVars(t.spec.Dir)
}

// overlay returns a copy of vars in which the NAME=value entries are set.
func overlay(vars []string, entries ...string) []string {
	vars = slices.Clone(vars)
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		vars = envvar.Set(vars, name, value)
	}
	return vars
}
