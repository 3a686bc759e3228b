package keymap

// Action is one of the things that a key could do in berth's first release. Later actions have no
// constant, and are bound by name with Binding.Do.
type Action uint8

// The actions, in the order in which help lists them. The zero value does nothing.
const (
	NewTab Action = iota + 1
	NextTab
	PreviousTab
	LastTab
	Tab1
	Tab2
	Tab3
	Tab4
	Tab5
	Tab6
	Tab7
	Tab8
	Tab9
	NextAttention
	RenameTab
	MoveTabLeft
	MoveTabRight
	CloseTab

	SplitRight
	SplitDown
	ClosePane
	Zoom
	FocusLeft
	FocusRight
	FocusUp
	FocusDown
	NextPane
	LastPane
	ResizeLeft
	ResizeRight
	ResizeUp
	ResizeDown
	SwapPrevious
	SwapNext
	EvenOut
	BreakOut

	CopyMode
	ScrollUp
	Search
	Paste
	CopyOutput
	EditScrollback

	Switcher
	OpenDirectory
	Runs
	Palette
	Detach
	Messages
	Redraw
	SendPrefix
	Suspend
	Help

	actionEnd
)

// actions describes each action; keys are its default keys after the prefix.
var actions = [actionEnd]struct{ name, help, keys string }{
	NewTab:        {"new-tab", "new tab", "c"},
	NextTab:       {"next-tab", "next tab", "n"},
	PreviousTab:   {"previous-tab", "previous tab", "p"},
	LastTab:       {"last-tab", "last used tab", "l"},
	Tab1:          {"tab-1", "go to tab 1", "1"},
	Tab2:          {"tab-2", "go to tab 2", "2"},
	Tab3:          {"tab-3", "go to tab 3", "3"},
	Tab4:          {"tab-4", "go to tab 4", "4"},
	Tab5:          {"tab-5", "go to tab 5", "5"},
	Tab6:          {"tab-6", "go to tab 6", "6"},
	Tab7:          {"tab-7", "go to tab 7", "7"},
	Tab8:          {"tab-8", "go to tab 8", "8"},
	Tab9:          {"tab-9", "go to tab 9", "9"},
	NextAttention: {"next-attention", "tab needing attention", "a"},
	RenameTab:     {"rename-tab", "rename tab", ","},
	MoveTabLeft:   {"move-tab-left", "move tab left", "<"},
	MoveTabRight:  {"move-tab-right", "move tab right", ">"},
	CloseTab:      {"close-tab", "close tab", "&"},

	SplitRight:   {"split-right", "split right", "% |"},
	SplitDown:    {"split-down", "split down", `" -`},
	ClosePane:    {"close-pane", "close pane", "x"},
	Zoom:         {"zoom", "zoom pane", "z"},
	FocusLeft:    {"focus-left", "go to the pane left", "left"},
	FocusRight:   {"focus-right", "go to the pane right", "right"},
	FocusUp:      {"focus-up", "go to the pane above", "up"},
	FocusDown:    {"focus-down", "go to the pane below", "down"},
	NextPane:     {"next-pane", "next pane", "o"},
	LastPane:     {"last-pane", "last used pane", ";"},
	ResizeLeft:   {"resize-left", "move border left", "H ctrl+left alt+left"},
	ResizeRight:  {"resize-right", "move border right", "L ctrl+right alt+right"},
	ResizeUp:     {"resize-up", "move border up", "K ctrl+up alt+up"},
	ResizeDown:   {"resize-down", "move border down", "J ctrl+down alt+down"},
	SwapPrevious: {"swap-previous", "swap with previous pane", "{"},
	SwapNext:     {"swap-next", "swap with next pane", "}"},
	EvenOut:      {"even-out", "even out panes", "= E"},
	BreakOut:     {"break-out", "pane to a new tab", "!"},

	CopyMode:       {"copy-mode", "copy mode", "["},
	ScrollUp:       {"scroll-up", "scroll up a page", "pgup"},
	Search:         {"search", "search scrollback", "/"},
	Paste:          {"paste", "paste last copy", "]"},
	CopyOutput:     {"copy-output", "copy last output", "y"},
	EditScrollback: {"edit-scrollback", "edit scrollback", "e"},

	Switcher:      {"switcher", "switch terminal", "s w"},
	OpenDirectory: {"open-directory", "open a directory", "O"},
	Runs:          {"runs", "runs and jobs", "r"},
	Palette:       {"palette", "command palette", ":"},
	Detach:        {"detach", "detach", "d"},
	Messages:      {"messages", "recent messages", "~"},
	Redraw:        {"redraw", "redraw the screen", "ctrl+l"},
	SendPrefix:    {"send-prefix", "send the prefix", ""},
	Suspend:       {"suspend", "suspend this client", "ctrl+z"},
	Help:          {"help", "all keys", "?"},
}

// Actions returns every action, in the order in which help lists them.
func Actions() []Action {
	all := make([]Action, 0, actionEnd)
	for action := NewTab; action < actionEnd; action++ {
		all = append(all, action)
	}
	return all
}

// String returns the action's name in the config, such as "split-right".
func (a Action) String() string {
	if a >= actionEnd {
		return ""
	}
	return actions[a].name
}

// Help says in a few words what the action does.
func (a Action) Help() string {
	if a >= actionEnd {
		return ""
	}
	return actions[a].help
}

// Repeats reports whether, just after the action, its key works again without the prefix.
func (a Action) Repeats() bool {
	return a >= ResizeLeft && a <= ResizeDown || a == MoveTabLeft || a == MoveTabRight
}

func (a Action) section() string {
	switch {
	case a < SplitRight:
		return "Tabs"
	case a < CopyMode:
		return "Panes"
	case a < Switcher:
		return "Scrollback"
	}
	return "General"
}
