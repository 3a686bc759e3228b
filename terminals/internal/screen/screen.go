// Package screen owns a terminal's emulator, and knows who is watching it.
package screen

import (
	"cmp"
	"image"
	"slices"
	"sync"

	"berth/internal/vt"
	"berth/terminals/internal/locked"
)

// Hooks are a Screen's ways out. They are called under its lock.
type Hooks struct {
	// Options describe a new emulator.
	Options func() vt.Options
	// Changed is given the count of changes at each one, and Failed is called when the emulator was reset.
	Changed func(changes uint64)
	Failed  func()
}

// Screen is safe for concurrent use. A panic in its emulator resets it, and harms nothing else.
type Screen struct {
	Hooks
	Watchers locked.Callbacks[func()]

	mu       sync.Mutex
	emulator vt.Emulator // made at the first use
	outer    vt.Outer
	changes  uint64
	// replies and signals are the emulator's, until they are taken.
	replies []byte
	signals []vt.Event
	// reports are the changes of the programs' status, until they are taken.
	reports []vt.Status
	// remark is the last line that berth wrote for itself.
	remark string
}

// Use calls f with the emulator, which f must not keep. If f panics, it is called with a new one.
func (s *Screen) Use(f func(vt.Emulator)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.emulator == nil {
		s.emulator = vt.New(s.options())
	}
	if !s.try(f) {
		f(s.emulator)
	}
}

func (s *Screen) try(f func(vt.Emulator)) (ok bool) {
	size := s.emulator.Size()
	defer func() {
		if recover() == nil { // its value may quote the screen, which stays out of the log
			return
		}
		s.Failed()
		options := s.options()
		options.Size = size
		s.emulator = vt.New(options)
		s.reports = addReport(s.reports, vt.Status{})
		s.emulator.Write([]byte("berth: this screen was reset after an internal error\r\n"))
	}()
	f(s.emulator)
	return true
}

// Change is Use for what must be saved. A change that panics is not tried again.
func (s *Screen) Change(f func(vt.Emulator)) {
	s.Use(func(vt.Emulator) {
		s.try(f)
		s.changes++
		s.Changed(s.changes)
	})
}

func (s *Screen) options() vt.Options {
	options := s.Options()
	options.Reply = func(reply []byte) { s.replies = append(s.replies, reply...) }
	options.Notify = func(e vt.Event) {
		if s.signals = addSignal(s.signals, e); e.Kind == vt.StatusChanged {
			s.reports = addReport(s.reports, e.Status)
		}
	}
	options.Outer = cmp.Or(s.outer, options.Outer)
	// Whoever paints or lists this screen does not wait while a picture is decoded.
	options.Aside = func(work func()) {
		s.mu.Unlock()
		defer s.mu.Lock()
		work()
	}
	return options
}

// Restore replaces the emulator with the one that load gives, if any, and returns load's error.
func (s *Screen) Restore(load func(vt.Options) (vt.Emulator, error)) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() {
		if recover() != nil {
			err = vt.ErrDamaged
		}
	}()
	restored, err := load(s.options())
	if restored != nil {
		s.emulator, s.reports = restored, []vt.Status{restored.Status()}
	}
	return err
}

// Read returns what get makes of the emulator, as in Read(s, vt.Emulator.Size).
func Read[T any](s *Screen, get func(vt.Emulator) T) (value T) {
	s.Use(func(e vt.Emulator) { value = get(e) })
	return value
}

func (s *Screen) Size() vt.Size { return Read(s, vt.Emulator.Size) }

// Changes counts the calls of Change.
func (s *Screen) Changes() uint64 { return Read(s, func(vt.Emulator) uint64 { return s.changes }) }

// CompactIfUnchanged returns the count of changes. If that is still seen, it compacts the history
// and calls quiet before any other change can come.
func (s *Screen) CompactIfUnchanged(seen uint64, quiet func()) uint64 {
	return Read(s, func(e vt.Emulator) uint64 {
		if s.changes == seen {
			quiet()
			e.Compact()
		}
		return s.changes
	})
}

// Text returns what the screen shows.
func (s *Screen) Text() []byte {
	return Read(s, func(e vt.Emulator) []byte { return e.Freeze(false).Capture(vt.CaptureOptions{Join: true}) })
}

// Draw writes berth's own sequences.
func (s *Screen) Draw(text string) { s.Change(func(e vt.Emulator) { e.Write([]byte(text)) }) }

// Write interprets a program's output. It returns the answers to its queries, and what it did besides drawing.
func (s *Screen) Write(output []byte) (replies []byte, signals []vt.Event) {
	s.Change(func(e vt.Emulator) {
		e.Write(output)
		replies, signals, s.replies, s.signals = s.replies, s.signals, nil, nil
	})
	return replies, signals
}

// SetOuter describes the terminal that shows the screen. While several do, the size of a cell stays
// as it is, or the program would be told of a new one each time that either draws.
func (s *Screen) SetOuter(outer vt.Outer) {
	shared := len(s.Watchers.Get()) > 1
	s.Use(func(e vt.Emulator) {
		if shared {
			outer.CellWidth, outer.CellHeight = e.Outer().CellWidth, e.Outer().CellHeight
		}
		s.outer = outer
		e.SetOuter(outer)
	})
}

// Cell returns the size of a cell in pixels.
func (s *Screen) Cell() image.Point { return Read(s, vt.Emulator.Outer).Cell() }

func (s *Screen) Watched() bool { return len(s.Watchers.Get()) > 0 }

// Repaint calls the watchers.
func (s *Screen) Repaint() {
	for _, changed := range s.Watchers.Get() {
		(*changed)()
	}
}

// maxSignals bounds the notifications that one read of the pty can cause.
const maxSignals = 16

// addSignal keeps the last event of each kind, and every different notification that fits.
func addSignal(signals []vt.Event, e vt.Event) []vt.Event {
	signals = slices.DeleteFunc(signals, func(old vt.Event) bool {
		return old == e || old.Kind == e.Kind && e.Kind != vt.Notification
	})
	if e.Kind == vt.Notification && len(signals) >= maxSignals {
		return signals
	}
	return append(signals, e)
}

// TakeReports returns how the programs' status has changed since the last call, in order.
func (s *Screen) TakeReports() (reports []vt.Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	reports, s.reports = s.reports, nil
	return reports
}

// addReport keeps the last report of each state, so that one read of the pty causes few changes and
// yet no state is missed.
func addReport(reports []vt.Status, report vt.Status) []vt.Status {
	return append(slices.DeleteFunc(reports, func(old vt.Status) bool { return old.State == report.State }), report)
}
