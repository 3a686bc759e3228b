package e2e

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// script runs a line of sh in which berth is on the PATH.
func (sb *sandbox) script(line string) result {
	sb.t.Helper()
	return sb.launch(sb.program("/bin/sh", "-c", line)).wait()
}

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

func TestPipeIsByteForByte(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		data := noise(1 << 20)
		sb.write("data", data)
		sb.write("both", "#!/bin/sh\nprintf 'o\\r\\n\\033[31mut'; printf 'e\\rrr\\n' >&2; [ -t 0 -o -t 1 -o -t 2 ] || exit 3\n")
		for _, form := range [][]string{{"--", "./both"}, {"-c", "./both"}} {
			r := sb.berth(append([]string{"run", "--pipe"}, form...)...).unhurried()
			assert.Equal(t, result{stdout: "o\r\n\x1b[31mut", stderr: "e\rrr\n", code: 3}, r, form)
		}
		for _, form := range []string{"-- cat", "-c 'cat | cat'"} {
			r := sb.script("berth run --pipe " + form + " <data")
			assert.True(t, r.stdout == data && r.code == 0, "%s: %d bytes, exit %d, %s", form, len(r.stdout), r.code, r.stderr)
		}
		assert.Contains(t, sb.ok("capture", "t1"), "[berth: 1048576 bytes of binary data on stdout]")

		r := sb.berth("run", "--pipe", "-c", "echo one; echo two >&2; exit 4").unhurried()
		assert.Equal(t, result{stdout: "one\n", stderr: "two\n", code: 4}, r)
		assert.Regexp(t, `\n(one\ntwo|two\none)\n`, sb.ok("capture", "t1"))
		r = sb.berth("run", "--pipe", "--", "no-such-program")
		assert.Equal(t, 127, r.code)
		assert.Contains(t, r.stderr, "no-such-program")
		assert.Empty(t, r.stdout)

		r = sb.script("{ berth run --pipe -- yes; echo $? >&2; } | head -n 1").unhurried()
		assert.Equal(t, result{stdout: "y\n", stderr: "141\n"}, r)
		assert.Equal(t, 124, sb.berth("run", "--pipe", "--timeout", "300ms", "-c", "sleep 600").code)
		assert.Equal(t, "back on the tty\n", sb.ok("run", "-c", "test -t 0 -a -t 1 -a -t 2 && echo back on the tty"))
		assert.Equal(t, "t1", sb.run("--", "true").Terminal)
		r = sb.berth("run", "--pipe", "-c", "exec cat data")
		assert.Zero(t, strings.Compare(data, r.stdout), "a line that ends its shell: %d bytes", len(r.stdout))
	})
}

func TestPipeInJSONInsideARunAndForAnAgent(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	type piped struct {
		runJSON
		Stdout, Stderr string
	}
	const line = `printf 'a\r\n'; echo b >&2`
	for _, args := range [][]string{{"run"}, {"run", "--", "berth", "run"}} {
		run := decode[piped](t, sb.ok(append(args, "--pipe", "--json", "-c", line)...))
		assert.Equal(t, []string{"a\r\n", "b\n"}, []string{run.Stdout, run.Stderr})
	}
	assert.Equal(t, "3\n", sb.ok("run", "-c", "seq 3 | berth run --pipe -- wc -l | tr -d ' '"))
	assert.NotContains(t, sb.ok("run", "--json", "-c", line), "stdout")
	left := decode[piped](t, sb.ok("run", "--pipe", "--json", "--", "sh", "-c", "sleep 600 &"))
	assert.Contains(t, strings.Join(left.Warnings, "\n"), "left a process running")
	assert.Equal(t, 125, sb.berth("run", "--pipe", "--no-wait", "--", "true").code)

	agent := sb.mcp()
	call := func(tool, arguments string) piped { return decode[piped](t, agent.text(tool, arguments, false)) }
	run := call("run", `{"command":"cat; echo out; echo err >&2; until [ -e go ]; do sleep 0.05; done; echo more","pipe":true,"wait_seconds":0}`)
	agent.call("wait", `{"run":"`+run.ID+`","text":"err"}`)
	sb.crash()
	sb.write("go", "")
	run = call("wait", `{"run":"`+run.ID+`"}`)
	assert.Equal(t, []string{"done", "out\nmore\n", "err\n"}, []string{run.State, run.Stdout, run.Stderr})

	text := agent.text("run", `{"command":"seq 100000; echo why >&2","pipe":true}`, false)
	assert.Less(t, len(text), 25_000)
	long := decode[piped](t, text)
	assert.Regexp(t, `(?s)^1\n.*left out.*\n100000\n$`, long.Stdout)
	assert.Equal(t, "why\n", long.Stderr)
}

