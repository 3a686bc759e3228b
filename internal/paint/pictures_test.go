package paint

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/picture"
	"berth/internal/picture/picturetest"
	"berth/internal/vt"
)

// pictureRig is a rig whose program and outer terminal both take pictures. The scenes leave out the last row.
type pictureRig struct {
	rig
	store *picture.Store
	// rendered keeps each placement's pixels from one look to the next.
	rendered map[picture.Placement]*image.NRGBA
}

func forProtocols(t *testing.T, test func(t *testing.T, r pictureRig), protocols ...picture.Protocol) {
	t.Helper()
	t.Parallel()
	for _, protocol := range protocols {
		t.Run(fmt.Sprint(protocol), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				r := pictureRig{store: picture.NewStore(picture.TerminalBytes, picture.ServerBytes), rendered: map[picture.Placement]*image.NRGBA{}}
				size := vt.Size{Cols: 30, Rows: 10}
				r.outer = &outer{screen: vt.New(vt.Options{Size: size, Pictures: r.store})}
				r.program = &program{screen: vt.New(vt.Options{Size: vt.Size{Cols: 30, Rows: 9}, Pictures: r.store})}
				r.Painter = New(r.outer, size, full)
				defer r.Close()
				r.SetPictures(PictureOptions{Store: r.store, Protocol: protocol, Cell: image.Pt(10, 20)})
				r.Show(wholeScreen(r.program))
				r.outer.take()
				test(t, r)
			})
		})
	}
}

// looks returns each cell's text, or the colour that a picture gives its top left corner.
func (r pictureRig) looks(grid [][]vt.Cell) (rows []string) {
	for _, row := range grid {
		var line strings.Builder
		for _, c := range row {
			if p, ok := r.store.Placement(c.Tile.Handle()); ok {
				if r.rendered[p] == nil {
					r.rendered[p] = p.Render(image.Rectangle{Max: p.Cells}, p.Cell)
				}
				at := picture.Times(c.Tile.At(), p.Cell)
				c.Text = fmt.Sprint(r.rendered[p].NRGBAAt(at.X, at.Y))
			}
			line.WriteString(c.Text + "|")
		}
		rows = append(rows, line.String())
	}
	return rows
}

var kittyPlacing = regexp.MustCompile(`_Ga=p,i=\d+,p=(\d+),.*?c=(\d+),r=(\d+)|_Ga=d,d=i,i=\d+,p=(\d+)`)

func TestPicturesFollowAnyChange(t *testing.T) {
	forProtocols(t, func(t *testing.T, r pictureRig) {
		random, scene := rand.New(rand.NewPCG(1, 2)), wholeScreen(r.program)
		// In kitty itself text erases no picture, so the cells that its placements cover are counted too.
		placed := map[string]int{}
		for step := range 150 {
			switch random.IntN(8) {
			case 0, 1:
				r.program.print(picturetest.Sixel(picturetest.Quarters(20*(1+random.IntN(6)), 40*(1+random.IntN(2)))))
			case 2:
				r.program.print([]string{"\r\n", "\x1b[2S", "\x1b[T", "\x1b[K", "\x1b[2P", "text", "❯", "終"}[random.IntN(8)])
			case 3, 4:
				r.program.print(fmt.Sprintf("\x1b[%d;%dH", 1+random.IntN(9), 1+random.IntN(30)))
			case 5, 6:
				scene = wholeScreen(r.program)
				scene.Layers[0].X = random.IntN(3)
				scene.Layers = append(scene.Layers, Layer{Rect: Rect{X: random.IntN(20), Y: random.IntN(8), W: random.IntN(9), H: 3}, Text: "float❯"})
				r.Show(scene)
			case 7:
				[]func(){r.Redraw, func() { r.Resize(r.outer.screen.Size()) }}[random.IntN(2)]()
			}
			for _, m := range kittyPlacing.FindAllStringSubmatch(r.outer.take(), -1) {
				cols, _ := strconv.Atoi(m[2])
				rows, _ := strconv.Atoi(m[3])
				placed[m[1]+m[4]] = cols * rows
			}
			want := r.looks(compose(scene, r.outer.screen.Size()))
			require.Equal(t, want, r.looks(r.outer.cells()), "step %d", step)
			if covered := 0; len(placed) > 0 {
				for _, cells := range placed {
					covered += cells
				}
				require.Equal(t, strings.Count(strings.Join(want, ""), "{"), covered, "step %d", step)
			}
		}
	}, picture.Kitty, picture.Sixel, picture.ITerm2)
}

func TestTypingBesideAPictureSendsOnlyTheKey(t *testing.T) {
	forProtocols(t, func(t *testing.T, r pictureRig) {
		r.paints(picturetest.Each(picturetest.Quarters(40, 40))["kitty"])
		assert.Equal(t, "x", r.paints("x"))
	}, picture.Kitty, picture.Sixel, picture.ITerm2)
}

func TestKittyIsSentAPictureOnce(t *testing.T) {
	forProtocols(t, func(t *testing.T, r pictureRig) {
		shows := picturetest.Sixel(picturetest.Quarters(40, 40))
		sent := r.paints("\n" + shows)
		sent += r.paints("\x1b[2S") + r.paints(shows)
		r.Show(Scene{})
		sent += r.outer.take()
		r.Resize(r.outer.screen.Size())
		r.Show(wholeScreen(r.program))
		sent += r.outer.take()
		assert.Equal(t, 1, strings.Count(sent, "a=t"))
		assert.NotContains(t, sent, "\x1b[2J")
		assert.True(t, hasTiles(r.outer.cells()[0]))
	}, picture.Kitty)
}

