package terminals

import (
	"path/filepath"
	"syscall"
	"testing"

	"berth/terminals/internal/prompt"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCtrlCAfterACommandLeavesFishItsPromptMark(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "fish")
	f.startup(`function slow --on-event fish_prompt
		test -e hold; or return
		echo holding
		while not test -e release; end
	end`)
	terminal := f.open()
	f.expect(f.line("true >hold"), 0, "")
	f.shows(terminal, "holding")
	// Unlike the key, this has reached the shell when it returns.
	require.NoError(t, syscall.Kill(terminal.Info().PID, syscall.SIGINT))
	f.write(filepath.Join(f.spec.Dir, "release"), "")
	assert.EqualValues(t, 1, f.run("true").Terminal, f.screens())
}

func TestCtrlCAfterARunMakesFishRepeatItsPromptMark(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "fish")
	f.configure(func(s *Settings) { s.History = false })
	terminal := f.open()
	f.expect(f.run("true"), 0, "")
	atItsPrompt := func() bool { return terminal.prompt.State().Position == prompt.AtPrompt }
	f.eventually("the prompt is marked", atItsPrompt)
	// As if the tty had dropped the mark.
	terminal.prompt.Change(func(s *prompt.State) { s.Enter(prompt.Returning) })
	terminal.Input([]byte{3})
	f.eventually("the prompt is marked again", atItsPrompt)
}
