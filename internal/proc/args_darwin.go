package proc

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// Args returns a process's command line, or nil if it cannot be read.
func Args(pid int) []string {
	args, _ := argsAndVars(pid)
	return args
}

// Vars returns the variables that a process started with, or nil if they cannot be read.
func Vars(pid int) []string {
	_, vars := argsAndVars(pid)
	return vars
}

func argsAndVars(pid int) (args, vars []string) {
	// The kernel gives the number of arguments, the program's path, padding, the arguments and the variables.
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 {
		return nil, nil
	}
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	count := min(len(words), int(binary.NativeEndian.Uint32(data)))
	return words[:count:count], words[count:]
}

func sharesFiles(int) bool { return true }
