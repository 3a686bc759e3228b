package ui

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"berth/internal/clipboard"
	"berth/internal/command"
	"berth/internal/copymode"
	"berth/internal/paint"
	"berth/internal/vt"
	"berth/internal/workspace"
	"berth/keymap"
	"berth/terminals"
)

// copyState is all that a client keeps for copying.
type copyState struct {
	// panes holds those that are in copy mode, and search what was last searched for in any of them.
	panes     map[terminals.ID]*copyView
	search    copymode.Query
	clipboard systemClipboard
}

// copyView is copy mode on a text that stands still.
type copyView struct {
	*copymode.Model
	text *vt.Text
	keys keymap.CopyMap
	// cells is what the model showed at that version.
	cells   [][]vt.Cell
	version uint64
}

func (m *Model) newCopyView(frozen *vt.Text, size vt.Size, options copymode.Options) *copyView {
	options.Keys, options.NoColor, options.Search = m.config.CopyMap(m.opts.Vars), m.theme.colourless, m.copying.search
	return &copyView{Model: copymode.New(frozen, size, options), text: frozen, keys: options.Keys}
}

// rebindCopying gives the config's keys to whatever is in copy mode already.
func (m *Model) rebindCopying() {
	views := slices.Collect(maps.Values(m.copying.panes))
	if output, open := m.mode.(*outputView); open {
		views = append(views, output.copyView)
	}
	for _, v := range views {
		v.keys = m.config.CopyMap(m.opts.Vars)
		v.SetKeys(v.keys)
	}
}

func sizeOf(r rect) vt.Size { return vt.Size{Cols: r.W, Rows: r.H} }

func (v *copyView) draw(at rect) picture {
	if v.Size() != sizeOf(at) {
		v.Resize(sizeOf(at))
	}
	if v.version != v.Version() {
		v.cells, v.version = v.Cells(), v.Version()
	}
	cursor := v.Cursor()
	cursor.X, cursor.Y = cursor.X+at.X, cursor.Y+at.Y
	return picture{layers: []paint.Layer{{Rect: paint.Rect(at), Cells: v.cells}}, cursor: &cursor}
}

func (v *copyView) hint(action keymap.CopyAction, help string) keyHelp {
	if keys := v.keys.Keys(action); keys != nil {
		return keyHelp{keys[0].String(), help}
	}
	return keyHelp{}
}

// hints names the keys that a newcomer needs beside the one that leaves.
func (v *copyView) hints() [3]keyHelp {
	return [...]keyHelp{v.hint(keymap.CopySelect, "select"), v.hint(keymap.CopyYank, "copy"), v.hint(keymap.CopySearchBackward, "search")}
}

// frozen returns the focused pane's copy mode, or nil if it is not in it.
func (m *Model) frozen() *copyView { return m.copying.panes[m.view.Focus.Info.ID] }

// freeze puts a pane in copy mode, unless it is already.
func (m *Model) freeze(p workspace.Pane, byMouse bool) *copyView {
	if m.copying.panes[p.Info.ID] == nil {
		m.copying.panes[p.Info.ID] = m.newCopyView(command.ScrollbackOf(p.Terminal), sizeOf(p.Area), copymode.Options{ByMouse: byMouse})
		m.client.SetCopying(slices.Collect(maps.Keys(m.copying.panes)))
	}
	return m.copying.panes[p.Info.ID]
}

// unfreeze takes a pane out of copy mode.
func (m *Model) unfreeze(id terminals.ID) {
	delete(m.copying.panes, id)
	m.client.SetCopying(slices.Collect(maps.Keys(m.copying.panes)))
}

// pruneCopying lets go of the text of terminals that have closed.
func (m *Model) pruneCopying() {
	for id := range m.copying.panes {
		if _, err := m.opts.Manager.Get(id); err != nil {
			m.unfreeze(id)
		}
	}
}

// copied does what a pane's copy mode asks for.
func (m *Model) copied(p workspace.Pane, result copymode.Result) {
	view := m.copying.panes[p.Info.ID]
	if view == nil {
		return
	}
	if result.Done {
		m.unfreeze(p.Info.ID)
	}
	m.actOnCopy(view, result)
}

func (m *Model) actOnCopy(view *copyView, result copymode.Result) {
	m.copying.search = view.Query()
	if result.Notice != "" {
		m.say(result.Notice)
	}
	if result.Copy != "" {
		m.copy(result.Copy)
	}
	if result.Edit {
		m.report(m.server().Edit(view.text, m.caller(&actionScreen{m: m})))
	}
}

func countLines(s string) int { return strings.Count(strings.TrimSuffix(s, "\n"), "\n") + 1 }

// copy takes what the person chose, and says so.
func (m *Model) copy(s string) {
	m.toClipboard(s)
	if lines := countLines(s); lines > 1 {
		m.say("copied " + plural(lines, "line"))
	} else {
		m.say("copied " + plural(utf8.RuneCountInString(s), "character"))
	}
}

// toClipboard goes every way there is, since no terminal says whether it honours OSC 52.
func (m *Model) toClipboard(s string) {
	m.opts.Workspace.SetBuffer(s)
	m.opts.Screen.Copy(s)
	m.copying.clipboard.put(m, s)
}

// systemClipboard runs one clipboard program at a time, so that the last copy wins and a program
// that copies in a loop starts no flood of them.
type systemClipboard struct {
	busy    bool
	waiting *string
}

func (c *systemClipboard) put(m *Model, s string) {
	if c.busy {
		c.waiting = &s
		return
	}
	c.busy, c.waiting = true, nil
	m.later(func() tea.Msg {
		err := clipboard.Copy(context.WithoutCancel(m.ctx), m.opts.Vars, s)
		return resultMsg(func() {
			if err != nil && !errors.Is(err, clipboard.ErrUnavailable) {
				m.say(err.Error())
			}
			if c.busy = false; c.waiting != nil {
				c.put(m, *c.waiting)
			}
		})
	})
}
