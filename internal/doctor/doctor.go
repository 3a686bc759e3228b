// Package doctor owns the checks of `berth doctor`. They start and change nothing of the user's.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"berth/internal/client"
	"berth/internal/config"
	"berth/internal/daemon"
	"berth/internal/fault"
	"berth/internal/proto"
	"berth/internal/store"
	"berth/internal/version"
)

// Status is a check's verdict.
type Status string

// The verdicts.
const (
	OK   Status = "ok"
	Warn Status = "warn" // berth works, but less well than it could
	Fail Status = "fail"
)

// Finding is an element of the JSON of `berth doctor`.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Advice says what to do, unless the status is OK.
	Advice string `json:"advice"`
}

func fine(format string, args ...any) Finding {
	return Finding{Status: OK, Detail: fmt.Sprintf(format, args...)}
}

func warning(detail, advice string) Finding {
	return Finding{Status: Warn, Detail: detail, Advice: advice}
}

func failure(detail, advice string) Finding {
	return Finding{Status: Fail, Detail: detail, Advice: advice}
}

// An examination is what the checks look at.
type examination struct {
	ctx    context.Context
	paths  daemon.Paths
	config config.Config
}

// Examine makes each check in turn, the slow one last.
func Examine(ctx context.Context, paths daemon.Paths) iter.Seq[Finding] {
	settings, _ := config.Load(paths.Config) // its mistakes are a finding
	e := examination{ctx, paths, settings}
	return func(yield func(Finding) bool) {
		for _, check := range []struct {
			name string
			run  func() Finding
		}{
			{"version", checkVersion}, {"config", e.checkConfig}, {"socket", e.checkSocket},
			{"server", e.checkServer}, {"state", e.checkState}, {"terminal", e.checkTerminal},
			{"pictures", e.checkPictures}, {"clipboard", checkClipboard}, {"project", e.checkProject},
			{"services", e.checkServices}, {"tmux", e.checkTmux}, {"shell", e.checkShell},
		} {
			finding := check.run()
			finding.Check = check.name
			if !yield(finding) {
				return
			}
		}
	}
}

func checkVersion() Finding {
	this := fmt.Sprintf("berth %s on %s/%s", version.String(), runtime.GOOS, runtime.GOARCH)
	found, err := exec.LookPath("berth")
	if err != nil {
		return warning(this+" is not in PATH", "Add its folder to PATH, so that scripts and editors find it.")
	}
	self, _ := os.Executable()
	selfInfo, selfErr := os.Stat(self)
	if info, err := os.Stat(found); err == nil && selfErr == nil && !os.SameFile(info, selfInfo) {
		return warning(fmt.Sprintf("this is %s at %s, but PATH leads to %s", this, self, found), "Remove the one that you do not use.")
	}
	return fine("%s", this)
}

func (e examination) checkConfig() Finding {
	if err := errors.Join(config.Check(e.paths.Config)...); err != nil {
		return failure(err.Error(), "Correct the file. 'berth config' prints every option.")
	}
	live := config.NewLive(e.paths.Config)
	defer live.Close()
	if err := live.WatchErr(); err != nil {
		return warning(err.Error(), "A change will apply only at the next berth command. On Linux, raise fs.inotify.max_user_instances.")
	}
	if _, err := os.Stat(e.paths.Config); err != nil {
		return fine("%s does not exist, so the defaults apply", e.paths.Config)
	}
	return fine("%s", e.paths.Config)
}

// answerTimeout is far more than a healthy server needs.
const answerTimeout = 5 * time.Second

