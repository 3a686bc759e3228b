// Package config owns the config file: its options, how it is read, and how a running server
// follows it. One table, in options.go, gives each option's type, range, default and help;
// validation, the commented defaults and the manual's table all come from it.
package config

import (
	"path/filepath"
	"strings"
	"time"

	"berth/internal/barformat"
	"berth/internal/command"
	"berth/internal/environ"
	"berth/internal/envvar"
	"berth/internal/paint"
	"berth/internal/picture"
	"berth/internal/proto"
	"berth/internal/vt"
	"berth/keymap"
)

// Config is every setting. The options table says what each means.
type Config struct {
	// written is set if this is that one with an Override.
	written *Config

	Shell        string
	LoginShell   bool
	History      bool
	Activation   environ.Mode
	StartTimeout time.Duration
	IdleTimeout  time.Duration

	ProjectSessions bool
	Tmux            bool

	Pictures        picture.Protocol
	Emulator        vt.Kind
	Scrollback      int
	ScrollbackBytes int
	SaveContents    bool

	TrueColor     paint.TrueColorChoice
	Theme         Theme
	BarPosition   BarPosition
	Bar           Bar
	Sidebar       Sidebar
	Colors        barformat.Palette
	Mouse         bool
	PaneTitles    bool
	Clipboard     bool
	Notifications bool
	NotifyAfter   time.Duration

	Keymap     *keymap.Map
	CopyKeys   CopyKeys
	EscapeTime time.Duration
	HintDelay  time.Duration
	// copyBindings are the user's own keys in copy mode, over either style.
	copyBindings []copyBinding

	Envs map[string]environ.Definition

	// Hooks holds the lines for each event that has any.
	Hooks       map[proto.EventKind][]string
	HookTimeout time.Duration
}

// Theme says which background berth's own colours are chosen for.
type Theme uint8

// The themes.
const (
	ThemeAuto Theme = iota
	ThemeDark
	ThemeLight
)

// BarPosition is the edge of the screen that holds the tab bar.
type BarPosition uint8

// The positions.
const (
	BarTop BarPosition = iota
	BarBottom
)

// CopyKeys is the style of copy mode's keys.
type CopyKeys uint8

// The styles.
const (
	CopyAuto CopyKeys = iota
	CopyVi
	CopyEmacs
)

type copyBinding struct {
	key    keymap.Key
	action keymap.CopyAction
}

// defaultConfig returns the config of an empty file.
func defaultConfig() Config {
	c := Config{Keymap: command.DefaultKeys()}
	for _, o := range options() {
		if err := o.field(&c).set(o.initial); err != nil {
			panic(o.name + ": " + err.Error())
		}
	}
	return c
}

// CopyMap returns the keys of copy mode for the client that has these variables.
func (c *Config) CopyMap(vars []string) keymap.CopyMap {
	keys := keymap.ViCopy()
	if c.CopyKeys == CopyEmacs || c.CopyKeys == CopyAuto && editsLikeEmacs(vars) {
		keys = keymap.EmacsCopy()
	}
	for _, binding := range c.copyBindings {
		keys = keys.With(binding.key, binding.action)
	}
	return keys
}

func editsLikeEmacs(vars []string) bool {
	for _, name := range []string{"VISUAL", "EDITOR"} {
		if words := strings.Fields(envvar.Get(vars, name)); len(words) > 0 {
			editor := strings.ToLower(filepath.Base(words[0]))
			return strings.Contains(editor, "emacs") || editor == "mg" || editor == "zile"
		}
	}
	return false
}
