package shell

import (
	"cmp"
	"os"
)

// Pipes are the FIFOs for a command's output.
type Pipes struct {
	Stdout, Stderr string
	// Hold has the command keep them open for reading too, as descriptors 7 and 8, so that its writes
	// do not fail while nobody else has.
	Hold bool
}

// programStderr is the descriptor that the frame of a run makes a program's stderr.
func (k Kind) programStderr() string {
	if k == Zsh || k == Fish {
		return "2"
	}
	return "9"
}

// redirections returns what follows the command. The input comes first: its FIFO does not open
// until the caller is ready.
func (r Run) redirections(w *writer, stderr string) string {
	quote := w.dialect.quote
	if r.Pipes == nil {
		if r.Stdin == "" {
			return ""
		}
		return " <" + quote(r.Stdin)
	}
	text := " <" + quote(cmp.Or(r.Stdin, os.DevNull)) + " >" + quote(r.Pipes.Stdout) + " " + stderr + ">" + quote(r.Pipes.Stderr)
	if r.Pipes.Hold {
		text += " 7<" + quote(r.Pipes.Stdout) + " 8<" + quote(r.Pipes.Stderr)
	}
	return text
}