func (e examination) checkSocket() Finding {
	const elsewhere = "Set BERTH_SOCKET to a path in a folder of your own."
	ctx, cancel := context.WithTimeout(e.ctx, answerTimeout)
	defer cancel()
	conn, err := daemon.Dial(ctx, e.paths, nil)
	switch {
	case err == nil:
		conn.Close()
	case ctx.Err() != nil:
		return failure("a server is running, but does not listen at "+e.paths.Socket, "See its log, "+e.paths.Log()+".")
	case !errors.Is(err, daemon.ErrNoServer):
		return failure(err.Error(), hintOr(err, elsewhere))
	default:
		if info, err := os.Lstat(e.paths.Socket); err == nil && info.Mode()&fs.ModeSocket == 0 {
			return failure(e.paths.Socket+" is not a socket", elsewhere)
		}
		if _, err := writableFolder(filepath.Dir(e.paths.Socket)); err != nil {
			return failure(err.Error(), elsewhere)
		}
	}
	return fine("%s", e.paths.Socket)
}

func (e examination) checkServer() Finding {
	ctx, cancel := context.WithTimeout(e.ctx, answerTimeout)
	defer cancel()
	info, err := client.Call(ctx, client.New(e.paths), proto.Info, proto.None{})
	switch {
	case fault.Is(err, fault.NoServer):
		return fine("none is running; one starts when it is needed")
	case err != nil && ctx.Err() != nil:
		return failure(fmt.Sprintf("no answer in %v", answerTimeout),
			"If its process was suspended, send it SIGCONT. Its log is "+e.paths.Log()+".")
	case err != nil:
		return failure(err.Error(), hintOr(err, "Put the socket right first."))
	case info.Version != version.String():
		return warning(fmt.Sprintf("pid %d runs version %s, not %s", info.PID, info.Version, version.String()),
			"Run 'berth upgrade'. No program is restarted.")
	}
	return fine("pid %d, the same version; terminals: %d", info.PID, info.Count)
}

func (e examination) checkState() Finding {
	const low, recent = 64 << 20, 7 * 24 * time.Hour
	folder, err := writableFolder(e.paths.State)
	if err != nil {
		return failure(err.Error(), "Set BERTH_STATE to a folder of your own.")
	}
	if err := e.paths.CheckFormat(); err != nil {
		return failure(err.Error(), "Use the newer berth, or set BERTH_STATE to another folder.")
	}
	var disk unix.Statfs_t
	if err := unix.Statfs(folder, &disk); err == nil && disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < low {
		return warning("the disk of "+folder+" is nearly full", "Free some space: terminals go on, but cannot be saved.")
	}
	if info, err := os.Stat(e.paths.CrashLog()); err == nil && info.Size() > 0 && time.Since(info.ModTime()) < recent {
		return warning("a server crashed at "+info.ModTime().Format(time.DateTime),
			"Report it with "+e.paths.CrashLog()+", then delete that file.")
	}
	if damaged := damagedFiles(e.paths.State); len(damaged) > 0 {
		return warning("damaged files were set aside in "+e.paths.State+": "+strings.Join(damaged, ", "),
			"The log, "+e.paths.Log()+", says what was lost. Delete them when you have no more use for them.")
	}
	return fine("%s", e.paths.State)
}

func damagedFiles(dir string) []string {
	top, _ := fs.Glob(os.DirFS(dir), "*"+store.DamagedSuffix)
	below, _ := fs.Glob(os.DirFS(dir), "*/*"+store.DamagedSuffix)
	return append(top, below...)
}

// writableFolder checks that files can be made in a folder, or that it can be made. It returns
// the nearest folder that exists.
func writableFolder(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, unix.ENOTDIR):
		return writableFolder(filepath.Dir(path))
	case err != nil:
		return "", err
	case !info.IsDir():
		return "", fmt.Errorf("%s is not a folder", path)
	}
	if err := unix.Access(path, unix.W_OK|unix.X_OK); err != nil {
		return "", fmt.Errorf("cannot write in %s: %w", path, err)
	}
	return path, nil
}

// hintOr returns an error's own next step, unless it has none or that is to come here.
func hintOr(err error, advice string) string {
	if hint := fault.From(err).Hint; hint != "" && !strings.Contains(hint, "berth doctor") {
		return hint
	}
	return advice
}
