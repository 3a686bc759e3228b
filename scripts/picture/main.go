// Picture draws the README's picture. It builds berth, uses it in a pty with a throwaway HOME,
// and writes what the screen then shows to docs/berth.svg. It needs bash, git and python3.
//
//	go run ./scripts/picture
package main

import (
	"errors"
	"fmt"
	"log"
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

// setUp makes two projects, of which one has a venv, tests and three more work trees.
const setUp = `
mkdir -p src/api src/web
for project in api web; do
  git -C src/$project init -q -b main
  git -C src/$project -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m first
done
for branch in login search docs; do git -C src/api worktree add -q -b $branch ../$branch/api; done
cat >bin/agent <<'END'
#!/bin/sh
printf '\033]7501;state=%s:app=agent:msg=%s\a' "$1" "$(printf %s "$2" | base64)"
exec sleep 600
END
chmod +x bin/agent
echo 'PS1="\[\e[34m\]\w\[\e[m\] $ "' >.bashrc
python3 -m venv --without-pip src/api/.venv
cat >src/api/tests.py <<END
import sys, unittest
class Api(unittest.TestCase):
    def test_venv(self): self.assertNotEqual(sys.prefix, sys.base_prefix)
    def test_json(self): self.assertIsNotNone(__import__("json"))
END
`

// otherSessions gives the sidebar a stand-in agent in each work tree, and a run that has failed.
const otherSessions = `
berth run --cwd src/login/api --no-wait -- agent blocked:kind=permission 'Allow the edit to auth/session.py?'
berth run --cwd src/search/api --no-wait -- agent working:progress=40 Indexing
berth run --cwd src/docs/api --no-wait -- agent done 'Wrote 3 pages'
! berth run --cwd src/web -- false
`

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	home, err := os.MkdirTemp("/tmp", "berth-picture-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	s := &stage{home: home}
	if out, err := exec.Command("go", "build", "-o", home+"/bin/berth", "berth").CombinedOutput(); err != nil {
		return fmt.Errorf("building berth: %w\n%s", err, out)
	}
	defer func() { err = errors.Join(err, s.script("berth stop")) }()
	if err := errors.Join(s.script(setUp), s.attach("src/api")); err != nil {
		return err
	}
	if err := errors.Join(s.press("", `api \$`), s.script(otherSessions)); err != nil {
		return err
	}
	for _, step := range [][2]string{
		{"\x02b", `(?s)session.py.*Indexing.*3 pages`},
		{"\x02\"", `(?s)api \$.*api \$`},
		{"cd ..\r", `src \$`},
		{"\x0cberth run --cwd api -- python -m unittest; echo $?\r", `│OK\n.*│0\n.*src \$`},
	} {
		if err := s.press(step[0], step[1]); err != nil {
			return err
		}
	}
	return os.WriteFile("docs/berth.svg", []byte(draw(s.freeze())), 0o644)
}

// A stage is a throwaway user, and the terminal in which they run berth.
type stage struct {
	home string
	pty  *os.File

	mu     sync.Mutex
	screen vt.Emulator
}

func (s *stage) command(dir, line string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir = filepath.Join(s.home, dir)
	cmd.Env = []string{
		"HOME=" + s.home, "BERTH_SOCKET=" + s.home + "/socket", "PATH=" + s.home + "/bin:/usr/local/bin:/usr/bin:/bin",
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

func (s *stage) attach(dir string) (err error) {
	if s.pty, err = pty.StartWithSize(s.command(dir, "exec berth"), &pty.Winsize{Cols: cols, Rows: rows}); err != nil {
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
	if _, err := s.pty.WriteString(keys); err != nil {
		return err
	}
	want := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		text := s.freeze().Capture(vt.CaptureOptions{})
		if want.Match(text) {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("the screen never matched %s:\n%s", pattern, text)
		}
	}
}
