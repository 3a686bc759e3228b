package e2e

import (
	"fmt"
	"image"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hinshun/vt10x"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"berth/internal/picture/picturetest"
	"berth/internal/testenv"
)

// showsQuarters waits until each colour of picturetest.Quarters is the background of so many cells.
func (s *screen) showsQuarters(cells int) {
	s.t.Helper()
	s.until(fmt.Sprint(cells, " cells of each quarter"), func(string) bool {
		found := map[vt10x.Color]int{}
		for y := range 24 {
			for x := range 80 {
				found[s.cell(x, y).BG]++
			}
		}
		for _, c := range picturetest.Colors {
			if found[vt10x.Color(c.R)<<16|vt10x.Color(c.G)<<8|vt10x.Color(c.B)] != cells {
				return false
			}
		}
		return true
	})
}

// pictureBytes returns the size of all that is stored beside the terminals' screens.
func (sb *sandbox) pictureBytes() (size int) {
	for path, content := range sb.stateFiles() {
		if strings.Contains(path, ".history/") {
			size += len(content)
		}
	}
	return size
}

func TestPicturesSurvive(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh").with("COLORTERM=truecolor")
	noise := image.NewNRGBA(image.Rect(0, 0, 200, 200))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	noisy := picturetest.Kitty("a=T,f=100,c=2,r=1", picturetest.PNG(noise))
	file := sb.write("picture", noisy+noisy+"\n"+picturetest.Sixel(picturetest.Quarters(100, 80))+"shown\n")
	assert.Equal(t, "\nshown\n", sb.ok("run", "--", "cat", file))
	assert.Contains(t, sb.ok("capture", "t1"), "\n\n\n\n\n\nshown\n")
	first := sb.attach("attach")
	first.showsQuarters(10)
	sb.attach("attach").showsQuarters(10)

	sb.waitScreensSaved(map[string]string{"t1": "shown"})
	sb.crash()
	sb.attach("attach").showsQuarters(10)
	// Another terminal's picture follows this one's in the hand-over.
	sb.ok("run", "--name", "other", "--", "cat", sb.write("other", picturetest.Sixel(picturetest.Quarters(40, 40))))
	sb.ok("upgrade")
	sb.attach("attach", "t2").showsQuarters(2)
	sb.ok("close", "t2")
	sb.attach("attach", "t1").showsQuarters(10)
	sb.ok("run", "--", "seq", "100")
	first.showsQuarters(0)
	first.send(prefix + "[g")
	first.showsQuarters(10)
	sb.waitScreensSaved(map[string]string{"t1": "100"})
	assert.InDelta(t, len(noise.Pix), sb.pictureBytes(), 10_000, "stored once")

	sb.configure("save_contents = false")
	sb.eventually("no picture is stored", func() bool { return sb.pictureBytes() == 0 })
	sb.configure("pictures = 'off'")
	first.showsQuarters(0)
}

func TestProgramsFindTheSizeOfACell(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	sb.configure("sidebar = 'off'")
	measure := []string{"--", sb.python(), "-c", "import fcntl, struct, termios\n" +
		"rows, cols, x, y = struct.unpack('4H', fcntl.ioctl(1, termios.TIOCGWINSZ, bytes(8)))\nprint(x / cols, y / rows)"}
	assert.Equal(t, "10.0 20.0\n", sb.ok(append([]string{"run"}, measure...)...))
	s := sb.attach("attach")
	s.shows("10.0 20.0")
	require.NoError(t, unix.IoctlSetWinsize(int(s.tty.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Col: 80, Row: 24, Xpixel: 560, Ypixel: 360}))
	sb.eventually("the pty has the client's cells", func() bool { return sb.ok(append([]string{"run"}, measure...)...) == "7.0 15.0\n" })
	assert.Equal(t, "7.0 15.0\n", sb.ok(append([]string{"run", "--name", "unseen"}, measure...)...))
}

func TestProgramsThatShowPictures(t *testing.T) {
	t.Parallel()
	chafa, img2sixel := testenv.Need(t, "chafa"), testenv.Need(t, "img2sixel")
	sb := newShellSandbox(t, "sh").with("COLORTERM=truecolor")
	file := sb.write("picture.png", string(picturetest.PNG(picturetest.Quarters(200, 160))))
	s := sb.attach()
	for _, command := range [][]string{
		{img2sixel}, {chafa, "-s", "20x8", "-f", "sixels"}, {chafa, "-s", "20x8", "-f", "kitty"}, {chafa, "-s", "20x8", "-f", "iterm"},
	} {
		sb.ok("run", "--", "clear")
		s.until("no picture", func(string) bool { return s.cell(2, 4).BG == vt10x.DefaultBG })
		assert.Empty(t, strings.TrimSpace(sb.ok(append(append([]string{"run", "--"}, command...), file)...)))
		s.until(strings.Join(command, " "), func(string) bool {
			topLeft, bottomRight := s.cell(2, 4).BG, s.cell(17, 9).BG
			return topLeft>>16 > 230 && topLeft>>8&0xff < 30 && bottomRight>>16 < 80 && bottomRight&0xff > 230
		})
	}
}

func TestAReplyWaitsForAProgramThatAsksBeforeItListens(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	sb.open()
	// As kitty's icat does, it flushes its input after asking. On a busy machine it may be too late, and tries again.
	script := sb.write("ask.py", fmt.Sprintf(`import os, select, termios, time, tty
cooked = termios.tcgetattr(0)
while True:
    termios.tcsetattr(0, termios.TCSAFLUSH, cooked)
    os.write(1, b%q)
    time.sleep(0.02)
    tty.setraw(0)
    if select.select([0], [], [], 0.5)[0]:
        break
print("read", os.read(0, 99)[3:9].decode())`, picturetest.Kitty("a=q,i=1,s=1,v=1", []byte("abcd"))))
	sb.ok("send", "t1", "--enter", sb.python()+" "+script)
	sb.waitCapture("t1", "read i=1;OK")
}

func TestARemoteProgramCannotHaveAFileRead(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "bash")
	sb.remoteBox("", "")
	file := sb.write("picture.png", string(picturetest.PNG(picturetest.Quarters(2, 2))))
	ask := []string{"--", "bash", "-c", `stty -echo; printf %s "$0"; read -r -d '\' reply; stty echo; echo "${reply#*;}"`,
		picturetest.Kitty("a=q,i=1,f=100,t=f", []byte(file))}
	assert.Contains(t, sb.ok(append([]string{"run"}, ask...)...), "OK")
	assert.Contains(t, sb.ok(remoteRun(ask...)...), "EBADF")
}
