package terminals

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/fault"
	"berth/internal/proc"
	"berth/internal/record"
)

func (f *fixture) spawn(change func(*Spec), command ...string) *Terminal {
	f.t.Helper()
	spec := f.spec
	if spec.Command, spec.ByPerson = command, true; change != nil {
		change(&spec)
	}
	term, err := f.Spawn(spec)
	require.NoError(f.t, err)
	return term
}

func (f *fixture) exited(term *Terminal) (code int) {
	f.t.Helper()
	f.eventually("it has exited", func() bool { return term.Info().State == Exited })
	code, known := term.ExitCode()
	require.True(f.t, known)
	return code
}

func TestAProgramsTerminalStaysAsItWasAskedTo(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	for _, c := range []struct {
		stay  Stay
		line  string
		code  int
		stays bool
	}{
		{StayAsUsual, "exit 0", 0, false},
		{StayAsUsual, "exit 3", 3, true},
		{StayAsUsual, "kill -9 $$", 137, true},
		{StayNever, "exit 3", 3, false},
		{StayAlways, "exit 0", 0, true},
	} {
		term := f.spawn(func(s *Spec) { s.Stay = c.stay }, "sh", "-c", "echo last words; "+c.line)
		code, err := f.AwaitExit(f.context(), term.ID())
		require.NoError(t, err)
		assert.Equal(t, c.code, code)
		if !c.stays {
			<-term.Closed()
			continue
		}
		assert.Equal(t, c.code, f.exited(term))
		assert.Regexp(t, `last words\s+berth: sh (exited with code|was ended)`, screenOf(term))
		assert.True(t, fault.Is(term.Send([]byte("x")), fault.Closed))
	}
}

func TestAProgramGetsItsArgumentsAndVariablesAsText(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	term := f.spawn(func(s *Spec) { s.ExtraVars = []string{"TMUX=a b", "TERM=screen"} },
		"sh", "-c", `echo "[$1|$TMUX|$TERM|${PWD##*/}]"; read -r line; exit "$line"`, "sh", "$(x) ';")
	f.shows(term, "[$(x) ';|a b|screen|app]")
	f.eventually("it is busy", func() bool { return term.Info().State == Busy })
	program, running := term.Running()
	assert.True(t, running && program.Name == "sh")
	term.SetStay(StayAlways)
	require.NoError(t, term.Send([]byte("0\r")))
	assert.Zero(t, f.exited(term))
}

func TestRespawnKeepsTheIDAndTheScrollback(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "bash")
	term := f.spawn(nil, "sh", "-c", "echo >>count; echo round $(wc -l <count); exit 1")
	f.exited(term)
	require.NoError(t, term.Respawn(f.context(), Respawn{}))
	f.shows(term, "round 2")
	f.exited(term)
	assert.Contains(t, screenOf(term), "round 1")
	term.ClearHistory()
	assert.Equal(t, "round 2\nberth: sh exited with code 1", screenOf(term), "the first round was in the history alone")

	assert.True(t, fault.Is(term.Respawn(f.context(), Respawn{Command: []string{"no-such"}}), fault.NoProgram))
	assert.Equal(t, 127, f.exited(term))

	require.NoError(t, term.Respawn(f.context(), Respawn{Shell: true, Dir: filepath.Join(f.spec.Dir, "sub")}))
	f.shows(term, "ready>")
	assert.Equal(t, "sub", filepath.Base(term.Cwd()))
	shell := term.Info().PID
	assert.True(t, fault.Is(term.Respawn(f.context(), Respawn{}), fault.Busy))
	require.NoError(t, term.Respawn(f.context(), Respawn{Command: []string{"cat"}, Force: true}))
	assert.False(t, proc.Alive(shell))
	assert.Equal(t, []string{"cat"}, term.Command())
}

