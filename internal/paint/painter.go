package paint

import (
	"slices"
	"sync"
	"time"

	"berth/internal/vt"
)

// Output is the outer terminal.
type Output interface {
	// TryWrite writes what the terminal takes without waiting, and returns how much that was.
	TryWrite(p []byte) int
	// Write waits until the terminal has taken all of p, or is gone.
	Write(p []byte) (int, error)
}

// Painter keeps one outer terminal up to date. Its methods may be called from any goroutine, and
// none waits for the terminal.
//
// A change after a quiet spell is painted by the goroutine that reports it, so an echo crosses no
// channel. Further changes wait for a timer, which is set only while one is waiting. While the
// terminal has not taken a frame no other is made, and the next one skips to the newest state.
type Painter struct {
	output Output

	// watching is held while sources are watched or let go, which may call back into the painter.
	watching sync.Mutex
	watches  map[Source]func()

	mu     sync.Mutex
	size   vt.Size
	stage  stage
	screen screen
	modes  inputModes
	title  string
	status vt.Status
	// foundColors is what the terminal is known to have, whatever the scene chooses.
	foundColors Depth
	signals     signals
	timer       *time.Timer
	// wakeAt is when the timer fires; zero while it is not set.
	wakeAt  time.Time
	pending extras
	state   outputState

	pictureOptions PictureOptions
	// makingArt is set while a goroutine does.
	makingArt bool
}

// extras is a set of things for the next frame to do besides painting what has changed.
type extras uint8

const (
	clearFirst extras = 1 << iota
	sendQueries
	resendModes
	resendArt
)

// take removes one from the set, and reports whether it was there.
func (e *extras) take(one extras) bool {
	had := *e&one != 0
	*e &^= one
	return had
}

type outputState uint8

const (
	ready outputState = iota
	// writing lasts while the terminal is slow to take a frame.
	writing
	// closed is for good. A failed write also leads there.
	closed
)

// New returns a painter that writes nothing until it is shown a scene. The first frame is followed
// by queries unless the terminal is a console; their replies belong to Learn.
func New(output Output, size vt.Size, features Features) *Painter {
	p := &Painter{
		output: output, size: size, screen: screen{features: features, pictures: pictures{arts: artCache{}}},
		watches: map[Source]func(){}, pending: clearFirst, foundColors: features.Colors,
	}
	if !features.Console {
		p.pending |= sendQueries
	}
	return p
}

// Show replaces the scene.
func (p *Painter) Show(scene Scene) {
	p.watching.Lock()
	defer p.watching.Unlock()
	if p.watches == nil {
		return
	}
	for _, layer := range scene.Layers {
		if source := layer.Live; source != nil && p.watches[source] == nil {
			p.watches[source] = source.Watch(func() { p.damage(source) })
		}
	}
	p.change(func() {
		before := p.stage.planes
		p.stage.set(scene, !p.screen.features.NoColor)
		p.revise(func(*Features) {})
		markDifferences(before, p.stage.planes, p.screen.dirty)
	})
	for source, cancel := range p.watches {
		if !slices.ContainsFunc(scene.Layers, func(l Layer) bool { return l.Live == source }) {
			cancel()
			delete(p.watches, source)
		}
	}
}

// Resize notes the terminal's new size. A scene for that size should follow.
func (p *Painter) Resize(size vt.Size) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.size = size
	p.pending |= clearFirst
	p.wakeBy(time.Now().Add(largeFrame))
}

// Redraw sends everything again, for a terminal that something else has written to or reset.
func (p *Painter) Redraw() {
	p.change(func() {
		p.pending |= clearFirst | resendModes | resendArt
		if p.title, p.screen.cursorShape = "", unknownShape; p.screen.cursorColor != 0 {
			p.screen.cursorColor = unknownColor
		}
	})
}

// Learn takes the terminal's reply to a query.
func (p *Painter) Learn(reply string) {
	p.change(func() { p.revise(func(f *Features) { f.learn(reply) }) })
}

