package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// A session is one target in a private HOME, for one test. Only one exists at a time, so every
// descendant of this process belongs to it.
type session struct {
	ctx    context.Context
	target target
	home   string
	// terminal is the kind that launch plays.
	terminal terminalKind
	// outer is nil until launch.
	*outer
}

func newSession(ctx context.Context, tg target, scratch string) (*session, error) {
	s := &session{ctx: ctx, target: tg, home: filepath.Join(scratch, "home"), terminal: plainTerminal}
	if err := s.write(".shrc", "PS1='"+promptMark+" '\n"); err != nil {
		return nil, err
	}
	return s, s.configure(10000)
}

// configure writes the target's config files. It must come before the target starts.
func (s *session) configure(scrollback int) error {
	for name, text := range s.target.files {
		if err := s.write(name, strings.ReplaceAll(text, "$SCROLLBACK", strconv.Itoa(scrollback))); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) write(name, text string) error {
	path := filepath.Join(s.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// command prepares the target's binary, with nothing of the user's in its environment.
func (s *session) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, s.target.binary)
	for _, arg := range s.target.args {
		cmd.Args = append(cmd.Args, strings.ReplaceAll(arg, "$HOME", s.home))
	}
	cmd.Args = append(cmd.Args, args...)
	cmd.Dir = s.home
	cmd.Env = []string{
		"HOME=" + s.home, "XDG_RUNTIME_DIR=" + s.home, "SCREENDIR=" + s.home + "/screens", "TMPDIR=" + s.home,
		"BERTH_SOCKET=" + s.home + "/berth.sock",
		"ENV=" + s.home + "/.shrc", "SHELL=/bin/sh", "PATH=/usr/bin:/bin",
		"TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8",
	}
	return cmd
}

// output runs the target's binary to its end.
func (s *session) output(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := s.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%q: %w: %s", args, err, &stderr)
	}
	return string(out), nil
}

func (s *session) close() {
	endDescendants()
	if s.outer != nil {
		s.pty.Close()
	}
	os.RemoveAll(s.home)
}
