package terminals

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"berth/internal/environ"
	"berth/internal/limits"
	"berth/internal/proc"
	"berth/internal/screenfile"
	"berth/internal/shell"
	"berth/internal/store"
	"berth/internal/timelimit"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/prompt"
)

// formatVersion is that of every document that this package stores.
const formatVersion = 1

// savedTerminal is terminals/ID.json: what a later server needs to adopt the shell or replace it.
type savedTerminal struct {
	Env       environ.Env `json:"env"`
	EnvChosen bool        `json:"env_chosen,omitzero"`
	Dir       store.Text  `json:"dir"`
	Name      store.Text  `json:"name,omitzero"`
	Owner     bool        `json:"owner,omitzero"`
	ByPerson  bool        `json:"by_person,omitzero"`
	Cols      int         `json:"cols"`
	Rows      int         `json:"rows"`
	// Cwd is where the shell was, and Command what it was running.
	Cwd     store.Text `json:"cwd,omitzero"`
	Command store.Text `json:"command,omitzero"`
	Shell   store.Text `json:"shell,omitzero"`
	savedShell
	// Restoring says that the screen is from before a reboot, and the new shell not yet ready.
	Restoring bool `json:"restoring,omitzero"`
	// Killed says that the shell was killed. The terminal is restored only if all the others were too.
	Killed bool      `json:"killed,omitzero"`
	Kept   bool      `json:"kept,omitzero"`
	Task   savedTask `json:"task,omitzero"`
}

// savedShell is the part of the record that holds only while the shell lives.
type savedShell struct {
	Kind     shell.Kind   `json:"kind,omitzero"`
	PID      int          `json:"pid,omitzero"`
	Nonce    string       `json:"nonce"`
	Ready    bool         `json:"ready,omitzero"`
	InUse    bool         `json:"in_use,omitzero"`
	Followed []store.Text `json:"agent,omitempty"`
	// Limits are those that the shell started with.
	Limits limits.Limits `json:"limits,omitzero"`
	// Residents are the processes that the start-up files left.
	Residents []int `json:"residents,omitempty"`
}

// savedRun is the detail in an unfinished run's record.
type savedRun struct {
	Version int `json:"version"`
	// Attempt is the token under which a shell may have claimed the run.
	Attempt string        `json:"attempt,omitzero"`
	Timeout time.Duration `json:"timeout,omitzero"`
	IfBusy  IfBusy        `json:"if_busy,omitzero"`
	Format  Format        `json:"format,omitzero"`
	NoWait  bool          `json:"no_wait,omitzero"`
	Stdin   bool          `json:"stdin,omitzero"`
	NoPager bool          `json:"no_pager,omitzero"`
	Stopped *outcome      `json:"stopped,omitzero"`
	Caller  proc.Identity `json:"caller,omitzero"`
	// EnvChosen is the request's, which may differ from its terminal's.
	EnvChosen bool       `json:"env_chosen,omitzero"`
	StartDir  store.Text `json:"start_dir,omitzero"`
	// ToolVars and ToolPath are what the calling tool set for this run.
	ToolVars []store.Text `json:"tool_vars,omitempty"`
	ToolPath []store.Text `json:"tool_path,omitempty"`
	// VariableFile is read again by the next server.
	VariableFile store.Text `json:"variable_file,omitzero"`
}

// detail is called under the run's lock.
func (r *Run) detail() savedRun {
	q := r.request
	return savedRun{
		Version: formatVersion, Attempt: r.token, Timeout: q.Timeout, IfBusy: q.IfBusy, Format: q.Format,
		NoWait: q.NoWait, Stdin: q.Stdin, NoPager: q.NoPager, Stopped: r.stopped.Load(), Caller: q.Caller, StartDir: store.Text(q.StartDir),
		EnvChosen: q.EnvChosen, VariableFile: store.Text(q.VariableFile.Path),
		ToolVars: store.Texts(q.invocation.Set), ToolPath: store.Texts(q.invocation.Path),
	}
}

func (m *Manager) terminalsDir() string { return filepath.Join(m.options.Dir, "terminals") }