// Close lets go of the sources and makes no more frames. One that is being written goes on until
// the output is closed.
func (p *Painter) Close() {
	p.watching.Lock()
	defer p.watching.Unlock()
	for _, cancel := range p.watches {
		cancel()
	}
	p.watches = nil
	p.mu.Lock()
	defer p.mu.Unlock()
	// A client's own reset leaves the cursor's colour alone, which its user may have chosen.
	if p.screen.cursorColor != 0 && p.state == ready {
		p.output.TryWrite(appendCursorColor(nil, 0))
	}
	p.state = closed
	if p.timer != nil {
		p.timer.Stop()
	}
}

// change applies a change under the lock and paints it.
func (p *Painter) change(apply func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	apply()
	p.paint(time.Now())
}

func (p *Painter) damage(source Source) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f := p.stage.feedOf(source)
	if f == nil {
		return
	}
	f.stale = true
	if now := time.Now(); f.pace.ready(now) {
		p.paint(now)
	} else if p.state == ready {
		p.wakeBy(f.pace.next())
	}
}

func (p *Painter) wakeBy(t time.Time) {
	if p.state == closed || !p.wakeAt.IsZero() && !p.wakeAt.After(t) {
		return
	}
	p.wakeAt = t
	if p.timer == nil {
		p.timer = time.AfterFunc(time.Until(t), func() { p.change(func() { p.wakeAt = time.Time{} }) })
	} else {
		p.timer.Reset(time.Until(t))
	}
}

// maxKeptFrame is the largest buffer that serves for the next frame. Only pictures need more.
const maxKeptFrame = 1 << 20

// paint writes a frame if anything that is due has changed.
func (p *Painter) paint(now time.Time) {
	if p.state != ready || p.stage.planes == nil {
		return
	}
	s := &p.screen
	if s.out = s.out[:0]; cap(s.out) > maxKeptFrame {
		s.out = nil
	}
	asking := p.pending.take(sendQueries)
	if asking {
		s.out = append(s.out, s.features.earlyQueries()+s.features.trueColorQuery()...)
	}
	p.followMedium()
	if p.pending.take(clearFirst) {
		s.clear(p.size)
	}
	for _, f := range p.stage.feeds {
		if f.awaitsArt {
			continue
		}
		// The first copy brings every row, but is no sign of a flood.
		if first := f.rows == nil; f.stale && f.pace.ready(now) && f.pull(now) {
			if !first {
				f.pace.charge(now, f.changed)
			}
			p.stage.follow(f, s.dirty)
		}
		if f.stale {
			p.wakeBy(f.due(now))
		}
	}
	if p.pending.take(resendModes) {
		s.sendAndResetPen(p.modes.appendChange(nil, inputModes{}))
		p.modes = inputModes{}
	}
	// Modes go first: whoever sees this frame may answer it with a key.
	if modes := wantedModes(p.stage.modes(), p.stage.scene.Mouse, s.features); modes != p.modes {
		s.sendAndResetPen(p.modes.appendChange(nil, modes))
		p.modes = modes
	}
	rows := s.update(&p.stage)
	p.awaitArt(now)
	if asking {
		s.sendAndResetPen(queries())
	}
	s.placeCursor(p.stage.cursor())
	if s.features.Synchronized && rows > 1 {
		s.out = append(slices.Insert(s.out, 0, []byte("\x1b[?2026h")...), "\x1b[?2026l"...)
	}
	p.appendExtras()
	p.write(s.out)
}

func (p *Painter) appendExtras() {
	s := &p.screen
	if title := p.stage.scene.Title; title != p.title && title != "" {
		p.title = title
		s.out = append(s.out, s.features.unlessConsole("\x1b]2;"+label(title)+"\a")...)
	}
	p.appendStatusChange()
	s.out = p.signals.drain(s.out)
}

func (p *Painter) write(frame []byte) {
	if len(frame) == 0 {
		return
	}
	rest := frame[p.output.TryWrite(frame):]
	if len(rest) == 0 {
		return
	}
	p.state = writing // so nothing touches the frame's bytes meanwhile
	go func() {
		_, err := p.output.Write(rest)
		p.change(func() {
			if err != nil {
				p.state = closed
			} else if p.state == writing {
				p.state = ready
			}
		})
	}()
}