func TestPipeThroughChangesOfServer(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	data := noise(64 << 10)
	sb.write("data", data)
	const flood = "n=0; until [ -e stop ]; do cat data; n=$((n+1)); done; echo $n >&2; rm stop"
	for _, change := range []string{"upgrade", "crash"} {
		caller := sb.start("run", "--pipe", "-c", strings.Replace(flood, "cat data;", "cat data; sleep 0.01;", 1))
		caller.waitStdout(data)
		if change == "crash" {
			sb.crash()
		} else {
			sb.ok("upgrade")
		}
		sb.write("stop", "")
		r := caller.wait().unhurried()
		if r.code == 125 && change == "crash" { // it was killed with bytes in its hands
			assert.Contains(t, r.stderr, "lost")
			continue
		}
		n := len(r.stdout) / len(data)
		assert.Zero(t, strings.Compare(strings.Repeat(data, n), r.stdout), change)
		assert.Equal(t, result{stderr: fmt.Sprintln(n)}, result{stderr: r.stderr, code: r.code}, change)
	}
}

func TestPipeThatLostAByteIsLost(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	caller := sb.start("run", "--pipe", "-c", "echo first; sleep 600")
	caller.waitStdout("first\n")
	// This is what a server leaves that is killed between reading a byte and recording it.
	sb.write(sb.socket+".d/r1.tally", "\x07"+strings.Repeat("\x00", 15))
	sb.crash()
	assert.Equal(t, 125, caller.wait().code)
	assert.Equal(t, "lost", sb.runs()[0].State)
}

func TestBothEndsOfAPipelineInOneTerminal(t *testing.T) {
	t.Parallel()
	const after = `until berth runs | grep -q running; do sleep 0.05; done; `
	for name, test := range map[string]struct{ line, want string }{
		"reader first":  {"(" + after + "berth run -- seq 3) | berth run --stdin -- wc -l", "3"},
		"writer first":  {"berth run -- seq 300000 | (" + after + "berth run --stdin -- wc -l)", "300000"},
		"three pipes":   {"berth run --pipe -- seq 300000 </dev/null | berth run --pipe -- cat | berth run --pipe -c 'wc -l'", "300000"},
		"a loop's body": {"berth run -- seq 300000 | (read n; berth run -- echo $n; cat >/dev/null)", "1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			sb.ok("run", "-c", "export KEPT=yes")
			r := sb.script(test.line)
			assert.Equal(t, test.want, strings.TrimSpace(r.stdout), r.stderr)
			assert.Equal(t, "yes\n", sb.ok("run", "--", "printenv", "KEPT"), "the terminal keeps its key")
		})
	}
}

func TestIdleStdinAloneKeepsTheQueue(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	if runtime.GOOS == "darwin" {
		t.Skip("macOS does not tell what a process is blocked on")
	}
	first := sb.launch(sb.program("/bin/sh", "-c", "until [ -e go ]; do sleep 0.05; done | berth run --pipe -c 'echo up; until [ -e go ]; do sleep 0.05; done'"))
	first.waitStdout("up")
	second := sb.start("run", "--json", "--", "true")
	second.waitStderr("r2 is queued")
	sb.write("go", "")
	assert.Equal(t, "t1", decode[runJSON](t, second.wait().stdout).Terminal)
}

// A shell opens the input's FIFO only when the caller has, and a resize or a job's end may come first.
func TestASignalToAShellThatWaitsForItsCallerDoesNotFailTheRun(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		for _, command := range [][]string{{"--", "sh", "-c", "cat; exit 3"}, {"-c", "cat; sh -c 'exit 3'"}} {
			sb.ok("run", "--no-wait", "--", "sh", "-c", "until rm go 2>/dev/null; do sleep 0.02; done")
			cmd := sb.command(append([]string{"run", "--pipe"}, command...)...)
			cmd.Stdin = strings.NewReader("input")
			caller := sb.launch(cmd)
			caller.waitStderr("is queued")
			caller.signal(syscall.SIGSTOP)
			sb.write("go", "")
			sb.eventually("its turn has come", func() bool {
				runs := sb.runs()
				return runs[len(runs)-1].State != "queued"
			})
			for _, signal := range []syscall.Signal{syscall.SIGWINCH, syscall.SIGCHLD, syscall.SIGWINCH} {
				require.NoError(t, syscall.Kill(sb.ls()[0].PID, signal))
			}
			caller.signal(syscall.SIGCONT)
			r := caller.wait()
			assert.Equal(t, "input", r.stdout, command)
			assert.Equal(t, 3, r.code, command)
		}
	})
}
