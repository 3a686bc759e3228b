// Package fdlimit owns the reserve of file descriptors that keeps a full server usable.
//
// The kernel gives out the lowest free number. So a descriptor's number tells how full the process
// is, and refusing to keep those above a ceiling leaves the rest to more urgent uses, without counting.
package fdlimit

import (
	"math"
	"sync"

	"golang.org/x/sys/unix"

	"berth/internal/fault"
)

// Use is what a descriptor is kept open for. Each has a higher ceiling than the one before it.
type Use uint8

// The uses. What lies above the last is for files that are open only for a moment.
const (
	// Optional is a descriptor that only saves work.
	Optional Use = iota
	// Terminal is a pty.
	Terminal
	// LongRequest is the connection of a caller who may wait for any length of time.
	LongRequest
	// ShortRequest is the connection of one who is answered at once.
	ShortRequest
)

var processLimit = sync.OnceValue(func() int {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
})

func (u Use) ceiling(limit int) int {
	switch u {
	case Optional:
		return limit / 4
	case Terminal:
		return limit - max(limit/4, min(limit/2, 64))
	case LongRequest:
		return limit - min(limit/4, 32)
	default:
		return limit - min(limit/8, 16)
	}
}

// Allows reports whether a descriptor may stay open for this use.
func (u Use) Allows(fd int) bool { return fd < u.ceiling(processLimit()) }

// HasRoom reports whether the next descriptor may.
func (u Use) HasRoom() bool {
	fd, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return false
	}
	_ = unix.Close(fd)
	return u.Allows(fd)
}

// Refusal is the error for a request that would need the reserve.
func Refusal() error {
	return fault.New(fault.Limit, "the server has no file descriptors to spare of its %d", processLimit()).
		WithHint("Close some terminals, or raise 'ulimit -Hn' and restart the server.")
}
