package keymap

import "slices"

// CopyAction is something a key can do in copy mode. Its name is stable; its number is not.
type CopyAction uint8

// The actions of copy mode. The zero value does nothing.
const (
	CopyLeft CopyAction = iota + 1
	CopyRight
	CopyUp
	CopyDown
	CopyLineStart
	CopyTextStart
	CopyLineEnd
	CopyNextWord
	CopyPreviousWord
	CopyWordEnd
	CopyNextBigWord
	CopyPreviousBigWord
	CopyBigWordEnd
	CopyJumpForward
	CopyJumpBackward
	CopyJumpAgain
	CopyJumpReverse
	CopyPreviousParagraph
	CopyNextParagraph
	CopyScreenTop
	CopyScreenMiddle
	CopyScreenBottom
	CopyScrollUp
	CopyScrollDown
	CopyHalfPageUp
	CopyHalfPageDown
	CopyPageUp
	CopyPageDown
	CopyTop
	CopyBottom
	CopyPreviousPrompt
	CopyNextPrompt

	CopySearchForward
	CopySearchBackward
	CopyNextMatch
	CopyPreviousMatch
	CopyToggleRegexp

	CopySelect
	CopySelectLines
	CopySelectBlock
	CopySelectWord
	CopySelectOutput
	CopyOtherEnd
	CopyYank
	CopyYankOutput
	CopyEdit
	CopyCancel
	CopyQuit

	CopyTillForward
	CopyTillBackward
	CopyMatchingBracket
	CopyLabel

	copyActionEnd
)

// copyActions describes each action, with its default keys in the two styles.
var copyActions = [copyActionEnd]struct{ name, help, vi, emacs string }{
	CopyLeft:              {"left", "left", "h left backspace", "ctrl+b left"},
	CopyRight:             {"right", "right", "l right", "ctrl+f right"},
	CopyUp:                {"up", "up", "k up", "ctrl+p up"},
	CopyDown:              {"down", "down", "j down", "ctrl+n down"},
	CopyLineStart:         {"line-start", "start of line", "0 home", "ctrl+a home"},
	CopyTextStart:         {"text-start", "first character of line", "^", "alt+m"},
	CopyLineEnd:           {"line-end", "end of line", "$ end", "ctrl+e end"},
	CopyNextWord:          {"next-word", "next word", "w", ""},
	CopyPreviousWord:      {"previous-word", "previous word", "b ctrl+left", "alt+b ctrl+left"},
	CopyWordEnd:           {"word-end", "end of word", "e ctrl+right", "alt+f ctrl+right"},
	CopyNextBigWord:       {"next-big-word", "next word, by spaces", "W", ""},
	CopyPreviousBigWord:   {"previous-big-word", "previous word, by spaces", "B", ""},
	CopyBigWordEnd:        {"big-word-end", "end of word, by spaces", "E", ""},
	CopyJumpForward:       {"jump-forward", "on to a character", "f", "f"},
	CopyJumpBackward:      {"jump-backward", "back to a character", "F", "F"},
	CopyTillForward:       {"till-forward", "up to a character", "t", "t"},
	CopyTillBackward:      {"till-backward", "back up to a character", "T", "T"},
	CopyMatchingBracket:   {"matching-bracket", "matching bracket", "%", "%"},
	CopyJumpAgain:         {"jump-again", "repeat the jump", ";", ";"},
	CopyJumpReverse:       {"jump-reverse", "reverse the jump", ",", ","},
	CopyPreviousParagraph: {"previous-paragraph", "previous paragraph", "{", "alt+{"},
	CopyNextParagraph:     {"next-paragraph", "next paragraph", "}", "alt+}"},
	CopyScreenTop:         {"screen-top", "top of screen", "H", "alt+shift+r"},
	CopyScreenMiddle:      {"screen-middle", "middle of screen", "M", "alt+r"},
	CopyScreenBottom:      {"screen-bottom", "bottom of screen", "L", ""},
	CopyScrollUp:          {"scroll-up", "scroll up", "ctrl+y K ctrl+up", "ctrl+up"},
	CopyScrollDown:        {"scroll-down", "scroll down", "ctrl+e J ctrl+down", "ctrl+down"},
	CopyHalfPageUp:        {"half-page-up", "half a page up", "ctrl+u", "alt+up"},
	CopyHalfPageDown:      {"half-page-down", "half a page down", "ctrl+d", "alt+down"},
	CopyPageUp:            {"page-up", "page up", "pgup ctrl+b", "pgup alt+v"},
	CopyPageDown:          {"page-down", "page down", "pgdown ctrl+f", "pgdown ctrl+v"},
	CopyTop:               {"top", "oldest line", "g", "alt+< g"},
	CopyBottom:            {"bottom", "newest line", "G", "alt+> G"},
	CopyPreviousPrompt:    {"previous-prompt", "previous prompt", "[", "[ alt+p"},
	CopyNextPrompt:        {"next-prompt", "next prompt", "]", "] alt+n"},

	CopySearchForward:  {"search-forward", "search down", "/", "ctrl+s /"},
	CopySearchBackward: {"search-backward", "search up", "?", "ctrl+r ?"},
	CopyNextMatch:      {"next-match", "next match", "n", "n"},
	CopyPreviousMatch:  {"previous-match", "previous match", "N", "N"},
	CopyToggleRegexp:   {"toggle-regexp", "search by regexp or text", "ctrl+t", "ctrl+t"},

	CopySelect:       {"select", "select characters", "v space", "space ctrl+space"},
	CopySelectLines:  {"select-lines", "select lines", "V", "V"},
	CopySelectBlock:  {"select-block", "select a block", "ctrl+v", "R"},
	CopySelectWord:   {"select-word", "select this word", "i", "alt+@"},
	CopySelectOutput: {"select-output", "select this output", "O", "O"},
	CopyOtherEnd:     {"other-end", "other end of selection", "o", "ctrl+x"},
	CopyYank:         {"copy", "copy and leave", "y enter", "enter alt+w ctrl+w"},
	CopyYankOutput:   {"copy-output", "copy this output", "Y", "Y"},
	CopyLabel:        {"label", "copy a URL, path or hash", "u", "u"},
	CopyEdit:         {"edit", "scrollback in $EDITOR", "ctrl+o", "ctrl+o"},
	CopyCancel:       {"cancel", "deselect, or leave", "esc", "esc ctrl+g"},
	CopyQuit:         {"quit", "leave", "q ctrl+c", "q ctrl+c"},
}

