package command

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"berth/keymap"
	"berth/terminals"
)

// farPatience is how long a key waits for a machine whose connection may be dead.
const farPatience = time.Second

func closeActions() []Action {
	return []Action{{ID: keymap.CloseTab, Run: closeTab}, {ID: keymap.ClosePane, Run: closePane}}
}

func closeTab(c *Call) error {
	var all []*terminals.Terminal
	for _, p := range c.Tab.Panes {
		all = append(all, p.Terminal)
	}
	if _, noSecondTab := c.Workspace.TabAt(c.id(), 1); noSecondTab != nil { // one of these would keep the tab open
		for _, p := range c.Tab.HiddenFloats {
			all = append(all, p.Terminal)
		}
	}
	c.close(c.Tab.Title, "", all...)
	return nil
}

func closePane(c *Call) error {
	title := c.Tab.Title
	if len(c.Tab.Panes) > 1 {
		title = "this pane"
	}
	c.close(title, "", c.Pane.Terminal)
	return nil
}

// close ends terminals. A program waits until their processes are gone. A person does not, and is
// asked first if anything runs in them, or if there is a warning.
func (c *Call) close(title, warning string, closing ...*terminals.Terminal) {
	if c.Screen == nil {
		c.Manager.Close(closing...)
		return
	}
	end := func() { go c.Manager.Close(closing...) }
	if reason := cmp.Or(reasonToAsk(closing), warning); reason != "" {
		c.Screen.Confirm("Close "+title+"?", reason, end)
	} else {
		end()
	}
}

func reasonToAsk(closing []*terminals.Terminal) string {
	answer := make(chan []string, 1)
	go func() { answer <- programsIn(closing) }()
	var silence <-chan time.Time
	if slices.ContainsFunc(closing, func(t *terminals.Terminal) bool { return t.Spec().Env.Far != nil }) {
		silence = time.After(farPatience)
	}
	select {
	case <-silence:
		return "It does not say whether anything is running."
	case programs := <-answer:
		switch last := len(programs) - 1; last {
		case -1:
			return ""
		case 0:
			return programs[0] + " is still running."
		default:
			return strings.Join(programs[:last], ", ") + " and " + programs[last] + " are still running."
		}
	}
}

func programsIn(all []*terminals.Terminal) (programs []string) {
	for _, t := range all {
		switch program, ok := t.Running(); {
		case program.IsShell:
			programs = append(programs, "a shell command")
		case ok:
			programs = append(programs, cmp.Or(program.Name, "a program"))
		}
	}
	return programs
}
