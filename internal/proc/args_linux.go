package proc

import (
	"os"
	"strings"
)

// Args returns a process's command line, or nil if it cannot be read.
func Args(pid int) []string { return readList(pid, "cmdline") }

// Vars returns the variables that a process started with, or nil if they cannot be read.
func Vars(pid int) []string { return readList(pid, "environ") }

func readList(pid int, name string) []string {
	data, err := read(path(pid, name), make([]byte, 0, 512))
	if err != nil || len(data) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}

// sharesFiles is false for a process in a container, where the same path may be another file.
func sharesFiles(pid int) bool {
	ours, _ := os.Readlink("/proc/self/ns/mnt")
	theirs, _ := os.Readlink(path(pid, "ns/mnt"))
	return ours == theirs
}
