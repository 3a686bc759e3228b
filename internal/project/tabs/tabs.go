// Package tabs owns a project's [[tab]] tables: it opens the panes that a session lacks, and
// remembers which terminal stands for each, wherever a person has moved it since.
package tabs

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/layout"
	"berth/internal/project"
	"berth/internal/store"
	"berth/internal/workspace"
	"berth/terminals"
)

const version = 1

// Arranger is safe for concurrent use.
type Arranger struct {
	Workspace *workspace.Workspace
	Envs      *environ.Resolver
	// Path is the file that holds the terminal of each slot.
	Path string

	// mu is held for a whole request, so that racing ones open each pane once.
	mu sync.Mutex
}

// A slot names a pane of a file by what it is, so that it stays the same when others are added.
type slot string

func slotsOf(root string, tabs []project.Tab) [][]slot {
	all, seen := make([][]slot, len(tabs)), map[string]int{}
	for i, tab := range tabs {
		for _, pane := range panesOf(tab) {
			what := fmt.Sprintf("%q %q %q %q", root, tab.Name, pane.Line, pane.Service)
			seen[what]++
			all[i] = append(all[i], slot(fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, what, seen[what])))[:24]))
		}
	}
	return all
}

// panesOf gives a tab that lists no panes a shell.
func panesOf(tab project.Tab) []project.Pane {
	if len(tab.Panes) == 0 {
		return []project.Pane{{}}
	}
	return tab.Panes
}

// edit changes the slots' terminals, of which it forgets those that have closed.
func (a *Arranger) edit(change func(map[slot]terminals.ID) error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	before, err := store.Load[map[slot]terminals.ID](a.Path, version)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, store.ErrDamaged) {
		return fault.New(fault.Storage, "cannot tell which tabs are open already: %v", err)
	}
	filled := map[slot]terminals.ID{}
	for s, id := range before {
		if _, err := a.Workspace.Locate(id); err == nil {
			filled[s] = id
		}
	}
	err = change(filled)
	if !maps.Equal(before, filled) {
		if failed := store.SaveFast(a.Path, version, filled); failed != nil && err == nil {
			err = fault.New(fault.Storage, "cannot record the tabs that were opened: %v", failed)
		}
	}
	return err
}

// Request asks for a project's tabs.
type Request struct {
	Root string
	Tabs []project.Tab
	// Vars are the caller's, and Ports the services' NAME_PORT entries.
	Vars, Ports []string
	// Services holds the terminal of each service that has one.
	Services map[string]terminals.ID
}

// LayOut adds the tabs and panes that are missing. It moves no focus, and leaves a tab that is whole as it is.
func (a *Arranger) LayOut(q Request) error {
	if len(q.Tabs) == 0 {
		return nil
	}
	start, err := a.Envs.Resolve(environ.Query{Dir: q.Root, CallerDir: "/", Vars: q.Vars})
	if err != nil {
		return err
	}
	return a.edit(func(filled map[slot]terminals.ID) error {
		b := builder{Request: q, w: a.Workspace, filled: filled}
		b.spec = terminals.Spec{Env: start.Env, Dir: start.Dir, Vars: q.Vars, ExtraVars: q.Ports}
		var errs []error
		for i, slots := range slotsOf(q.Root, q.Tabs) {
			if err := b.complete(q.Tabs[i], slots); err != nil {
				errs = append(errs, fmt.Errorf("tab %d of the file: %w", i+1, err))
			}
		}
		return cmp.Or(errs...)
	})
}

// A builder carries out one Request.
type builder struct {
	Request
	w      *workspace.Workspace
	spec   terminals.Spec
	filled map[slot]terminals.ID
}

func (b *builder) complete(tab project.Tab, slots []slot) error {
	// previous is the pane after which the next one goes, and first the one before which it goes if there is none.
	var previous terminals.ID
	first, added := b.findTab(tab, slots), false
	for i, pane := range panesOf(tab) {
		id, service := b.filled[slots[i]], b.Services[pane.Service]
		switch {
		case id != 0 && (pane.Service == "" || id == service):
			if b.sameTab(id, first) {
				previous = id
			}
			continue
		case pane.Service != "" && (service == 0 || b.stands(service)):
			continue
		}
		var err error
		if first == 0 {
			id, err = b.begin(tab.Name, pane)
			first = id
		} else {
			id, err = b.add(pane, cmp.Or(previous, first), previous == 0)
		}
		if err != nil {
			return err
		}
		b.filled[slots[i]], previous, added = id, id, true
	}
	if _, whole, err := b.w.Pane(first); err == nil && added && len(whole.Panes) > 1 {
		preset := layout.Tiled
		if len(whole.Panes) == 2 {
			preset = layout.EvenColumns
		}
		_ = b.w.Arrange(first, cmp.Or(tab.Layout, preset), layout.Length{}) // without room for that, they stay as they are
	}
	return nil
}