func (m *Manager) recordPath(id ID) string {
	return filepath.Join(m.terminalsDir(), id.String()+".json")
}

func (m *Manager) screenPath(id ID) string {
	return filepath.Join(m.terminalsDir(), id.String()+".screen")
}

func (t *Terminal) describe(cwd, command store.Text) savedTerminal {
	owner, _ := t.manager.owners.Owner(t.spec.key())
	size, p, u, followed := t.screen.Size(), t.prompt.State(), t.usage.Get(), t.followed.Get()
	return savedTerminal{
		Env: t.spec.Env, EnvChosen: t.spec.EnvChosen, Dir: store.Text(t.spec.Dir), Name: store.Text(t.spec.Name), Owner: owner == t,
		ByPerson: u.byPerson, Kept: u.kept, Cols: size.Cols, Rows: size.Rows, Cwd: cwd, Command: command,
		Shell: store.Text(t.program.path), Restoring: t.restoring() != nil, Task: t.describeTask(),
		savedShell: savedShell{
			Kind: p.Kind, PID: t.process.Shell().Reported, Nonce: t.process.Nonce, Ready: t.life.Phase() >= lifecycle.Prompted,
			InUse: p.Position == prompt.InUse, Residents: p.Residents, Limits: t.process.Limits.Get(),
			Followed: store.Texts(without(followed.values, followed.pending)),
		},
	}
}

// command returns what the terminal is running, as it would be typed.
func (t *Terminal) command() string {
	p := t.prompt.State()
	if old := t.restoring(); old != nil {
		return old.command
	}
	if r := t.queue.Get().running(); r != nil {
		return shell.Run{Argv: r.request.Argv, Line: r.request.Line}.Typed(p.Kind)
	}
	if job := t.process.Shell().Job(); job != 0 && (p.Position == prompt.InUse || !t.runnable()) {
		return shell.Run{Argv: proc.Args(job)}.Typed(p.Kind)
	}
	return ""
}

// keepKilledFor is how long the files of a terminal whose shell was killed are kept. When a machine
// shuts down, the shells may be killed before the server is.
var keepKilledFor = timelimit.Of(5 * time.Second)

// forget removes a closed terminal's files, unless a later server may need them.
func (t *Terminal) forget() {
	m, s, ending := t.manager, &t.saver, t.life.Ending()
	s.mu.Lock()
	defer s.mu.Unlock()
	if ending.Reason == lifecycle.Killed {
		s.written.Killed = true
		m.saved(store.SaveFast(m.recordPath(t.id), formatVersion, s.written))
		ending = m.state.Change(func(s *managerState) { s.killed = append(s.killed, t.id) }).shutdown
		t.after(time.Until(t.endEvent(Closed).KeptUntil), func() {
			if m.state.Change(func(s *managerState) { s.killed = without(s.killed, []ID{t.id}) }).shutdown.Cause == nil {
				m.removeFiles(t.id)
			}
		})
	}
	if ending.Cause != nil && ending.Reason != lifecycle.Suspended {
		m.removeFiles(t.id)
	}
}

// removeFiles takes a record last: a screen without one would never be found again.
func (m *Manager) removeFiles(ids ...ID) {
	for _, id := range ids {
		m.removeScreen(id)
		if err := os.Remove(m.recordPath(id)); !errors.Is(err, fs.ErrNotExist) {
			m.saved(err)
		}
	}
}

func (m *Manager) removeScreen(id ID) { m.saved(screenfile.Remove(m.screenPath(id))) }

// DiskUsage returns the size of the server's files. It holds no lock.
func (m *Manager) DiskUsage() int64 { return m.diskUsage(os.DirFS) }

func (m *Manager) diskUsage(open func(dir string) fs.FS) (total int64) {
	for _, dir := range []string{m.options.Dir, m.privateDir} {
		// Files come and go during the walk, and one that cannot be read counts as nothing.
		_ = fs.WalkDir(open(dir), ".", func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if info, err := entry.Info(); err == nil {
					total += info.Size()
				}
			}
			return nil
		})
	}
	return total
}
