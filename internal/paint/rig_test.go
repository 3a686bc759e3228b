package paint

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"berth/internal/vt"
)

// program is a Source that a test writes to.
type program struct {
	mu      sync.Mutex
	screen  vt.Emulator
	held    bool
	views   int
	changed func()
}

func newProgram(cols, rows int) *program {
	return &program{screen: vt.New(vt.Options{Size: vt.Size{Cols: cols, Rows: rows}})}
}

func (p *program) View(look func(vt.Emulator)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.views++
	look(p.screen)
}

func (p *program) Held() bool { return p.held }

func (p *program) Watch(changed func()) func() {
	p.changed = changed
	return func() { p.changed = nil }
}

func (p *program) print(text string) {
	p.mu.Lock()
	p.screen.Write([]byte(text))
	p.mu.Unlock()
	if p.changed != nil {
		p.changed()
	}
}

// outer is an Output that replays what it is sent.
type outer struct {
	mu     sync.Mutex
	screen vt.Emulator
	sent   string
	frames int
	// stuck, if set, keeps the terminal from taking more than a few bytes until it is closed.
	stuck chan struct{}
}

func (o *outer) TryWrite(p []byte) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.frames++
	if o.stuck != nil {
		p = p[:min(len(p), 3)]
	}
	o.sent += string(p)
	o.screen.Write(p)
	return len(p)
}

func (o *outer) Write(p []byte) (int, error) {
	<-o.stuck
	o.stuck = nil
	return o.TryWrite(p), nil
}

// take waits until every frame is out, and returns the bytes sent since the last call.
func (o *outer) take() string {
	time.Sleep(50 * time.Millisecond)
	synctest.Wait()
	o.mu.Lock()
	defer o.mu.Unlock()
	sent := o.sent
	o.sent = ""
	return sent
}

// wholeRows is a source whose rows are read to their ends, whatever it says of their widths.
type wholeRows struct{ Source }

func (s wholeRows) View(look func(vt.Emulator)) {
	s.Source.View(func(screen vt.Emulator) { look(fullWidth{screen}) })
}

type fullWidth struct{ vt.Emulator }

func (e fullWidth) RowWidth(int) int { return e.Size().Cols }

// compose returns the cells that a scene shows on a terminal of the given size.
func compose(scene Scene, size vt.Size) [][]vt.Cell {
	var s stage
	s.set(scene, true)
	grid := newGrid(size)
	for _, f := range s.feeds {
		f.source = wholeRows{f.source}
		f.pull(time.Now())
		s.follow(f, nil)
	}
	for y, row := range grid {
		s.composeRow(y, row)
	}
	return grid
}

func (o *outer) cells() [][]vt.Cell {
	return compose(wholeScreen(&program{screen: o.screen}), o.screen.Size())
}

func (o *outer) row(y int) string { return textOf(o.cells()[y]) }

// requireCells compares by reflection, which is slow, only the rows that == does not find equal.
func requireCells(t *testing.T, want, got [][]vt.Cell, seed uint64, step int, sent string) {
	for y := range want {
		if !slices.Equal(want[y], got[y]) && !reflect.DeepEqual(want[y], got[y]) {
			require.Equal(t, want[y], got[y], "seed %d, step %d, row %d\nwant %q\n got %q\nsent %q", seed, step, y, textOf(want[y]), textOf(got[y]), sent)
		}
	}
}

func textOf(row []vt.Cell) string {
	var b strings.Builder
	for _, c := range row {
		if b.WriteString(c.Text); c.Text == "" && c.Span != vt.Tail {
			b.WriteByte(' ')
		}
	}
	return strings.TrimRight(b.String(), " ")
}

func wholeScreen(p *program) Scene {
	size := p.screen.Size()
	return Scene{Layers: []Layer{{Rect: Rect{W: size.Cols, H: size.Rows}, Live: p}}, Focus: p}
}

var full = Features{Colors: TrueColor, Underlines: true, BackgroundErase: true}

// rig is one program that fills the outer terminal, with the first frame already taken.
type rig struct {
	*Painter
	program *program
	outer   *outer
}

func withRig(t *testing.T, features Features, test func(t *testing.T, r rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		size := vt.Size{Cols: 40, Rows: 10}
		r := rig{program: newProgram(size.Cols, size.Rows), outer: &outer{screen: vt.New(vt.Options{Size: size})}}
		r.Painter = New(r.outer, size, features)
		defer r.Close()
		r.Show(wholeScreen(r.program))
		r.outer.take()
		test(t, r)
	})
}

func (r rig) paints(text string) string {
	r.program.print(text)
	return r.outer.take()
}
