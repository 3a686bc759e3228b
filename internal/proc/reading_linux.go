package proc

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// These bound the cost of asking about a large program. One that reads a terminal does so from
// an early thread and on a low descriptor.
const (
	maxThreads     = 32
	maxDescriptors = 128
)

// Unread counts the bytes that wait in a pipe or a tty.
func Unread(fd int) int {
	n, _ := unix.IoctlGetInt(fd, unix.TIOCINQ)
	return n
}

// inspectInput asks the tty's own end what the master cannot say.
func (t *TTY) inspectInput(master int) {
	const flags = unix.O_RDONLY | unix.O_NOCTTY | unix.O_NONBLOCK | unix.O_CLOEXEC
	peer, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(master), unix.TIOCGPTPEER, flags)
	if errno != 0 {
		return
	}
	fd := int(peer)
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) == nil {
		t.device = uint64(stat.Rdev) //nolint:unconvert // Narrower on some architectures.
	}
	// Bytes just written to the master may still be on their way; a poll waits for them.
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
	n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, 0)
	t.Paused = n == 0 && err == nil
	t.Unread = Unread(fd)
	// A blocked reader holds the tty's read lock, which makes even a read of nothing fail.
	_, err = unix.Read(fd, nil)
	t.beingRead = err == unix.EAGAIN
}

// Awaits says whether a foreground process is blocked on input from the tty, and on what else.
func (t TTY) Awaits(p Info) Input {
	if p.Group != t.Foreground || p.State != Sleeping {
		return NoInput
	}
	w, seen := waitOf(p, t.is)
	if !seen {
		w = t.waitUnseen(p)
	}
	switch {
	case !w.reads:
		return NoInput
	case w.timed || (w.polls || p.threads > 1) && hasEventSource(p.PID):
		return InputAmongOthers
	}
	return OnlyInput
}

// MayAwaitPipe reports whether a process is blocked on input from a FIFO, or else whether it could be.
func MayAwaitPipe(p Info, fifo os.FileInfo) bool {
	isFIFO := target(func(pid, fd int) bool {
		info, err := os.Stat(descriptorPath(pid, fd))
		return err == nil && os.SameFile(info, fifo)
	})
	if p.State != Sleeping {
		return false
	}
	if w, seen := waitOf(p, isFIFO); seen {
		return w.reads
	}
	where, _ := read(path(p.PID, "wchan"), nil)
	return isFIFO(p.PID, 0) && (p.threads > 1 || bytes.Contains(where, []byte("pipe_")) || bytes.Contains(where, []byte("poll")) || bytes.Contains(where, []byte("select")))
}

// A target reports whether a process's descriptor is the file in question.
type target func(pid, fd int) bool

// A wait is what a process's threads are blocked on.
type wait struct {
	// reads says that one waits for the target, and polls that it may be waiting for other descriptors too.
	reads, polls bool
	// timed says that this one will wake by itself, or another that only sleeps.
	timed bool
}

// waitOf reports false if the kernel does not let berth see.
func waitOf(p Info, is target) (w wait, seen bool) {
	threads := threadsOf(p)
	for _, thread := range threads[:min(len(threads), maxThreads)] {
		var buf [256]byte
		call, err := read(threadPath(p.PID, thread, "syscall"), buf[:0])
		if err != nil {
			return w, false
		}
		one := is.wait(p.PID, strings.Fields(string(call)))
		w = wait{w.reads || one.reads, w.polls || one.polls, w.timed || one.timed}
	}
	return w, true
}

// waitUnseen does without the right to trace, which sudo and Yama withhold.
func (t TTY) waitUnseen(p Info) wait {
	where, _ := read(path(p.PID, "wchan"), nil)
	switch string(where) {
	case "do_wait", "kernel_wait4":
		return wait{}
	case "ep_poll", "do_epoll_wait":
		return wait{polls: true, reads: slices.ContainsFunc(descriptors(p.PID), func(fd int) bool { return target(t.is).inEpoll(p.PID, fd) })}
	}
	return wait{reads: t.beingRead, timed: string(where) == "hrtimer_nanosleep"}
}

func descriptorPath(pid, fd int) string { return path(pid, "fd/"+strconv.Itoa(fd)) }