func TestBlocks(t *testing.T) {
	pixels := picturetest.Quarters(20, 20)
	for y := range 10 {
		for x := range 10 {
			pixels.SetNRGBA(x, y, color.NRGBA{})
		}
	}
	rgb := func(i int) vt.Color {
		return vt.RGB(picturetest.Colors[i].R, picturetest.Colors[i].G, picturetest.Colors[i].B)
	}
	want := []vt.Cell{{Text: "▄", Style: vt.Style{Fg: rgb(2)}}, {Text: "▀", Style: vt.Style{Fg: rgb(1), Bg: rgb(3)}}, {}}
	// On the last row they stand in for sixel too, which could scroll there.
	forProtocols(t, func(t *testing.T, r pictureRig) {
		r.Show(Scene{Layers: []Layer{{Rect: Rect{Y: 9, W: 30, H: 1}, Live: r.program}}})
		r.paints(picturetest.Each(pixels)["kitty"])
		assert.Equal(t, want, r.outer.cells()[9][:3])
		r.SetPictures(PictureOptions{Store: r.store, Protocol: picture.Off})
		r.outer.take()
		assert.Equal(t, make([]vt.Cell, 30), r.outer.cells()[9])
	}, picture.Blocks, picture.Sixel, picture.ITerm2)
}

func TestBlocksAreMadeOnlyNearWhatShows(t *testing.T) {
	forProtocols(t, func(t *testing.T, r pictureRig) {
		file := picturetest.PNG(picturetest.Quarters(2, 2))
		r.paints(picturetest.Kitty("a=T,f=100,c=2000,r=2000,C=1", file))
		held := 0
		r.change(func() {
			for _, a := range r.screen.pictures.arts {
				held += a.bytes
			}
		})
		assert.InDelta(t, 32<<10, held, 31<<10)

		// Its quarters meet where four squares do. Deleting cells brings that column into view.
		r.program = &program{screen: vt.New(vt.Options{Size: vt.Size{Cols: 128, Rows: 9}, Pictures: r.store})}
		r.program.print(picturetest.Kitty("a=T,f=100,c=128,r=128,C=1", file) + "\x1b[9H" + strings.Repeat("\n", 63) + "\x1b[H\x1b[63P\n\x1b[63P")
		r.Show(Scene{Layers: []Layer{{Rect: Rect{W: 30, H: 9}, Live: r.program}}})
		r.outer.take()
		for i, c := range picturetest.Colors {
			assert.Equal(t, vt.RGB(c.R, c.G, c.B), r.outer.cells()[i/2][i%2].Style.Bg, "quarter %d", i)
		}
	}, picture.Blocks)
}

func TestArtThatIsSlowHoldsBackOnlyItsOwnPane(t *testing.T) {
	forProtocols(t, func(t *testing.T, r pictureRig) {
		other := newProgram(10, 9)
		r.Show(Scene{Layers: []Layer{{Rect: Rect{W: 20, H: 9}, Live: r.program}, {Rect: Rect{X: 20, W: 10, H: 9}, Live: other}}})
		r.change(func() { r.makingArt = true })
		r.paints(picturetest.Sixel(picturetest.Quarters(40, 40)))
		r.paints("later")
		other.print("echo")
		r.outer.take()
		assert.Equal(t, "echo", strings.TrimSpace(r.outer.row(0)))
		assert.Empty(t, r.outer.row(2))
		r.change(func() { r.makingArt = false })
		r.outer.take()
		assert.True(t, hasTiles(r.outer.cells()[0]))
		assert.Equal(t, "later", r.outer.row(2))
	}, picture.Kitty, picture.Sixel)
}

func TestTheBestProtocolIsChosen(t *testing.T) {
	const sixel, kitty = "\x1b[?63;1;4;6c", "\x1b_Gi=31;OK\x1b\\"
	for _, c := range []struct {
		vars    string
		replies []string
		want    picture.Protocol
	}{
		{"TERM=xterm", []string{"\x1b[?64;14;42c"}, picture.Blocks},
		{"TERM=xterm", []string{"\x1b[?4;6c", "\x1b_Gi=31;ENOTSUP\x1b\\"}, picture.Blocks},
		{"TERM=xterm", []string{sixel}, picture.Sixel},
		{"TERM=xterm", []string{kitty, sixel}, picture.Kitty},
		{"TERM=xterm LC_TERMINAL=iTerm2", nil, picture.ITerm2},
		{"TERM=xterm LC_TERMINAL=iTerm2", []string{sixel}, picture.Sixel},
		{"TERM=screen LC_TERMINAL=iTerm2", nil, picture.Blocks},
		{"TERM=xterm", []string{"\x1bP>|WezTerm 2024\x1b\\"}, picture.ITerm2},
	} {
		f := Detect(strings.Fields(c.vars))
		for _, reply := range c.replies {
			f.learn(reply)
		}
		assert.Equal(t, c.want, f.PictureProtocol(), "%q", c)
	}
}

func TestTheCursorTakesItsColorAndGivesItBack(t *testing.T) {
	withRig(t, full, func(t *testing.T, r rig) {
		r.paints("\x1b]12;#102030\a")
		assert.Equal(t, vt.RGB(0x10, 0x20, 0x30), r.outer.screen.Cursor().Color)
		assert.Equal(t, "\x1b]112\a", r.paints("\x1b]112\a"))
		r.paints("\x1b]12;#102030\a")
		r.Close()
		assert.Zero(t, r.outer.screen.Cursor().Color)
	})
}
