package limits

import (
	"os"
	"syscall"
)

func ownProgram() string {
	path, _ := os.Executable() // macOS hands it to every process
	return path
}

func niceness() int {
	priority, _ := syscall.Getpriority(syscall.PRIO_PROCESS, 0) // it cannot fail for this process
	return priority
}

func lowestNiceness() int64 {
	if os.Geteuid() == 0 {
		return -20
	}
	return 20
}

func mayRaiseLimits() bool { return os.Geteuid() == 0 }
