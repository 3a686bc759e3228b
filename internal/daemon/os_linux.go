package daemon

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func systemID() string {
	id, _ := os.ReadFile("/etc/machine-id")
	return strings.TrimSpace(string(id))
}

func peerOf(fd int) (peer, error) {
	cred, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return peer{}, err
	}
	return peer{uid: int(cred.Uid), pid: int(cred.Pid)}, nil
}

// keepName names the process berth even when it was started through a descriptor.
func keepName() { _ = os.WriteFile("/proc/self/comm", []byte("berth"), 0) }

// scopeCommand returns what to put before a command so that it leaves the caller's systemd unit,
// or nothing where there is none or leaving would shorten its life.
func scopeCommand() []string {
	if unix.Access("/run/systemd/system", unix.F_OK) != nil {
		return nil
	}
	cgroups, _ := os.ReadFile("/proc/self/cgroup")
	uid := os.Geteuid()
	manager := chooseManager(string(cgroups), uid, func() bool {
		account, err := user.LookupId(strconv.Itoa(uid))
		return err == nil && unix.Access(filepath.Join("/var/lib/systemd/linger", account.Username), unix.F_OK) == nil
	})
	run, err := exec.LookPath("systemd-run")
	if manager == "" || err != nil {
		return nil
	}
	return []string{run, manager, "--scope", "--collect", "--quiet", "--no-ask-password", "--description=berth", "--"}
}

// chooseManager returns systemd-run's flag for the manager to ask, or "".
func chooseManager(cgroups string, uid int, lingers func() bool) string {
	switch {
	case !strings.Contains(cgroups, ".scope") && !strings.Contains(cgroups, ".service"):
		return ""
	case uid == 0:
		return "--system"
	case strings.Contains(cgroups, "/user@"+strconv.Itoa(uid)+".service/"), lingers():
		return "--user"
	}
	// The user's manager ends with their last session. A process left in a session keeps both.
	return ""
}