func TestRespawningAnOwnerEndsItsRunAndLosesNoOther(t *testing.T) {
	t.Parallel()
	for name, how := range map[string]Respawn{"shell": {Force: true}, "program": {Force: true, Command: []string{"cat"}}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "bash")
			active, term := f.hanging(Request{})
			queued := f.submit(Request{Argv: []string{"true"}})
			require.NoError(t, term.Respawn(f.context(), how))
			f.await(active)
			f.await(queued)
			assert.NotEqual(t, new(0), active.Run.Record().ExitCode)
			assert.Equal(t, record.Done, queued.Run.Record().State)
			assert.Equal(t, name == "shell", ID(queued.Run.Record().Terminal) == term.ID())
		})
	}
}

func TestRespawnsMayRaceWithExitsAndAClose(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	term := f.spawn(func(s *Spec) { s.Stay = StayAlways }, "false")
	var racing sync.WaitGroup
	for i := range 4 {
		racing.Go(func() {
			for round := range 5 {
				err := term.Respawn(f.context(), Respawn{Force: true, Shell: i == 0, Command: [][]string{nil, nil, {"cat"}, {"true"}}[i]})
				assert.True(t, err == nil || fault.Is(err, fault.NoTerminal) || fault.Is(err, fault.Closed), "%v", err)
				if i == 3 && round == 3 {
					term.Close()
				}
			}
		})
	}
	racing.Wait()
	assert.Empty(t, f.List())
}

func TestAKeptTerminalIsNotSwept(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	kept := f.open()
	f.spec.Keep = true
	require.Same(t, kept, f.open())
	f.spec.Keep, f.spec.Name = false, "other"
	other := f.open()
	f.eventually("the other is swept", func() bool { return len(f.CloseIdle(0)) > 0 })
	assert.True(t, other.Swept())
	assert.Equal(t, []*Terminal{kept}, f.List())
}

func TestAQueryThatOutlivesItsShellIsDropped(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	f.spec.Stay = StayAlways
	_, term := f.hanging(Request{})
	a := term.queue.Get().attempt
	require.NoError(t, syscall.Kill(term.Info().PID, syscall.SIGKILL))
	f.exited(term)
	term.step(func() { assert.False(t, term.answer(a)) }) // as the timer of holdReplies does
	assert.Nil(t, term.life.Ending().Cause)
}

func TestRespawnLosesNothingThatAPipedRunHasWritten(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	line := fmt.Sprintf("head -c %d /dev/zero; until [ -e go ]; do sleep 0.01; done; echo tail; exec sleep 600", streamRoom)
	run := f.submit(Request{Argv: []string{"sh", "-c", line}, Format: PipedBytes}).Run
	f.eventually("the command is held back", func() bool { _, behind := run.callerBehind(); return behind })
	f.write(filepath.Join(f.spec.Dir, "go"), "")
	term := run.terminal.Load()
	f.eventually("the tail waits in the pipe", func() bool { return run.pipes.unread(record.Stdout) > 0 })
	require.NoError(t, term.Respawn(f.context(), Respawn{Force: true}))
	<-run.Done()
	assert.EqualValues(t, streamRoom+len("tail\n"), run.Output().Pipes()[record.Stdout].Size())
}

func TestAnUpgradeKeepsTheVariablesForARespawn(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	term := f.spawn(func(s *Spec) { s.ExtraVars = []string{"A=own"} }, "sh", "-c", `echo >>count; echo $(wc -l <count) "[$A $B]"; exit 1`)
	f.exited(term)
	require.NoError(t, term.Respawn(f.context(), Respawn{Vars: append(slices.Clone(f.spec.Vars), "B=callers")}))
	f.shows(term, "2 [own callers]")
	f.exited(term)

	paused, err := f.Pause()
	require.NoError(t, err)
	successor, err := NewManager(f.options)
	require.NoError(t, err)
	defer successor.Shutdown(false)
	_, err = successor.Recover(nil, paused)
	require.NoError(t, err)
	successor.Resume()
	term, err = successor.Get(term.ID())
	require.NoError(t, err)
	require.NoError(t, term.Respawn(f.context(), Respawn{}))
	f.exited(term)
	assert.Contains(t, screenOf(term), "3 [own callers]")
}
