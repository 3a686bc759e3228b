package vt

// Modes is what a program has asked of its keyboard, mouse and screen.
// The zero value is a terminal just switched on.
type Modes struct {
	AppCursor        bool // DECCKM
	AppKeypad        bool // DECKPAM
	BackspaceSendsBS bool // DECBKM
	Newline          bool // LNM: Enter sends CR LF
	BracketedPaste   bool
	FocusEvents      bool
	AltScreen        bool
	ReverseVideo     bool // DECSCNM
	// Synchronized is set while the program is in the middle of drawing a frame (mode 2026).
	Synchronized bool
	Mouse        MouseTracking
	MouseFormat  MouseFormat
	// KittyFlags is the top of the current screen's kitty keyboard stack.
	KittyFlags uint8
	// ModifyOtherKeys is xterm's level: 0, 1 or 2.
	ModifyOtherKeys uint8
}

// MouseTracking says which mouse events a program wants.
type MouseTracking uint8

// The tracking modes.
const (
	MouseOff     MouseTracking = iota
	MousePresses               // 9
	MouseClicks                // 1000
	MouseDrags                 // 1002
	MouseMotion                // 1003
)

// MouseFormat says how mouse events are written.
type MouseFormat uint8

// The formats.
const (
	MouseBytes  MouseFormat = iota
	MouseUTF8               // 1005
	MouseSGR                // 1006
	MouseURXVT              // 1015
	MousePixels             // 1016
)
