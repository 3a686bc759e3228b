package environ

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Definition is a named environment of the config: a table [env.NAME].
// Relative paths in it start at the terminal's directory.
type Definition struct {
	// Base is the environment that this one builds on, written as for --env.
	Base string `toml:"base,omitempty"`
	// Files are variable files, read in order before Vars.
	Files []string `toml:"files,omitempty"`
	// Vars are set as they are written.
	Vars map[string]string `toml:"vars,omitempty"`
	// Path lists folders to put first in PATH.
	Path []string `toml:"path,omitempty"`
	// Setup is a line that the terminal's shell runs once.
	Setup string `toml:"setup,omitempty"`

	// The rest is as in Far.
	SSH          string   `toml:"ssh,omitempty"`
	SSHArgs      []string `toml:"ssh_args,omitempty"`
	Wrapper      []string `toml:"wrapper,omitempty"`
	WrapperNoTTY []string `toml:"wrapper_no_tty,omitempty"`
}

// FieldError is what is wrong with one field of a Definition.
type FieldError struct {
	// Field is its name in the config. Variable is the one that is at fault, if the field is vars.
	Field, Variable string
	Cause           string
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Cause }

// Validate reports the first fault that shows without looking at any file. Unless that is in the
// name, the error wraps a FieldError.
func (d Definition) Validate(name string) error {
	if name == "" || name == specAuto || name == specNone || isPathSpec(name) {
		return fmt.Errorf("env.%q: --env would not read this as a name: "+
			"avoid auto, none, a slash and a leading dot or tilde", name)
	}
	if err := d.checkFields(); err != nil {
		return fmt.Errorf("env.%s.%w", name, err)
	}
	return nil
}

func (d Definition) checkFields() error {
	bad := func(field, cause string) error { return &FieldError{Field: field, Cause: cause} }
	switch {
	case d.SSH != "" && len(d.Wrapper) > 0:
		return bad("wrapper", "cannot be combined with ssh")
	case strings.HasPrefix(d.SSH, "-") || strings.ContainsAny(d.SSH, " \t\n"):
		return bad("ssh", fmt.Sprintf("%q is not a host: put options in ssh_args", d.SSH))
	case d.SSH == "" && len(d.SSHArgs) > 0:
		return bad("ssh_args", "needs ssh")
	case len(d.Wrapper) == 0 && len(d.WrapperNoTTY) > 0:
		return bad("wrapper_no_tty", "needs wrapper")
	case len(d.Wrapper) > 0 && d.Wrapper[0] == "":
		return bad("wrapper", "the program's name is empty")
	case slices.Contains(d.Files, ""):
		return bad("files", "a file's name is empty")
	case strings.ContainsRune(d.Setup, 0):
		return bad("setup", "holds a NUL character")
	}
	for _, dir := range d.Path {
		if dir == "" || strings.ContainsAny(dir, ":\x00") {
			return bad("path", fmt.Sprintf("%q is not one folder: list each by itself", dir))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.Vars)) {
		switch {
		case !ValidName(name):
			return &FieldError{"vars", name, fmt.Sprintf("%q is not a variable's name", name)}
		case name == "PATH":
			return &FieldError{"vars", name, "PATH cannot be replaced: list folders in path"}
		case strings.ContainsRune(d.Vars[name], 0):
			return &FieldError{"vars", name, name + " holds a NUL character"}
		}
	}
	return nil
}

func (d Definition) far() *Far {
	if d.SSH == "" && len(d.Wrapper) == 0 {
		return nil
	}
	return &Far{SSH: d.SSH, SSHArgs: d.SSHArgs, Wrapper: d.Wrapper, WrapperNoTTY: d.WrapperNoTTY}
}
