package ui

import (
	"cmp"
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"

	"berth/internal/command"
	"berth/internal/input"
	"berth/internal/workspace"
	"berth/keymap"
	"berth/terminals"
)

// invoke does what a key is bound to, and returns the overlay that it opens, if any.
func (m *Model) invoke(binding keymap.Binding) overlay {
	if binding.Command != "" {
		m.report(m.server().RunLine(binding.Command, m.caller(nil)))
		return nil
	}
	if binding.Shell != "" {
		m.runShell(binding.Shell)
		return nil
	}
	if binding.Steps != nil {
		return m.invokeSteps(*binding.Steps)
	}
	opened, _ := m.invokeAction(binding)
	return opened
}

func (m *Model) invokeAction(binding keymap.Binding) (opened overlay, done bool) {
	screen := &actionScreen{m: m}
	invocation, err := command.Bound(binding)
	if err == nil {
		_, err = m.server().Do(m.ctx, invocation, m.caller(screen))
	}
	m.report(err)
	return screen.opened, err == nil
}

// serve does an action that a script has asked of this client.
func (m *Model) serve(request workspace.Request) {
	screen := &actionScreen{m: m}
	if m.server().Serve(m.ctx, request, m.caller(screen)); screen.opened != nil {
		m.setMode(screen.opened)
	}
}

func (m *Model) server() command.Server {
	return command.Server{Workspace: m.opts.Workspace, Services: m.opts.Services, Manager: m.opts.Manager, Envs: m.opts.Envs, Prefix: m.config.Keymap.Prefix()}
}

func (m *Model) caller(screen command.Screen) command.Caller {
	return command.Caller{
		Dir: m.localDir(), Vars: m.opts.Vars, Terminal: m.view.Focus.Info.ID,
		Client: m.client, Screen: screen, Size: m.paneSize(),
	}
}

// report shows an action's error, if it has one.
func (m *Model) report(err error) {
	if _, refused := errors.AsType[workspace.Refusal](err); refused {
		m.say(err.Error())
	} else if err != nil {
		m.fail(err)
	}
}

// focus goes to a terminal, and reports whether it is open.
func (m *Model) focus(id terminals.ID) bool { return m.opts.Workspace.Focus(m.client, id) == nil }

// selectTab goes to the tab with this index, if there is one.
func (m *Model) selectTab(index int) {
	if id, err := m.opts.Workspace.TabAt(m.view.Focus.Info.ID, index); err == nil {
		m.focus(id)
	}
}

// actionScreen is the client as one action sees it.
type actionScreen struct {
	m *Model
	// opened is the overlay that the action asks for, if any.
	opened overlay
}

func (s *actionScreen) OpenSwitcher() { s.opened = s.m.switcher("") }
func (s *actionScreen) OpenRuns()     { s.opened = s.m.runs() }
func (s *actionScreen) OpenCopies()   { s.opened = s.m.copies() }
func (s *actionScreen) OpenPalette()  { s.opened = s.m.palette() }
func (s *actionScreen) OpenMessages() { s.opened = s.m.messages.history() }

func (s *actionScreen) OpenPaneNumbers() { s.opened = &paneNumbers{m: s.m} }
func (s *actionScreen) Say(text string)  { s.m.say(text) }

func (s *actionScreen) OpenDirectories() {
	s.opened = s.m.switcher(strings.TrimSuffix(s.m.tilde(s.m.localDir()), "/") + "/")
}

func (s *actionScreen) OpenHelp() {
	s.opened = newHelp(s.m.config.Keymap, s.m.config.CopyMap(s.m.opts.Vars), s.m.frozen() != nil)
}

func (s *actionScreen) Ask(question command.Question, accept func(string) error) {
	s.opened = newPrompt(question, func(text string) { s.m.report(accept(text)) })
}

func (s *actionScreen) Confirm(title, reason string, yes func()) {
	s.opened = &confirm{title: title, reason: reason, hints: []keyHelp{{"y", "close"}, {"n", "keep"}}, yes: yes}
}

func (s *actionScreen) CopyMode(p workspace.Pane, first keymap.CopyAction) {
	if frozen := s.m.freeze(p, false); first != 0 {
		s.m.copied(p, frozen.Do(first))
	}
}

func (s *actionScreen) Copy(text string) { s.m.copy(text) }

func (s *actionScreen) Input(p workspace.Pane, event input.Event) {
	switch event := event.(type) {
	case input.Paste:
		s.m.pasteInto(p, event)
	case input.Key:
		s.m.press(p, event)
	}
}

func (s *actionScreen) Redraw() { s.m.opts.Screen.Redraw() }
func (s *actionScreen) Detach() { s.m.later(tea.Quit) }

func (s *actionScreen) Suspend() {
	if s.m.opts.Suspend != nil {
		s.m.opts.Suspend()
	}
}

// localDir is the directory on this machine that the person has in mind.
func (m *Model) localDir() string {
	if t := m.view.Focus.Terminal; t != nil && t.Spec().Env.Far == nil {
		return cmp.Or(t.Cwd(), t.Spec().Dir)
	}
	return m.opts.Dir
}
