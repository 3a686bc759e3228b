package proto

import (
	"regexp"
	"strings"
	"time"

	"berth/internal/fault"
	"berth/internal/store"
)

// The requests about terminals. A terminal is named by its id as the user wrote it.
var (
	// Open is answered once the key's owner is ready. Its notes are Remarks.
	Open = Op[OpenRequest, OpenReply]{
		Name: "open", Traits: Traits{Starts: true, Repeatable: true},
		key: func(r OpenRequest) Key { return r.Key },
	}
	// List describes every terminal.
	List = Op[None, []Terminal]{Name: "ls", Traits: Traits{Repeatable: true}}
	// SendInput types into a terminal.
	SendInput = Op[SendRequest, None]{Name: "send"}
	// Capture reads a terminal's screen.
	Capture = Op[CaptureRequest, []byte]{Name: "capture", Traits: Traits{Repeatable: true}}
	// Close is answered with the ids of the terminals that it closed, once their processes are gone.
	Close = Op[CloseRequest, []string]{Name: "close"}
	// WaitText is answered with the text that matched.
	WaitText = Op[WaitTextRequest, store.Text]{Name: "wait-text", Traits: Traits{Repeatable: true}}
)

// Key is a terminal's key as the caller wrote it, with what the server needs to resolve it.
type Key struct {
	Env       store.Text   `json:"env,omitzero"`
	Dir       store.Text   `json:"dir,omitzero"`
	Name      store.Text   `json:"name,omitzero"`
	CallerDir store.Text   `json:"caller_dir,omitzero"`
	Vars      []store.Text `json:"vars,omitzero"`
}

// Split says on which side of another terminal a new one appears. The zero value is a new tab.
type Split string

// The sides.
const (
	SplitRight Split = "right"
	SplitDown  Split = "down"
)

// Placement says how a request's terminal is shown.
type Placement struct {
	// Cols and Rows are its size while no client shows it; zero means the default.
	Cols  int   `json:"cols,omitzero"`
	Rows  int   `json:"rows,omitzero"`
	Show  bool  `json:"show,omitzero"`
	Split Split `json:"split,omitzero"`
	// Session names the one that a new tab joins, in place of its project's.
	Session store.Text `json:"session,omitzero"`
}

// Inside says where a caller is, if that is in one of this server's terminals.
type Inside struct {
	Terminal string `json:"terminal,omitzero"`
	Run      string `json:"run,omitzero"`
	// Group is the caller's process group, which tells its run when its variables have been stripped.
	Group int `json:"group,omitzero"`
}

// OpenRequest asks for a key's owner.
type OpenRequest struct {
	Key       Key       `json:"key"`
	Placement Placement `json:"placement,omitzero"`
	Inside    Inside    `json:"inside,omitzero"`
	// New makes a fresh owner even if the key has one.
	New bool `json:"new,omitzero"`
	// Keep exempts the terminal from the idle sweep.
	Keep bool `json:"keep,omitzero"`
}

// OpenReply is the JSON of `berth open`.
type OpenReply struct {
	Terminal
	Created bool `json:"created"`
}

// Remark is something that a person would like to know while they wait.
type Remark struct {
	Text string `json:"remark,omitzero"`
}

// TerminalState is starting, idle, running, busy or exited.
type TerminalState string

// Terminal is an element of the JSON of `berth ls`.
type Terminal struct {
	ID              string        `json:"id"`
	Env             store.Text    `json:"env"`
	Cwd             store.Text    `json:"cwd"`
	Name            store.Text    `json:"name"`
	Owner           bool          `json:"owner"`
	State           TerminalState `json:"state"`
	PID             int           `json:"pid"`
	Title           store.Text    `json:"title"`
	EnvLabel        store.Text    `json:"env_label"`
	Run             string        `json:"run"`
	Queued          int           `json:"queued"`
	WaitingForInput bool          `json:"waiting_for_input"`
	// Session and Tab are ids.
	Session      string     `json:"session"`
	Tab          string     `json:"tab"`
	Program      store.Text `json:"program"`
	ProgramTitle store.Text `json:"program_title"`
	CurrentCwd   store.Text `json:"current_cwd"`
	Status       *Status    `json:"status"`
	// ExitCode is there only in the state exited.
	ExitCode *int `json:"exit_code,omitzero"`
}

// Public returns the value with text that is valid UTF-8, so that its JSON holds plain strings.
func (t Terminal) Public() Terminal {
	makeValid(&t.Env, &t.Cwd, &t.Name, &t.Title, &t.EnvLabel, &t.Program, &t.ProgramTitle, &t.CurrentCwd)
	return t
}

func makeValid(texts ...*store.Text) {
	for _, text := range texts {
		*text = store.Text(strings.ToValidUTF8(string(*text), "\uFFFD"))
	}
}

// SendRequest types Text, then presses Keys, which are written as in the config.
type SendRequest struct {
	Terminal string     `json:"terminal"`
	Text     store.Text `json:"text,omitzero"`
	Keys     []string   `json:"keys,omitzero"`
}

// CaptureRequest asks for a terminal's text.
type CaptureRequest struct {
	Terminal   string `json:"terminal"`
	Scrollback bool   `json:"scrollback,omitzero"`
	ANSI       bool   `json:"ansi,omitzero"`
}

// CloseRequest picks terminals in one of three ways. If one of Terminals does not exist, none is closed.
type CloseRequest struct {
	Terminals []string       `json:"terminals,omitzero"`
	Idle      *time.Duration `json:"idle,omitzero"`
	All       bool           `json:"all,omitzero"`
}

// WaitTextRequest waits for a regular expression to match a terminal's output.
type WaitTextRequest struct {
	Terminal string     `json:"terminal"`
	Pattern  store.Text `json:"pattern"`
	// Deadline is when to give up; zero means never.
	Deadline time.Time `json:"deadline,omitzero"`
}

// CompileText compiles a pattern so that ^ and $ are the ends of a line.
func CompileText(pattern store.Text) (*regexp.Regexp, error) {
	if _, err := regexp.Compile(string(pattern)); err != nil {
		return nil, fault.New(fault.Usage, "%v", err).WithHint(`Put a backslash before any of \.+*?()|[]{}^$ that is meant as itself.`)
	}
	return regexp.Compile("(?m)" + string(pattern))
}
