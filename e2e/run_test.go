package e2e

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

func TestRunGetsItsDirectoryInterpreterAndArgumentsExactly(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		project := sb.in(sb.mkdir("it's [a] & b é"))
		venv := project.venv(".venv")
		args := []string{"", "*", "$HOME", "a!b", "\t", "\n", "\xff", strings.Repeat("0123456789", 10_000)}
		const report = `import os, sys; print(os.getcwd(), sys.prefix, *(os.fsencode(a).hex() for a in sys.argv[1:]), sep="\n")`
		want := project.dir + "\n" + venv + "\n"
		for _, arg := range args {
			want += fmt.Sprintf("%x\n", arg)
		}
		assert.Equal(t, want, project.ok(append([]string{"run", "--", "python", "-c", report}, args...)...))
	})
}

func TestRunsBesideStarshipGetOnlyTheirOwnOutput(t *testing.T) {
	t.Parallel()
	for shell, hook := range map[string]string{
		"bash": `eval "$(starship init bash)"; starship_precmd_user_func=chatter; chatter() { printf '\e]0;title\aprompted\n'; }`,
		"zsh":  `eval "$(starship init zsh)"; chatter() { printf '\e]0;title\aprompted\n' }; precmd_functions+=(chatter); preexec_functions+=(chatter)`,
		"fish": `starship init fish | source; function chatter -e fish_prompt -e fish_preexec -e fish_postexec; printf '\e]0;title\aprompted\n'; end`,
		"sh":   `PS1='$(printf "\033]0;title\007prompted"; starship prompt)'`,
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, "starship")
			sb := newShellSandbox(t, shell)
			sb.startup(hook)
			for i := range testenv.Scale(10, 100) {
				run := sb.run("--", "echo", strconv.Itoa(i))
				require.Equal(t, fmt.Sprintf("t1 0 %d\n", i), fmt.Sprint(run.Terminal, " ", run.code(), " ", run.Output))
			}
			assert.Contains(t, sb.waitCapture("t1", "❯"), "prompted")
		})
	}
}

func TestRunIntoAPipeIsNotPaged(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "git")
	testenv.Need(t, "less")
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		sb.write(sb.home+"/.gitconfig", "[core]\npager = less\n[user]\nname = test\nemail = test@example.com\n")
		sb.write("long", "first line\n"+strings.Repeat("more\n", 200)+"last line\n")
		require.Zero(t, sb.launch(sb.program("sh", "-c", "git init -q && git commit -q --allow-empty -F long")).wait().code)
		assert.True(t, strings.HasSuffix(sb.ok("run", "--", "git", "log"), "last line\n"))

		assert.Equal(t, 124, sb.berth("run", "--timeout", "0.5", "--", "less", "long").code)
		after := sb.run("--", "echo", "usable")
		assert.Equal(t, "t1 usable\n", after.Terminal+" "+after.Output)

		sb.waitState("t1", "idle")
		sb.ok("send", "t1", "--enter", "git log")
		assert.NotContains(t, sb.waitCapture("t1", "more\n:"), "last line")
	})
}

func TestPasswordIsAskedForAndStoredNowhere(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		const password = "correct-horse"
		asking := sb.start("run", "--", sb.python(), "-c", "import getpass; print(len(getpass.getpass()))")
		asking.waitStderr("r1 is waiting for input in t1")
		// The echo goes off before the question is printed, and may have been noticed first.
		sb.waitCapture("t1", "Password:")
		sb.eventually("the record says that it waits", func() bool { return sb.runs()[0].WaitingForInput })
		s := sb.attach("attach")
		s.matches(`\A main │ 1 project \?`)

		sb.ok("send", "t1", "--enter", password)
		assert.Equal(t, "Password: \n13\n", asking.wait().stdout)
		assert.False(t, sb.runs()[0].WaitingForInput)
		assert.NotContains(t, sb.ok("capture", "t1", "--scrollback"), password)
		sb.terminate()
		found := sb.launch(sb.program("grep", "-rlF", "-D", "skip", password, sb.root)).wait()
		assert.Equal(t, result{code: 1}, found)
	})
}

func TestKilledCallerLosesItsQueuedRunButNotItsStartedOne(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	running := sb.start("run", "-c", "echo started; until [ -e go ]; do sleep 0.01; done; echo finished; exit 7")
	running.waitStdout("started")
	queued := sb.start("run", "--", "touch", "ran")
	sb.waitState("r2", "queued")
	running.signal(syscall.SIGKILL)
	queued.signal(syscall.SIGKILL)
	sb.waitState("r2", "cancelled")

	sb.write("go", "")
	assert.Equal(t, result{stdout: "started\nfinished\n", code: 7}, sb.berth("wait", "r1"))
	sb.ok("run", "--", "true")
	assert.NoFileExists(t, sb.path("ran"))
}

func TestSlowReaderGetsEveryLine(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	count := testenv.Scale(300_000, 3_000_000)
	caller, pipe := startPiped(sb, "run", "--", "seq", "-f", "%.0f", strconv.Itoa(count))
	// Reading in sips, and asking the server something now and then, keeps the pipe full.
	lines := bufio.NewReaderSize(pipe, 64)
	for i := 1; i <= count; i++ {
		if line, err := lines.ReadString('\n'); line != strconv.Itoa(i)+"\n" {
			t.Fatalf("line %d is %q: %v", i, line, err)
		}
		if i%(count/10) == 1 {
			sb.ls()
		}
	}
	_, err := lines.ReadByte()
	require.ErrorIs(t, err, io.EOF)
	assert.Zero(t, caller.wait().code)
}

func TestMemoryStaysLevelThroughARunsOutput(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.open()
	before, megabytes := serverMegabytes(sb), testenv.Scale(floodMegabytes(), 1000)
	line := strings.Repeat("x", 99)
	caller, pipe := startPiped(sb, "run", "-c", fmt.Sprintf("yes %s | head -n %d", line, megabytes*10_000))
	peak := before
	for range 10 {
		_, err := io.CopyN(io.Discard, pipe, int64(megabytes)*100_000)
		require.NoError(t, err)
		peak = max(peak, serverMegabytes(sb))
	}
	assert.Zero(t, caller.wait().code)
	t.Logf("the server took %d MB before %d MB of output, and at most %d during it", before, megabytes, peak)
	if !raceDetector() {
		assert.Less(t, peak, before+30)
	}
	assert.Less(t, sb.info().DiskBytes, int64(10<<20))
}