// CopyActions returns every action of copy mode, in the order in which help lists them.
func CopyActions() []CopyAction {
	all := make([]CopyAction, 0, copyActionEnd)
	later := map[CopyAction][]CopyAction{
		CopyJumpBackward: {CopyTillForward, CopyTillBackward}, CopyJumpReverse: {CopyMatchingBracket}, CopyYankOutput: {CopyLabel},
	}
	for action := CopyLeft; action <= CopyQuit; action++ {
		all = append(append(all, action), later[action]...)
	}
	return all
}

// String returns the action's name in the config, such as "select-block".
func (a CopyAction) String() string {
	if a >= copyActionEnd {
		return ""
	}
	return copyActions[a].name
}

// Help says in a few words what the action does.
func (a CopyAction) Help() string {
	if a >= copyActionEnd {
		return ""
	}
	return copyActions[a].help
}

// CopyMap is the bindings of copy mode. It is immutable; the zero value binds nothing.
type CopyMap struct {
	bindings []copyBinding // in the order they were made; at most one per key
	emacs    bool
}

type copyBinding struct {
	key    Key
	action CopyAction
}

// ViCopy returns copy mode's default keys in the style of vi.
func ViCopy() CopyMap { return newCopyMap(func(a CopyAction) string { return copyActions[a].vi }) }

// EmacsCopy returns copy mode's default keys in the style of Emacs.
func EmacsCopy() CopyMap {
	m := newCopyMap(func(a CopyAction) string { return copyActions[a].emacs })
	m.emacs = true
	return m
}

// Emacs reports whether the map began as [EmacsCopy]. Its cursor then stands between characters
// rather than on one, and a count is typed with Alt.
func (m CopyMap) Emacs() bool { return m.emacs }

func newCopyMap(keys func(CopyAction) string) CopyMap {
	var m CopyMap
	for _, action := range CopyActions() {
		for _, key := range defaultKeys(keys(action)) {
			m.bindings = append(m.bindings, copyBinding{key, action})
		}
	}
	return m
}

// With returns a map in which the key does the action, or nothing if the action is zero.
func (m CopyMap) With(key Key, action CopyAction) CopyMap {
	others := slices.DeleteFunc(slices.Clone(m.bindings), func(b copyBinding) bool { return b.key == key })
	return CopyMap{append(others, copyBinding{key, action}), m.emacs}
}

// Lookup returns what the key does, or zero.
func (m CopyMap) Lookup(key Key) CopyAction {
	for _, binding := range m.bindings {
		if binding.key == key {
			return binding.action
		}
	}
	return 0
}

// Keys returns the keys that do the action.
func (m CopyMap) Keys(action CopyAction) []Key {
	var keys []Key
	for _, binding := range m.bindings {
		if binding.action == action {
			keys = append(keys, binding.key)
		}
	}
	return keys
}
