package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/creack/pty"
)

// The tests in this file count the bytes that the outer terminal is sent, which is what an ssh
// connection carries. Every target has its default bar and borders, shows the same output, gets the
// same keys and hears the same replies. A key is typed only once the last one's answer has ended, so
// that none gains by skipping frames, and counting starts once the screen is set up and still.

// stillness is the silence that ends an answer. It is longer than any target holds a frame back.
const stillness = 80 * time.Millisecond

// awaitStill waits until the outer terminal has been sent more than it had, and then nothing more.
func (s *session) awaitStill(had int64) error {
	for deadline, last := time.Now().Add(time.Minute), had; time.Now().Before(deadline); {
		time.Sleep(stillness)
		now := s.painted.Load()
		if now > had && now == last || s.ctx.Err() != nil {
			return s.ctx.Err()
		}
		last = now
	}
	return os.ErrDeadlineExceeded
}

// bytesPerKey types keys, and returns the mean size of their answers. Those must show mark.
func (s *session) bytesPerKey(keys []string, mark string) (float64, error) {
	time.Sleep(time.Second) // bars catch up with the program's name
	seen, start := s.expect(mark), s.painted.Load()
	for _, key := range keys {
		had := s.painted.Load()
		if _, err := s.pty.WriteString(key); err != nil {
			return 0, err
		}
		if err := s.awaitStill(had); err != nil {
			return 0, fmt.Errorf("after typing %q: %w", key, err)
		}
	}
	if _, err := s.await(seen); err != nil {
		return 0, fmt.Errorf("the screen never showed what the keys lead to: %w", err)
	}
	return float64(s.painted.Load()-start) / float64(len(keys)), nil
}

// showLogThen fills the focused pane with coloured log lines, and types keys that open another shell.
func (s *session) showLogThen(keys string) error {
	if _, err := s.show("fill 100"); err != nil {
		return err
	}
	_, err := s.roundTrip(keys, promptMark)
	return err
}

// neovimBytes scrolls Go source, with line numbers and colours, in the right half of a tab whose left
// half is full of text. A terminal with side margins can move one pane's rows and others cannot, so
// both kinds are played.
func neovimBytes(terminal terminalKind) func(*session, recorder) error {
	const lines, halfPages = 20, 10
	return func(s *session, record recorder) error {
		s.terminal = terminal
		nvim, err := exec.LookPath("nvim")
		if err != nil {
			return err
		}
		// The marks start below the screen. Each is reached only if nearly all keys before it took effect.
		if err := s.writeSource(map[int]string{0: readyMark, rows + lines - 8: foundMark, lines + (halfPages+1)*(rows/2-2): doneMark}); err != nil {
			return err
		}
		if _, err := s.launch(); err != nil {
			return err
		}
		if err := s.showLogThen("\x02%"); err != nil {
			return err
		}
		// With showcmd a key would be answered twice, and the first answer might pass for all.
		if _, err := s.roundTrip(nvim+" --clean -n -c 'set number noshowcmd notermguicolors' source.go\r", readyMark); err != nil {
			return err
		}
		line, err := s.bytesPerKey(slices.Repeat([]string{"\x05"}, lines), foundMark)
		if err != nil {
			return err
		}
		halfPage, err := s.bytesPerKey(slices.Repeat([]string{"\x04"}, halfPages), doneMark)
		if err == nil {
			record(fmt.Sprintf("Neovim beside a pane, %s: a line, bytes", terminal.name), line)
			record(fmt.Sprintf("Neovim beside a pane, %s: half a page, bytes", terminal.name), halfPage)
		}
		return err
	}
}

// writeSource copies a file of Go's own library to source.go, with marks in place of some lines.
func (s *session) writeSource(marks map[int]string) error {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return err
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "src/go/scanner/scanner.go"))
	if err != nil {
		return err
	}
	lines := strings.Split(string(source), "\n")
	for i, mark := range marks {
		lines[i] = "// " + mark
	}
	return s.write("source.go", strings.Join(lines, "\n"))
}

// tabSwitchBytes goes to and fro between two tabs that are full of different coloured log lines.
func tabSwitchBytes(s *session, record recorder) error {
	if err := s.showLogThen("\x02c"); err != nil {
		return err
	}
	if _, err := s.show("fill 200"); err != nil {
		return err
	}
	n, err := s.bytesPerKey(slices.Repeat([]string{"\x02n"}, 10), "INFO")
	if err == nil {
		record("a tab switch, bytes", n)
	}
	return err
}

const (
	htopRefreshes = 20
	// frameEnd parts the frames of a recording.
	frameEnd = "\x00"
)

// htopBytes plays a recording of htop, a refresh for each key. A live htop would show each target
// other processes and figures.
func htopBytes(s *session, record recorder) error {
	recording, err := htopRecording()
	if err != nil {
		return err
	}
	if err := s.write("recording", recording); err != nil {
		return err
	}
	if err := s.startGuest("play recording"); err != nil {
		return err
	}
	n, err := s.bytesPerKey(slices.Repeat([]string{"a"}, htopRefreshes), doneMark)
	if err == nil {
		record("a refresh of htop, bytes", n)
	}
	return err
}

// htopRecording returns the first screen and the refreshes of an htop as large as a tab.
var htopRecording = sync.OnceValues(func() (string, error) {
	htop := exec.Command("htop", "--delay=3")
	htop.Env = []string{"TERM=xterm-256color", "LANG=C.UTF-8", "HTOPRC=" + os.DevNull, "HOME=" + os.DevNull}
	terminal, err := pty.StartWithSize(htop, &pty.Winsize{Cols: cols, Rows: rows - 1})
	if err != nil {
		return "", err
	}
	defer terminal.Close()
	defer func() { _, _ = htop.Process.Kill(), htop.Wait() }()
	var frames []string
	buf, last := make([]byte, 1<<16), time.Time{}
	// The first frames are htop's start, and the last one is unfinished.
	const start = 3
	for len(frames) <= start+htopRefreshes {
		n, err := terminal.Read(buf)
		if err != nil {
			return "", fmt.Errorf("recording htop: %w", err)
		}
		if time.Since(last) > stillness {
			frames = append(frames, "")
		}
		frames[len(frames)-1] += string(buf[:n])
		last = time.Now()
	}
	return strings.Join(frames[:start], "") + frameEnd + strings.Join(frames[start:start+htopRefreshes], frameEnd), nil
})
