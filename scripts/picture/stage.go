package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/creack/pty"

	"berth/internal/vt"
)

const cols, rows = 100, 26

// patience is enough for any step on a heavily loaded machine.
const patience = time.Minute

const dotfiles = `
echo 'PS1="\[\e[34m\]\w\[\e[m\] $ "' >.bashrc
git config --global user.name test
git config --global user.email test@example.com
`

// onStage builds berth for a new user, and clears up when play has returned.
func onStage(play func(*stage) error) (err error) {
	home, err := os.MkdirTemp("/tmp", "berth-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	s := &stage{home: home}
	if out, err := exec.Command("go", "build", "-ldflags=-w", "-o", home+"/bin/berth", "berth").CombinedOutput(); err != nil {
		return fmt.Errorf("building berth: %w\n%s", err, out)
	}
	defer func() { err = errors.Join(err, s.script("berth stop"), s.hangUp()) }()
	if err := s.script(dotfiles); err != nil {
		return err
	}
	return play(s)
}

// A stage is a throwaway user, and the terminal in which they run berth.
type stage struct {
	home string
	pty  *os.File
	// program is what runs on the pty.
	program *exec.Cmd

	mu     sync.Mutex
	screen vt.Emulator
}

func (s *stage) command(dir, line string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir = filepath.Join(s.home, dir)
	cmd.Env = []string{
		"HOME=" + s.home, "BERTH_SOCKET=" + s.home + "/socket", "PATH=" + s.home + "/bin:" + os.Getenv("PATH"),
		"SHELL=/bin/bash", "TERM=xterm-256color", "LANG=C.UTF-8",
	}
	return cmd
}

func (s *stage) script(lines string) error {
	if out, err := s.command("", lines).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", lines, err, out)
	}
	return nil
}

func (s *stage) attach(dir, line string) (err error) {
	s.program = s.command(dir, line)
	if s.pty, err = pty.StartWithSize(s.program, &pty.Winsize{Cols: cols, Rows: rows}); err != nil {
		return err
	}
	s.screen = vt.New(vt.Options{
		Size:  vt.Size{Cols: cols, Rows: rows},
		Reply: func(reply []byte) { _, _ = s.pty.Write(reply) }, // a closed pty ends the next read
	})
	go func() {
		for buf := make([]byte, 1<<16); ; {
			n, err := s.pty.Read(buf)
			if err != nil {
				return
			}
			s.mu.Lock()
			s.screen.Write(buf[:n])
			s.mu.Unlock()
		}
	}()
	return nil
}

func (s *stage) freeze() *vt.Text {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.screen.Freeze(false)
}

// press types keys, and waits until the screen matches a pattern.
func (s *stage) press(keys, pattern string) error {
	want, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	return s.typeUntil(keys, "matched "+pattern, func(screen *vt.Text) bool { return want.Match(screen.Capture(vt.CaptureOptions{})) })
}

func (s *stage) typeUntil(keys, what string, holds func(*vt.Text) bool) error {
	if _, err := s.pty.WriteString(keys); err != nil {
		return err
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		screen := s.freeze()
		if holds(screen) {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("the screen never %s:\n%s", what, screen.Capture(vt.CaptureOptions{}))
		}
	}
}

func (s *stage) hangUp() error {
	if s.pty == nil {
		return nil
	}
	_ = s.program.Process.Kill() // It may have ended.
	_ = s.program.Wait()         // Its status is the kill's.
	return s.pty.Close()
}
