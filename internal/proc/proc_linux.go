package proc

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"berth/internal/fdlimit"
)

const getTermios = unix.TCGETS

// Stat describes a process.
func Stat(pid int) (Info, error) {
	var buf [512]byte
	data, err := read(path(pid, "stat"), buf[:0])
	if err != nil {
		return Info{}, fmt.Errorf("look at process %d: %w", pid, err)
	}
	// The name may hold anything, brackets and spaces included.
	open, end := bytes.IndexByte(data, '('), bytes.LastIndexByte(data, ')')
	fields := strings.Fields(string(data[end+1:]))
	const state, parent, group, threads, started = 0, 1, 2, 17, 19
	if open < 0 || end < open || len(fields) <= started {
		return Info{}, fmt.Errorf("look at process %d: %w", pid, unix.ESRCH)
	}
	info := Info{PID: pid, Name: string(data[open+1 : end])}
	info.Parent, _ = strconv.Atoi(fields[parent])
	info.Group, _ = strconv.Atoi(fields[group])
	info.threads, _ = strconv.Atoi(fields[threads])
	info.started, _ = strconv.ParseUint(fields[started], 10, 64)
	switch fields[state] {
	case "S", "I":
		info.State = Sleeping
	case "T":
		info.State = Stopped
	case "Z", "X":
		// The first thread shows as a zombie while the others live on.
		if info.threads <= 1 {
			info.State = Zombie
		}
	}
	return info, nil
}

// Cwd returns a process's working directory.
func Cwd(pid int) (string, error) {
	dir, err := os.Readlink(path(pid, "cwd"))
	if err == nil && strings.HasSuffix(dir, " (deleted)") {
		_, err = os.Lstat(dir)
	}
	if err != nil {
		return "", err
	}
	return dir, nil
}

// allPIDs leaves out the kernel's own threads, which are often most of them.
func allPIDs() []int {
	const kthreadd = 2 // their parent, except in a container
	pids := numbersIn("/proc")
	if p, err := Stat(kthreadd); err != nil || p.Parent != 0 || p.Name != "kthreadd" {
		return pids
	}
	data, _ := read(threadPath(kthreadd, kthreadd, "children"), make([]byte, 0, 4096))
	kernels := numbers(strings.Fields(string(data)))
	return slices.DeleteFunc(pids, func(pid int) bool { return slices.Contains(kernels, pid) })
}

// kernelListsChildren is false for a kernel built without CONFIG_PROC_CHILDREN.
var kernelListsChildren = sync.OnceValue(func() bool {
	return unix.Access("/proc/thread-self/children", unix.F_OK) == nil
})

func childFinder() func(Info) []Info {
	if !kernelListsChildren() {
		return childrenAmong(statEach(allPIDs()))
	}
	return func(p Info) []Info {
		var pids []int
		var buf [256]byte
		for _, thread := range threadsOf(p) {
			data, _ := read(threadPath(p.PID, thread, "children"), buf[:0])
			pids = append(pids, numbers(strings.Fields(string(data)))...)
		}
		return statEach(pids)
	}
}

func threadsOf(p Info) []int {
	if p.threads == 1 {
		return []int{p.PID}
	}
	return numbersIn(path(p.PID, "task"))
}

func watchExit(pid int) error {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return err
	}
	if !fdlimit.Optional.Allows(fd) {
		_ = unix.Close(fd)
		return unix.EMFILE
	}
	return awaitReadable(fd)
}

// awaitReadable parks the goroutine until the descriptor is readable, then closes it.
func awaitReadable(fd int) error {
	if err := unix.SetNonblock(fd, true); err != nil {
		_ = unix.Close(fd)
		return err
	}
	f := os.NewFile(uintptr(fd), "exit")
	defer f.Close()
	raw, err := f.SyscallConn()
	if err != nil {
		return err
	}
	return raw.Read(func(uintptr) bool {
		for {
			n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
			if err != unix.EINTR {
				return n > 0
			}
		}
	})
}

func path(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func threadPath(pid, thread int, name string) string {
	return path(pid, "task/"+strconv.Itoa(thread)+"/"+name)
}

// read appends a file to buf, in half the system calls of os.ReadFile.
func read(name string, buf []byte) ([]byte, error) {
	fd, err := unix.Open(name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	for {
		buf = slices.Grow(buf, 64)
		n, err := unix.Read(fd, buf[len(buf):cap(buf)])
		if n <= 0 {
			return buf, err
		}
		buf = buf[:len(buf)+n]
	}
}

// numbersIn lists the entries of a folder whose names are numbers.
func numbersIn(dir string) []int {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.Readdirnames(-1)
	return numbers(names)
}

func numbers(words []string) []int {
	var ns []int
	for _, word := range words {
		if word[0] > '9' {
			continue
		}
		if n, err := strconv.Atoi(word); err == nil {
			ns = append(ns, n)
		}
	}
	return ns
}
