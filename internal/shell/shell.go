// Package shell owns berth's integration with bash, zsh, fish and POSIX sh: the files that a shell
// loads after the user's own, the file that carries a run, and the marks that a shell sends back.
//
// A run starts like this. berth writes the run's file and presses Key. The shell puts a half-typed
// line aside and accepts one fixed line, which sources the file. The file claims the run by creating
// its status file, so that berth can withdraw it up to that moment and it starts at most once. It
// then enters the directory, activates the environment, and prints marks around the command.
// The command is never typed: typing loses half-typed lines, runs other commands in vi mode, and
// is cut at 4,096 bytes by a tty in canonical mode.
package shell

import (
	"path/filepath"
	"strings"
)

// Kind says how berth talks to a shell.
type Kind string

// The kinds. A shell names its own in its Hello mark, since a start-up file may exec another shell.
const (
	// Other is a shell that berth has no integration for.
	Other Kind = ""
	Bash  Kind = "bash"
	Zsh   Kind = "zsh"
	Fish  Kind = "fish"
	// Posix has no key bindings, so berth types the fixed line.
	Posix Kind = "sh"
	// PlainZsh is zsh without its line editor, and so without key bindings.
	PlainZsh Kind = "plain-zsh"
	// Readline is Posix with emacs keys: bash before 4.4, or bash as sh.
	Readline Kind = "readline"
)

// KindOf tells a shell by its program's name.
func KindOf(path string) Kind {
	name, _, _ := strings.Cut(filepath.Base(path), "-") // bash-5.2
	switch name {
	case "bash":
		return Bash
	case "zsh":
		return Zsh
	case "fish":
		return Fish
	case "sh", "dash", "ash":
		return Posix
	}
	return Other
}

// BindsKey reports whether the shell answers Key.
func (k Kind) BindsKey() bool { return k == Bash || k == Zsh || k == Fish }

// Language returns the kind whose scripts the shell reads.
func (k Kind) Language() Kind {
	if k == PlainZsh {
		return Zsh
	}
	return k
}

// LacksEditor reports whether the shell, as far as berth knows, leaves the editing of a line to the tty.
func (k Kind) LacksEditor() bool { return k == Posix || k == PlainZsh }

// Key is Ctrl-^. It is a single byte that prints nothing, so a line editor that is in the middle of
// another key (after Esc or Ctrl-X) swallows it whole, and the person's line stays as it was.
const Key = "\x1e"

// FixedLine is what the shell executes to start a run. The tab shows the command in its place.
func (k Kind) FixedLine() string {
	if k == Fish {
		return " builtin source $" + RunVariable
	}
	return ` \. "$` + RunVariable + `"`
}

// FixedLinePrefix comes before the fixed line in a shell where the user has a function called ".".
const FixedLinePrefix = ` \builtin`

// RunVariable holds the path of the run's file.
const RunVariable = "__berth_run"

// The files in a terminal's private folder that change while it lives.
const (
	// RunFile exists while a run waits for the shell to take it.
	RunFile = "run"
	// SyncFile is sourced, silently, when Key is pressed.
	SyncFile = "sync"
)
