package project

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/layout"
	"berth/internal/plain"
	"berth/internal/textfile"
)

const (
	// MaxServices bounds the services of a file, each of which takes a terminal.
	MaxServices = 100
	// maxPanes does the same for the panes of all its tabs.
	maxPanes = 100
	// maxBytes is room for that many, and keeps the decoder quick on any file.
	maxBytes = 128 << 10
	maxPort  = 65535
)

// File is what a berth.toml says. Reading it runs and applies nothing.
type File struct {
	Path string
	// Digest changes with the file's text, but not with its line ends or its encoding.
	Digest string
	// Name is the session's, or empty.
	Name string
	// Env has its paths as they are written.
	Env environ.Definition
	// Services are in the file's order.
	Services []Service
	Tabs     []Tab
	Worktree Worktree
}

// Service is a table [service.NAME]. It is stored while the service is known to a server.
type Service struct {
	Name string `json:"name"`
	// Run is a line for sh.
	Run string `json:"run"`
	// Cwd starts at the file's folder, and so does an Env that is a path.
	Cwd  string            `json:"cwd,omitzero"`
	Env  string            `json:"env,omitzero"`
	Vars map[string]string `json:"vars,omitempty"`
	// DotEnv is a digest of the values in the VariableFile of a Procfile's process, and empty if it
	// has none. They may be secret, so the file is read again for each run.
	DotEnv string `json:"dot_env,omitzero"`
	Port   Port   `json:"port,omitzero"`
	// After names services of the same file, and leads round no circle.
	After []string `json:"after,omitempty"`
	// Once makes it a task, which is ready when it has exited with 0.
	Once    bool    `json:"once,omitzero"`
	Ready   Probe   `json:"ready,omitzero"`
	Restart Restart `json:"restart,omitzero"`
}

// Port is a Number, or one that berth picks, which is then the Number if that is free. The zero value is none.
type Port struct {
	Picked bool `json:"picked,omitzero"`
	Number int  `json:"number,omitzero"`
}

// Probe tells when a service is ready, in at most one of four ways.
type Probe struct {
	// Port is listened on. If it is Picked, it is the service's own.
	Port Port `json:"port,omitzero"`
	// Log is a regular expression, HTTP an address, and Run a line for sh.
	Log  string `json:"log,omitzero"`
	HTTP string `json:"http,omitzero"`
	Run  string `json:"run,omitzero"`
	// Timeout is zero if the file gives none.
	Timeout time.Duration `json:"timeout,omitzero"`
}

// Restart says after which ends a service is started again.
type Restart string

// The policies. A file writes the first as "no".
const (
	RestartNo        Restart = ""
	RestartOnFailure Restart = "on-failure"
	RestartAlways    Restart = "always"
)

// Tab is a table [[tab]].
type Tab struct {
	Name string
	// Layout is zero if the file names none.
	Layout layout.Preset
	Panes  []Pane
}

// Pane is the terminal of a Service, or else one that holds Line, or with neither a shell.
type Pane struct{ Line, Service string }

// Worktree is the table [worktree].
type Worktree struct {
	Copy  []string `toml:"copy"`
	Setup string   `toml:"setup"`
}

// PortVariable is the name under which the others get a service's port: DB_PORT for db.
func PortVariable(service string) string {
	name := strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToUpper(service)) + "_PORT"
	if !environ.ValidName(name) {
		return "_" + name
	}
	return name
}

// Load reads the berth.toml in a project's root. The error names the first mistake, and is
// fs.ErrNotExist if there is no file.
func Load(root string) (File, error) {
	path := filepath.Join(root, FileName)
	file, mistakes := read(path)
	if err := firstOf(path, mistakes); err != nil {
		return File{}, err
	}
	return file, nil
}

func firstOf(path string, mistakes []error) error {
	switch len(mistakes) {
	case 0:
		return nil
	case 1:
		return mistakes[0]
	}
	return fault.New(fault.BadConfig, "%v (and %d more)", mistakes[0], len(mistakes)-1).
		WithHint("Run 'berth config check %s' to see them all.", plain.Printable(path))
}

// Check returns every mistake in a berth.toml or a Procfile, in order, each as "path:line: cause".
func Check(path string) (mistakes []error) {
	if IsProcfile(path) {
		_, mistakes = readProcfile(path)
	} else {
		_, mistakes = read(path)
	}
	return mistakes
}

func read(path string) (File, []error) {
	text, err := readText(path)
	if err != nil {
		return File{}, []error{err}
	}
	file, mistakes := parse(text)
	file.Path, file.Digest = path, fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
	return file, describeMistakes(path, mistakes)
}

func readText(path string) (string, error) {
	if err := checkOwner(path); err != nil {
		return "", err
	}
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", missing{fault.New(fault.BadConfig, "there is no %s", plain.Printable(path))}
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if len(text) > maxBytes {
		err = fmt.Errorf("larger than %d KiB, which is the limit", maxBytes>>10)
	}
	if err != nil {
		return "", fault.New(fault.BadConfig, "cannot read %s: %v", plain.Printable(path), err)
	}
	return text, nil
}

// checkOwner judges both a link and what it leads to.
func checkOwner(path string) error {
	for _, look := range []func(string, *syscall.Stat_t) error{syscall.Lstat, syscall.Stat} {
		var st syscall.Stat_t
		if look(path, &st) == nil && int(st.Uid) != os.Geteuid() {
			return fault.New(fault.BadConfig, "%s is refused: another user (uid %d) owns it", plain.Printable(path), st.Uid).
				WithHint("Use a copy of the project that is your own.")
		}
	}
	return nil
}

func describeMistakes(path string, mistakes []mistake) (errs []error) {
	for _, m := range mistakes {
		errs = append(errs, fault.New(fault.BadConfig, "%s:%d: %s", plain.Printable(path), m.line, plain.Printable(m.cause)))
	}
	return errs
}

// missing is a fault that is fs.ErrNotExist too.
type missing struct{ cause *fault.Error }

func (m missing) Error() string   { return m.cause.Message }
func (m missing) Unwrap() []error { return []error{m.cause, fs.ErrNotExist} }
