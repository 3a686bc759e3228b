package limits

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"berth/internal/envvar"
)

// resourceNames ends with those that may keep this very process from allocating.
const resourceNames = "cfntulsdv"

func resource(name Name) (number int, known bool) {
	i := strings.Index(resourceNames, string(name))
	if len(name) != 1 || i < 0 {
		return 0, false
	}
	return [...]int{
		unix.RLIMIT_CORE, unix.RLIMIT_FSIZE, unix.RLIMIT_NOFILE, unix.RLIMIT_CPU, unix.RLIMIT_NPROC, unix.RLIMIT_MEMLOCK,
		unix.RLIMIT_STACK, unix.RLIMIT_DATA, unix.RLIMIT_AS,
	}[i], true
}

func current() Limits {
	l := Limits{Umask: {Soft: int64(umask())}, Nice: {Soft: int64(niceness())}}
	for _, letter := range resourceNames {
		var limit syscall.Rlimit
		if number, _ := resource(Name(letter)); syscall.Getrlimit(number, &limit) == nil {
			l[Name(letter)] = Value{Soft: int64(min(limit.Cur, Unlimited)), Hard: int64(min(limit.Max, Unlimited))}
		}
	}
	return l
}

// umask can only be read by setting it. For that moment new files are private.
func umask() int {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return mask
}

var own, inherited struct {
	once   sync.Once
	limits Limits
}

// Own returns the limits that a client was started with. They must not be changed.
func Own() Limits {
	own.once.Do(func() {
		// Go raises the limit on open files as it starts, and tells nobody the old one. It puts that
		// back before an exec, even one that fails.
		_ = syscall.Exec("", nil, nil)
		own.limits = current()
	})
	return own.limits
}

// Environ returns a client's variables with its limits among them.
func Environ() []string { return envvar.Set(os.Environ(), Variable, Own().String()) }

// StartedWith tells a server the Own limits of the client that started it, if any did.
func StartedWith(clients Limits) {
	if files, known := clients[OpenFiles]; known {
		inherited.once.Do(func() {
			inherited.limits = current()
			inherited.limits[OpenFiles] = files
		})
	}
}

// Inherited returns the limits that this process's children start with. It is for a server, which
// must keep the limit on open files that Go has raised, and so asks a child unless StartedWith has told it.
func Inherited() Limits {
	inherited.once.Do(func() {
		inherited.limits = current()
		output, _ := exec.Command("/bin/sh", "-c", "ulimit -Sn").Output() // a child can only have less than Go has taken
		if soft, err := strconv.ParseInt(strings.TrimSpace(string(output)), 10, 64); err == nil {
			inherited.limits[OpenFiles] = Value{Soft: soft, Hard: inherited.limits[OpenFiles].Hard}
		}
	})
	return inherited.limits
}

// Subcommand is the word after which berth takes limits and a command, and calls Exec.
const Subcommand = "with-limits"

// Around returns the words that run a command with the limits, through this process's program.
func (l Limits) Around(argv []string) []string {
	return append([]string{ownProgram(), Subcommand, l.String()}, argv...)
}

// Exec takes the limits, and replaces this process with a program from PATH.
func (l Limits) Exec(argv []string) error {
	path, err := exec.LookPath(argv[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return err
	}
	vars := os.Environ()
	runtime.LockOSThread() // Linux keeps a niceness for each thread
	if err := l.take(); err != nil {
		return err
	}
	if err = syscall.Exec(path, argv, vars); errors.Is(err, syscall.ENOEXEC) { // as a shell does for a script without #!
		err = syscall.Exec("/bin/sh", append([]string{"sh", path}, argv[1:]...), vars)
	}
	return &os.PathError{Op: "exec", Path: path, Err: err}
}

// take goes as far as it may: the user's start-up files may have lowered a hard limit or raised the
// niceness, which is their choice.
func (l Limits) take() error {
	if v, wanted := l[Umask]; wanted {
		syscall.Umask(int(v.Soft))
	}
	if v, wanted := l[Nice]; wanted {
		_ = syscall.Setpriority(syscall.PRIO_PROCESS, 0, int(v.Soft))
	}
	for _, letter := range resourceNames {
		v, wanted := l[Name(letter)]
		if !wanted {
			continue
		}
		number, _ := resource(Name(letter))
		limit := syscall.Rlimit{Cur: systemValue(v.Soft), Max: systemValue(v.Hard)}
		if syscall.Setrlimit(number, &limit) == nil {
			continue
		}
		err := syscall.Getrlimit(number, &limit)
		if limit.Cur = min(systemValue(v.Soft), limit.Max); err == nil {
			err = syscall.Setrlimit(number, &limit)
		}
		if err != nil {
			return os.NewSyscallError(Name(letter).label(), err)
		}
	}
	return nil
}

func systemValue(value int64) uint64 {
	if value == Unlimited {
		return unix.RLIM_INFINITY
	}
	return uint64(value)
}
