package tmux

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"berth/internal/workspace"
	"berth/terminals"
)

// A claim is an index that a window is about to take in a session.
type claim struct {
	session *session
	index   int
	// shifted move up by one to make room, and replaced is killed.
	shifted  []*window
	replaced *window
	// current is the session's current window afterwards, unless the new one becomes that.
	current *window
}

// claim works out where a window goes, by the flags -a, -b and -k. It changes nothing.
func (c *call) claim(to slot, inUse string) (claim, error) {
	s := to.session
	made := claim{session: s, index: to.index, current: s.current}
	if to.counted && c.args.Has('a', 'b') {
		to.window = s.current
	}
	switch {
	case c.args.Has('a', 'b') && (to.window != nil || c.args.Has('s')):
		if made.index = cmp.Or(to.window, s.current).index; !c.args.Has('b') {
			made.index++
		}
		for next := made.index; s.windowAt(next) != nil; next++ {
			made.shifted = append(made.shifted, s.windowAt(next))
		}
	case to.index == noIndex:
		for made.index = c.number("base-index", to.place); s.windowAt(made.index) != nil; {
			made.index++
		}
	case to.window != nil && !c.args.Has('k'):
		return made, fmt.Errorf(inUse, to.index)
	default:
		made.replaced = to.window
	}
	return made, nil
}

// successor is the window that becomes current when the current one moves to the claimed index with
// -d: the last, else the one before its old index, which may be itself at its new one.
func (made claim) successor() *window {
	s := made.session
	if last := first(s.history(), func(w *window) bool { return w != made.replaced }); last != nil {
		return last
	}
	indexOf := func(w *window) int {
		if slices.Contains(made.shifted, w) {
			return w.index + 1
		}
		return w.index
	}
	byIndex := map[int]*window{}
	for _, w := range s.windows {
		byIndex[indexOf(w)] = w
	}
	byIndex[made.index] = s.current
	return byIndex[beside(slices.Sorted(maps.Keys(byIndex)), indexOf(s.current), -1)]
}

// settleIn gives a pane's window the index that was claimed, and its tab the matching place. The
// window becomes current unless -d says otherwise.
func (c *call) settleIn(made claim, id terminals.ID) (*pane, error) {
	_, tab, err := c.Actions.Workspace.Pane(id)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(slices.Clone(made.session.windows), func(w *window) bool { return w.ID == tab.ID })
	position := 0
	for _, w := range others {
		if slices.Contains(made.shifted, w) {
			w.state.Index++
		}
		if w.state.Index < made.index {
			position++
		}
	}
	state := entry(c.state.Windows, tab.ID)
	if err := c.putTab(id, state, made.current, position); err != nil {
		return nil, err
	}
	state.Session, state.Index = made.session.ID, made.index
	if !c.args.Has('d') || made.replaced == made.current {
		c.current = id
		if err := c.Actions.Workspace.Select(id, workspace.TabLevel); err != nil {
			return nil, err
		}
	}
	if old := made.replaced; old != nil {
		c.kill(slices.Concat(old.panes, old.shownFloats())...)
	}
	return c.again(id)
}

// putTab gives a pane's tab a position in the session of a window, which is and stays the current one there.
func (c *call) putTab(id terminals.ID, state *windowState, current *window, position int) error {
	w := c.Actions.Workspace
	if current.Used == 0 || current.Used == current.state.movedAt { // it is current only for want of another
		if err := w.Select(current.active.id, workspace.TabLevel); err != nil {
			return err
		}
	}
	if err := w.PutTab(id, current.active.id, position); err != nil || state.Session == current.session.ID {
		return err
	}
	_, tab, err := w.Pane(id)
	if state.movedAt = tab.Used; err != nil || tab.Used == 0 {
		return err
	}
	return w.Select(current.active.id, workspace.TabLevel) // in berth the tab used last takes that with it
}
