package keeper

import (
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// CrashesVar names the variable that tells a restarted server how many in a row crashed before it.
const CrashesVar = "BERTH_CRASHES"

const (
	// steadyAfter is how long a server must have run for its crash to begin a new count.
	steadyAfter = 10 * time.Second
	// immediateRestarts is how many crashes in a row are answered at once, with the same binary.
	// After them the keeper waits ever longer, and tries the installed one too, which may be a fix.
	immediateRestarts = 4
	maxPause          = 5 * time.Second
	// crashesBeforeGivingUp is how many crashes in a row a keeper with no live shell puts up with.
	crashesBeforeGivingUp = 6
)

// restartPlan is how to bring back the server, and how that has gone so far.
type restartPlan struct {
	command Command
	// files are the server's binary and then what it inherits. Empty: there is no way back.
	files []int

	// ended delivers the end of a server that this keeper started, at started; otherwise it is nil.
	ended   chan Status
	started time.Time
	// ready is set once that server has got as far as renewing the plan.
	ready   bool
	crashes int
}

func (p *restartPlan) renew(command Command, files []int) {
	CloseAll(p.files...)
	p.command, p.files, p.ready = command, files, true
}

// restart runs while there is no link, so nothing else changes the plan.
func (k *keeper) restart() {
	p := &k.plan
	k.countCrash()
	for {
		if extra := p.crashes - immediateRestarts; extra > 0 {
			time.Sleep(min(maxPause, 50*time.Millisecond<<min(extra, 10)))
		}
		if k.tryRestart() {
			return
		}
		p.crashes++
	}
}

func (k *keeper) countCrash() {
	p := &k.plan
	var status Status
	if p.ended != nil {
		select {
		case status = <-p.ended:
		case <-time.After(maxPause):
		}
	}
	// SIGKILL comes from outside, unless it is the kernel's answer to what the server loads.
	killed := status.Signal == syscall.SIGKILL && p.ready
	if status.Known && !killed && time.Since(p.started) < steadyAfter {
		p.crashes++
	} else {
		p.crashes = 0
	}
	p.ended = nil
}

// tryRestart reports whether the matter is settled, by a new server or by giving up.
func (k *keeper) tryRestart() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	p := &k.plan
	if len(p.files) == 0 {
		k.quit()
		return true
	}
	if p.crashes >= crashesBeforeGivingUp && !k.holdsLiveShell() {
		k.log.Error("the server keeps crashing and no shell is left, so the keeper gives up")
		k.quit()
		return true
	}
	pid, l, err := p.start()
	if err != nil {
		k.log.Error("cannot restart the server", "error", err)
		return false
	}
	k.log.Warn("the server died and was restarted", "server", pid, "crashes_in_a_row", p.crashes, "shells", len(k.shells))
	ended := make(chan Status, 1)
	go func() { ended <- reap(pid) }()
	p.ended, p.started, p.ready = ended, time.Now(), false
	k.addLink(l)
	return true
}

func (k *keeper) holdsLiveShell() bool {
	for _, shell := range k.shells {
		if shell.status == nil {
			return true
		}
	}
	return false
}

func (p *restartPlan) start() (pid int, l *link, err error) {
	path := p.command.Path
	if tryInstalled := p.crashes > immediateRestarts && p.crashes%2 == 1; !tryInstalled {
		if path, err = runnable(p.files[0], path); err != nil {
			return 0, nil, err
		}
	}
	env := append(slices.Clip(p.command.Env), CrashesVar+"="+strconv.Itoa(p.crashes))
	return startLinked(path, p.command.Args, env, p.files[1:])
}

// startLinked starts a process of berth's own, with those files and then a new link.
func startLinked(path string, args, env []string, files []int) (pid int, l *link, err error) {
	ours, theirs, err := Pair()
	if err != nil {
		return 0, nil, err
	}
	defer CloseAll(theirs)
	if l, err = newLink(ours); err != nil {
		return 0, nil, err
	}
	if pid, err = Detach(path, args, env, nil, append(slices.Clip(files), theirs)); err != nil {
		l.close()
		return 0, nil, err
	}
	return pid, l, nil
}

// Detach starts a program in a session of its own, in the root directory, with the files
// from descriptor 3 on. Its output goes nowhere, and stdin may be nil. The caller reaps it.
func Detach(path string, args, env []string, stdin *os.File, files []int) (pid int, err error) {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, &os.PathError{Op: "open", Path: os.DevNull, Err: err}
	}
	defer CloseAll(null)
	attr := &syscall.ProcAttr{Dir: "/", Env: env, Sys: &syscall.SysProcAttr{Setsid: true}}
	for _, fd := range append([]int{null, null, null}, files...) {
		attr.Files = append(attr.Files, uintptr(fd))
	}
	if stdin != nil {
		attr.Files[0] = stdin.Fd()
	}
	if pid, err = syscall.ForkExec(path, args, attr); err != nil {
		return 0, &os.PathError{Op: "start", Path: path, Err: err}
	}
	return pid, nil
}
