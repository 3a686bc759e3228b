// Package workspace owns the sessions, their tabs and the tabs' panes, which all clients share, and
// resolves the targets that name them. It follows the manager's events, so that every open terminal
// is a pane of exactly one tab, and it knows who is looking at what: that decides each tab's status,
// the notifications and the size of each terminal.
//
// An operation takes the id of a pane's terminal and needs no client. A pane stands for its tab and
// its session too.
package workspace

import (
	"slices"
	"sync"

	"berth/internal/fault"
	"berth/internal/store"
	"berth/internal/vt"
	"berth/terminals"
)

// Workspace is safe for concurrent use. Its locks are taken in the order of its fields.
type Workspace struct {
	manager *terminals.Manager
	options Options
	stop    func()
	resize  func(*terminals.Terminal, vt.Size)

	// spawning is held for the whole of a Spawn.
	spawning sync.Mutex
	// sizing keeps resizes in order. mu is never held while a terminal is resized.
	sizing sync.Mutex

	mu sync.Mutex
	// Each of the sessions has a tab.
	sessions []*session
	// services holds each project's by its root.
	services map[string][]Service
	panes    map[terminals.ID]*pane
	closing  map[terminals.ID]closingPane
	clients  []*Client
	// spawned is where the terminal of the Spawn that is under way goes.
	spawned *placement
	// unsized are the tabs whose terminals may not have the sizes of their panes.
	unsized []*tab
	// clock orders uses: of two stamps taken from it, the larger is the later.
	clock uint64
	// attached counts the clients that there have been.
	attached ClientID
	// last is the terminal used last, where the next client starts; it may be gone.
	last    terminals.ID
	recent  []string // local directories, the newest first
	copies  []string // the newest first
	actions []string // those chosen in a palette, the newest first
	unread  []Alert  // what was announced while no client was attached
	chrome  Chrome
	// outline is View.Outline.
	outline   uint64
	listeners []*func()
}

// Options are what a workspace needs besides its terminals.
type Options struct {
	SessionIDs, TabIDs *store.Counter
	// ProjectSessions reports whether each project gets a session of its own, as it does for nil.
	ProjectSessions func() bool
	// ProjectName, unless it is nil, gives the name that a project's accepted file has for its session.
	ProjectName func(root string) string
	// PaneTitles reports whether a client's tab of several panes gives up its first row, so that each
	// pane has a border above it. For nil it does not.
	PaneTitles func() bool
}

// New returns a workspace that follows the manager from now on.
func New(manager *terminals.Manager, options Options) *Workspace {
	w := empty(options)
	w.manager, w.stop = manager, manager.Observe(w.observe)
	return w
}

func empty(options Options) *Workspace {
	if options.ProjectSessions == nil {
		options.ProjectSessions = func() bool { return true }
	}
	return &Workspace{
		options: options, resize: (*terminals.Terminal).Resize,
		panes: map[terminals.ID]*pane{}, closing: map[terminals.ID]closingPane{}, services: map[string][]Service{},
	}
}

// Close stops following the manager.
func (w *Workspace) Close() {
	w.stop()
	_, _ = w.options.SessionIDs.Close(), w.options.TabIDs.Close() // see settle
}

// OnChange has changed called whenever a new Snapshot would differ. It is called with the
// workspace locked, so it must only take note.
func (w *Workspace) OnChange(changed func()) (cancel func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.listen(changed)
}

// listen needs mu held, which cancel takes.
func (w *Workspace) listen(changed func()) (cancel func()) {
	w.listeners = append(w.listeners, &changed)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.listeners = without(w.listeners, &changed)
	}
}

// read looks at a pane under the lock.
func read[T any](w *Workspace, id terminals.ID, look func(*pane) (T, error)) (none T, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	p := w.panes[id]
	if p == nil {
		return none, noTerminal(id.String())
	}
	return look(p)
}

// edit makes a change around a pane. When it returns, every terminal has its new size.
func (w *Workspace) edit(id terminals.ID, change func(*pane) error) error {
	defer w.settle()
	_, err := read(w, id, func(p *pane) (none struct{}, err error) {
		if err = change(p); err == nil {
			w.changed()
		}
		return none, err
	})
	return err
}

func noTerminal(word string) error {
	return fault.New(fault.NoTerminal, "there is no terminal %s", word).WithHint("Run 'berth ls' to see the open ones.")
}

// Refusal is the error of an operation that makes no sense as things stand. Nothing has gone
// wrong, so a person who pressed a key needs only a glance at it.
type Refusal struct{ Cause *fault.Error } //nolint:errname // It is named for what it is.

// Refuse returns a Refusal that is about the tabs and panes.
func Refuse(code fault.Code, format string, args ...any) error {
	return Refusal{fault.New(code, format, args...).WithHint("Run 'berth tree' to see the tabs and panes.")}
}

func (r Refusal) Error() string { return r.Cause.Message }
func (r Refusal) Unwrap() error { return r.Cause }

// The rest of this file needs mu held.

// changed follows any change to the tabs, their panes or the focus.
func (w *Workspace) changed() {
	w.outline++
	w.refresh()
	w.tellListeners()
}

func (w *Workspace) tellListeners() {
	for _, listener := range w.listeners {
		(*listener)()
	}
}

// refresh clears the status of whatever is being looked at, and has every client take a new View.
func (w *Workspace) refresh() {
	for _, client := range w.clients {
		if client.focus != nil {
			w.updateStatus(client.focus.tab)
		}
		client.invalidate()
	}
}

func (w *Workspace) tick() uint64 {
	w.clock++
	return w.clock
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
