// Package prompt owns what berth knows of a shell's prompt: whether the shell is there, what a
// person has typed at it, and so whether berth may press a key.
package prompt

import (
	"bytes"
	"time"

	"berth/internal/shell"
	"berth/terminals/internal/locked"
)

// Position is where a shell is. The values are stored for an upgrade.
type Position uint8

// The positions.
const (
	Booting   Position = iota
	AtPrompt           // it may have a half-typed line
	Returning          // a run has the shell, or a command has ended and the prompt has yet to show
	InUse              // it has a line, or part of one, that is not berth's
)

// Input is what other than berth's own keys has reached the tty since the last run began.
type Input uint8

// The kinds of input.
const (
	Untouched Input = iota
	Touched         // anything may have, and may be unread
	Edited          // keys have, since the last line was accepted
)

// nextKey is what the keys so far make of the next one.
type nextKey uint8

const (
	ordinary nextKey = iota
	quoted
	pasted
)

// State is a prompt at one moment.
type State struct {
	// Kind comes from the shell's first mark.
	Kind     shell.Kind
	Position Position
	Since    time.Time
	// DrawnBy is when berth stops waiting for a prompt whose mark came early, or zero.
	DrawnBy time.Time
	// Epoch counts keys and marks, so that a verdict reached without the lock can be checked.
	// Turns counts the moves into and out of InUse.
	Epoch, Turns uint64
	// Program is what was last seen running since the shell came into use.
	Program string

	TypedAt time.Time
	Input   Input
	next    nextKey

	// PressedAt is when berth pressed its key, until the shell answers.
	PressedAt time.Time
	// Unanswered counts presses that got no answer, and Runs those that the shell took.
	Unanswered, Runs int
	// PutBack are the keys that bring back a half-typed line which was set aside for a run.
	PutBack string
	// MergeAt is when fish can be asked to read its history again, or zero.
	MergeAt time.Time

	// Residents are the processes that the start-up files left; Stopped, those last seen stopped.
	Residents, Stopped []int
}

// Prompt holds a State. It is safe for concurrent use.
type Prompt struct{ locked.Value[State] }

func (p *Prompt) State() State { return p.Get() }

// ChangeIf makes a change only if no key or mark has come since the verdict, and reports whether it did.
func (p *Prompt) ChangeIf(v Verdict, change func(*State)) bool {
	return p.Change(func(s *State) {
		if s.Epoch == v.epoch {
			change(s)
		}
	}).Epoch == v.epoch
}

func (s *State) Enter(position Position) {
	if (position == InUse) != (s.Position == InUse) {
		s.Program, s.Turns = "", s.Turns+1
	}
	s.Position, s.Since, s.DrawnBy = position, time.Now(), time.Time{}
	s.Epoch++
}

func (s *State) Touch() { s.Input = max(s.Input, Touched) }

// Answered notes that the shell has dealt with berth's key.
func (s *State) Answered() { s.PressedAt, s.Unanswered = time.Time{}, 0 }

// Follow takes in a mark that the shell sent between runs.
func (s *State) Follow(mark shell.Mark) {
	switch mark.Kind {
	case shell.Hello:
		s.Kind = mark.Shell
	case shell.KeyPressed:
		s.Answered()
		if s.PutBack = ""; mark.Aside {
			s.PutBack = shell.Key
		}
	case shell.Done:
		if s.Position == InUse {
			s.Enter(Returning)
		}
	case shell.Prompt:
		if s.Position >= Returning && !s.TypedAt.After(s.Since) {
			s.Input = min(s.Input, Touched)
		}
		s.Enter(AtPrompt)
		if mark.Early && !s.Kind.LacksEditor() {
			s.DrawnBy = s.Since.Add(patience)
		}
		if s.Unanswered = 0; s.next == quoted {
			s.next = ordinary
		}
	case shell.Exec, shell.More:
		s.Enter(InUse)
	default:
	}
}

const ctrlO, ctrlQ, ctrlV = "\x0f", 0x11, 0x16

// Typed works out what keys mean for a shell that may be at its prompt.
func (s *State) Typed(keys []byte, duringRun bool) {
	s.Epoch++
	s.TypedAt, s.Input, s.Unanswered = time.Now(), Edited, 0
	last := keys[len(keys)-1]
	quotes := (last == ctrlV || last == ctrlQ) && s.next != quoted
	if s.entersLine(keys) && !duringRun && s.Position == AtPrompt {
		s.Position, s.Turns = InUse, s.Turns+1
	}
	if quotes && s.next == ordinary {
		s.next = quoted
	}
}

// entersLine reports whether keys may make a shell accept its line. Newlines in a paste do not.
func (s *State) entersLine(keys []byte) (enters bool) {
	for len(keys) > 0 {
		edge, then := "\x1b[200~", pasted
		if s.next == pasted {
			edge, then = "\x1b[201~", ordinary
		} else {
			s.next = ordinary
		}
		before, rest, found := bytes.Cut(keys, []byte(edge))
		enters = enters || s.next != pasted && (bytes.ContainsAny(before, "\r\n"+ctrlO) || bytes.Contains(before, []byte("\x1b[13u")))
		if keys = rest; found {
			s.next = then
		}
	}
	return enters
}
