package limits

import (
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// ownProgram prefers the file's path, which outlasts this process, unless the file is gone or replaced.
func ownProgram() string {
	link := "/proc/" + strconv.Itoa(os.Getpid()) + "/exe"
	path, _ := os.Readlink(link) // that of a deleted file leads nowhere
	if _, err := os.Stat(path); err == nil {
		return path
	}
	return link
}

// niceness undoes the kernel's way of never returning a negative number.
func niceness() int {
	priority, _ := syscall.Getpriority(syscall.PRIO_PROCESS, 0) // it cannot fail for this process
	return 20 - priority
}

func lowestNiceness() int64 {
	var limit syscall.Rlimit
	if capable(unix.CAP_SYS_NICE) {
		return -20
	}
	_ = syscall.Getrlimit(unix.RLIMIT_NICE, &limit) // zero allows nothing
	return 20 - int64(min(limit.Cur, 40))
}

func mayRaiseLimits() bool { return capable(unix.CAP_SYS_RESOURCE) }

func capable(capability uint) bool {
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&(1<<capability) != 0
}
