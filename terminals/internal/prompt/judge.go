package prompt

import (
	"slices"
	"time"

	"berth/internal/machine"
	"berth/internal/proc"
	"berth/terminals/internal/process"
)

const (
	// TypingPause is how long a person must have stopped typing before berth presses a key.
	TypingPause = 150 * time.Millisecond
	// LookAgain spaces the looks at a shell that is held in a way that ends without a mark.
	LookAgain = 100 * time.Millisecond
	// pause gives a shell time to pick up what was typed ahead.
	pause = 30 * time.Millisecond
	// patience is how long a prompt may take, after which the hooks are taken to be gone.
	patience = 10 * time.Second
	// maxUnanswered allows one press to be swallowed by half of another key.
	maxUnanswered = 2
)

// Availability is who has a shell.
type Availability uint8

// The answers.
const (
	Soon Availability = iota // it is about to be free
	Free
	Held // it is someone else's
)

// Verdict says whether berth may press a key now.
type Verdict struct {
	Shell Availability
	// Retry is when to ask again, or zero if a mark or a key will tell.
	Retry time.Time
	// Canonical says that the tty edits the line itself. It is known only if the prompt was touched.
	Canonical bool
	epoch     uint64
}

// Judge decides whether the shell is at its prompt. No single test is enough: a key binding's
// program leaves no mark and shares the shell's process group, and keys typed ahead are read late.
func (p *Prompt) Judge(sh process.Shell, unwritten func() int, now time.Time) Verdict {
	s := p.State()
	switch {
	case !sh.Reached(), s.Position == Booting:
		return Verdict{}
	case s.Position == Returning && now.Sub(s.Since) < patience:
		return Verdict{Retry: s.Since.Add(patience)}
	case s.Position != AtPrompt, s.next == quoted, s.Unanswered >= maxUnanswered:
		return Verdict{Shell: Held}
	case now.Before(s.DrawnBy) && drawing(sh):
		return Verdict{Retry: now.Add(min(time.Millisecond+now.Sub(s.Since)/4, LookAgain))}
	case s.Input == Untouched && sh.Job() == 0:
		return Verdict{Shell: Free, epoch: s.Epoch}
	case now.Sub(s.TypedAt) < TypingPause:
		return Verdict{Retry: s.TypedAt.Add(TypingPause)}
	case now.Sub(s.Since) < pause:
		return Verdict{Retry: s.Since.Add(pause)}
	}
	v := Verdict{Shell: Free, Retry: now.Add(LookAgain), epoch: s.Epoch}
	// A look is not atomic, so a shell that was starting a program during the first shows it in the second.
	for range 2 {
		look, err := sh.Inspect()
		switch busy := !Asleep(look, sh.OwnPID()) || unwritten() > 0; {
		case err != nil, s.heldIn(look, sh.OwnPID()), busy && min(now.Sub(s.TypedAt), now.Sub(s.Since)) > patience:
			return Verdict{Shell: Held, Retry: v.Retry}
		case busy:
			return Verdict{Retry: v.Retry}
		}
		v.Canonical = look.Canonical
		p.NoteStopped(look)
	}
	return v
}

// drawing reports whether the shell's line editor has yet to take the tty, which would echo a key.
func drawing(sh process.Shell) bool {
	look, err := sh.Inspect()
	return err == nil && look.Canonical
}

// heldIn reports whether something other than the shell's own line editor has the tty.
func (s *State) heldIn(look machine.Look, pid int) bool {
	switch {
	case look.Foreground != pid, look.Paused, s.Kind.BindsKey() && look.Canonical:
		return true
	case s.Kind.LacksEditor() && look.Canonical && !look.Echo:
		return true
	case s.Kind.LacksEditor() && !look.Canonical && s.Input == Edited:
		return true // an unknown line editor, whose half-typed line berth cannot put aside
	}
	return slices.ContainsFunc(look.Processes, func(other machine.Process) bool {
		return other.Group == pid && other.PID != pid && !slices.Contains(s.Residents, other.PID)
	})
}

// Asleep reports whether the shell has read all its input and waits for more.
func Asleep(look machine.Look, pid int) bool {
	return look.Unread == 0 && slices.ContainsFunc(look.Processes, func(p machine.Process) bool {
		return p.PID == pid && p.State == proc.Sleeping
	})
}

// NoteStopped remembers which processes are stopped, and reports whether one of them was not before.
func (p *Prompt) NoteStopped(look machine.Look) bool {
	var stopped []int
	for _, process := range look.Processes {
		if process.State == proc.Stopped {
			stopped = append(stopped, process.PID)
		}
	}
	before := p.Change(func(s *State) { s.Stopped = stopped }).Stopped
	return slices.ContainsFunc(stopped, func(pid int) bool { return !slices.Contains(before, pid) })
}
