package command

import (
	"fmt"
	"strings"

	"berth/internal/copymode"
	"berth/internal/fault"
	"berth/internal/input"
	"berth/internal/vt"
	"berth/internal/workspace"
	"berth/keymap"
	"berth/terminals"
)

var copyActionArg = declare(Param{Name: "action", Form: Positional, Value: CopyActionValue, Help: "what to do there, such as top or quit"}, parseCopyAction)

func parseCopyAction(text string) (keymap.CopyAction, error) {
	for _, action := range keymap.CopyActions() {
		if action.String() == text {
			return action, nil
		}
	}
	return 0, fmt.Errorf("%q is not an action of copy mode", text)
}

func scrollbackActions() []Action {
	return []Action{
		{
			ID: keymap.CopyMode, NeedsClient: true, Params: []Param{copyActionArg.Param},
			Run: func(c *Call) error { return inCopyMode(copyActionArg.in(c))(c) },
		},
		{ID: keymap.ScrollUp, NeedsClient: true, Run: inCopyMode(keymap.CopyPageUp)},
		{ID: keymap.Search, NeedsClient: true, Run: inCopyMode(keymap.CopySearchBackward)},
		{ID: keymap.Paste, Run: paste},
		{ID: keymap.CopyOutput, Run: copyOutput},
		{Name: "copy-by-label", Help: "copy by label", Section: Scrollback, Keys: "F", NeedsClient: true, Run: inCopyMode(keymap.CopyLabel)},
		{
			Name: "copies", Help: "earlier copies", Section: Scrollback, Keys: "#", Tmux: []string{"choose-buffer", "list-buffers"},
			NeedsClient: true, Run: openCopies,
		},
	}
}

// ScrollbackOf returns a terminal's screen and history as they are now.
func ScrollbackOf(t *terminals.Terminal) (frozen *vt.Text) {
	t.View(func(screen vt.Emulator) { frozen = screen.Freeze(true) })
	return frozen
}

func inCopyMode(first keymap.CopyAction) func(*Call) error {
	return func(c *Call) error {
		c.Screen.CopyMode(c.Pane, first)
		return nil
	}
}

func errNothingCopied() error {
	return workspace.Refusal{Cause: fault.New(fault.Unsupported, "nothing has been copied")}
}

func openCopies(c *Call) error {
	if c.Workspace.Buffer() == "" {
		return errNothingCopied()
	}
	c.Screen.OpenCopies()
	return nil
}

func paste(c *Call) error {
	buffer := c.Workspace.Buffer()
	if buffer == "" {
		return errNothingCopied()
	}
	// A terminal pastes line ends as Enter. An escape could end a bracketed paste early.
	buffer = strings.NewReplacer("\r\n", "\r", "\n", "\r", "\x1b", "").Replace(buffer)
	return c.input(input.Paste{Text: buffer, First: true, Last: true})
}

// copyOutput leaves a person's clipboard alone when a program asks.
func copyOutput(c *Call) error {
	switch output, found := copymode.LastOutput(ScrollbackOf(c.Pane.Terminal)); {
	case !found:
		return workspace.Refusal{Cause: fault.New(fault.Unsupported, "no command has run here")}
	case output == "":
		return workspace.Refusal{Cause: fault.New(fault.Unsupported, "the last command printed nothing")}
	case c.Screen != nil:
		c.Screen.Copy(output)
	default:
		c.Workspace.SetBuffer(output)
	}
	return nil
}
