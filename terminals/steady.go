package terminals

import (
	"time"
)

// A command's output is steady once it has come in steadyAfter different seconds, until the command
// ends or is quiet for steadyUntil. That is longer than the usual time between two health checks.
const (
	steadyAfter = 5
	steadyUntil = 45 * time.Second
)

// A pace follows how regularly one command prints.
type pace struct {
	command commandID
	// seconds counts those that had output, and last is when the latest of them began.
	seconds int
	last    time.Time
}

// count notes output, and reports whether that has made it steady.
func (p *pace) count(now time.Time, command commandID) (becameSteady bool) {
	if !p.goesOn(now, command) {
		*p = pace{command: command}
	} else if now.Sub(p.last) < time.Second {
		return false
	}
	p.seconds, p.last = p.seconds+1, now
	return p.seconds == steadyAfter
}

func (p *pace) goesOn(now time.Time, command commandID) bool {
	return p.command == command && now.Sub(p.last) < steadyUntil
}

// notePace follows a command's output.
func (t *Terminal) notePace() {
	command, steady := t.commandID(), false
	if t.usage.Change(func(u *usage) { steady = u.pace.count(time.Now(), command) }); steady {
		t.emit(Event{Kind: Changed})
		t.awaitQuiet()
	}
}

// awaitQuiet tells when steady output has stopped.
func (t *Terminal) awaitQuiet() {
	if !t.printsSteadily() {
		t.emit(Event{Kind: Changed})
	} else if t.ctx.Err() == nil {
		t.after(time.Until(t.usage.Get().pace.last.Add(steadyUntil)), t.awaitQuiet)
	}
}

func (t *Terminal) printsSteadily() bool {
	p := t.usage.Get().pace
	return p.seconds >= steadyAfter && t.occupied() && p.goesOn(time.Now(), t.commandID())
}
