package proc

import (
	"os"
	"slices"
	"syscall"
	"time"
)

// EndMarked ends the processes whose variables are accepted, with their descendants, wherever they
// have moved to. It asks first, kills after the grace, and returns when they are gone.
func EndMarked(accept func(vars []string) bool, grace time.Duration) {
	var known []Info
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		scanning.Lock()
		pids := slices.DeleteFunc(allPIDs(), func(pid int) bool { return pid == os.Getpid() || !accept(Vars(pid)) })
		scanning.Unlock()
		if known = descend(append(known, statEach(pids)...)); len(known) == 0 {
			return
		}
		for _, p := range known {
			_ = syscall.Kill(p.PID, signal)
			_ = syscall.Kill(p.PID, syscall.SIGCONT)
		}
		known = outliving(known, time.Now().Add(grace))
	}
}
