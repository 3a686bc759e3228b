package daemon

import (
	"os"
	"os/signal"
	"strconv"

	"golang.org/x/sys/unix"

	"berth/internal/keeper"
	"berth/internal/memory"
)

// RunKeeper is the whole life of a keeper's process.
func RunKeeper() error {
	h, err := readHandover(keeperCommand)
	if err != nil {
		return err
	}
	detachFromCaller(keeperLinkFD)
	memory.Watch()
	return keeper.Serve(keeperLinkFD, OpenLog(h.paths()).With("keeper", os.Getpid()))
}

// detachFromCaller cuts this process loose from whoever started it. The descriptors up to last were meant
// for it; 0 says that it runs in the foreground, and keeps its session.
func detachFromCaller(last int) {
	if last > 0 {
		_, _ = unix.Setsid() // It may lead one already.
		keepName()
	}
	// A signal that is ignored here would be ignored by every shell and program. One that is
	// caught is not, and these are never read.
	caught := []os.Signal{unix.SIGHUP, unix.SIGINT}
	if last > 0 {
		caught = append(caught, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU, unix.SIGCONT)
	}
	signal.Notify(make(chan os.Signal, 1), caught...)

	// Whatever is open without close-on-exec was left by a caller: a pipe, say, whose reader
	// would wait for as long as berth runs.
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	for _, name := range names {
		fd, _ := strconv.Atoi(name)
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		switch {
		case fd <= 2 || err != nil || flags&unix.FD_CLOEXEC != 0:
		case fd <= last || last == 0:
			unix.CloseOnExec(fd)
		default:
			keeper.CloseAll(fd)
		}
	}
}
