// Package memory owns how berth's long-lived processes use the garbage collector: freely while
// they work, and once they go quiet not at all, with what is free returned to the system.
package memory

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// quietAfter is how long a process must have allocated next to nothing to count as quiet.
	quietAfter = 500 * time.Millisecond
	// quietBytes is the most that a quiet process allocates in that time.
	quietBytes = 128 << 10
	// headroom is how much a quiet process may grow, in bytes, before it collects again.
	headroom = 4 << 20
	// spareThreads is how many threads a quiet process may keep, beyond one for each processor.
	spareThreads = 16
)

// A pace is how much the heap may grow between collections, in percent as GOGC has it.
type pace int

const (
	// starting lasts until the first collection, and puts that off until a first frame has been drawn.
	starting pace = 200
	working  pace = 100
	// quiet leaves it to a limit. With a ratio the runtime would collect every two minutes.
	quiet pace = -1
)

var state struct {
	sync.Mutex
	// pace is zero unless the process is watched.
	pace pace
	// check is non-nil from a sign of work until the process is found quiet.
	check *time.Timer
	// allocated is the total of bytes ever allocated, when last looked at and when last trimmed.
	allocated, trimmed uint64
	// lastTrim is the number of the last trim's collection, which is no sign of work.
	lastTrim uint64
}

// Watch makes this process trim itself whenever it goes quiet. A collection is the sign of work.
// It does nothing where GOGC or GOMEMLIMIT says how to collect.
func Watch() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	state.Lock()
	setPace(starting, math.MaxInt64)
	state.Unlock()
	awaitCollection()
}

func awaitCollection() {
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		awaitCollection()
		state.Lock()
		defer state.Unlock()
		if cycles() != state.lastTrim {
			setPace(working, math.MaxInt64)
			startCheck()
		}
	}, struct{}{})
}

// ScheduleTrim is for work that may have left garbage without causing a collection. It is cheap.
func ScheduleTrim() {
	state.Lock()
	defer state.Unlock()
	startCheck()
}

// NoteFreed is ScheduleTrim for memory that was let go of long after it was allocated.
func NoteFreed(bytes int) {
	state.Lock()
	defer state.Unlock()
	state.trimmed -= min(state.trimmed, uint64(bytes))
	startCheck()
}

func startCheck() {
	if state.pace != 0 && state.check == nil {
		state.allocated = allocated()
		state.check = time.AfterFunc(quietAfter, trimIfQuiet)
	}
}

func trimIfQuiet() {
	state.Lock()
	now := allocated()
	busy, worthwhile := now-state.allocated > quietBytes, now-state.trimmed > 2*quietBytes
	state.allocated = now
	switch {
	case busy:
		state.check.Reset(quietAfter)
	case !worthwhile && state.pace == quiet:
		state.check = nil
	default:
		defer trim()
	}
	state.Unlock()
}

func trim() {
	endSpareThreads()
	// What a sync.Pool holds goes only at the second collection.
	runtime.GC()
	debug.FreeOSMemory()
	state.Lock()
	defer state.Unlock()
	inUse := read("/memory/classes/total:bytes") - read("/memory/classes/heap/released:bytes")
	setPace(quiet, int64(inUse+max(headroom, inUse/4)))
	state.lastTrim, state.trimmed, state.check = cycles(), allocated(), nil
}

// endSpareThreads ends the threads that a burst of system calls left, such as closing hundreds of
// terminals. The runtime ends one only when a goroutine exits while locked to it.
func endSpareThreads() {
	count := threads()
	if count <= runtime.GOMAXPROCS(0)+spareThreads {
		return
	}
	// Their stacks are freed when the runtime next starts a thread, which ending them all makes it do.
	for range count {
		locked := make(chan struct{})
		go func() {
			runtime.LockOSThread()
			close(locked)
		}()
		<-locked
	}
}

func threads() int { return int(read("/sched/threads/total:threads")) }

func setPace(p pace, limit int64) {
	debug.SetMemoryLimit(limit)
	if state.pace != p { // setting it stops every goroutine
		state.pace = p
		debug.SetGCPercent(int(p))
	}
}

func allocated() uint64 { return read("/gc/heap/allocs:bytes") }

func cycles() uint64 { return read("/gc/cycles/total:gc-cycles") }

func read(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
