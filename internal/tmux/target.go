package tmux

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"berth/internal/format"
	"berth/internal/layout"
	"berth/internal/workspace"
	"berth/terminals"
)

// A place is a pane with its window and session. In a format or a look-up of options the later ones may be nil.
type place struct {
	session *session
	window  *window
	pane    *pane
}

// A slot is where a window is to go. Its window is the one there now, or nil.
type slot struct {
	place
	// index is noIndex if the target names only a session.
	index int
	// counted is set if the index was given as so many from the current window's. -a and -b go by that window.
	counted bool
}

const noIndex = -1

// wanted is what a command takes a bare word for.
type wanted uint8

const (
	aSession wanted = iota
	aWindow
	aPane
	// aSlot is a window, or an index that none has.
	aSlot
)

// here is the place that a command without a target means. It is empty if there is no session.
func (c *call) here() place {
	if p := c.world.panes[c.current]; p != nil {
		return p.place()
	}
	if c.control != nil {
		if s := c.world.session(c.control.sessionID()); s != nil {
			return s.place()
		}
	}
	// As in tmux, a caller's own pane tells only the session.
	if inside, err := c.Actions.Workspace.Locate(c.request.Pane); err == nil && c.world.session(inside.Session) != nil {
		return c.world.session(inside.Session).place()
	}
	if len(c.world.sessions) == 0 {
		return place{}
	}
	return slices.MaxFunc(c.world.sessions, func(a, b *session) int { return cmp.Compare(a.used, b.used) }).place()
}

// target resolves -t.
func (c *call) target(kind wanted) (place, error) {
	found, err := c.resolve(c.args.Get('t'), kind, c.here())
	return found.place, err
}

// source resolves -s, which is the marked pane by default.
func (c *call) source(kind wanted) (place, error) {
	found, err := c.resolve(c.args.Get('s'), kind, cmp.Or(c.marked(), c.here()))
	return found.place, err
}

// targetText is session:window.pane, cut up. A part that stands alone may turn out to be a larger one.
type targetText struct {
	session, window, pane string
	alone                 bool
}

func cutTarget(text string, kind wanted) (t targetText) {
	session, rest, hasColon := strings.Cut(text, ":")
	if !hasColon {
		session, rest = "", text
	}
	window, pane, hasDot := strings.Cut(rest, ".")
	switch {
	case hasColon || hasDot:
		return targetText{session, window, pane, !hasColon && window != ""}
	case text[0] == '$' && len(text) > 1, kind == aSession && text[0] != '@' && text[0] != '%':
		return targetText{session: text}
	case text[0] == '%', kind == aPane && text[0] != '@':
		return targetText{pane: text, alone: true}
	}
	return targetText{window: text, alone: true}
}

func (c *call) resolve(text string, kind wanted, from place) (slot, error) {
	switch marked := c.world.panes[c.state.Marked]; {
	case from.pane == nil:
		return slot{}, errors.New("no current target")
	case text == "":
		return slot{place: from, index: noIndex}, nil
	case text == "=" || text == "{mouse}":
		return slot{}, errors.New("no mouse target")
	case (text == "~" || text == "{marked}") && marked == nil:
		return slot{}, errors.New("no marked target")
	case text == "~" || text == "{marked}":
		return slot{place: marked.place(), index: marked.window.index}, nil
	}
	// Unlike tmux's, berth's own sessions may have a dot or a colon in their names.
	for _, s := range c.world.sessions {
		if rest, is := strings.CutPrefix(strings.TrimPrefix(text, "="), s.Name); is && strings.ContainsAny(s.Name, ".:") && (rest == "" || rest[0] == ':') {
			text = fmt.Sprintf("$%d%s", s.ID, rest)
		}
	}
	return c.resolveParts(cutTarget(text, kind), kind, from)
}

func (c *call) resolveParts(t targetText, kind wanted, from place) (slot, error) {
	if t.pane != "" && kind == aSlot {
		return slot{}, errors.New("can't specify pane here")
	}
	found := slot{place: from, index: noIndex}
	if name := strings.TrimPrefix(t.session, "="); name != "" {
		s := c.findSession(t.session)
		if s == nil {
			return slot{}, fmt.Errorf("can't find session: %s", name)
		}
		found.place = s.place()
	}
	if name := strings.TrimPrefix(t.window, "="); name != "" {
		var ok bool
		if found, ok = c.findWindow(t.window, found.session, kind, t.alone); !ok || t.session != "" && found.session != c.findSession(t.session) {
			return slot{}, fmt.Errorf("can't find window: %s", name)
		}
	}
	if t.pane == "" {
		return found, nil
	}
	if p := c.findPane(t.pane, found.window); p != nil && (t.window == "" || p.window == found.window) {
		return slot{place: p.place(), index: p.window.index}, nil
	}
	if t.alone && t.window == "" && t.pane[0] != '%' {
		if window, ok := c.findWindow(t.pane, from.session, aWindow, true); ok {
			return window, nil
		}
	}
	return slot{}, fmt.Errorf("can't find pane: %s", t.pane)
}

