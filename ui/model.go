// Package ui owns what one attached client sees and what its keys and mouse do: the bar, the sidebar,
// the panes and the overlays. The tabs themselves are shared, and belong to the workspace.
//
// The model draws no terminal's cells. After each message it hands its Screen a scene, in which a
// pane is only a reference to a terminal, so output and its echo never pass through Update.
package ui

import (
	"cmp"
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"berth/internal/config"
	"berth/internal/environ"
	"berth/internal/hooks"
	"berth/internal/input"
	"berth/internal/jobs"
	"berth/internal/paint"
	"berth/internal/project/services"
	"berth/internal/vt"
	"berth/internal/workspace"
	"berth/keymap"
	"berth/terminals"
)

// Screen is the client's outer terminal. None of its methods blocks.
type Screen interface {
	Show(paint.Scene)
	Redraw()
	Bell()
	Copy(text string)
	Notify(title, body string)
}

// Options connect a model to its server and its client.
type Options struct {
	Workspace *workspace.Workspace
	Manager   *terminals.Manager
	Config    *config.Live
	Envs      *environ.Resolver
	// Socket is the server's, for the commands that the bar runs.
	Socket string
	// Unaccepted reports whether a directory's project has a file that was never accepted. It may be nil.
	Unaccepted func(dir, home string) bool
	// Jobs may be nil.
	Jobs *jobs.Scheduler
	// Services is nil where there are none.
	Services *services.Supervisor
	// Hooks runs the lines of keys. It may be nil if no key has one.
	Hooks *hooks.Runner

	Screen Screen
	// Colors returns what the terminal has been found to have so far. If it is nil, Vars decide.
	Colors func() paint.Depth
	Size   vt.Size
	// Terminal is where to start; zero for the terminal used last.
	Terminal terminals.ID
	// Vars and Dir are the client's own.
	Vars []string
	Dir  string
	Peer workspace.Peer
	// Suspend stops the client as ctrl+z would, and Focused is told of each change of focus.
	// Either may be nil.
	Suspend func()
	Focused func(terminals.ID)
}

// An overlay takes the keys while it is open.
type overlay interface {
	// update returns what is open next: itself, another overlay, or nil.
	update(tea.Msg) (overlay, tea.Cmd)
	view(th *theme, area rect) picture
}

// refreshMsg tells an overlay that the workspace has changed.
type refreshMsg struct{}

type (
	// wokenMsg says that the workspace has a new view for this client.
	wokenMsg struct{}
	// resultMsg finishes, in Update, what a command began in the background.
	resultMsg func()
)

// Model is one client's Bubble Tea model.
type Model struct {
	opts   Options
	client *workspace.Client
	ctx    context.Context // ends with Close
	stop   func()

	config    *config.Config
	configErr error
	size      vt.Size
	outer     vt.Outer
	theme     *theme

	view workspace.View
	// mode is the open overlay, or nil while keys go to the focused pane.
	mode     overlay
	copying  copyState
	pasting  []pasteTarget
	pointer  pointer
	messages messages
	chrome   *chrome
	borders  borders
	emptied  bool

	// commands collects what the current Update returns.
	commands []tea.Cmd
}

// New attaches a client to the workspace. The program quits when the person detaches or the last
// tab closes; call Close after that.
func New(opts Options) *Model {
	m := &Model{opts: opts, size: opts.Size, copying: copyState{panes: map[terminals.ID]*copyView{}}}
	m.startChrome()
	m.client.SetPeer(opts.Peer)
	ctx, cancel := context.WithCancel(context.Background())
	unwatch := opts.Config.OnChange(m.client.Invalidate)
	m.ctx, m.stop = ctx, func() { cancel(); unwatch() }
	m.sync()
	return m
}

// PaneSize returns the size of a tab's only pane on a screen of the given size, with the bar and no sidebar.
func PaneSize(outer vt.Size) vt.Size {
	return workspace.TerminalSize(vt.Size{Cols: outer.Cols, Rows: outer.Rows - 1})
}

// Close takes the client out of the workspace.
func (m *Model) Close() {
	m.setMode(nil)
	m.reportFocus(m.view.Focus.Terminal, false)
	m.stop()
	m.client.Detach()
	m.chrome.close()
}

// Emptied reports whether the program quit because the last tab closed.
func (m *Model) Emptied() bool { return m.emptied }

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd {
	m.later(m.listen)
	return m.finish()
}

// View implements tea.Model. It is the tab bar alone: the whole picture goes to the Screen.
func (m *Model) View() tea.View { return tea.NewView(m.chrome.bar.text) }

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if byPerson(msg) {
		m.client.Use()
	}
	m.sync()
	before := m.currentRow()
	switch msg := msg.(type) {
	case wokenMsg:
		m.later(tea.Tick(restBetweenViews, func(time.Time) tea.Msg { return m.listen() }))
	case resultMsg:
		msg()
	case tea.WindowSizeMsg:
		m.size = vt.Size{Cols: msg.Width, Rows: msg.Height}
		m.decideSidebar(m.view.Sessions)
	case vt.Outer:
		m.outer = msg
		m.theme = m.pickTheme()
		m.client.Invalidate()
	case input.Focus:
		m.client.SetAway(!msg.In)
		m.reportFocus(m.view.Focus.Terminal, msg.In)
	case input.Key:
		m.key(msg)
	case input.Mouse:
		m.mouse(msg)
	case input.Paste:
		m.paste(msg)
	case input.Unknown:
		if m.typing() {
			m.send(msg)
		}
	default:
		m.toOverlay(msg)
	}
	m.sync()
	if byPerson(msg) && m.currentRow() != before {
		m.decideSidebar(m.view.Sessions)
	}
	return m, m.finish()
}

