package proc

import (
	"encoding/binary"
	"fmt"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const getTermios = unix.TIOCGETA

// Stat describes a process.
func Stat(pid int) (Info, error) {
	found, err := unix.SysctlKinfoProcSlice("kern.proc.pid", pid)
	if err == nil && len(found) == 0 {
		err = unix.ESRCH
	}
	if err != nil {
		return Info{}, fmt.Errorf("look at process %d: %w", pid, err)
	}
	return withSleep(describe(&found[0])), nil
}

// withSleep asks the threads whether a process sleeps, since the process table calls it running
// either way. Another user's process stays Running.
func withSleep(p Info) Info {
	const taskInfo, size, runningThreads = 4, 96, 88 // PROC_PIDTASKINFO, and pti_numrunning in its record
	var buf [size]byte
	if p.State == Running && pidInfo(p.PID, taskInfo, buf[:]) == nil && binary.NativeEndian.Uint32(buf[runningThreads:]) == 0 {
		p.State = Sleeping
	}
	return p
}

// pidInfo is proc_pidinfo of <libproc.h>.
func pidInfo(pid int, flavor uintptr, buf []byte) error {
	const callPIDInfo = 2
	_, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, callPIDInfo, uintptr(pid), flavor, 0,
		uintptr(unsafe.Pointer(&buf[0])), uintptr(len(buf)))
	if errno != 0 {
		return errno
	}
	return nil
}

func describe(k *unix.KinfoProc) Info {
	const sleeping, stopped, zombie = 3, 4, 5 // p_stat in <sys/proc.h>
	info := Info{
		PID: int(k.Proc.P_pid), Parent: int(k.Eproc.Ppid), Group: int(k.Eproc.Pgid),
		Name:    unix.ByteSliceToString(k.Proc.P_comm[:]),
		started: uint64(k.Proc.P_starttime.Nano()),
	}
	switch k.Proc.P_stat {
	case sleeping:
		info.State = Sleeping
	case stopped:
		info.State = Stopped
	case zombie:
		info.State = Zombie
	}
	return info
}

// Cwd returns a process's working directory.
func Cwd(pid int) (string, error) {
	// PROC_PIDVNODEPATHINFO gives two records, the directory's and the root's, each a vnode_info
	// and then a path.
	const vnodePathInfo, infoSize, pathSize = 9, 152, 1024
	var buf [2 * (infoSize + pathSize)]byte
	if err := pidInfo(pid, vnodePathInfo, buf[:]); err != nil {
		return "", fmt.Errorf("look at process %d: %w", pid, err)
	}
	return unix.ByteSliceToString(buf[infoSize : infoSize+pathSize]), nil
}

func all() []Info {
	found, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	infos := make([]Info, len(found))
	for i := range found {
		infos[i] = describe(&found[i])
	}
	return infos
}

func allPIDs() []int {
	var pids []int
	for _, p := range all() {
		pids = append(pids, p.PID)
	}
	return pids
}

func childFinder() func(Info) []Info {
	childrenOf := childrenAmong(all())
	return func(parent Info) (children []Info) {
		for _, p := range childrenOf(parent) {
			children = append(children, withSleep(p))
		}
		return children
	}
}

func watchExit(pid int) error {
	queue, err := unix.Kqueue()
	if err != nil {
		return err
	}
	unix.CloseOnExec(queue)
	defer unix.Close(queue)
	exit := []unix.Kevent_t{{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD | unix.EV_ONESHOT, Fflags: unix.NOTE_EXIT}}
	if _, err := unix.Kevent(queue, exit, nil, nil); err != nil {
		return err
	}
	for {
		if _, err := unix.Kevent(queue, nil, exit, nil); err != unix.EINTR {
			return err
		}
	}
}

// Unread counts the bytes that wait in a pipe or a tty.
func Unread(fd int) int {
	const fionread = 0x4004667f
	n, _ := unix.IoctlGetInt(fd, fionread)
	return n
}

// inspectInput counts the unread bytes: on macOS the master answers for the tty's input queue.
func (t *TTY) inspectInput(master int) { t.Unread = Unread(master) }

// Awaits says whether a foreground process may be blocked on input from the tty. macOS tells only that it sleeps.
func (t TTY) Awaits(p Info) Input {
	if p.Group != t.Foreground || p.State != Sleeping {
		return NoInput
	}
	return UnknownInput
}

// MayAwaitPipe reports whether a process could be blocked on input from a FIFO.
func MayAwaitPipe(p Info, _ os.FileInfo) bool { return p.State == Sleeping }
