package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// descendants lists the processes that this one started, directly or not. Servers that leave
// their parents stay among them, since this process adopts its orphans.
func descendants() []int {
	children := map[int][]int{}
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		pid, _ := strconv.Atoi(filepath.Base(path))
		if fields := statFields(pid); len(fields) > 1 {
			parent, _ := strconv.Atoi(fields[1])
			children[parent] = append(children[parent], pid)
		}
	}
	found := children[os.Getpid()]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

// statFields returns the fields of a process's stat file from its state on, or none if it is gone.
func statFields(pid int) []string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}

func endDescendants() {
	for pids := descendants(); len(pids) > 0; pids = descendants() {
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may have gone already
		}
		for _, pid := range pids {
			_, _ = syscall.Wait4(pid, nil, 0, nil) // it is not this one's child until its parent has gone
		}
	}
}

// usage is summed over every process of a session that runs the target's binary.
type usage struct {
	megabytes float64 // proportional set size
	cpu       time.Duration
	written   float64            // bytes bound for a disk, in whole pages
	wakeUps   map[string]float64 // by thread, since threads come and go
}

func (u usage) wakeUpsSince(before usage) (sum float64) {
	for thread, count := range u.wakeUps {
		sum += count - before.wakeUps[thread]
	}
	return sum
}

func (s *session) usage() usage {
	const tick = 10 * time.Millisecond
	u := usage{wakeUps: map[string]float64{}}
	binary, _ := os.Stat(s.target.binary)
	for _, pid := range descendants() {
		folder := fmt.Sprintf("/proc/%d/", pid)
		if exe, err := os.Stat(folder + "exe"); err != nil || !os.SameFile(exe, binary) {
			continue
		}
		u.megabytes += sumField(folder+"smaps", "Pss:") / 1024
		u.written += sumField(folder+"io", "write_bytes:")
		if fields := statFields(pid); len(fields) > 12 {
			user, _ := strconv.Atoi(fields[11])
			system, _ := strconv.Atoi(fields[12])
			u.cpu += time.Duration(user+system) * tick
		}
		threads, _ := filepath.Glob(folder + "task/*/status")
		for _, thread := range threads {
			u.wakeUps[thread] = sumField(thread, "voluntary_ctxt_switches:")
		}
	}
	return u
}

// sumField adds up the numbers that follow a label at the start of a file's lines.
func sumField(path, label string) (sum float64) {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, label); ok {
			value, _ := strconv.ParseFloat(strings.Fields(rest)[0], 64)
			sum += value
		}
	}
	return sum
}
