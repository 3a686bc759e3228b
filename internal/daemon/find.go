package daemon

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"berth/internal/envvar"
	"berth/internal/proc"
)

// Process is a server, a keeper or one of their programs.
type Process struct {
	proc.Identity
	isKeeper bool
	origin   Origin // of a server
}

// Processes finds the servers and keepers of a socket in the process table, keepers first. It needs
// no file, so it finds those whose folders were deleted too.
func Processes(paths Paths) []Process {
	var keepers, servers []Process
	for _, p := range proc.Find(func(args []string) bool {
		return len(args) > 1 && (args[1] == keeperCommand || slices.Equal(args, serverArgs(args[0])))
	}) {
		h, ok := parseHandover([]byte(envvar.Get(proc.Vars(p.PID), handoverVar)))
		switch {
		case !ok || string(h.Socket) != paths.Socket || h.Origin == Replaced || p.PID == os.Getpid():
		case slices.Contains(proc.Args(p.PID), keeperCommand):
			keepers = append(keepers, Process{Identity: p.Identity(), isKeeper: true})
			if parent, err := proc.Stat(p.Parent); err == nil && isForegroundServer(parent) {
				servers = append(servers, Process{Identity: parent.Identity(), origin: Foreground})
			}
		default:
			servers = append(servers, Process{Identity: p.Identity(), origin: h.Origin})
		}
	}
	return append(keepers, servers...)
}

// isForegroundServer is asked of a keeper's parent, since such a server's variables do not name its socket.
func isForegroundServer(p proc.Info) bool {
	args := proc.Args(p.PID)
	return strings.HasPrefix(p.Name, "berth") && slices.Contains(args, serverCommand) && !slices.Contains(args, inheritFlag)
}

// Signal signals those of the processes that are still alive.
func Signal(processes []Process, sig unix.Signal) {
	for _, p := range processes {
		if p.Alive() {
			_ = unix.Kill(p.PID, sig)
		}
	}
}

// Programs returns the shells of the keepers among processes, and all that those have started.
func Programs(processes []Process) (programs []Process) {
	for _, p := range processes {
		if tree, _ := proc.Tree(p.PID); p.isKeeper && len(tree) > 0 {
			for _, program := range tree[1:] {
				programs = append(programs, Process{Identity: program.Identity()})
			}
		}
	}
	return programs
}

// Kill ends the servers, the keepers and their programs without their help, and those found
// earlier whose shells have gone since. A shell that has outlived its keeper is only hung up.
func Kill(paths Paths, earlier []Process) {
	// Once stopped, neither can replace the other.
	Signal(Processes(paths), unix.SIGSTOP)
	processes := Processes(paths)
	programs := slices.DeleteFunc(append(Programs(processes), earlier...), func(p Process) bool { return !p.Alive() })
	Signal(processes, unix.SIGKILL)
	for _, p := range programs {
		proc.EndTree(p.PID, 0)
	}
	for _, p := range processes {
		proc.AwaitExit(p.PID)
	}
}

// withoutLock finds the processes that a free lock says nothing about. That is so if the lock's
// file is missing, and if the socket refuses callers: on macOS a full queue does, and its server
// may have another state folder. In the usual case the process table is not read.
func withoutLock(paths Paths) []Process {
	if slices.ContainsFunc(paths.lockFiles(), exists) && !exists(paths.Socket) {
		return nil
	}
	return Processes(paths)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// endOtherKeepers is for a server that has just succeeded one of the first release. Those replace
// a keeper that dies during the hand-over, and the replacement takes their exit for a crash.
func endOtherKeepers(paths Paths, ownKeeper int) {
	if proc.Alive(ownKeeper) {
		return
	}
	for range 2 { // It may start a server while it is being found.
		others := slices.DeleteFunc(Processes(paths), func(p Process) bool { return !p.isKeeper && p.origin != Restarted })
		Signal(others, unix.SIGKILL)
		for _, p := range others {
			proc.AwaitExit(p.PID)
		}
	}
}
