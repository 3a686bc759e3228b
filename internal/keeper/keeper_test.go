package keeper

import (
	"bufio"
	"bytes"
	"image"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/fault"
	"berth/internal/proc"
)

const timeout = 30 * time.Second

// TestMain lets the test binary be the keeper.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "keeper" {
		syscall.CloseOnExec(3)
		_ = Serve(3, slog.New(slog.DiscardHandler))
		return
	}
	m.Run()
}

func connect(t *testing.T, fd int) (*Client, []*Shell) {
	t.Helper()
	binary, err := OwnBinary("")
	require.NoError(t, err)
	t.Cleanup(binary.Close)
	client, shells, err := Connect(fd, Options{
		Binary: binary, Args: []string{"berth", "keeper"}, Env: []string{"GORACE=atexit_sleep_ms=0"}, Log: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	return client, shells
}

func newKeeper(t *testing.T) *Client {
	t.Helper()
	t.Parallel()
	client, _ := connect(t, -1)
	t.Cleanup(func() {
		client.Quit()
		proc.AwaitExit(client.PID())
	})
	return client
}

func start(t *testing.T, starter Starter, id uint64, script string, env ...string) *Shell {
	t.Helper()
	shell, err := starter.Start(Command{ID: id, Path: "/bin/sh", Args: []string{"sh", "-c", script}, Env: env, Dir: "/", Cols: 91, Rows: 17})
	require.NoError(t, err)
	t.Cleanup(func() {
		proc.EndTree(shell.PID, 0)
		_ = shell.Pty.Close()
	})
	return shell
}

func readLine(t *testing.T, shell *Shell) string {
	t.Helper()
	require.NoError(t, shell.Pty.SetReadDeadline(time.Now().Add(timeout)))
	line, err := bufio.NewReader(shell.Pty).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(line)
}

func exit(t *testing.T, shell *Shell) Status {
	t.Helper()
	select {
	case status := <-shell.Exit:
		return status
	case <-time.After(timeout):
		require.FailNow(t, "no status came")
		return Status{}
	}
}

func TestShellGetsItsSizeAndBytesAndReportsItsCode(t *testing.T) {
	client := newKeeper(t)
	shell := start(t, client, 1, `echo "$(stty size) $X"; read line; exit 7`, "X=\xff")
	assert.Equal(t, "17 91 \xff", readLine(t, shell))
	_, err := shell.Pty.WriteString("\n")
	require.NoError(t, err)
	assert.Equal(t, Status{Known: true, Code: 7}, exit(t, shell))
}

func TestStartNamesWhatIsWrong(t *testing.T) {
	client := newKeeper(t)
	missing := filepath.Join(t.TempDir(), "missing")
	_, err := client.Start(Command{Path: missing, Dir: "/"})
	assert.True(t, fault.Is(err, fault.BadShell), err)
	_, err = client.Start(Command{Path: "/bin/sh", Dir: missing})
	assert.True(t, fault.Is(err, fault.BadDirectory), err)
	_, err = client.Start(Command{Path: "/bin/sh", Env: []string{strings.Repeat("x", 8<<20)}})
	assert.True(t, fault.Is(err, fault.Limit), err)
}

func TestShellLivesUntilReleased(t *testing.T) {
	client := newKeeper(t)
	live, over := start(t, client, 1, "read line; echo got $line; read line"), start(t, client, 2, "exit 3")
	exit(t, over)
	_, err := live.Pty.WriteString("this\n")
	require.NoError(t, err)
	require.NoError(t, live.Pty.Close())

	link, err := client.Join()
	require.NoError(t, err)
	successor, shells := connect(t, link)
	successor.StopStarting() // It goes with the keeper.
	require.Len(t, shells, 2)
	assert.Equal(t, []int{live.PID, over.PID}, []int{shells[0].PID, shells[1].PID})
	assert.Equal(t, Status{Known: true, Code: 3}, exit(t, shells[1]))
	require.NoError(t, shells[0].Pty.SetReadDeadline(time.Now().Add(timeout)))
	_, err = bufio.NewReader(shells[0].Pty).ReadString('g')
	require.NoError(t, err, "output waits in the pty")

	for _, shell := range shells {
		require.NoError(t, shell.Pty.Close())
		shell.Release()
	}
	assert.True(t, exit(t, shells[0]).Known, "the last copy of the master hangs it up")
}

func TestDeadKeeperIsReplaced(t *testing.T) {
	client := newKeeper(t)
	orphan := start(t, client, 1, "read line; exit 3")
	first := client.PID()
	require.NoError(t, syscall.Kill(first, syscall.SIGKILL))

	assert.Equal(t, Status{Known: true, Code: 4}, exit(t, start(t, client, 2, "exit 4")))
	assert.NotEqual(t, first, client.PID())
	assert.True(t, proc.Alive(orphan.PID))
	_, err := orphan.Pty.WriteString("\n")
	require.NoError(t, err)
	assert.Equal(t, Status{}, exit(t, orphan), "its code is never guessed")
}

// stop stops a keeper, which then cannot end by itself if its client gives up on it.
func stop(t *testing.T, pid int) {
	t.Helper()
	keeper := proc.Identify(pid)
	t.Cleanup(func() {
		if keeper.Alive() {
			_ = syscall.Kill(pid, syscall.SIGCONT)
		}
	})
	require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
}

// A write fails as soon as the keeper is dead, which may be long before the listener gets to read that.
func TestStartWaitsUntilALostKeeperHasBeenNoticed(t *testing.T) {
	client := newKeeper(t)
	stop(t, client.PID())
	require.NoError(t, client.current().conn.CloseWrite())
	assert.Equal(t, Status{Known: true, Code: 4}, exit(t, start(t, client, 1, "exit 4")))
}

// macOS may flush a socket whose last copy is on its way to another process.
func TestJoinReturnsOnceTheKeeperHasTheLink(t *testing.T) {
	client := newKeeper(t)
	stop(t, client.PID())
	link, err := client.Join()
	require.NoError(t, err)
	defer CloseAll(link)
	_, _, err = syscall.Recvfrom(link, make([]byte, 1), syscall.MSG_DONTWAIT)
	require.NoError(t, err, "the keeper has answered on it")
}

func TestSuccessorStartsNoKeeperOfItsOwn(t *testing.T) {
	client := newKeeper(t)
	ours, theirs, err := Pair()
	require.NoError(t, err)
	CloseAll(theirs)
	options := client.options
	options.Successor = true
	_, _, err = Connect(ours, options)
	require.ErrorIs(t, err, errKeeperGone)
}

// A keeper outlives upgrades, so every later server must write and read these as they are.
func TestMessagesOfTheFirstVersion(t *testing.T) {
	for text, m := range map[string]message{
		`"kind":"start","call":1,"id":2,"command":{"path":"/bin/sh","args":["sh"],"env":[{"base64":"/w=="}],"dir":"/","cols":80,"rows":24}}`: {
			Kind: kindStart, Call: 1, ID: 2, Command: Command{2, "/bin/sh", []string{"sh"}, []string{"\xff"}, "/", 80, 24, image.Point{}}.program(),
		},
		`"kind":"guard","restart":{"path":"/b","args":null,"env":null},"files":3}`: {Kind: kindRestartPlan, Restart: &program{Path: "/b"}, Files: 3},
		`"kind":"exited","pid":9,"status":{"known":true,"code":130,"signal":2}}`:   {Kind: kindExited, PID: 9, Status: &Status{true, 130, syscall.SIGINT}},
		`"kind":"failed","error":{"code":"limit","message":"none"}}`:               {Kind: kindFailed, Error: fault.New(fault.Limit, "none")},
		`"kind":"shell","id":2,"pid":9,"files":1}`:                                 {Kind: kindShell, ID: 2, PID: 9, Files: 1},
		`"kind":"adopt","id":2,"pid":9,"files":1}`:                                 {Kind: kindAdopt, ID: 2, PID: 9, Files: 1},
		`"kind":"release","id":2,"pid":9}`:                                         {Kind: kindRelease, ID: 2, PID: 9},
		`"kind":"join","files":1}`:                                                 {Kind: kindJoin, Files: 1},
		`"kind":"listed","pid":8}`:                                                 {Kind: kindListed, PID: 8},
		`"kind":"quit"}`:                                                           {Kind: kindQuit},
	} {
		m.Version, text = 1, `{"version":1,`+text
		data, err := encode(m)
		require.NoError(t, err)
		assert.Equal(t, string([]byte{0, 0, 0, byte(len(text))})+text, string(data))
	}
}

func FuzzMessage(f *testing.F) {
	for _, m := range []message{
		{Kind: kindStart, Call: 1, ID: 2, Command: Command{Path: "/bin/sh", Env: []string{"X=\xff"}, Cols: 80}.program()},
		{Kind: kindShell, PID: 9, Files: 1, Status: &Status{Known: true, Code: 130, Signal: syscall.SIGINT}},
		{Kind: kindFailed, Error: fault.New(fault.Limit, "no pty")},
		{Kind: kindRestartPlan, Files: 3, Restart: &program{}},
		{Kind: "of a later version"},
	} {
		m.Version = protocol
		data, err := encode(m)
		require.NoError(f, err)
		_, err = decode(bytes.NewReader(data))
		require.NoError(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		first, err := decode(bytes.NewReader(data))
		if err != nil {
			return
		}
		encoded, err := encode(first)
		require.NoError(t, err)
		rest := bytes.NewReader(append(encoded, "next"...))
		second, err := decode(rest)
		require.NoError(t, err)
		require.Equal(t, first, second)
		require.Equal(t, len("next"), rest.Len())
	})
}
