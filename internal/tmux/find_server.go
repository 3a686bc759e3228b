package tmux

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"berth/internal/daemon"
	"berth/internal/fault"
	"berth/internal/tmux/syntax"
)

// Called is the name by which the program was started.
type Called uint8

// The names. Only one who says "berth tmux" inside a real tmux is sure not to mean that one.
const (
	AsBerth Called = iota
	AsTmux
)

// Server is the one that a command line is for.
type Server struct {
	Paths daemon.Paths
	// Separate is set unless it is the one that berth itself would use.
	Separate bool
	// Terminal is the one of its terminals that this process is in, if any.
	Terminal string
}

// FindServer follows -S, else -L, else $TMUX, else berth's own variables. It refuses a socket that
// is another program's, without connecting to it.
func FindServer(flags syntax.Args, called Called) (Server, error) {
	usual, err := daemon.Find("")
	if err != nil {
		return Server{}, err
	}
	enclosing := socketIn(os.Getenv("TMUX"))
	paths, name := usual, flags.Get('L')
	switch {
	case flags.Get('S') != "":
		paths, err = daemon.At(flags.Get('S'))
	case name != "" && name != "default" && name != filepath.Base(usual.Socket):
		paths, err = named(name)
	case enclosing != "" && enclosing != usual.Socket:
		if paths, err = daemon.At(enclosing); called == AsBerth && (err != nil || paths.IsForeign()) {
			paths, err = usual, nil
		}
	}
	if err != nil {
		return Server{}, err
	}
	if paths != usual && paths.IsForeign() {
		return Server{}, fault.New(fault.Unsupported, "%s is not berth's socket, but perhaps a real tmux server's, so berth leaves it alone", paths.Socket).
			WithHint("Use the real tmux for that server, or name another socket.")
	}
	server := Server{Paths: paths, Separate: paths.Socket != usual.Socket}
	if number, is := strings.CutPrefix(os.Getenv("TMUX_PANE"), "%"); is && enclosing == paths.Socket {
		server.Terminal = "t" + number
	} else if os.Getenv("BERTH_SOCKET") == paths.Socket {
		server.Terminal = os.Getenv("BERTH_TERMINAL")
	}
	return server, nil
}

// socketIn reads $TMUX, which is "socket,pid,session".
func socketIn(value string) string {
	fields := strings.Split(value, ",")
	if socket := strings.Join(fields[:max(len(fields)-2, 1)], ","); socket != os.DevNull { // which berth sets to keep a start-up file from starting tmux
		return socket
	}
	return ""
}

// named is the server of that name or, for a name that berth's cannot have, of one that stands for it.
func named(name string) (daemon.Paths, error) {
	paths, err := daemon.Find(name)
	if fault.Is(err, fault.Usage) {
		return daemon.Find(fmt.Sprintf("tmux-%.8x", sha256.Sum256([]byte(name))))
	}
	return paths, err
}
