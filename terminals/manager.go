package terminals

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"berth/cache"
	"berth/internal/fault"
	"berth/internal/picture"
	"berth/internal/record"
	"berth/internal/shell"
	"berth/internal/store"
	"berth/internal/vt"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/locked"
)

// Manager holds every terminal and run of one server. It is safe for concurrent use.
type Manager struct {
	options             Options
	privateDir          string
	owners              cache.Cache[Key, *Terminal]
	records             *record.Log
	terminalIDs, runIDs *store.Counter
	observers           locked.Callbacks[func(Event)]
	taps                locked.Callbacks[func(ID, []byte)]
	gate                locked.Value[gate]
	state               locked.Value[managerState]
	pictures            pictures
	graces              graces
	// working counts the terminals that have not finished closing.
	working sync.WaitGroup
}

type managerState struct {
	terminals map[ID]*Terminal
	// runs holds those that are unfinished, or whose caller has yet to read all their output.
	runs map[RunID]*Run
	// clientVars are the variables of the client that attached last.
	clientVars []string
	// multiplexers are those that start-up files have been seen to start. The map is never changed in place.
	multiplexers map[startupFiles][]shell.Multiplexer
	// killed are the terminals whose shells were killed, and whose files are still there.
	killed []ID
	// exits are those of the latest programs whose terminals went with them.
	exits []pastExit
	// shutdown is what Shutdown ends the terminals with. Before that it has no cause.
	shutdown lifecycle.Ending
	// onResume is what Recover has put off until it may write.
	onResume []func()
}

// NewManager opens the stored counters and the record of runs. It writes nothing.
func NewManager(options Options) (*Manager, error) {
	private, err := options.fillIn()
	if err != nil {
		return nil, err
	}
	m := &Manager{options: options, privateDir: private, graces: usualGraces}
	m.pictures.store = picture.NewStore(picture.TerminalBytes, picture.ServerBytes)
	m.pictures.store.SetEnabled(!m.settings().NoPictures)
	m.state.Change(func(s *managerState) { s.terminals, s.runs = map[ID]*Terminal{}, map[RunID]*Run{} })
	if m.terminalIDs, err = options.openCounter("terminal-ids.json"); err != nil {
		return nil, err
	}
	if m.runIDs, err = options.openCounter("run-ids.json"); err != nil {
		return nil, err
	}
	m.records, err = record.Open(filepath.Join(options.Dir, record.Folder), record.Options{OnDisk: options.Settings().SaveContents})
	if err != nil {
		return nil, err
	}
	for _, run := range m.records.List() {
		m.runIDs.Skip(run.ID)
		m.terminalIDs.Skip(run.Terminal)
	}
	return m, nil
}

func (m *Manager) settings() Settings { return m.options.Settings() }

// saved logs a failure to save. A full disk costs saving, not terminals.
func (m *Manager) saved(err error) {
	if err != nil {
		m.options.Log.Warn("cannot save", "error", err)
	}
}

// Get returns an open terminal.
func (m *Manager) Get(id ID) (*Terminal, error) {
	if t := locked.Read(&m.state, func(s *managerState) *Terminal { return s.terminals[id] }); t != nil {
		return t, nil
	}
	return nil, noTerminal(id.String())
}

// Owner returns the terminal that owns the spec's key now. It takes no hold on it.
func (m *Manager) Owner(spec Spec) (*Terminal, bool) { return m.owners.Owner(spec.key()) }

// List returns a snapshot of the open terminals, oldest first.
func (m *Manager) List() []*Terminal {
	list := locked.Read(&m.state, func(s *managerState) []*Terminal { return slices.Collect(maps.Values(s.terminals)) })
	slices.SortFunc(list, func(a, b *Terminal) int { return cmp.Compare(a.id, b.id) })
	return list
}

// ClientVars returns the variables of the client that attached last, if any has. They must not be changed.
func (m *Manager) ClientVars() []string { return m.state.Get().clientVars }

// Reconfigure applies settings that have changed.
func (m *Manager) Reconfigure() {
	settings := m.settings()
	m.pictures.store.SetEnabled(!settings.NoPictures)
	m.step(func() {
		m.records.SetOnDisk(settings.SaveContents)
		for _, t := range m.List() {
			// That is a change, so the screen is saved again, or now for the first time.
			t.screen.Change(func(e vt.Emulator) { e.SetScrollback(settings.Scrollback, settings.ScrollbackBytes) })
			if !settings.SaveContents {
				t.saveScreen()
			}
			t.wake()
		}
	})
}

// Shutdown closes every terminal and returns when all their processes are gone. With keep, it
// saves them first, for the next server to restore.
func (m *Manager) Shutdown(keep bool) {
	ending := lifecycle.Ending{Reason: lifecycle.Requested, Cause: fault.New(fault.Stopping, "the server was stopped")}
	if keep {
		ending.Reason = lifecycle.Suspended
	}
	killed := m.state.Change(func(s *managerState) { s.shutdown, s.killed = ending, nil }).killed
	if m.Resume(); !keep {
		m.removeFiles(killed...)
	}
	var saving sync.WaitGroup
	for _, t := range m.List() {
		saving.Go(func() {
			if keep {
				t.saveLastScreen()
			}
			t.end(ending.Reason, ending.Cause)
		})
	}
	saving.Wait()
	m.owners.Close()
	m.working.Wait()
	m.saved(errors.Join(m.records.Close(), m.terminalIDs.Close(), m.runIDs.Close()))
	_ = os.RemoveAll(m.privateDir)
}
