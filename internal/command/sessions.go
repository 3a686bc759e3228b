package command

import (
	"math"

	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/workspace"
	"berth/terminals"
)

var (
	sessionNameArg = declare(Param{Name: "session", Form: Positional, Value: "NAME", Help: "the session's name"}, ParseSessionName)
	toSessionArg   = declare(Param{Name: "to", Value: TargetValue, Help: "the session that it goes to, or a tab whose place it takes"}, parseText)
	toNewArg       = declare(Param{Name: "new", Form: Switch, Help: "make the session if there is none of that name"}, parseSwitch)
)

func sessionActions() []Action {
	return []Action{
		{
			Name: "new-session", Help: "new session", Section: Sessions, Keys: "C", Tmux: []string{"new-session", "new"},
			Params: append([]Param{sessionNameArg.Param}, newTabParams()...), WorksWithoutTabs: true, Run: newSession,
		},
		{Name: "next-session", Help: "next session", Section: Sessions, Keys: ")", Tmux: []string{"switch-client -n"}, Run: stepSession(1)},
		{Name: "previous-session", Help: "previous session", Section: Sessions, Keys: "(", Tmux: []string{"switch-client -p"}, Run: stepSession(-1)},
		{
			Name: "last-session", Help: "last used session", Section: Sessions, Keys: "tab", Tmux: []string{"switch-client -l"},
			Run: func(c *Call) error { return c.goTo(c.Workspace.LastSession(c.id(), c.Client)) },
		},
		{
			Name: "rename-session", Help: "rename session", Section: Sessions, Keys: "$", Tmux: []string{"rename-session"},
			Params: []Param{sessionNameArg.Param}, Run: renameSession,
		},
		{
			Name: "move-tab", Help: "move tab to a session", Section: Sessions, Keys: ".", Tmux: []string{"move-window"},
			Params: []Param{toSessionArg.Param, toNewArg.Param}, Run: moveTab,
		},
		{Name: "close-session", Help: "close session", Section: Sessions, Tmux: []string{"kill-session"}, Run: closeSession},
	}
}

// ParseSessionName refuses what no session can be called.
func ParseSessionName(text string) (string, error) {
	if _, err := parseText(text); err != nil {
		return "", err
	}
	return parseName(text)
}

func stepSession(step int) func(*Call) error {
	return func(c *Call) error { return c.goTo(c.Workspace.SessionBeside(c.id(), c.Client, step)) }
}

func newSession(c *Call) error {
	return orAsk(c, sessionNameArg, "New session", "", func(name string) error {
		return c.spawn("", workspace.Placement{Beside: c.id(), TabName: nameArg.in(c), NewSession: &workspace.NewSession{Name: name}})
	})
}

func renameSession(c *Call) error {
	return orAsk(c, sessionNameArg, "Rename session", c.Pane.Session.Name, func(name string) error {
		return c.Workspace.RenameSession(c.id(), name)
	})
}

func moveTab(c *Call) error {
	_, given := toSessionArg.given(c)
	return orAsk(c, toSessionArg, "Move tab to a session, or a new one", "", func(word string) error {
		to, found := c.Workspace.SessionNamed(word)
		if !found && (toNewArg.in(c) || !given) {
			if _, err := ParseSessionName(word); err != nil {
				return c.action.usageError("--to: %v", err)
			}
			return c.Workspace.PutTabInNewSession(c.id(), word, c.localDir())
		}
		if !found {
			var err error
			if to, err = c.Workspace.Resolve(word, workspace.Caller{Dir: c.Dir, Home: c.home()}); fault.Is(err, fault.NoTerminal) {
				return fault.New(fault.NoTerminal, "there is no session %s", plain.Printable(word)).WithHint("Add --new to make it.")
			} else if err != nil {
				return err
			}
		}
		there, _, err := c.Workspace.Pane(to.Terminal)
		if err != nil {
			return err
		}
		switch {
		case to.Level == workspace.TabLevel:
			return c.Workspace.PutTab(c.id(), to.Terminal, there.Tab)
		case there.Session.ID == c.Pane.Session.ID:
			return nil
		}
		return c.Workspace.PutTab(c.id(), to.Terminal, math.MaxInt)
	})
}

func closeSession(c *Call) error {
	all := c.Workspace.Terminals(c.Pane.Session.ID)
	var warning string
	if len(all) > 1 {
		warning = "All its terminals end."
	}
	c.close("session "+c.Pane.Session.Name, warning, all...)
	return nil
}

// sessionFocus returns where going to the target leads: for a session, to the tab that the client remembers.
func (c *Call) sessionFocus() (terminals.ID, error) {
	if c.result.Level != workspace.SessionLevel {
		return c.id(), nil
	}
	return c.Workspace.SessionFocus(c.id(), c.Client)
}
