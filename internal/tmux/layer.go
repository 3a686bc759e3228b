// Package tmux owns tmux's commands, as an adapter over the workspace and the actions: a window is a
// tab, and a session and a pane are berth's own. It keeps what only tmux has, which is window
// indexes, options, hooks, bindings, buffers and environments. Nothing else in berth depends on it.
//
//	Serve -> call.run -> the table's function -> workspace, actions
//	workspace, manager -> watch -> changes -> hooks, control clients
//
// As in tmux, one command runs at a time, and one that waits lets the others go on.
package tmux

import (
	"context"
	"io"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"berth/internal/command"
	"berth/internal/config"
	"berth/internal/daemon"
	"berth/internal/tmux/options"
	"berth/internal/workspace"
	"berth/terminals"
)

// Version is the release of tmux whose answers these are.
const Version = "3.6"

// Host is the server that a Layer works on.
type Host struct {
	Config  *config.Live
	Paths   daemon.Paths
	Log     *slog.Logger
	Started time.Time
	// Stop asks the server to stop, and does not wait.
	Stop func()
}

// Layer serves tmux's commands for one server. It is safe for concurrent use.
type Layer struct {
	Host
	// Actions is set by Follow.
	Actions command.Server
	// background ends with the layer, and with it what commands have left running.
	background context.Context
	cancel     context.CancelFunc
	changed    chan struct{}
	// watched is set while anything depends on changes that no command made.
	watched atomic.Bool
	pipes   pipes

	// mu is held by the command that runs, and guards all below.
	mu      sync.Mutex
	files   files
	state   *state
	buffers *buffers
	conf    conf
	// ofConfig has the options that berth's config decides, as of the last look.
	ofConfig options.Values
	// seen is the workspace at the last look, and pending the hooks that are due since.
	seen     *world
	pending  []change
	controls []*control
	channels map[string]*channel
	// calls are those under way.
	calls []*call
	// stopping is set once the server is sure to stop. A session made then would go with it.
	stopping bool
}

// Open reads what a layer has stored, and returns it paused, with what a person should be told. It
// changes the config, so it must come before the terminals: they need the length of their scrollback
// as they are loaded, and can take no change while they are paused.
func Open(host Host) (_ *Layer, notices []string, _ error) {
	l := &Layer{Host: host, changed: make(chan struct{}, 1), channels: map[string]*channel{}, files: files{dir: host.Paths.State}}
	l.background, l.cancel = context.WithCancel(context.Background())
	var err error
	if l.state, l.buffers, notices, err = l.files.load(); err != nil {
		return nil, nil, err
	}
	l.mu.Lock()
	l.overrideConfig()
	return l, notices, nil
}

// Follow gives the layer the terminals and the workspace. It comes between Open and Resume.
func (l *Layer) Follow(actions command.Server) {
	l.Actions = actions
	l.Actions.Workspace.OnChange(l.wake)
	l.Actions.Manager.Observe(func(terminals.Event) { l.wake() })
	go l.watch()
}

// Pause returns once no command runs, and lets none run until Resume.
func (l *Layer) Pause() { l.mu.Lock() }

// Resume follows Open and Pause.
func (l *Layer) Resume() {
	l.watched.Store(l.needsWatching())
	l.mu.Unlock()
	l.wake()
}

// StartedServer reports whether this is a separate server that a tmux command has started.
func (l *Layer) StartedServer() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state.ForTmux
}

// Close ends the control clients, and saves no more. Unless the tabs are kept, all that was stored goes with them.
func (l *Layer) Close(keep bool) {
	l.cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.files.close(keep)
	l.state, l.stopping = newState(), true
	for _, c := range l.controls {
		c.end()
	}
}

// Request is one use of the tmux program.
type Request struct {
	// Words are the commands, as the command line has them.
	Words []string
	Dir   string
	Vars  []string
	// Pane is the one that the caller is in, or zero.
	Pane terminals.ID
	PID  int
	// Cols and Rows are those of the caller's terminal, or zero if it has none.
	Cols, Rows int
	// ConfigFile is what -f names.
	ConfigFile string
	// Control is -C. Separate says that -L or -S chose a server that is not the default one.
	Control, Separate bool
	Stdin             io.Reader
	Stdout            io.Writer
	// Entered is told of each session that a control client enters. It must not block.
	Entered func(workspace.SessionID)
}

// Result is how a Request ends.
type Result struct {
	Code   int
	Stderr string
	// Attach, unless zero, is the terminal at which the caller is to attach.
	Attach terminals.ID
	// Stopping says that the server stops now, and Again that it has done nothing, so the next one is to be asked.
	Stopping, Again bool
}

// Serve does the commands of a request. In control mode it goes on until the client leaves.
func (l *Layer) Serve(ctx context.Context, request Request) Result {
	if request.Control {
		return l.serveControl(ctx, request)
	}
	c := l.newCall(ctx, request)
	l.locked(c.serve)
	_, _ = request.Stdout.Write(c.stdout.Bytes()) // a caller that has gone needs none
	c.result.Stderr = c.stderr.String()
	return c.result
}

func (l *Layer) locked(do func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	do()
}

// alongside hands mu to a new goroutine, and returns when that has finished or waits.
func (l *Layer) alongside(do func()) {
	go func() {
		defer l.mu.Unlock()
		defer l.survivePanic()
		do()
	}()
	l.mu.Lock()
}

func (l *Layer) survivePanic() {
	if cause := recover(); cause != nil {
		l.Log.Error("a tmux command panicked", "cause", cause, "stack", string(debug.Stack()))
	}
}