// byName finds the one item that has a name, else that starts with it, else that matches it as a
// pattern. A "=" before the name asks for the first only.
func byName[T any](items []*T, text string, nameOf func(*T) string) *T {
	name, exact := strings.CutPrefix(text, "=")
	for _, matches := range []func(string) bool{
		func(own string) bool { return own == name },
		func(own string) bool { return !exact && strings.HasPrefix(own, name) },
		func(own string) bool { return !exact && strings.ContainsAny(name, "*?[") && format.Matches(name, own) },
	} {
		switch found := slices.DeleteFunc(slices.Clone(items), func(item *T) bool { return !matches(nameOf(item)) }); len(found) {
		case 0:
		case 1:
			return found[0]
		default:
			return nil
		}
	}
	return nil
}

// idIn reads an id such as $1. It reports whether the text has the mark, and gives 0 if no number follows.
func idIn(text, mark string) (uint64, bool) {
	digits, marked := strings.CutPrefix(text, mark)
	id, _ := strconv.ParseUint(digits, 10, 63)
	return id, marked
}

func (c *call) findSession(text string) *session {
	if id, is := idIn(strings.TrimPrefix(text, "="), "$"); is {
		return c.world.session(workspace.SessionID(id))
	}
	if client := c.world.clientNamed(text); client != nil {
		return client.session
	}
	return byName(c.world.sessions, text, func(s *session) string { return s.Name })
}

// offsetIn reads + or -, with a number or without.
func offsetIn(text string) (int, bool) {
	if text == "+" || text == "-" {
		text += "1"
	}
	offset, err := strconv.ParseInt(text, 10, 32)
	return int(offset), err == nil && (text[0] == '+' || text[0] == '-')
}

func (c *call) findWindow(text string, s *session, kind wanted, maybeSession bool) (_ slot, ok bool) {
	var found *window
	word := cmp.Or(map[string]string{"{start}": "^", "{end}": "$", "{last}": "!", "{next}": "+", "{previous}": "-"}[text], text)
	id, isID := idIn(strings.TrimPrefix(text, "="), "@")
	offset, isOffset := offsetIn(word)
	index, notNumber := strconv.ParseUint(strings.TrimPrefix(text, "="), 10, 31)
	switch {
	case isID:
		found, maybeSession = c.world.window(workspace.TabID(id)), false
	case isOffset && kind == aSlot:
		return slot{place{session: s}, s.current.index + offset, true}.filled(), s.current.index+offset >= 0
	case isOffset:
		found = beside(s.windows, s.current, offset)
	case word == "^":
		found = s.windows[0]
	case word == "$":
		found = s.windows[len(s.windows)-1]
	case word == "!":
		found = s.last()
	case notNumber == nil && (kind == aSlot || s.windowAt(int(index)) != nil):
		return slot{place: place{session: s}, index: int(index)}.filled(), true
	default:
		found = byName(s.windows, text, c.windowName)
	}
	if found != nil {
		return slot{place: found.place(), index: found.index}, true
	}
	if other := c.findSession(text); maybeSession && other != nil {
		return slot{place: other.place(), index: noIndex}, true
	}
	return slot{}, false
}

// filled adds the window that has the slot's index, if any has.
func (s slot) filled() slot {
	if w := s.session.windowAt(s.index); w != nil {
		s.place = w.place()
	}
	return s
}

func (c *call) findPane(text string, w *window) *pane {
	word := cmp.Or(map[string]string{"{last}": "!", "{next}": "+", "{previous}": "-"}[text], text)
	if id, is := idIn(text, "%"); is {
		return c.world.panes[terminals.ID(id)]
	}
	if offset, is := offsetIn(word); is {
		return beside(w.panes, w.active, offset)
	}
	if index, err := strconv.Atoi(word); err == nil {
		return first(w.panes, func(p *pane) bool { return c.paneIndex(p) == index })
	}
	if d := slices.Index([]string{"{left-of}", "{right-of}", "{up-of}", "{down-of}"}, word); d >= 0 {
		return c.toward(w.active, layout.Direction(d))
	}
	if word == "!" {
		return w.last()
	}
	return paneAtEdge(w, strings.ToLower(strings.Trim(word, "{}")))
}

// toward returns a pane's neighbour, or nil.
func (c *call) toward(p *pane, d layout.Direction) *pane {
	if id, err := c.Actions.Workspace.PaneToward(p.id, d); err == nil && id != p.id {
		return c.world.panes[id]
	}
	return nil
}

// paneAtEdge finds the pane at the top, the bottom-left and so on.
func paneAtEdge(w *window, edge string) *pane {
	const left, middle, right = 0, 1, 2
	at, known := map[string][2]int{
		"top": {middle, left}, "bottom": {middle, right}, "left": {left, middle}, "right": {right, middle},
		"top-left": {left, left}, "top-right": {right, left}, "bottom-left": {left, right}, "bottom-right": {right, right},
	}[edge]
	x, y := min(w.Area.W*at[0]/2, w.Area.W-1), min(w.Area.H*at[1]/2, w.Area.H-1)
	return first(w.panes, func(p *pane) bool {
		return known && layout.Rect{X: p.Area.X, Y: p.Area.Y, W: p.Area.W + 1, H: p.Area.H + 1}.Contains(x, y)
	})
}

func (l *Layer) paneIndex(p *pane) int {
	return l.number("pane-base-index", p.window.place()) + slices.Index(p.window.panes, p)
}
