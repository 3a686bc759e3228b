package keeper

import (
	"log/slog"
	"os"
	"sync"

	"berth/internal/fault"
	"berth/internal/memory"
	"berth/internal/proc"
)

// keeper is the state of the keeper's process. It holds descriptors as bare numbers: see spawn.
type keeper struct {
	log      *slog.Logger
	done     chan struct{}
	children *children

	mu       sync.Mutex
	links    map[*link]bool
	shells   map[uint64]*heldShell
	plan     restartPlan
	quitting bool
}

// heldShell is a shell that no server has released.
type heldShell struct {
	id          uint64
	pid, master int
	status      *Status // nil while it runs
}

// Serve is the keeper: it serves the link on that descriptor, and those of later servers, until
// it is told to quit or has no server to bring back.
func Serve(fd int, log *slog.Logger) error {
	first, err := newLink(fd)
	if err != nil {
		return err
	}
	k := &keeper{log: log, done: make(chan struct{}), children: watchChildren(), links: map[*link]bool{}, shells: map[uint64]*heldShell{}}
	k.mu.Lock()
	k.addLink(first)
	k.mu.Unlock()
	<-k.done
	return nil
}

// addLink tells a new server what there is, and listens to it. The caller holds mu.
func (k *keeper) addLink(l *link) {
	k.links[l] = true
	for _, shell := range k.shells {
		_ = l.send(message{Kind: kindShell, ID: shell.id, PID: shell.pid, Status: shell.status}, shell.master)
	}
	_ = l.send(message{Kind: kindListed, PID: os.Getpid()})
	go k.listen(l)
}

func (k *keeper) listen(l *link) {
	for {
		m, files, err := l.receive()
		switch {
		case err != nil:
			k.removeLink(l)
			return
		case len(files) != m.Files:
			k.log.Error("out of descriptors", "message", m.Kind)
		case m.Kind == kindStart:
			// A directory on a server that is down must delay no other shell.
			go k.start(l, m)
		default:
			k.handle(m, files)
		}
	}
}

func (k *keeper) handle(m message, files []int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch m.Kind {
	case kindRelease:
		if shell := k.shells[m.ID]; shell != nil && shell.pid == m.PID {
			k.drop(shell)
		}
	case kindAdopt:
		shell := &heldShell{id: m.ID, pid: m.PID, master: files[0], status: m.Status}
		k.hold(shell)
		if shell.status == nil {
			go func() {
				proc.AwaitExit(shell.pid)
				k.ended(shell, Status{})
			}()
		}
	case kindRestartPlan:
		k.plan.renew(m.Restart.command(0), files)
	case kindJoin:
		if l, err := newLink(files[0]); err == nil {
			k.addLink(l)
		}
	case kindQuit:
		k.quit()
	default:
		CloseAll(files...)
	}
}

func (k *keeper) start(l *link, m message) {
	pid, master, err := spawn(m.Command.command(m.ID))
	if err != nil {
		_ = l.send(message{Kind: kindFailed, Call: m.Call, Error: fault.From(err)})
		return
	}
	shell := &heldShell{id: m.ID, pid: pid, master: master}
	k.mu.Lock()
	err = l.send(message{Kind: kindShell, Call: m.Call, ID: m.ID, PID: pid}, master)
	if err == nil {
		k.hold(shell)
	}
	k.mu.Unlock()
	if err != nil {
		// The server that asked is gone, and its successor would never hear of this shell.
		CloseAll(master)
		proc.EndTree(pid, 0)
	}
	k.children.await(pid, func(status Status) { k.ended(shell, status) })
}

// hold and drop are called with mu held.
func (k *keeper) hold(shell *heldShell) {
	if earlier := k.shells[shell.id]; earlier != nil {
		k.drop(earlier)
	}
	k.shells[shell.id] = shell
}

func (k *keeper) drop(shell *heldShell) {
	delete(k.shells, shell.id)
	CloseAll(shell.master)
	memory.ScheduleTrim()
}

func (k *keeper) ended(shell *heldShell, status Status) {
	k.mu.Lock()
	defer k.mu.Unlock()
	shell.status = &status
	for l := range k.links {
		_ = l.send(message{Kind: kindExited, ID: shell.id, PID: shell.pid, Status: &status})
	}
}

// removeLink brings back a server once the last one has gone without saying quit.
func (k *keeper) removeLink(l *link) {
	l.close()
	k.mu.Lock()
	delete(k.links, l)
	alone := len(k.links) == 0
	k.mu.Unlock()
	if alone {
		k.restart()
	}
}

// quit is called with mu held.
func (k *keeper) quit() {
	if !k.quitting {
		k.quitting = true
		CloseAll(k.plan.files...)
		k.plan.files = nil
		close(k.done)
	}
}
