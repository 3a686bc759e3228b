package daemon

import (
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"berth/internal/fault"
)

func find(t *testing.T, name string, vars ...string) Paths {
	t.Helper()
	for _, v := range append([]string{"HOME=/home/u", "BERTH_SOCKET=", "BERTH_STATE=", "BERTH_CONFIG=", "XDG_STATE_HOME=", "XDG_CONFIG_HOME="}, vars...) {
		name, value, _ := strings.Cut(v, "=")
		t.Setenv(name, value)
	}
	paths, err := Find(name)
	require.NoError(t, err)
	return paths
}

func TestFind(t *testing.T) {
	plain := find(t, "")
	assert.Regexp(t, `^/tmp/berth-\d+/default-[0-9a-f]{8}$`, plain.Socket)
	assert.Regexp(t, `^/home/u/\.local/state/berth/default-[0-9a-f]{8}$`, plain.State)
	assert.Equal(t, "/home/u/.config/berth/config.toml", plain.Config)
	assert.Equal(t, plain, find(t, "", "BERTH_SOCKET="+plain.Socket), "as seen from inside a terminal")
	assert.Equal(t, plain, find(t, "", "XDG_STATE_HOME=relative", "XDG_RUNTIME_DIR=/run/user/1"))

	moved := find(t, "", "XDG_STATE_HOME=/s", "XDG_CONFIG_HOME=/c")
	assert.Equal(t, "/s/berth", filepath.Dir(moved.State))
	assert.Equal(t, "/c/berth/config.toml", moved.Config)
	assert.NotEqual(t, plain.Socket, moved.Socket)

	named := find(t, "work", "BERTH_SOCKET=/elsewhere")
	assert.Equal(t, strings.Replace(plain.Socket, "default", "work", 1), named.Socket)
	assert.NotEqual(t, plain.State, named.State)
	assert.NotEqual(t, find(t, "", "BERTH_SOCKET=/a/s").State, find(t, "", "BERTH_SOCKET=/b/s").State)

	for _, name := range []string{"../up", ".hidden", "a b", strings.Repeat("n", maxName+1)} {
		_, err := Find(name)
		assert.True(t, fault.Is(err, fault.Usage), name)
	}
}

// A release that computed another digest would find neither the running server nor its state.
func TestDigestNeverChanges(t *testing.T) {
	assert.Equal(t, "296230c0", digest("a")) // the halves of FNV-1a's af63dc4c8601ec8c, folded
}

func testPaths(t *testing.T, socket string) Paths {
	t.Helper()
	dir := t.TempDir()
	return Paths{Socket: filepath.Join(dir, socket), State: filepath.Join(dir, "state")}
}

func TestOwnershipIsPrivateAndHeldByOne(t *testing.T) {
	for _, socket := range []string{"run/s", strings.Repeat("long/", 60) + strings.Repeat("s", 200)} {
		paths := testPaths(t, socket)
		_, err := Dial(t.Context(), paths, nil)
		require.ErrorIs(t, err, ErrNoServer)
		assert.NoDirExists(t, paths.State, "asking creates nothing")

		owner, err := take(paths)
		require.NoError(t, err)
		for path, mode := range map[string]fs.FileMode{paths.Socket: 0o600, filepath.Dir(paths.Socket): 0o700, paths.State: 0o700} {
			info, err := os.Stat(path)
			require.NoError(t, err)
			assert.Equal(t, mode, info.Mode().Perm(), path)
		}
		conn, err := Dial(t.Context(), paths, nil)
		require.NoError(t, err)
		require.NoError(t, conn.Close())

		_, err = take(paths)
		require.ErrorIs(t, err, errLocked)
		_, err = take(Paths{Socket: paths.Socket, State: paths.State + "2"})
		require.ErrorIs(t, err, errLocked, "a live socket is not replaced")

		owner.Release()
		_, err = Dial(t.Context(), paths, nil)
		require.ErrorIs(t, err, ErrNoServer)
	}
}

func TestOnlyAStaleSocketIsReplaced(t *testing.T) {
	paths := testPaths(t, "s")
	owner, err := take(paths)
	require.NoError(t, err)
	owner.close()
	_, err = Dial(t.Context(), paths, nil)
	require.ErrorIs(t, err, ErrNoServer)
	owner, err = take(paths)
	require.NoError(t, err)
	owner.Release()

	require.NoError(t, os.WriteFile(paths.Socket, []byte("notes"), 0o600))
	_, err = take(paths)
	require.ErrorContains(t, err, "not a socket")
	assert.FileExists(t, paths.Socket)
}

// On macOS a caller who finds the queue full is refused, as if nobody listened.
func TestSocketWithAQueueIsNotRepaired(t *testing.T) {
	owner, err := take(testPaths(t, "s"))
	require.NoError(t, err)
	defer owner.Release()
	queued, err := connect(owner.Paths.Socket)
	require.NoError(t, err)
	defer queued.Close()
	refusing, err := listen(owner.Paths.Socket)
	require.NoError(t, err)
	require.NoError(t, unix.Close(refusing))
	owner.socketFile, err = os.Lstat(owner.Paths.Socket)
	require.NoError(t, err)

	listener, err := owner.RepairSocket()
	require.NoError(t, err)
	assert.Nil(t, listener)
	assert.True(t, owner.socketIsInPlace())
}

func TestLockMovesBesideTheSocketWhenStateCannotBeWritten(t *testing.T) {
	paths := testPaths(t, "s")
	require.NoError(t, os.WriteFile(paths.State, nil, 0o600))
	owner, err := take(paths)
	require.NoError(t, err)
	defer owner.Release()
	assert.True(t, locked(paths))
}

func TestSocketFolderMustBeOurOwn(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "sockets")
	require.NoError(t, os.Mkdir(dir, 0o755))
	require.NoError(t, checkPrivate(dir))
	info, err := os.Stat(dir)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o700), info.Mode().Perm())

	require.NoError(t, os.Symlink(dir, dir+"-link"))
	require.ErrorContains(t, checkPrivate(dir+"-link"), "is not a folder")

	foreign := "/" // root's
	if os.Geteuid() == 0 {
		foreign = dir
		require.NoError(t, os.Chown(dir, 54321, -1))
	}
	require.ErrorContains(t, checkPrivate(foreign), "belongs to another user")
}

func TestOwnPeerIsAccepted(t *testing.T) {
	owner, err := take(testPaths(t, "s"))
	require.NoError(t, err)
	defer owner.Release()
	listener, err := owner.Listener()
	require.NoError(t, err)
	defer listener.Close()
	client, err := connect(owner.Paths.Socket)
	require.NoError(t, err)
	defer client.Close()
	conn, err := listener.AcceptUnix()
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, CheckPeer(conn))
}

func TestLogStaysSmall(t *testing.T) {
	paths := testPaths(t, "s")
	log := OpenLog(paths)
	for i := range 4 * maxLog / 1000 {
		log.Info(strings.Repeat("x", 1000), slog.Int("line", i))
	}
	log.Info("the last")
	files, err := filepath.Glob(paths.State + "/*")
	require.NoError(t, err)
	require.Equal(t, []string{paths.Log(), paths.Log() + ".1"}, files)
	text, err := os.ReadFile(paths.Log())
	require.NoError(t, err)
	assert.Less(t, len(text), maxLog+2000)
	assert.Contains(t, string(text), "the last")
}
