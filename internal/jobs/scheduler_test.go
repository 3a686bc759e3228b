package jobs

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"berth/internal/fault"
	"berth/internal/record"
	"berth/internal/store"
)

const morning = "2027-01-01T10:00:00Z"

var everyMinute = Schedule{Every: time.Minute}

func TestJobNeverOverlapsItself(t *testing.T) {
	withRig(t, morning, func(t *testing.T, r *rig) {
		r.add("slow", "hang", everyMinute)
		r.pass(4 * time.Minute)
		assert.Equal(t, []string{"queued", "skipped"}, r.results("slow"))
		assert.Equal(t, 3, r.List()[0].History[1].Skipped)
		_, err := r.RunNow("slow")
		assert.True(t, fault.Is(err, fault.Busy))

		r.runner.finish(1, record.Timeout, 124)
		r.pass(time.Minute)
		assert.Equal(t, []string{"timeout", "skipped", "queued"}, r.results("slow"))
		assert.Equal(t, []string{"10:01", "10:05"}, r.starts("slow", hourly))
	})
}

func TestTroubleInOneJobHoldsUpNothing(t *testing.T) {
	withRig(t, morning, func(t *testing.T, r *rig) {
		release := make(chan struct{})
		r.runner.before = func(job Job) error {
			switch job.Name {
			case "panics":
				panic("boom")
			case "refused":
				return errors.New("no pty")
			case "stuck":
				<-release
			}
			return nil
		}
		for _, name := range []string{"panics", "refused", "stuck", "fine"} {
			r.add(name, "true", everyMinute)
		}
		r.pass(2 * time.Minute)
		assert.Equal(t, []string{"ok", "ok"}, r.results("fine"))
		assert.Equal(t, []string{"failed", "failed"}, r.results("panics"))
		assert.Equal(t, []string{"failed", "failed"}, r.results("refused"))
		_, err := r.RunNow("refused")
		assert.ErrorContains(t, err, "no pty")
		close(release)
	})
}

func TestRunOutlivesItsServerOrIsLost(t *testing.T) {
	withRig(t, morning, func(t *testing.T, r *rig) {
		once := Schedule{At: r.clock.now()}
		for _, name := range []string{"ends", "goes-on", "vanishes"} {
			r.add(name, "hang", once)
		}
		r.Close()
		r.runner.finish(1, record.Done, 3)
		r.runner.runs = r.runner.runs[:2]
		r.boot()
		assert.Equal(t, "queued", r.List()[1].Describe().Last.Result)
		r.runner.finish(2, record.Done, 0)
		r.pass(day)
		require.Len(t, r.runner.runs, 2, "nothing runs again")

		r.runner.runs = nil
		r.restart(0)
		for name, want := range map[string]string{"ends": "exit 3", "goes-on": "ok", "vanishes": "lost"} {
			assert.Equal(t, []string{want}, r.results(name))
		}
	})
}

func TestRunIsOnTheDiskBeforeItStarts(t *testing.T) {
	withRig(t, morning, func(t *testing.T, r *rig) {
		var stored Job
		r.runner.before = func(job Job) (err error) {
			stored, err = store.Load[Job](r.folder.file(job.Name), version)
			return err
		}
		r.add("once", "true", Schedule{At: r.clock.now()})
		assert.Zero(t, stored.Next)
		assert.Equal(t, r.runner.runs[0].Token, stored.History[0].Token)
	})
}

func TestPauseWaitsForWorkAndHoldsBackMore(t *testing.T) {
	withRig(t, morning, func(t *testing.T, r *rig) {
		release, halted, added := make(chan struct{}), make(chan struct{}, 1), make(chan error, 1)
		r.runner.before = func(Job) error { <-release; return nil }
		r.add("first", "hang", Schedule{At: r.clock.now()})
		go func() { r.Pause(); halted <- struct{}{} }()
		r.pass(0)
		go func() { _, err := r.Add(Job{Name: "second", Line: "true", Schedule: everyMinute}); added <- err }()
		r.pass(0)
		assert.Empty(t, halted)
		close(release)
		<-halted
		r.pass(time.Hour)
		assert.NoFileExists(t, r.folder.file("second"))
		r.Resume()
		assert.NoError(t, <-added)
	})
}

