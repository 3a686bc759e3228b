package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/vt"
)

// waitScreensMigrated waits until the terminals' screens are stored in this release's version.
func (sb *sandbox) waitScreensMigrated(terminals ...string) {
	sb.t.Helper()
	dir := sb.info().StateDir
	for _, terminal := range terminals {
		sb.eventually("the screen of "+terminal+" is stored anew", func() bool {
			version, _, _ := vt.CutHeader([]byte(sb.read(dir + "/terminals/" + terminal + ".screen")))
			return version == vt.SaveVersion
		})
	}
}

// contents returns all that each terminal holds, with its colours.
func (sb *sandbox) contents(terminals ...string) (all []string) {
	sb.t.Helper()
	for _, terminal := range terminals {
		all = append(all, sb.ok("capture", terminal, "--scrollback", "--ansi"))
	}
	return all
}

// fillHistory prints text that hardly compresses, more than a block of it.
func (sb *sandbox) fillHistory(terminal string) {
	sb.t.Helper()
	sb.ok("send", terminal, "--enter", "head -c 500000 /dev/urandom | base64; echo filled-$BERTH_TERMINAL")
	sb.waitCapture(terminal, "filled-"+terminal+"\n"+prompt)
}

func TestASaveWritesWhatChangedAndNotTheHistory(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	sb.open()
	sb.fillHistory("t1")
	sb.waitScreensSaved(map[string]string{"t1": "filled-t1"})
	dir, size := sb.info().StateDir+"/terminals", 0
	for _, content := range sb.stateFiles() {
		size += len(content)
	}
	require.Greater(t, size, 400_000)
	before := sb.stateFiles()

	sb.ok("send", "t1", "--enter", "echo more-$BERTH_TERMINAL")
	sb.waitScreensSaved(map[string]string{"t1": "more-t1"})
	changed := 0
	for path, content := range sb.stateFiles() {
		if strings.HasPrefix(path, dir) {
			changed += len(strings.TrimPrefix(content, before[path]))
		}
	}
	assert.Less(t, changed, 100<<10, "at most the rows that fill no block yet")

	sb.ok("close", "t1")
	sb.eventually("its files are gone", func() bool { left, _ := os.ReadDir(dir); return len(left) == 0 })
}

func TestTornWriteLosesOnlyTheLastSave(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	sb.open()
	path := sb.info().StateDir + "/terminals/t1.screen"
	sb.ok("send", "t1", "--enter", "seq -f line-%g 9000; echo early-$BERTH_TERMINAL")
	sb.waitScreensSaved(map[string]string{"t1": "early-t1\n" + prompt})
	kept := len(sb.read(path))
	sb.ok("send", "t1", "--enter", "echo late-$BERTH_TERMINAL")
	sb.waitScreensSaved(map[string]string{"t1": "late-t1"})
	sb.cutPower()
	require.NoError(t, os.Truncate(path, int64(kept+3)))

	assert.Contains(t, sb.berth("open").stderr, "terminal t1 has lost a part of its screen")
	history := sb.ok("capture", "t1", "--scrollback")
	assert.Equal(t, 9000, strings.Count(history, "\nline-"))
	assert.Contains(t, history, "early-t1")
	assert.NotContains(t, history, "late-t1")

	sb.ok("run", "--", "echo", "mended")
	sb.waitScreensSaved(map[string]string{"t1": "mended"})
}

func TestUpgradeFromTheReleasedCommitKeepsEveryScreen(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	old := sb.with()
	old.bin = releasedBinary(t)
	terminals := []string{old.id("open"), old.id("open", "--name", "colours"), old.id("open", "--name", "full-screen")}
	old.fillHistory("t1")
	old.ok("send", "t2", "--enter", `printf '\033[31mred\033[m 漢字 %0300d\n' 7`)
	old.waitCapture("t2", "07\n"+prompt)
	old.ok("send", "t3", "--enter", `echo under-$BERTH_TERMINAL; printf '\033[?1049h\033[5;5H\033[1mover-%s' it; read line; printf '\033[?1049l'`)
	old.waitCapture("t3", "over-it")
	old.waitScreensSaved(map[string]string{"t1": "filled-t1"})
	before := old.contents(terminals...)

	sb.ok("upgrade")
	assert.Equal(t, before, sb.contents(terminals...))
	sb.waitScreensMigrated(terminals...)
	packs, _ := filepath.Glob(sb.info().StateDir + "/terminals/t1.history/*")
	assert.NotEmpty(t, packs)
	sb.crash()
	assert.Equal(t, before, sb.contents(terminals...))
	sb.ok("send", "t3", "--enter", "")
	sb.waitCapture("t3", "under-t3")
}
