// Package terminals owns the shells: each Terminal is one shell, or one program, on a pty with its screen and its
// queue of runs, and the Manager says which terminal serves a key. It knows no UI and no socket.
//
// Each terminal has two goroutines:
//
//	callers --Submit--> queue --> driver --run's file, key, signals--> shell
//	clients --Input------------------------------------------------> shell
//	callers <--Stream-- Run <-- reader <--output and marks---------- shell
//	clients <--Watch--- screen <-'
//
// The driver (driver.go) decides what happens next. The reader (reader.go) feeds the screen, and
// moves a run along as the shell's marks arrive (marks.go). Each part of a Terminal has its own lock;
// docs/architecture.md gives their order.
//
// A terminal's way is open.go, launch.go, exit.go and close.go; a run's is submit.go, press.go and
// attempt.go. What a later server needs is written by save.go and handover.go, and read by recover.go.
package terminals

import (
	"strconv"
	"strings"
	"time"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/vt"
)

// ID names a terminal, as t1, t2 and so on. Ids are never reused.
type ID uint64

func (id ID) String() string { return "t" + strconv.FormatUint(uint64(id), 10) }

// ParseID reads a terminal's id.
func ParseID(text string) (ID, error) {
	n, ok := parseNumber(text, "t")
	if !ok {
		return 0, noTerminal(plain.Printable(text))
	}
	return ID(n), nil
}

// RunID names a run, as r1, r2 and so on. Ids are never reused.
type RunID uint64

func (id RunID) String() string { return "r" + strconv.FormatUint(uint64(id), 10) }

// ParseRunID reads a run's id.
func ParseRunID(text string) (RunID, error) {
	n, ok := parseNumber(text, "r")
	if !ok {
		return 0, noRun(plain.Printable(text))
	}
	return RunID(n), nil
}

func parseNumber(text, prefix string) (uint64, bool) {
	digits, ok := strings.CutPrefix(text, prefix)
	n, err := strconv.ParseUint(digits, 10, 64)
	return n, ok && err == nil && n > 0
}

func noTerminal(name string) error {
	return fault.New(fault.NoTerminal, "there is no terminal %s", name).WithHint("Run 'berth ls' to see the open ones.")
}

func noRun(name string) error {
	return fault.New(fault.NoRun, "there is no run %s", name).WithHint("Run 'berth runs' to see the recent ones.")
}

// Key is what a terminal belongs to, each part in canonical form. Name is empty except for a
// dedicated terminal.
type Key struct{ Env, Dir, Name string }

// Spec describes a terminal to find or create.
type Spec struct {
	Env environ.Env
	// EnvChosen says that the caller named Env. Terminals opened from this one then keep it in any project,
	// and no project's [env] lies on top of it.
	EnvChosen bool
	// Dir is canonical. On another machine it is as written, and empty for the home folder.
	Dir  string
	Name string
	// Vars are the caller's variables, which a new shell starts from.
	Vars []string
	// Size applies while no client shows the terminal. The zero value leaves it to berth.
	Size vt.Size
	// ByPerson exempts the terminal from the idle sweep.
	ByPerson bool
	Place    Place
	// Keep exempts it too, though it stays a program's.
	Keep bool
	// Command is a program for the terminal to hold in place of a shell. Only Spawn heeds it.
	Command []string
	// ExtraVars are NAME=value entries that are set last, over berth's own and the environment's.
	ExtraVars []string
	Stay      Stay
}

func (s Spec) key() Key { return Key{Env: s.Env.ID, Dir: s.Dir, Name: s.Name} }

// Place is where a new terminal asks to be shown. The zero value is a tab of its own, in the
// session of its directory's project.
type Place struct {
	// Beside is the terminal to split, or 0 for the one used last. Without a Split, a new tab joins its session.
	Beside ID
	Split  Split
	// Session names the session for a new tab, which is made if there is none.
	Session string
	// Project is the root of the project whose session that is otherwise, if not the directory's own.
	Project string
}

// Split is the side on which a new pane appears.
type Split uint8

// The sides.
const (
	NoSplit Split = iota
	SplitRight
	SplitDown
)

// Settings are the user's choices, which may change while the manager runs.
type Settings struct {
	// Shell overrides the caller's $SHELL.
	Shell      string
	LoginShell bool
	// History adds each run's command to its shell's history.
	History bool
	// SaveContents allows screens and output onto the disk.
	SaveContents                bool
	Activation                  environ.Mode
	Emulator                    vt.Kind
	Scrollback, ScrollbackBytes int
	// NoPictures has pictures swallowed, and programs told that there are none.
	NoPictures bool
	// StartTimeout is how long a request waits for a shell's first prompt, and IdleTimeout how long
	// a program's terminal may go unused. Zero means for ever.
	StartTimeout, IdleTimeout time.Duration
}

// The limits are far above real use, and below those of the kernel (4,096 ptys by default on Linux).
const (
	maxTerminals  = 2000
	maxQueuedRuns = 10000
)

var defaultSize = vt.Size{Cols: 120, Rows: 40}

func errStopping() *fault.Error { return fault.New(fault.Stopping, "the server is stopping") }
