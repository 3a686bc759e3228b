package terminals

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"berth/internal/environ"
	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/keeper"
	"berth/internal/limits"
	"berth/internal/plain"
	"berth/internal/proc"
	"berth/internal/shell"
	"berth/internal/store"
)

// Callers' variables and the values of environments may be secret. The first are never written to a
// file, and the second only until a shell has read them.

// releasedVarsFile is where the first release kept the variables that a shell started from.
const releasedVarsFile = "vars.json"

// varsOf returns the variables that a recovered terminal was opened with, for a shell that has to
// replace its own. An upgrade hands them over. After a crash only the shell's process has them.
func (r *recovery) varsOf(id ID, saved savedTerminal, alive *keeper.Shell) []string {
	if handed := r.handover.Terminals[id].Vars; len(handed) > 0 || alive == nil {
		return store.Strings(handed)
	}
	vars := shell.CallersVars(proc.Vars(alive.PID))
	if len(vars) == 0 { // macOS may not show them
		vars = os.Environ()
	}
	return envvar.Set(vars, limits.Variable, saved.Limits.String())
}

// OpenedWith returns the variables of the caller who opened the terminal. After a reboot there are none.
func (t *Terminal) OpenedWith() []string { return slices.Clone(t.spec.Vars) }

// A VariableFile is a .env file for one run. Only its path is recorded.
type VariableFile struct {
	// Path is absolute, or empty for none.
	Path    string
	entries []string
}

func (f *VariableFile) read(callers []string) *fault.Error {
	if f.Path == "" {
		return nil
	}
	values, err := environ.ReadVariables(f.Path, callers)
	if err != nil {
		return fault.New(fault.BadEnvironment, "%s", plain.Printable(err.Error()))
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		f.entries = append(f.entries, name+"="+values[name])
	}
	return nil
}

// clearLeftovers removes the private files of the shells and runs that are gone.
func (m *Manager) clearLeftovers() {
	entries, _ := os.ReadDir(m.privateDir) // a first server has none
	for _, entry := range entries {
		path := filepath.Join(m.privateDir, entry.Name())
		owner, _, _ := strings.Cut(entry.Name(), ".")
		if id, err := ParseID(owner); err == nil {
			if t, _ := m.Get(id); t != nil && t.process.Shell().Started() {
				path = filepath.Join(path, releasedVarsFile)
			}
		} else if id, err := ParseRunID(owner); err != nil || m.liveRun(id) != nil {
			continue
		}
		m.saved(os.RemoveAll(path))
	}
}
