// Package daemon owns where a server lives and how one comes to be: its paths, the lock and the
// socket that make it the only one, starting it on demand, passing all that to a successor, and
// its log.
package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"berth/internal/fault"
)

const (
	defaultName = "default"
	maxName     = 40
)

// Paths are one server's, all absolute.
type Paths struct {
	Socket string
	// State is this server's subfolder of the state folder.
	State  string
	Config string
}

// Find returns the paths of the server with that name. Without a name it is the one at
// $BERTH_SOCKET, or the default one. Nothing is created.
func Find(serverName string) (Paths, error) {
	if serverName != "" && (len(serverName) > maxName || fileName(serverName) != serverName) {
		return Paths{}, fault.New(fault.Usage, "%q cannot be a server's name", serverName).
			WithHint("Use up to %d letters, digits, '-', '_' and '.', and no '.' at the start.", maxName)
	}
	if serverName != "" || os.Getenv("BERTH_SOCKET") == "" {
		return pathsOf(func(state string) string {
			return filepath.Join(defaultSocketDir(), cmp.Or(serverName, defaultName)+"-"+digest(state))
		})
	}
	socket, err := absolute("BERTH_SOCKET")
	if err != nil {
		return Paths{}, err
	}
	return At(socket)
}

// At returns the paths of the server with that socket.
func At(socket string) (Paths, error) {
	socket, err := filepath.Abs(socket)
	if err != nil {
		return Paths{}, fault.New(fault.BadDirectory, "the socket's path is relative, and the current directory is gone")
	}
	return pathsOf(func(string) string { return socket })
}

// IsForeign reports whether something is at the socket's path that no berth has put there.
func (p Paths) IsForeign() bool {
	return exists(p.Socket) && !locked(p) && !exists(p.Socket+".d") && len(Processes(p)) == 0
}

func pathsOf(socketFor func(state string) string) (Paths, error) {
	state, err := locate("BERTH_STATE", "XDG_STATE_HOME", ".local/state", "berth")
	if err != nil {
		return Paths{}, err
	}
	config, err := locate("BERTH_CONFIG", "XDG_CONFIG_HOME", ".config", "berth/config.toml")
	if err != nil {
		return Paths{}, err
	}
	socket := socketFor(state)
	name := fileName(strings.TrimSuffix(filepath.Base(socket), "-"+digest(state)))
	own := name[:min(len(name), maxName)] + "-" + digest(machineID()+"\x00"+socket)
	return Paths{Socket: socket, State: filepath.Join(state, own), Config: config}, nil
}

// Log is the server's log. The one before it ends in ".1".
func (p Paths) Log() string { return filepath.Join(p.State, "server.log") }

// CrashLog holds the stacks of servers that crashed.
func (p Paths) CrashLog() string { return filepath.Join(p.State, "crash.log") }

// Pins holds the environments that were pinned to directories.
func (p Paths) Pins() string { return filepath.Join(p.State, "pins.json") }

// Trusted is the folder that records which projects' files were accepted.
func (p Paths) Trusted() string { return filepath.Join(p.State, "trusted") }

// CheckWritable says why nothing can be stored in the state folder, which is made if it is missing.
func (p Paths) CheckWritable() error {
	err := unix.Access(p.State, unix.W_OK|unix.X_OK)
	if errors.Is(err, unix.ENOENT) {
		return os.MkdirAll(p.State, 0o700)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.State, err)
	}
	return nil
}

func defaultSocketDir() string { return "/tmp/berth-" + strconv.Itoa(os.Geteuid()) }

// locate follows berth's own variable, then the XDG one, then the home directory.
func locate(own, xdg, underHome, name string) (string, error) {
	if os.Getenv(own) != "" {
		return absolute(own)
	}
	if base := os.Getenv(xdg); filepath.IsAbs(base) {
		return filepath.Join(base, name), nil
	}
	home := os.Getenv("HOME")
	if !filepath.IsAbs(home) {
		account, err := user.LookupId(strconv.Itoa(os.Geteuid()))
		if err != nil || !filepath.IsAbs(account.HomeDir) {
			return "", fault.New(fault.Storage, "there is no home directory").WithHint("Set HOME, or %s.", own)
		}
		home = account.HomeDir
	}
	return filepath.Join(home, underHome, name), nil
}

func absolute(variable string) (string, error) {
	path, err := filepath.Abs(os.Getenv(variable))
	if err != nil {
		return "", fault.New(fault.BadDirectory, "%s is a relative path, and the current directory is gone", variable)
	}
	return path, nil
}

// fileName replaces what would be awkward in a file's name.
func fileName(text string) string {
	name := []byte(text)
	for i, c := range name {
		letter := c|0x20 >= 'a' && c|0x20 <= 'z'
		if fits := letter || c >= '0' && c <= '9' || c == '-' || c == '_' || c == '.' && i > 0; !fits {
			name[i] = '_'
		}
	}
	return string(name)
}

func digest(text string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text))
	sum := hash.Sum64()
	return fmt.Sprintf("%08x", uint32(sum>>32)^uint32(sum))
}

// machineID tells apart the machines that share a home directory. A host's name may change with
// the network, so it is the last resort.
func machineID() string {
	if id := systemID(); id != "" {
		return id
	}
	name, _ := os.Hostname()
	return name
}