// Forward passes a key or a paste straight to the focused program, if that is all Update would do
// with it, and reports whether it did. It must not run at the same time as Update.
func (m *Model) Forward(event input.Event) bool {
	switch event := event.(type) {
	case input.Key:
		key := keyOf(event)
		if _, bound := m.config.Keymap.Lookup(keymap.Direct, key); bound || key == m.config.Keymap.Prefix() {
			return false
		}
	case input.Paste:
	default:
		return false
	}
	if !m.typing() || m.messages.dismissible() || m.view.Focus.Info.State == terminals.Exited || !m.client.Use() {
		return false
	}
	if piece, ok := event.(input.Paste); ok {
		m.pasteToProgram(piece)
	} else {
		m.send(event)
	}
	return true
}

func byPerson(msg tea.Msg) bool {
	switch msg := msg.(type) {
	case input.Key, input.Paste:
		return true
	case input.Mouse:
		return msg.Action == input.Press
	case input.Focus:
		return msg.In
	}
	return false
}

// restBetweenViews keeps a program that rings or sets titles in a loop from hogging a core.
const restBetweenViews = 8 * time.Millisecond

func (m *Model) listen() tea.Msg {
	select {
	case <-m.client.Changes():
		return wokenMsg{}
	case <-m.ctx.Done():
		return nil
	}
}

func (m *Model) later(cmd tea.Cmd) {
	if cmd != nil {
		m.commands = append(m.commands, cmd)
	}
}

// inBackground does slow work outside Update, and reports its error if it has one.
func (m *Model) inBackground(work func() error) {
	m.later(func() tea.Msg {
		if err := work(); err != nil {
			return resultMsg(func() { m.fail(err) })
		}
		return nil
	})
}

func (m *Model) finish() tea.Cmd {
	for m.fitPanes() {
		m.sync()
	}
	m.opts.Screen.Show(m.scene())
	commands := m.commands
	m.commands = nil
	return tea.Batch(commands...)
}

// typing reports whether keys go to a program.
func (m *Model) typing() bool {
	return m.mode == nil && m.view.Focus.Terminal != nil && m.frozen() == nil
}

func (m *Model) setMode(next overlay) {
	if old, ok := m.mode.(interface{ close() }); ok && next != m.mode {
		old.close()
	}
	m.mode = next
}

func (m *Model) toOverlay(msg tea.Msg) {
	if m.mode != nil {
		next, cmd := m.mode.update(msg)
		m.setMode(next)
		m.later(cmd)
	}
}

// sync catches up with the workspace and the config.
func (m *Model) sync() {
	if !m.client.Stale() {
		return
	}
	before := m.view
	m.view = m.client.View(m.size.Cols / narrowestTab)
	m.followConfig()
	m.followSessions(before)
	if before.Count > 0 && m.view.Count == 0 {
		m.emptied = true
		m.later(tea.Quit)
	}
	if now := m.view.Focus; now.Terminal != before.Focus.Terminal {
		m.reportFocus(before.Focus.Terminal, false)
		m.reportFocus(now.Terminal, true)
		if m.opts.Focused != nil && now.Terminal != nil {
			m.opts.Focused(now.Info.ID)
		}
	}
	for _, p := range m.view.Panes {
		if m.outer != (vt.Outer{}) {
			p.Terminal.SetOuter(m.outer)
		}
	}
	m.pruneCopying()
	for _, alert := range m.view.Alerts {
		m.alert(alert)
	}
	for _, request := range m.view.Requests {
		m.serve(request)
	}
	m.toOverlay(refreshMsg{})
}

func (m *Model) followConfig() {
	now, err := m.opts.Config.Get(), m.opts.Config.Err()
	if now != m.config {
		if m.config != nil && m.config.Written() != now.Written() {
			m.say("config reloaded")
		}
		m.config = now
		m.theme = m.pickTheme()
		m.rebindCopying()
		m.expireChoices()
		m.decideSidebar(m.view.Sessions)
	}
	switch {
	case err != nil && (m.configErr == nil || err.Error() != m.configErr.Error()):
		m.fail(err)
	case err == nil && m.configErr != nil:
		m.messages.notices = nil
	}
	m.configErr = err
}

func (m *Model) send(event input.Event) { m.typeInto(m.view.Focus, event) }

func sendTo(t *terminals.Terminal, event input.Event) {
	if t != nil {
		t.Input(input.Encode(event, t.Modes()))
	}
}

func (m *Model) reportFocus(t *terminals.Terminal, in bool) {
	if t == nil {
		return
	}
	if encoded := input.Encode(input.Focus{In: in}, t.Modes()); len(encoded) > 0 {
		t.Report(encoded)
	}
}

func (m *Model) tabTitle() string { return cmp.Or(m.view.Focus.TabName, m.view.Focus.Info.Title) }