// stands reports whether a terminal fills any slot.
func (b *builder) stands(id terminals.ID) bool {
	return slices.Contains(slices.Collect(maps.Values(b.filled)), id)
}

func (b *builder) sameTab(one, other terminals.ID) bool {
	here, _ := b.w.Locate(one)
	there, err := b.w.Locate(other)
	return err == nil && here.Tab == there.Tab
}

// findTab returns a pane of the tab that a table stands for, or zero. A tab of its name is that
// tab, and its shells are those that the table asks for.
func (b *builder) findTab(tab project.Tab, slots []slot) (first terminals.ID) {
	for _, s := range slots {
		first = cmp.Or(first, b.filled[s])
	}
	namesakes := slices.DeleteFunc(slices.Clone(b.Tabs), func(other project.Tab) bool { return other.Name != tab.Name })
	if first != 0 || tab.Name == "" || len(namesakes) > 1 {
		return first
	}
	session, _ := b.w.SessionOfProject(b.Root)
	for _, p := range b.w.Panes() {
		if p.Session.ID != session.Session || p.TabName != tab.Name {
			continue
		}
		first = cmp.Or(first, p.Info.ID)
		for i, pane := range panesOf(tab) {
			wanted := pane.Service == "" && slices.Equal(commandOf(pane), p.Terminal.Command())
			if wanted && b.filled[slots[i]] == 0 && !b.stands(p.Info.ID) && !b.isService(p.Info.ID) {
				b.filled[slots[i]] = p.Info.ID
			}
		}
	}
	return first
}

func (b *builder) isService(id terminals.ID) bool {
	return slices.Contains(slices.Collect(maps.Values(b.Services)), id)
}

// begin makes a tab of its first pane, before the tabs that only hold a service.
func (b *builder) begin(name string, pane project.Pane) (id terminals.ID, err error) {
	if id = b.Services[pane.Service]; id == 0 {
		session, _ := b.w.SessionOfProject(b.Root)
		if id, err = b.spawn(pane, workspace.Placement{Beside: session.Terminal}); err != nil {
			return 0, err
		}
	}
	_ = b.w.BreakOut(id) // it is refused to a pane that is alone
	here, _, err := b.w.Pane(id)
	if err != nil {
		return 0, err
	}
	for _, p := range b.w.Panes() {
		if p.Session.ID == here.Session.ID && p.Tab < here.Tab && b.isService(p.Info.ID) && !b.stands(p.Info.ID) {
			err = b.w.PutTab(id, id, p.Tab)
			break
		}
	}
	return id, cmp.Or(err, b.w.RenameTab(id, name))
}

// add puts a pane next to another in reading order. Where that one has no room, the tab is shared out anew.
func (b *builder) add(pane project.Pane, beside terminals.ID, before bool) (id terminals.ID, err error) {
	for _, axis := range []layout.Axis{layout.Columns, layout.Columns, layout.Rows} {
		cut := layout.Cut{Axis: axis, Before: before}
		if id = b.Services[pane.Service]; id != 0 {
			err = b.w.JoinPane(id, beside, cut)
		} else {
			id, err = b.spawn(pane, workspace.Placement{Beside: beside, Cut: &cut})
		}
		if _, refused := errors.AsType[workspace.Refusal](err); !refused {
			break
		}
		_ = b.w.Arrange(beside, layout.Tiled, layout.Length{}) // the next try says if there is no room
	}
	return id, err
}

func (b *builder) spawn(pane project.Pane, where workspace.Placement) (terminals.ID, error) {
	spec := b.spec
	if spec.Command = commandOf(pane); spec.Command != nil {
		if spec.Stay = terminals.StayAlways; b.Services[programOf(pane.Line)] == 0 {
			spec.Name = programOf(pane.Line)
		}
	}
	made, err := b.w.Spawn(spec, where)
	if err != nil {
		return 0, err
	}
	return made.ID(), nil
}

func commandOf(pane project.Pane) []string {
	if strings.TrimSpace(pane.Line) == "" {
		return nil
	}
	return []string{"sh", "-c", pane.Line}
}

// programOf guesses at what a line is about, to name its pane: npm for "cd web && CI=1 npm test".
func programOf(line string) string {
	commands := strings.Split(line, "&&")
	for word := range strings.FieldsSeq(commands[len(commands)-1]) {
		if !strings.Contains(word, "=") && word != "exec" {
			return filepath.Base(word)
		}
	}
	return ""
}
