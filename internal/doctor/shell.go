package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"berth/internal/client"
	"berth/internal/config"
	"berth/internal/daemon"
	"berth/internal/fault"
	"berth/internal/proto"
	"berth/internal/record"
	"berth/internal/store"
)

const (
	// slowStart is when a shell's start-up becomes a wait that people notice in each new tab.
	slowStart = 3 * time.Second
	// shownRows is how much of a stuck shell's screen is quoted.
	shownRows = 5
)

// checkShell runs two commands in the user's real shell. It uses a server of its own, since the
// user's would show the tab, record the runs and, if it had to start, run the jobs that are due.
func (e examination) checkShell() Finding {
	server, cleanUp, err := e.throwawayServer()
	if err != nil {
		return failure("cannot try it: "+err.Error(), "Make /tmp writable.")
	}
	defer cleanUp()

	shell := cmp.Or(e.config.Shell, os.Getenv("SHELL"), "the shell")
	start := time.Now()
	first, err := e.try(server, 7)
	took := time.Since(start).Round(time.Millisecond)
	second := first
	if err == nil {
		second, err = e.try(server, 0)
	}
	const culprit = "Look in its start-up files for what asks a question, starts another shell or replaces the prompt's hooks."
	switch {
	case e.ctx.Err() != nil:
		return failure("the trial was interrupted", "Run 'berth doctor' again.")
	case fault.Is(err, fault.BadShell):
		return failure(err.Error(), hintOr(err, "Set shell in the config."))
	case err != nil:
		return failure(shell+": "+err.Error()+e.quoteScreen(server), culprit)
	case second.Terminal != first.Terminal:
		return failure(shell+" did not come back to its prompt after a command", culprit)
	case len(first.Warnings) > 0:
		return warning(shell+" works, but its start-up files get in the way", strings.Join(first.Warnings, "\n"))
	case took > slowStart:
		return warning(fmt.Sprintf("%s works, but took %v to start", shell, took), "Each new terminal waits that long. Trim its start-up files.")
	}
	return fine("%s started in %v and gave two commands' exact output and exit codes", shell, took)
}

func (e examination) throwawayServer() (server *client.Client, cleanUp func(), err error) {
	folder, err := os.MkdirTemp("/tmp", "berth-doctor-") // $TMPDIR may be too long for a socket
	if err != nil {
		return nil, nil, err
	}
	paths := daemon.Paths{
		Socket: filepath.Join(folder, "socket"), State: filepath.Join(folder, "state"), Config: filepath.Join(folder, "config.toml"),
	}
	settings := fmt.Sprintf("shell = %q\nlogin_shell = %t\nstart_timeout = %q\nhistory = false\nsave_contents = false\n",
		e.config.Shell, e.config.LoginShell, config.FormatDuration(e.config.StartTimeout))
	if err := os.WriteFile(paths.Config, []byte(settings), 0o600); err != nil {
		os.RemoveAll(folder)
		return nil, nil, err
	}
	server = client.New(paths)
	return server, func() {
		if server.Stop(context.WithoutCancel(e.ctx)) == nil {
			os.RemoveAll(folder)
		}
	}, nil
}

// try runs a command with a known output and exit code, and fails unless it gets just those.
func (e examination) try(server *client.Client, code int) (proto.Run, error) {
	const word = "it's $HOME!"
	reply, err := server.Run(e.ctx, proto.RunRequest{
		Key:     proto.Key{Env: "none", CallerDir: "/", Vars: store.Texts(os.Environ())},
		Argv:    store.Texts([]string{"/bin/sh", "-c", fmt.Sprintf(`echo "$0"; exit %d`, code), word}),
		Timeout: e.config.StartTimeout + 2*answerTimeout, MaxOutput: 200,
	}, client.Streams{})
	run := reply.Run
	switch {
	case err != nil:
		return run, err
	case run.State != record.Done:
		return run, cmp.Or(run.Err(), fmt.Errorf("a trial command ended as %v", run.State))
	case *run.ExitCode != code || run.Output != word+"\n":
		return run, fmt.Errorf("a trial command gave %q and exit code %d, not %q and %d", run.Output, *run.ExitCode, word+"\n", code)
	}
	return run, nil
}

// quoteScreen returns the end of what the tried shell shows, if it is still there.
func (e examination) quoteScreen(server *client.Client) string {
	screen, _ := client.Call(e.ctx, server, proto.Capture, proto.CaptureRequest{Terminal: "t1"})
	text := strings.TrimSpace(string(screen))
	if text == "" {
		return ""
	}
	rows := strings.Split(text, "\n")
	return "\n| " + strings.Join(rows[max(0, len(rows)-shownRows):], "\n| ")
}
