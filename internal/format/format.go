// Package format expands text such as "#{?branch,#[fg=green]#{branch},none}", in tmux's grammar, for
// the bar and for the tmux commands. It knows nothing of what the names mean.
//
// Only a format is code. A value is never expanded again unless the format asks for that, never
// becomes a style, and reaches a #(command) as an argument, not as part of its line.
package format

import (
	"strings"
	"time"
)

const (
	// MaxDepth is how far #{...} may nest, counting values that are expanded in their turn.
	MaxDepth = 64
	// MaxBytes bounds a format, and what one expansion makes on the way to its result.
	MaxBytes = 4 << 20
)

// A Format is a parsed format. The zero value expands to nothing.
type Format struct{ parts []part }

// A Scope gives the names their meaning. Only Value is needed.
type Scope struct {
	// Value looks a name up. A short form such as #S is asked for as "#S", and stays as it is if unknown.
	Value func(name string) (string, bool)
	// Output is the latest output of a #(command). It must not wait for one.
	Output func(Command) string
	// Each lists the scopes of a loop, such as #{W:...} for 'W'.
	Each func(letter byte) []Item
	// Search is the number, from 1, of the first line of the screen that matches, or 0: #{C:...}.
	Search func(matches func(line string) bool) int
	// Now is the time of strftime's % codes. If it is zero, they are plain text.
	Now time.Time
}

// An Item is one turn of a loop.
type Item struct {
	Scope   Scope
	Name    string
	Current bool
}

// A Piece is a part of a result: text to show, or, if IsStyle, what stood inside a #[...].
type Piece struct {
	Text    string
	IsStyle bool
}

// A Result is an expanded format.
type Result []Piece

// String is the result as one text, in which styles stand as they were written.
func (r Result) String() string {
	var text strings.Builder
	for _, piece := range r {
		if piece.IsStyle {
			text.WriteString("#[" + piece.Text + "]")
		} else {
			text.WriteString(piece.Text)
		}
	}
	return text.String()
}

// Expand gives the format's result. Past MaxDepth or MaxBytes, the rest expands to nothing.
func (f Format) Expand(scope Scope) Result {
	budget := MaxBytes
	return expansion{scope: scope, budget: &budget}.all(f)
}

// IsTrue says how a condition takes a value: anything but "" and "0" is true.
func IsTrue(value string) bool { return value != "" && value != "0" }

// An expansion is one scope at one depth of a call to Expand.
type expansion struct {
	scope  Scope
	depth  int
	budget *int // bytes that the whole call may still make
	// forShell is set inside a Command, whose values are arguments and need no quoting.
	forShell bool
}

// A part is a stretch of a format.
type part interface{ expand(expansion) Result }

func (e expansion) all(f Format) Result {
	if e.depth++; e.depth > 2*MaxDepth {
		return nil
	}
	var result Result
	for _, p := range f.parts {
		if *e.budget -= 16; *e.budget < 0 {
			break
		}
		result = append(result, p.expand(e)...)
	}
	return result
}

func (e expansion) text(f Format) string { return e.all(f).String() }

// plain makes a result of text, and charges for it.
func (e expansion) plain(text string) Result {
	if *e.budget -= len(text); text == "" || *e.budget < 0 {
		return nil
	}
	return Result{{Text: text}}
}

func (e expansion) truth(is bool) Result {
	if is {
		return e.plain("1")
	}
	return e.plain("0")
}
