package e2e

import (
	"encoding/binary"
	"fmt"
	"image"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"berth/internal/picture/picturetest"
	"berth/internal/testenv"
)

// display is a private X server, whose screen lies in a file.
type display struct {
	*sandbox
	file string
}

func (sb *sandbox) startDisplay() display {
	dir := sb.mkdir(sb.root + "/x")
	server := sb.launch(sb.program(testenv.Need(sb.t, "Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-fbdir", dir, "-screen", "0", "900x500x24"))
	sb.t.Cleanup(func() { // a kill would leave its lock file
		server.signal(syscall.SIGTERM)
		server.wait()
	})
	server.waitStdout("\n")
	return display{sb.with("DISPLAY=:"+strings.TrimSpace(server.stdout.String()), "LIBGL_ALWAYS_SOFTWARE=1"), dir + "/Xvfb_screen0"}
}

// area is the pixels that have one colour.
type area struct {
	bounds image.Rectangle
	pixels int
}

// quarters finds the colours of picturetest.Quarters on the screen, or their nearest of 256.
func (d display) quarters() (found [4]area) {
	xwd, err := os.ReadFile(d.file)
	require.NoError(d.t, err)
	field := func(i int) int { return int(binary.BigEndian.Uint32(xwd[4*i:])) }
	width, height, stride, pixels := field(4), field(5), field(12), xwd[field(0)+12*field(19):]
	near := func(a, b uint8) bool { return max(a, b)-min(a, b) < 48 }
	for y := range height {
		for x := range width {
			p := pixels[y*stride+4*x:]
			if p[0]|p[1]|p[2] == 0 { // the background, which is most of the screen
				continue
			}
			for i, c := range picturetest.Colors {
				if near(p[2], c.R) && near(p[1], c.G) && near(p[0], c.B) {
					found[i] = area{found[i].bounds.Union(image.Rect(x, y, x+1, y+1)), found[i].pixels + 1}
				}
			}
		}
	}
	return found
}

func (d display) until(what string, holds func([4]area) bool) (found [4]area) {
	d.t.Helper()
	if !poll(func() bool { found = d.quarters(); return holds(found) }) {
		d.t.Fatalf("the display never showed %s, but %v", what, found)
	}
	return found
}

func TestPicturesInRealTerminals(t *testing.T) {
	t.Parallel()
	xterm := []string{"xterm", "-geometry", "80x24+0+0", "-bg", "black", "-fg", "white"}
	for name, program := range map[string][]string{
		"sixel":  append(xterm[:7:7], "-ti", "vt340", "-e"),
		"blocks": append(xterm[:7:7], "-e"),
		"kitty":  {"kitty", "-o", "remember_window_size=no", "-o", "initial_window_width=80c", "-o", "initial_window_height=24c", "-o", "font_size=9"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := newShellSandbox(t, "sh")
			sb.configure("sidebar = 'off'\npane_titles = false")
			sb.open()
			d := sb.startDisplay()
			attach := func() *process {
				return d.launch(d.program(testenv.Need(t, program[0]), append(program[1:], sb.bin, "attach")...))
			}
			window := attach()
			picturesFollowTheScreen(d, func() {
				window.signal(syscall.SIGTERM)
				window.wait()
				d.until("nothing", func(found [4]area) bool { return found == [4]area{} })
				window = attach()
			})
		})
	}
}

func picturesFollowTheScreen(d display, reattach func()) {
	// show puts a picture in the eleventh column of the pane's third row.
	show := func(output string) {
		d.ok("run", "--", "sh", "-c", `printf '\033[H\033[2J\033[3;11H'; cat "$0"; printf '\033[20H'`, d.write(d.root+"/picture", output))
	}
	// One of 40 by 8 cells tells how large they are, and where.
	show(picturetest.Kitty("a=T,f=100,c=40,r=8", picturetest.PNG(picturetest.Quarters(2, 2))))
	whole := d.until("four equal quarters", func(q [4]area) bool {
		size := q[0].bounds.Size()
		return size.X > 0 && q[0].pixels == size.X*size.Y && q[3] == area{q[0].bounds.Add(size), q[0].pixels}
	})
	cell := image.Pt(whole[0].bounds.Dx()/20, whole[0].bounds.Dy()/4)
	// shows waits for the picture, moved up by some rows, with no more than a rectangle of its cells in view.
	shows := func(what string, up int, inView image.Rectangle) {
		d.t.Helper()
		var want [4]area
		for i := range want {
			cells := image.Rect(0, 0, 20, 4).Add(image.Pt(i%2*20, i/2*4)).Intersect(inView).Sub(image.Pt(0, up))
			if bounds := image.Rect(cells.Min.X*cell.X, cells.Min.Y*cell.Y, cells.Max.X*cell.X, cells.Max.Y*cell.Y); !cells.Empty() {
				want[i] = area{bounds.Add(whole[0].bounds.Min), bounds.Dx() * bounds.Dy()}
			}
		}
		d.until(fmt.Sprint(what, ", ", want), func(found [4]area) bool { return found == want })
	}
	all := image.Rect(0, 0, 40, 8)
	for protocol, output := range picturetest.Each(picturetest.Quarters(40*cell.X, 8*cell.Y)) {
		show("")
		shows("nothing", 0, image.Rectangle{})
		show(output)
		shows(protocol, 0, all)
	}

	float := d.id("do", "toggle-float", "--target", "t1", "--size", "40x20", "--at", "25,0", "--", "sleep", "600")
	shows("the picture under a float", 0, image.Rect(0, 0, 15, 8))
	d.ok("close", float)
	shows("the picture without the float", 0, all)

	d.ok("run", "--", "printf", `\033[3S`)
	inView := image.Rect(0, 1, 40, 8)
	shows("the scrolled picture", 3, inView)

	split := d.id("do", "split-right", "--target", "t1", "--size", "44")
	shows("the picture beside a split", 3, image.Rect(0, 1, 25, 8))
	d.ok("close", split)
	shows("the picture without the split", 3, inView)

	d.ok("do", "new-tab", "--target", "t1", "--show")
	shows("another tab", 0, image.Rectangle{})
	d.ok("do", "focus", "--target", "t1")
	shows("the picture's tab", 3, inView)

	reattach()
	shows("the picture in another window", 3, inView)
}
