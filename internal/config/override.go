package config

import (
	"cmp"
	"reflect"

	"berth/keymap"
)

const maxScrollback = 10_000_000

// An Override is what a running server has been told, over its file. The zero value changes nothing.
type Override struct {
	Prefix *keymap.Key
	Mouse  *bool
	// LeastScrollback raises the option to so many lines.
	LeastScrollback int
	// Bindings are added. One that does nothing takes its key's away.
	Bindings []keymap.Binding
}

// SetOverride replaces the override, and tells the listeners if it differs.
func (l *Live) SetOverride(override Override) {
	l.reloading.Lock()
	changed := !reflect.DeepEqual(l.override, override)
	if changed {
		l.override = override
		l.publish(*l.current.Load())
	}
	l.reloading.Unlock()
	if changed {
		l.tellListeners()
	}
}

// Written returns the config as its file has it, without any Override. It is the same one until the file changes.
func (c *Config) Written() *Config { return cmp.Or(c.written, c) }

// over returns the config with the override applied, and leaves the given one as it is.
func (o Override) over(written *Config) *Config {
	c := *written
	c.written = written
	c.Keymap, c.Scrollback = c.Keymap.Clone(), max(c.Scrollback, min(o.LeastScrollback, maxScrollback))
	if o.Prefix != nil {
		c.Keymap.SetPrefix(*o.Prefix)
	}
	if o.Mouse != nil {
		c.Mouse = *o.Mouse
	}
	for _, b := range o.Bindings {
		bindOrUnbind(c.Keymap, b)
	}
	return &c
}
