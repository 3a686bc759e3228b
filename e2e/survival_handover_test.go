package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"berth/internal/client"
	"berth/internal/daemon"
	"berth/internal/proto"
	"berth/internal/store"
	"berth/internal/testenv"
)

// heldUpgrade is a real upgrade that a test holds at one step after another.
type heldUpgrade struct {
	*sandbox
	stateDir                     string
	oldServer, newServer, keeper int
	hangUp                       context.CancelFunc
	answered                     chan struct{}
	// release lets the upgrade go on from the step that it is held at.
	release func()
}

// upgradeSteps are in order. Each lets the upgrade get that far, and holds it there.
var upgradeSteps = []struct {
	name  string
	reach func(*heldUpgrade)
}{
	{"the old server has paused", (*heldUpgrade).reachPause},
	{"the new one is starting", (*heldUpgrade).reachStart},
	{"the new one is loading", (*heldUpgrade).reachLoad},
	{"the new one is ready", (*heldUpgrade).reachReady},
	{"the old one has exited", (*heldUpgrade).reachExit},
}

func (u *heldUpgrade) hold(pid int) (release func()) {
	require.NoError(u.t, syscall.Kill(pid, syscall.SIGSTOP))
	return func() { _ = syscall.Kill(pid, syscall.SIGCONT) }
}

func (u *heldUpgrade) reachPause() {
	program := u.write(u.root+"/held/berth", fmt.Sprintf(`#!/bin/sh
echo $$ >%[1]s/pid.new && mv %[1]s/pid.new %[1]s/pid
until [ -e %[1]s/go ]; do sleep 0.01; done
exec %[2]s "$@"
`, u.root, u.bin))
	u.waitTabsSaved("terminal")
	tabs := u.stateDir + "/tabs.json"
	before, err := os.Stat(tabs)
	require.NoError(u.t, err)
	continueKeeper := u.hold(u.keeper)
	u.release = func() {
		continueKeeper()
		u.write(u.root+"/go", "")
	}
	ctx, cancel := context.WithCancel(u.t.Context())
	u.hangUp, u.answered = cancel, make(chan struct{})
	go func() {
		defer close(u.answered)
		berth := client.New(daemon.Paths{Socket: u.socket, State: u.stateDir})
		_, _ = client.Call(ctx, berth, proto.Upgrade, proto.UpgradeRequest{Binary: store.Text(program)})
	}()
	u.eventually("the tabs are saved for the successor", func() bool {
		now, err := os.Stat(tabs)
		return err == nil && !now.ModTime().Equal(before.ModTime())
	})
}

func (u *heldUpgrade) reachStart() {
	require.NoError(u.t, syscall.Kill(u.keeper, syscall.SIGCONT))
	u.waitFile(u.root + "/pid")
	u.newServer, _ = strconv.Atoi(strings.TrimSpace(u.read(u.root + "/pid")))
}

// reachLoad has the new server read one of its files from a FIFO.
func (u *heldUpgrade) reachLoad() {
	path := u.stateDir + "/terminal-ids.json"
	content := u.read(path)
	require.NoError(u.t, os.Rename(path, path+".real"))
	require.NoError(u.t, syscall.Mkfifo(path, 0o600))
	u.release()
	var fifo *os.File
	u.eventually("the new server reads the FIFO", func() bool {
		fifo, _ = os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		return fifo != nil
	})
	require.NoError(u.t, os.Rename(path+".real", path))
	u.release = func() {
		_, _ = fifo.WriteString(content)
		_ = fifo.Close()
	}
}

func (u *heldUpgrade) reachReady() {
	continueOld := u.hold(u.oldServer)
	u.release()
	u.release = continueOld
	u.eventually("the new server is ready", func() bool {
		return strings.Contains(u.read(u.stateDir+"/server.log"), "ready to take over")
	})
}

func (u *heldUpgrade) reachExit() {
	continueNew := u.hold(u.newServer)
	u.release()
	u.release = continueNew
	u.eventually("the old server has exited", func() bool { return !alive(u.oldServer) })
}

// requireOnePair waits until one server and one keeper are all that is left, and the keeper has
// been given every shell.
func (sb *sandbox) requireOnePair() {
	sb.t.Helper()
	var servers, keepers []int
	if !poll(func() bool {
		servers, keepers = sb.daemons("server"), sb.daemons("keeper")
		return len(servers) == 1 && len(keepers) == 1 && sb.info().PID == servers[0] && holdsLock(keepers[0])
	}) {
		sb.t.Fatalf("the servers are %v and the keepers %v", servers, keepers)
	}
}

