package terminals

import (
	"context"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"berth/internal/vt"
	"berth/terminals/internal/locked"
)

func (f *fixture) hasState(t *Terminal, state vt.State) (status Status) {
	f.t.Helper()
	f.eventually("the status is "+state.String(), func() bool {
		status = t.Info().Status
		return status.State == state
	})
	return status
}

// script writes a program for sh, and returns the line that runs it.
func (f *fixture) script(text string) string {
	path := filepath.Join(f.home, "program")
	f.write(path, "#!/bin/sh\nsay() { printf '\\033]7501;%s\\007' \"$1\"; }\n"+text+"\n")
	return path + "\r"
}

func (f *fixture) states() func() []string {
	var states locked.Value[[]string]
	f.t.Cleanup(f.Observe(func(e Event) {
		if e.Kind == StatusChanged {
			states.Change(func(all *[]string) { *all = append(*all, e.Status.State.String()) })
		}
	}))
	return states.Get
}

func TestAReportLastsUntilThePromptOrALook(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		terminal := f.open()
		require.Zero(t, terminal.Status())
		terminal.Input([]byte(f.script("say state=blocked:kind=auth:msg=S2V5Pw==; read a; say state=working; read a")))
		blocked := f.hasState(terminal, vt.Blocked)
		require.Equal(t, vt.Status{State: vt.Blocked, Kind: vt.Auth, Message: "Key?"}, blocked.Status)
		require.False(t, blocked.EndsWhenSeen())
		terminal.Input([]byte("\r"))
		require.True(t, f.hasState(terminal, vt.Working).Since.After(blocked.Since))
		terminal.Input([]byte("\r"))
		f.hasState(terminal, vt.NoState)

		f.leftAlone(terminal)
		terminal.Input([]byte(f.script("say state=done")))
		done := f.hasState(terminal, vt.Done)
		f.leftAlone(terminal)
		require.Equal(t, done, terminal.Status())
		terminal.Seen(done)
		f.hasState(terminal, vt.NoState)
	})
}

func TestARunHasAStatus(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		terminal, states := f.open(), f.states()
		ticket := f.submit(Request{Argv: []string{"sh", "-c", "printf 'Name? '; read a; exit 3"}})
		require.Equal(t, vt.Question, f.hasState(terminal, vt.Blocked).Kind)
		require.NoError(t, terminal.Send([]byte("\r")))
		f.await(ticket)
		require.Equal(t, vt.Failed, terminal.Status().State)
		require.Contains(t, terminal.Status().Message, "exit 3: printf 'Name? '")
		f.run("true")
		want := []string{"working", "blocked", "working", "error", "", "working", "done"}
		f.eventually("each change is announced", func() bool { return slices.Equal(want, states()) })

		f.run("printf", `\033]7501;state=error:msg=Tm8=\007`)
		require.Equal(t, vt.Status{State: vt.Failed, Message: "No"}, terminal.Status().Status)
		f.run("sh", "-c", `printf '\033]7501;state=done\007'; exit 1`)
		require.Equal(t, vt.Failed, terminal.Status().State)
	}, "bash", "dash")
}

func TestABellAsksWhileItsProgramLives(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		terminal := f.open()
		terminal.Input([]byte(f.script(`printf '\033]777;notify;Agent;Ready\007\007'; read a`)))
		rang := f.hasState(terminal, vt.Blocked)
		require.Equal(t, "Agent: Ready", rang.Message)
		require.Less(t, rang.Urgency(), Status{Status: rang.Status, Source: FromProgram}.Urgency())
		terminal.Input([]byte("\r"))
		terminal.Seen(f.hasState(terminal, vt.Done))
		f.hasState(terminal, vt.NoState)
	})
}

func TestAWaiterMissesNoState(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		terminal, found := f.open(), make(chan Status)
		go func() {
			status, _ := terminal.WaitStatus(f.context(), vt.Blocked)
			found <- status
		}()
		f.eventually("it waits", func() bool { return len(terminal.statuses.Get().waiters) == 1 })
		require.NoError(t, terminal.Send([]byte(f.script(`printf '\033]7501;state=%s\007' blocked done; read a; read a`))))
		require.Equal(t, vt.Blocked, (<-found).State)

		// A person sees the result before the sender has begun to wait for it.
		done := f.hasState(terminal, vt.Done)
		terminal.Seen(done)
		f.hasState(terminal, vt.NoState)
		status, err := terminal.WaitStatus(f.context(), vt.Done)
		require.NoError(t, err)
		require.Equal(t, done, status)

		over, cancel := context.WithCancel(t.Context())
		cancel()
		_, err = terminal.WaitStatus(over, vt.Done)
		require.ErrorIs(t, err, context.Canceled, "it is given once")
		terminal.SetStatus(vt.Status{State: vt.Done})
		require.NoError(t, terminal.Send([]byte("\r")))
		_, err = terminal.WaitStatus(over, vt.Done)
		require.ErrorIs(t, err, context.Canceled, "a send begins the next turn")
	}, "bash")
}

func TestInfoFollowsTheForegroundAndTheDirectory(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		terminal := f.open()
		is := func(program, dir string) {
			t.Helper()
			f.eventually(program+" is in "+dir, func() bool {
				info := terminal.Info()
				return info.Foreground == program && info.CurrentDir == dir
			})
		}
		sub := filepath.Join(f.spec.Dir, "sub")
		is(f.shell, f.spec.Dir)
		terminal.Input([]byte("cd sub\r"))
		is(f.shell, sub)
		f.leftAlone(terminal)
		terminal.Input([]byte("true | cat - /dev/tty\r"))
		is("cat", sub)
		terminal.Input([]byte("\x03"))
		is(f.shell, sub)
		f.leftAlone(terminal)
		f.hanging(Request{})
		is("sleep", f.spec.Dir)
	})
}
