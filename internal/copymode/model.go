// Package copymode owns copy mode: moving, searching and selecting in a frozen terminal.
//
// A Model turns keys and mouse gestures into rows to paint and, in the end, text to copy. It knows
// no terminal, clipboard or screen, and since its text never changes, neither does its view while
// output arrives.
package copymode

import (
	"berth/internal/vt"
	"berth/keymap"
)

// maxCount bounds the count typed before a key, so that no slip freezes the client.
const maxCount = 99999

// Options set up a Model. The zero value has no keys.
type Options struct {
	Keys keymap.CopyMap
	// NoColor marks matches by weight and underline alone.
	NoColor bool
	// Search is the query of an earlier visit, for the next-match key.
	Search Query
	// ByMouse says that a press of the button began copy mode. Its release then ends it, unless
	// the drag has scrolled.
	ByMouse bool
	// Document says that the text covers no live terminal, so the corner need not say "copy".
	Document bool
}

// Result is what the owner of a Model must do after an input.
type Result struct {
	// Done means that copy mode is over.
	Done bool
	// Copy, if not empty, goes to the clipboard.
	Copy string
	// Edit asks for the scrollback in an editor.
	Edit bool
	// Notice, if not empty, tells the person why nothing happened.
	Notice string
}

// mode says what the next key means.
type mode uint8

const (
	moving    mode = iota // an action, or a digit of its count
	searching             // a part of the query
	jumping               // the character to jump to
	choosing              // a letter of a label
)

// Model is one visit to copy mode. It is not safe for concurrent use.
type Model struct {
	options Options
	styles  styles
	page    page
	view    view

	mode   mode
	count  int
	cursor vt.Position
	// goal is the column that moving up and down keeps to.
	goal      int
	jump      jump
	selection selection
	search    search
	labelling labelling
	// pressed is set while the mouse button is down.
	pressed *press

	version uint64
	// matches caches the highlights of the rows in view, as of matchesVersion.
	matches        []vt.Match
	matchesVersion uint64
}

// New starts copy mode on what the terminal showed, in a pane of the given size. Text that is
// wider than that is panned.
func New(text *vt.Text, size vt.Size, options Options) *Model {
	m := &Model{options: options, styles: stylesFor(options.NoColor), page: page{Text: text}, version: 1}
	m.search = search{query: options.Search.Text, regexp: options.Search.Regexp, backward: true}
	m.view.top = text.Top()
	m.place(m.page.snap(vt.Position{Row: text.Top() + text.Cursor().Y, Col: text.Cursor().X}))
	m.Resize(size)
	return m
}

// Query returns what was last searched for.
func (m *Model) Query() Query { return Query{Text: m.search.query, Regexp: m.search.regexp} }

// Key handles a key press. The text is what the key types, if anything.
func (m *Model) Key(key keymap.Key, text string) Result {
	m.version++
	if text == "" && key.Mod == 0 && key.Code >= keymap.Space && key.Code < keymap.Up {
		text = string(key.Code)
	}
	if key.Mod&^keymap.Shift != 0 {
		text = ""
	}
	switch m.mode {
	case searching:
		return m.editQuery(key, printable(text))
	case jumping:
		m.mode = moving
		if text = printable(text); text == "" {
			m.count = 0
			return Result{}
		}
		m.jump.target = text
		m.jumpBy(max(m.count, 1), m.jump.backward, false)
		m.count = 0
		m.follow()
		return Result{}
	case choosing:
		return m.chooseLabel(printable(text))
	default:
		action := m.options.Keys.Lookup(key)
		digit := key.Code >= '0' && key.Code <= '9' && (key.Mod == keymap.Alt || key.Mod == 0 && (m.count > 0 || !m.options.Keys.Emacs()))
		if digit && (action == 0 || m.count > 0) {
			m.count = min(10*m.count+int(key.Code-'0'), maxCount)
			return Result{}
		}
		result := m.Do(action)
		if quit := m.options.Keys.Keys(keymap.CopyQuit); action == 0 && text != "" && len(quit) > 0 {
			result.Notice = "press " + quit[0].String() + " to type again" // the wheel may have led here unnoticed
		}
		return result
	}
}

// SetKeys changes the keys.
func (m *Model) SetKeys(keys keymap.CopyMap) { m.options.Keys = keys }

// Do carries out an action as if its key had been pressed.
func (m *Model) Do(action keymap.CopyAction) Result {
	m.version++
	m.mode = moving
	defer m.follow()
	if next, ok := jumps[action]; ok {
		m.mode, m.jump = jumping, next
		return Result{}
	}
	count := m.count
	m.count = 0
	if m.move(action, count) {
		return Result{}
	}
	switch action {
	case keymap.CopyPreviousPrompt, keymap.CopyNextPrompt:
		return m.goToPrompt(action == keymap.CopyPreviousPrompt, max(count, 1))
	case keymap.CopySearchForward, keymap.CopySearchBackward:
		m.openPrompt(action == keymap.CopySearchBackward)
	case keymap.CopyNextMatch, keymap.CopyPreviousMatch:
		return m.repeatSearch(m.search.backward == (action == keymap.CopyNextMatch), max(count, 1))
	case keymap.CopyToggleRegexp:
		return m.toggleRegexp()
	case keymap.CopySelect:
		m.toggleSelection(characters)
	case keymap.CopySelectLines:
		m.toggleSelection(lines)
	case keymap.CopySelectBlock:
		m.toggleSelection(block)
	case keymap.CopySelectWord:
		m.selectSpan(m.page.wordAround(m.cursor))
	case keymap.CopySelectOutput, keymap.CopyYankOutput:
		return m.takeOutput(action == keymap.CopyYankOutput)
	case keymap.CopyOtherEnd:
		m.swapEnds()
	case keymap.CopyYank:
		return Result{Done: true, Copy: m.selected()}
	case keymap.CopyLabel:
		return m.showLabels()
	case keymap.CopyEdit:
		return Result{Done: true, Edit: true}
	case keymap.CopyCancel:
		done := m.selection.unit == nothing && count == 0
		m.selection = selection{}
		return Result{Done: done}
	case keymap.CopyQuit:
		return Result{Done: true}
	}
	return Result{}
}

// place puts the cursor, and makes its column the one to keep to.
func (m *Model) place(at vt.Position) { m.cursor, m.goal = at, at.Col }