// holdsLock reports whether a keeper has the lock file, which is the last thing that it is given.
func holdsLock(keeper int) bool {
	dir := fmt.Sprintf("/proc/%d/fd/", keeper)
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		target, _ := os.Readlink(dir + entry.Name())
		return strings.HasSuffix(target, "/lock")
	})
}

func needProc(t *testing.T) {
	t.Helper()
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		t.Skip("it reads /proc")
	}
}

func TestKillOfEachProcessAtEachStepOfAnUpgrade(t *testing.T) {
	t.Parallel()
	needProc(t)
	for last, step := range upgradeSteps {
		for _, victim := range []string{"old server", "new server", "keeper", "caller"} {
			if last == 0 && victim == "new server" || last == len(upgradeSteps)-1 && victim == "old server" {
				continue // There is none.
			}
			t.Run(step.name+"/"+victim, func(t *testing.T) {
				t.Parallel()
				sb := newShellSandbox(t, "sh").withoutTimeLimits()
				sb.open("--name", "idle")
				waiting := sb.start("run", "--", "sh", "-c", "echo before; read line; echo after; exit 7")
				waiting.waitStdout("before")
				before, info := identities(sb.ls()), sb.info()
				u := &heldUpgrade{sandbox: sb, stateDir: info.StateDir, oldServer: info.PID, keeper: sb.keeperPID()}
				for _, step := range upgradeSteps[:last+1] {
					step.reach(u)
				}
				defer u.hangUp()
				if victim == "caller" {
					u.hangUp()
				} else {
					sb.killAndWait(syscall.SIGKILL, map[string]int{"old server": u.oldServer, "new server": u.newServer, "keeper": u.keeper}[victim])
				}
				u.release()
				<-u.answered

				sb.requireOnePair()
				assert.Equal(t, before, identities(sb.ls()))
				sb.crash()
				assert.Equal(t, before, identities(sb.ls()), "the keeper has every shell")
				sb.ok("send", "t2", "--enter", "")
				assert.Equal(t, 7, waiting.wait().code)
				assert.NotContains(t, sb.read(info.StateDir+"/server.log"), "damaged")
			})
		}
	}
}

func TestKillsAtRandomMomentsOfUpgrades(t *testing.T) {
	t.Parallel()
	needProc(t)
	sb := newShellSandbox(t, "sh")
	for _, name := range []string{"a", "b", "c"} {
		sb.open("--name", name)
	}
	before := identities(sb.ls())
	random, kills := rand.New(rand.NewPCG(15, 2)), map[string]int{}
	for count := 0; count < testenv.Scale(12, 500); {
		began := time.Now()
		sb.ok("upgrade")
		took := time.Since(began)
		sb.requireOnePair()

		role := []string{"keeper", "server"}[random.IntN(2)]
		victims, upgrading := sb.daemons(role), sb.start("upgrade")
		time.Sleep(time.Duration(random.Float64() * float64(took))) // the random moment
		if pick := random.IntN(2); role == "server" && pick == 0 {
			victims = append(slices.DeleteFunc(sb.daemons(role), func(pid int) bool { return pid == victims[0] }), victims[0])
		}
		during := !upgrading.ended()
		sb.killAndWait(syscall.SIGKILL, victims[0])
		if code := upgrading.wait().code; during {
			kills[fmt.Sprintf("%s, upgrade exits %d", role, code)]++
			count++
		}
		sb.requireOnePair()
		require.Equal(t, before, identities(sb.ls()), "after %v", kills)
	}
	assert.Equal(t, "hi\n", sb.ok("run", "--name", "a", "--", "echo", "hi"))
	t.Log(kills)
}

// Whatever starts a server, it touches nothing while another process has the writer's lock.
func TestServerWaitsForTheWritersLock(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh").withoutTimeLimits()
	sb.open()
	folder, err := os.Open(sb.info().StateDir)
	require.NoError(t, err)
	defer folder.Close()
	tryLock := func() error { return unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB) }
	require.Error(t, tryLock(), "the first server has it")
	sb.ok("upgrade")
	require.Error(t, tryLock(), "its successor has it")
	sb.whileDown(func() { sb.eventually("the keeper does not have it", func() bool { return tryLock() == nil }) })

	log := folder.Name() + "/server.log"
	sb.eventually("the next server waits", func() bool { return strings.Contains(sb.read(log), "waiting for another server") })
	asking := sb.start("ls")
	assert.Equal(t, 2, strings.Count(sb.read(log), "msg=started"))
	require.NoError(t, unix.Flock(int(folder.Fd()), unix.LOCK_UN))
	assert.Contains(t, asking.wait().stdout, "t1")
}
