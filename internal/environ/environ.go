// Package environ owns environments, which make a shell ready for a project, and which of a
// caller's variables a terminal may keep.
//
// A Resolver turns what a caller asked for into an Env, whose ID is part of a terminal's key, and
// an Env into an Activation: plain variables, which any shell can set. Resolving only reads files.
// Activating starts a program only for conda's scripts and for pixi, and remembers the result until
// their inputs change. Each kind of environment has a file of its own.
package environ

import (
	"encoding/json"
	"fmt"
	"slices"

	"berth/internal/store"
)

// Kind is the sort of an environment. The values are stored, and shown by `berth envs`.
type Kind string

// The kinds.
const (
	None    Kind = ""
	Venv    Kind = "venv"
	UV      Kind = "uv"
	Poetry  Kind = "poetry"
	Pipenv  Kind = "pipenv"
	Conda   Kind = "conda"
	Pixi    Kind = "pixi"
	Pyenv   Kind = "pyenv"
	Named   Kind = "config"
	SSH     Kind = "ssh"
	Wrapper Kind = "wrapper"
)

// Env is a resolved environment. The zero value is none.
type Env struct {
	// ID is the canonical form: a folder without symbolic links, or a name from the config.
	ID string
	// Label is a short name for the tab bar.
	Label string
	Kind  Kind
	// Far is the way to another machine, or nil for this one.
	Far *Far
}

func (e Env) isNamed() bool { return e.Kind == Named || e.Kind == SSH || e.Kind == Wrapper }

func (e Env) isVenv() bool {
	return e.Kind == Venv || e.Kind == UV || e.Kind == Poetry || e.Kind == Pipenv
}

// Far is a way into another machine. Exactly one of SSH and Wrapper is set.
type Far struct {
	// SSH is a destination as OpenSSH takes it, and SSHArgs go before it.
	SSH     string   `json:"ssh,omitempty"`
	SSHArgs []string `json:"ssh_args,omitempty"`
	// Wrapper runs the command appended to it over there, with a tty.
	Wrapper []string `json:"wrapper,omitempty"`
	// WrapperNoTTY does the same without a tty, for wrappers that pass on no descriptors.
	WrapperNoTTY []string `json:"wrapper_no_tty,omitempty"`
}

// Equal reports whether both lead to the same place in the same way. Either may be nil.
func (f *Far) Equal(other *Far) bool {
	if f == nil || other == nil {
		return f == other
	}
	return f.SSH == other.SSH && slices.Equal(f.SSHArgs, other.SSHArgs) &&
		slices.Equal(f.Wrapper, other.Wrapper) && slices.Equal(f.WrapperNoTTY, other.WrapperNoTTY)
}

// storedEnv is an Env in JSON. A path may hold any bytes; Far comes from TOML, which is UTF-8.
type storedEnv struct {
	ID    store.Text `json:"id,omitempty"`
	Label store.Text `json:"label,omitempty"`
	Kind  Kind       `json:"kind,omitempty"`
	Far   *Far       `json:"far,omitempty"`
}

// MarshalJSON keeps bytes that are not UTF-8.
func (e Env) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedEnv{store.Text(e.ID), store.Text(e.Label), e.Kind, e.Far})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (e *Env) UnmarshalJSON(data []byte) error {
	var s storedEnv
	if err := json.Unmarshal(data, &s); err != nil {
		return err
	}
	*e = Env{ID: string(s.ID), Label: string(s.Label), Kind: s.Kind, Far: s.Far}
	return nil
}

// Mode is how a terminal applies an Activation.
type Mode uint8

// The modes.
const (
	// Startup activates silently, after the start-up files.
	Startup Mode = iota
	// Command shows the activation as a command in the tab.
	Command
	// Off activates nothing. The environment still separates terminals.
	Off
)

var modeNames = [...]string{Startup: "startup", Command: "command", Off: "off"}

func (m Mode) String() string { return modeNames[m] }

// MarshalText gives the name used in the config.
func (m Mode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads the name used in the config.
func (m *Mode) UnmarshalText(text []byte) error {
	i := slices.Index(modeNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("%q is not an activation mode: use startup, command or off", text)
	}
	*m = Mode(i)
	return nil
}