func TestPausedJob(t *testing.T) {
	withRig(t, morning, func(t *testing.T, r *rig) {
		r.add("every", "true", Schedule{Every: time.Hour})
		r.add("once", "true", Schedule{At: r.clock.now().Add(time.Hour)})
		require.NoError(t, errors.Join(r.SetPaused("every", true), r.SetPaused("once", true)))
		r.restart(90 * time.Minute)
		_, err := r.RunNow("every")
		require.NoError(t, err)
		sleeps := r.clock.sleeps
		r.pass(time.Hour)
		assert.Equal(t, sleeps, r.clock.sleeps, "no timer is set while nothing can come due")

		require.NoError(t, errors.Join(r.SetPaused("every", false), r.SetPaused("once", false)))
		r.pass(time.Hour)
		assert.Equal(t, []string{"11:30", "13:00"}, r.starts("every", hourly))
		assert.Equal(t, []string{"12:30"}, r.starts("once", hourly))
	})
}

func TestNames(t *testing.T) {
	withRig(t, morning, func(t *testing.T, r *rig) {
		job := Job{Name: "sauvegarde-é", Line: "true", Schedule: everyMinute, Token: "a"}
		first, err := r.Add(job)
		require.NoError(t, err)
		r.restart(time.Second)
		again, err := r.Add(job)
		require.NoError(t, err, "a request may be repeated")
		assert.Equal(t, first.Next, again.Next)

		job.Name, job.Token = "SAUVEGARDE-É", "b"
		_, err = r.Add(job)
		assert.True(t, fault.Is(err, fault.JobExists))
		for _, job.Name = range []string{"", "../x", "a b", ".x", "-x", "a\xff", "a\x1b[m"} {
			_, err = r.Add(job)
			assert.ErrorContains(t, err, "NAME")
		}
		require.NoError(t, r.Remove(first.Name))
		assert.True(t, fault.Is(r.Remove(first.Name), fault.NoJob))
		r.restart(time.Hour)
		assert.Empty(t, r.List())
		assert.Empty(t, r.runner.runs)
	})
}

func TestUnwritableFolderRefusesNewJobsAndRunsOldOnes(t *testing.T) {
	withRig(t, morning, func(t *testing.T, r *rig) {
		r.add("old", "true", everyMinute)
		require.NoError(t, os.RemoveAll(r.folder.path))
		require.NoError(t, os.WriteFile(r.folder.path, nil, 0o600))
		_, err := r.Add(Job{Name: "new", Line: "true", Schedule: everyMinute})
		assert.True(t, fault.Is(err, fault.Storage))
		r.pass((maxHistory + 5) * time.Minute)
		assert.Len(t, r.List(), 1)
		assert.Len(t, r.starts("old", hourly), maxHistory+5)
		assert.Len(t, r.List()[0].History, maxHistory)
	})
}

func TestStoredJobs(t *testing.T) {
	withRig(t, "2027-01-02T02:00:00Z", func(t *testing.T, r *rig) {
		r.Close()
		require.NoError(t, os.CopyFS(r.folder.path, os.DirFS("testdata/format1")))
		sample, err := os.ReadFile(r.folder.file("backup"))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(r.folder.file("cut"), sample[:len(sample)/2], 0o600))
		require.NoError(t, os.WriteFile(r.folder.file("hollow"), []byte(`{"version":1,"data":{}}`), 0o600))
		r.boot()
		require.Len(t, r.Notices(), 2)
		assert.Contains(t, r.Notices()[0], "job cut will not run")
		assert.FileExists(t, r.folder.file("hollow")+".damaged")

		r.pass(time.Hour)
		assert.Equal(t, []string{"exit 2", "skipped", "ok"}, r.results("backup"))
		job := r.List()[0]
		assert.Equal(t, `tar cf '\xff'`, job.Command())
		assert.Equal(t, "/src/app/.venv", job.Env.ID)
		assert.Equal(t, time.Hour, job.Timeout)
		info, err := os.Stat(r.folder.file("backup"))
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	})
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	path, newer := filepath.Join(dir, folderName, "next.json"), []byte(`{"version":2,"data":[]}`)
	require.NoError(t, store.WriteFile(path, newer))
	_, err := open(dir, unix.LOCK_SH, &fakeRunner{}, wallClock{}, nil)
	require.ErrorIs(t, err, store.ErrNewer)
	found, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, newer, found)
}

func TestJobsOpenOfflineOnlyWithoutAServer(t *testing.T) {
	withRig(t, morning, func(t *testing.T, r *rig) {
		r.add("a", "true", everyMinute)
		_, err := OpenOffline(r.dir)
		require.ErrorIs(t, err, ErrServerRuns)
		r.Close()
		offline, err := OpenOffline(r.dir)
		require.NoError(t, err)
		require.NoError(t, offline.SetPaused("a", true))
		offline.Close()
		r.restart(time.Hour)
		assert.Empty(t, r.runner.runs)
	})
}
