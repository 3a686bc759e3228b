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

// stepTimeout is enough for any step on a heavily loaded machine.
const stepTimeout = time.Minute

const dotfiles = `
echo 'PS1="\[\e[34m\]\w\[\e[m\] $ "' >.bashrc
git config --global user.name test
git config --global user.email test@example.com
`

// asNewUser builds berth for a new user, and clears up when use has returned.
func asNewUser(use func(*user) error) (err error) {
	home, err := os.MkdirTemp("/tmp", "berth-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	u := &user{home: home}
	if out, err := exec.Command("go", "build", "-ldflags=-w", "-o", home+"/bin/berth", "berth").CombinedOutput(); err != nil {
		return fmt.Errorf("building berth: %w\n%s", err, out)
	}
	defer func() { err = errors.Join(err, u.script("berth stop"), u.hangUp()) }()
	if err := u.script(dotfiles); err != nil {
		return err
	}
	return use(u)
}

// A user has a throwaway HOME, and the terminal in which they run berth.
type user struct {
	home string
	pty  *os.File
	// program is what runs on the pty.
	program *exec.Cmd

	mu     sync.Mutex
	screen vt.Emulator
}

func (u *user) command(dir, line string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir = filepath.Join(u.home, dir)
	cmd.Env = []string{
		"HOME=" + u.home, "BERTH_SOCKET=" + u.home + "/socket", "PATH=" + u.home + "/bin:" + os.Getenv("PATH"),
		"SHELL=/bin/bash", "TERM=xterm-256color", "LANG=C.UTF-8",
	}
	return cmd
}

func (u *user) script(lines string) error {
	if out, err := u.command("", lines).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", lines, err, out)
	}
	return nil
}

func (u *user) attach(dir, line string) (err error) {
	u.program = u.command(dir, line)
	if u.pty, err = pty.StartWithSize(u.program, &pty.Winsize{Cols: cols, Rows: rows}); err != nil {
		return err
	}
	u.screen = vt.New(vt.Options{
		Size:  vt.Size{Cols: cols, Rows: rows},
		Reply: func(reply []byte) { _, _ = u.pty.Write(reply) }, // a closed pty ends the next read
	})
	go func() {
		for buf := make([]byte, 1<<16); ; {
			n, err := u.pty.Read(buf)
			if err != nil {
				return
			}
			u.mu.Lock()
			u.screen.Write(buf[:n])
			u.mu.Unlock()
		}
	}()
	return nil
}

func (u *user) freeze() *vt.Text {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.screen.Freeze(false)
}

// press types keys, and waits until the screen matches a pattern.
func (u *user) press(keys, pattern string) error {
	want, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	return u.typeUntil(keys, "matched "+pattern, func(screen *vt.Text) bool { return want.Match(screen.Capture(vt.CaptureOptions{})) })
}

func (u *user) typeUntil(keys, what string, holds func(*vt.Text) bool) error {
	if _, err := u.pty.WriteString(keys); err != nil {
		return err
	}
	for deadline := time.Now().Add(stepTimeout); ; time.Sleep(20 * time.Millisecond) {
		screen := u.freeze()
		if holds(screen) {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("the screen never %s:\n%s", what, screen.Capture(vt.CaptureOptions{}))
		}
	}
}

func (u *user) hangUp() error {
	if u.pty == nil {
		return nil
	}
	_ = u.program.Process.Kill() // It may have ended.
	_ = u.program.Wait()         // Its status is the kill's.
	return u.pty.Close()
}
