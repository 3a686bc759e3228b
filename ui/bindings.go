package ui

import (
	"fmt"
	"time"

	"berth/internal/hooks"
	"berth/internal/input"
	"berth/internal/proto"
	"berth/internal/store"
	"berth/keymap"
)

// takeKey does what a key is bound to, or passes it on if the binding is not for the foreground program.
func (m *Model) takeKey(binding keymap.Binding, k input.Key) overlay {
	var programs []string
	if t := m.view.Focus.Terminal; binding.Conditional() && t != nil && m.frozen() == nil {
		programs = t.Foreground()
	}
	if !binding.Applies(programs) {
		m.press(m.view.Focus, k)
		return nil
	}
	return m.invoke(binding)
}

// invokeSteps does a list of actions, each where the last has left the focus. It stops at one that
// fails or opens an overlay.
func (m *Model) invokeSteps(steps []string) overlay {
	for _, step := range steps {
		if opened, done := m.invokeAction(keymap.Binding{Do: step}); opened != nil || !done {
			return opened
		}
		m.sync()
	}
	return nil
}

// runShell starts a key's line as a hook is, in the focused shell's directory.
func (m *Model) runShell(line string) {
	job := hooks.Job{Line: line, Dir: m.localDir(), Vars: m.opts.Vars}
	job.Event = proto.Event{Kind: hooks.KeyEvent, Time: time.Now(), Cwd: store.Text(job.Dir), Client: uint64(m.client.ID())}
	if at, err := m.opts.Workspace.Locate(m.view.Focus.Info.ID); err == nil {
		job.Event.Session, job.Event.Tab, job.Event.Terminal = at.Session.String(), at.Tab.String(), at.Terminal.String()
	}
	m.inBackground(func() error {
		if err := m.opts.Hooks.Run(job); err != nil {
			return fmt.Errorf("a key's line failed: %w", err)
		}
		return nil
	})
}
