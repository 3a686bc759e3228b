package proc

import (
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

// EndMarked ends the processes whose variables are accepted, with their descendants, wherever they
// have moved to. It asks first, kills after the grace, and returns when they are gone.
func EndMarked(accept func(vars []string) bool, grace time.Duration) {
	var known []Info
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if known = descend(append(known, statEach(findByVars(accept))...)); len(known) == 0 {
			return
		}
		for _, p := range known {
			_ = syscall.Kill(p.PID, signal)
			_ = syscall.Kill(p.PID, syscall.SIGCONT)
		}
		known = outliving(known, time.Now().Add(grace))
	}
}

// A varsSearch is a call of findByVars. Its pids are filled in while scanning is held.
type varsSearch struct {
	accept func(vars []string) bool
	pids   []int
}

// searches are those that no scan has begun for.
var searches struct {
	sync.Mutex
	waiting []*varsSearch
}

// findByVars returns the other processes whose variables are accepted. Calls that wait at the same
// time share one scan, since reading every process's variables once for each would take seconds.
func findByVars(accept func(vars []string) bool) []int {
	own := &varsSearch{accept: accept}
	searches.Lock()
	searches.waiting = append(searches.waiting, own)
	searches.Unlock()

	scanning.Lock()
	defer scanning.Unlock()
	var batch []*varsSearch
	searches.Lock()
	if slices.Contains(searches.waiting, own) {
		batch, searches.waiting = searches.waiting, nil
	}
	searches.Unlock()
	if batch == nil {
		return own.pids
	}
	self := os.Getpid()
	for _, pid := range allPIDs() {
		vars := Vars(pid)
		for _, search := range batch {
			if pid != self && search.accept(vars) {
				search.pids = append(search.pids, pid)
			}
		}
	}
	return own.pids
}
