// Package paint owns what the outer terminal shows: it lays a scene's layers over one another and
// writes the fewest bytes that take the terminal from the last frame to this one.
package paint

import "berth/internal/vt"

// Source is a live screen. Sources are compared with ==.
type Source interface {
	// View calls its argument with the screen held still.
	View(func(vt.Emulator))
	// Held reports that the screen is in a passing state that nobody should see.
	Held() bool
	// Watch has changed called after each change of the screen, with no lock held.
	Watch(changed func()) (cancel func())
}

// Rect is an area of the outer terminal, in cells from 0.
type Rect struct{ X, Y, W, H int }

// Layer fills a rectangle with one of three kinds of content. What does not fit is cut off, and
// what the content leaves over is blank.
type Layer struct {
	Rect
	// Live is a terminal, which the painter follows by itself.
	Live Source
	// Text is berth's own chrome: lines with SGR sequences, as Lip Gloss renders them. Other
	// sequences and control characters are dropped, and colours too under NO_COLOR.
	Text string
	// Cells is rows of a screen that stands still. The painter keeps them: they must not change.
	Cells [][]vt.Cell
}

// Scene is everything that one client sees.
type Scene struct {
	// Layers are listed from the bottom up.
	Layers []Layer
	// Focus is the live screen that gets the keys, or nil. The outer terminal follows its keyboard
	// and mouse modes and shows its cursor, unless a layer covers that.
	Focus Source
	// Cursor, if set, replaces the cursor of Focus. Its position is the outer terminal's.
	Cursor *vt.Cursor
	// Mouse asks for clicks and drags even if Focus does not.
	Mouse bool
	// Title is for the outer terminal's window; empty leaves it alone.
	Title string
	// Status is for an outer terminal that takes one.
	Status    vt.Status
	TrueColor TrueColorChoice
}
