package tmux

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"berth/internal/store"
	"berth/internal/textfile"
	"berth/internal/tmux/options"
	"berth/internal/tmux/syntax"
)

// conf is what a tmux.conf says of the options. They lie beneath those that commands set.
type conf struct {
	path   string
	read   fs.FileInfo
	values [3]options.Values
}

// ConfPath returns the file that tmux would read, or "" if there is none.
func ConfPath(getenv func(string) string) string {
	home := getenv("HOME")
	for _, path := range []string{
		filepath.Join(home, ".tmux.conf"), filepath.Join(getenv("XDG_CONFIG_HOME"), "tmux/tmux.conf"), filepath.Join(home, ".config/tmux/tmux.conf"),
	} {
		if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

// ReadCommands reads a file of commands.
func ReadCommands(path string, getenv func(string) string) ([]syntax.Line, error) {
	text, err := textfile.Read(path)
	if _, is := errors.AsType[*fs.PathError](err); is {
		return nil, fileError(err, path)
	} else if err != nil {
		return nil, err
	}
	lines, err := syntax.Parse(text, getenv)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return lines, err
}

// readConf follows the file, if it has changed. It takes the global options and runs nothing.
func (c *call) readConf() {
	if c.request.ConfigFile != "" {
		c.state.ConfigFile = store.Text(c.path(c.request.ConfigFile))
		if _, err := os.Stat(string(c.state.ConfigFile)); err != nil {
			fmt.Fprintln(&c.stderr, fileError(err, string(c.state.ConfigFile)))
		}
	}
	path := string(c.state.ConfigFile)
	if path == "" {
		path = ConfPath(c.getenv)
	}
	info, err := os.Stat(path)
	if old := c.conf.read; err == nil && old != nil && os.SameFile(old, info) && old.ModTime().Equal(info.ModTime()) && old.Size() == info.Size() {
		return
	}
	if c.conf = (conf{}); err != nil || !info.Mode().IsRegular() {
		return
	}
	c.conf.path, c.conf.read = path, info
	lines, err := ReadCommands(path, c.getenv)
	if err != nil {
		fmt.Fprintln(&c.stderr, err)
	}
	for _, line := range lines {
		if line.Err != nil {
			fmt.Fprintf(&c.stderr, "%s:%d: %v\n", path, line.Number, line.Err)
		}
		for _, command := range line.Commands {
			if steps, err := check([]syntax.Command{command}, nil); err == nil && !line.Conditional {
				c.conf.take(steps[0])
			}
		}
	}
}

// take keeps what a command sets, if that is a global option. The file is tmux's, so a line that
// berth cannot follow is no mistake.
func (f *conf) take(s step) {
	o, index, err := options.Find(s.args.Word(0))
	if err != nil || s.name != "set-option" && s.name != "set-window-option" || o.Kind == options.Hook || s.args.Has('F') {
		return
	}
	scope := min(o.Scope, options.Window)
	switch {
	case !o.IsUsers() || s.args.Has('s'):
	case s.args.Has('w') || s.name == "set-window-option":
		scope = options.Window
	default:
		scope = options.Session
	}
	// A default-command is a line of the file that would be run.
	if (scope == options.Server || s.args.Has('g')) && o.Name != "default-command" && o.Name != "command-alias" {
		current, _ := options.Chain{f.values[scope]}.Get(o)
		_ = options.Set(&f.values[scope], o, index, current, s.args, s.args.Words[1:])
	}
}