func descriptors(pid int) []int {
	fds := numbersIn(path(pid, "fd"))
	return fds[:min(len(fds), maxDescriptors)]
}

// hasEventSource reports whether a process has a socket, a timer or a watch on files.
func hasEventSource(pid int) bool {
	return slices.ContainsFunc(descriptors(pid), func(fd int) bool {
		link, _ := os.Readlink(descriptorPath(pid, fd))
		return strings.HasPrefix(link, "socket:") || link == "anon_inode:inotify" || link == "anon_inode:[timerfd]"
	})
}

// wait reads a thread's system call, given as its number and arguments.
func (is target) wait(pid int, call []string) wait {
	var args [5]uint64
	if len(call) <= len(args) {
		return wait{}
	}
	number, err := strconv.Atoi(call[0])
	if err != nil || number < 0 {
		return wait{}
	}
	for i := range args {
		args[i], _ = strconv.ParseUint(call[i+1], 0, 64)
	}
	// A time limit is an address, or milliseconds that are negative for none.
	var reads, timed bool
	switch number {
	case unix.SYS_READ, unix.SYS_READV, unix.SYS_SPLICE:
		return wait{reads: is(pid, int(args[0]))}
	case unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP:
		return wait{timed: true}
	case unix.SYS_PSELECT6, sysSelect:
		reads, timed = is.inSelect(pid, int(min(args[0], maxDescriptors)), args[1]), args[4] != 0
	case unix.SYS_PPOLL:
		reads, timed = is.inPoll(pid, int(min(args[1], maxDescriptors)), args[0]), args[2] != 0
	case sysPoll:
		reads, timed = is.inPoll(pid, int(min(args[1], maxDescriptors)), args[0]), int32(args[2]) >= 0
	case unix.SYS_EPOLL_PWAIT2:
		reads, timed = is.inEpoll(pid, int(args[0])), args[3] != 0
	case unix.SYS_EPOLL_PWAIT, sysEpollWait:
		reads, timed = is.inEpoll(pid, int(args[0])), int32(args[3]) >= 0
	}
	return wait{reads: reads, polls: reads, timed: reads && timed}
}

// is reports whether a process's descriptor is this tty, by its own name or as /dev/tty.
func (t TTY) is(pid, fd int) bool {
	var stat unix.Stat_t
	if unix.Stat(descriptorPath(pid, fd), &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFCHR {
		return false
	}
	device := uint64(stat.Rdev) //nolint:unconvert // Narrower on some architectures.
	return device == t.device || device == unix.Mkdev(5, 0)
}

func (is target) inSelect(pid, count int, address uint64) bool {
	set := peek(pid, address, (count+7)/8)
	for fd := range min(count, 8*len(set)) {
		if set[fd/8]&(1<<(fd%8)) != 0 && is(pid, fd) {
			return true
		}
	}
	return false
}

func (is target) inPoll(pid, count int, address uint64) bool {
	const size = 8 // of a struct pollfd
	for entry := range slices.Chunk(peek(pid, address, count*size), size) {
		fd, events := int32(binary.NativeEndian.Uint32(entry)), binary.NativeEndian.Uint16(entry[4:])
		if events&unix.POLLIN != 0 && is(pid, int(fd)) {
			return true
		}
	}
	return false
}

func (is target) inEpoll(pid, epoll int) bool {
	data, _ := read(path(pid, "fdinfo/"+strconv.Itoa(epoll)), nil)
	seen := 0
	for line := range strings.Lines(string(data)) {
		fields := strings.Fields(line) // tfd: 0 events: 19 ...
		if len(fields) < 4 || fields[0] != "tfd:" {
			continue
		}
		fd, _ := strconv.Atoi(fields[1])
		events, _ := strconv.ParseUint(fields[3], 16, 32)
		if events&unix.EPOLLIN != 0 && is(pid, fd) {
			return true
		}
		if seen++; seen == maxDescriptors {
			break
		}
	}
	return false
}

// peek returns size bytes of a process's memory, or none.
func peek(pid int, address uint64, size int) []byte {
	memory, err := os.Open(path(pid, "mem"))
	if err != nil {
		return nil
	}
	defer memory.Close()
	data := make([]byte, size)
	if _, err := memory.ReadAt(data, int64(address)); err != nil {
		return nil
	}
	return data
}
