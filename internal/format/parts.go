package format

import (
	"strings"

	"github.com/ncruces/go-strftime"
)

// A literal is text of the format itself.
type literal string

func (l literal) expand(e expansion) Result {
	if e.scope.Now.IsZero() || !strings.Contains(string(l), "%") {
		return e.plain(string(l))
	}
	return e.plain(strftime.Format(string(l), e.scope.Now))
}

// A variable is #{name}.
type variable string

func (v variable) expand(e expansion) Result {
	value, _ := e.scope.Value(string(v))
	return e.plain(value)
}

// A shortForm is # and one letter.
type shortForm string

func (s shortForm) expand(e expansion) Result {
	if value, known := e.scope.Value(string(s)); known {
		return e.plain(value)
	}
	return e.plain(string(s))
}

// A style is #[...].
type style struct{ inside Format }

func (s style) expand(e expansion) Result { return Result{{Text: e.text(s.inside), IsStyle: true}} }

// A conditional is #{?if,then,if,then,else}.
type conditional struct {
	branches  []branch
	otherwise Format
}

type branch struct{ when, then Format }

func (c conditional) expand(e expansion) Result {
	for _, b := range c.branches {
		if IsTrue(e.text(b.when)) {
			return e.all(b.then)
		}
	}
	return e.all(c.otherwise)
}

// A command is #(...).
type command struct{ line Format }

func (c command) expand(e expansion) Result {
	if e.scope.Output == nil {
		return nil
	}
	return e.plain(e.scope.Output(e.command(c.line)))
}
