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
	if k == Zsh {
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

// redirectInFish puts a command in a block, so that the message that it is not found is redirected too.
//
// While fish waits for the caller to open the input's FIFO, any signal makes it give up with a warning: a
// resize, say. So it tries again until the block is entered, which uses up the tries that are left.
func (r Run) redirectInFish(w *writer, command string) string {
	redirections := r.redirections(w, "2")
	if redirections == "" {
		return command
	}
	const lastTry = "__berth_tries[100]"
	return "set -g __berth_tries; while not set -q " + lastTry + "; set -a __berth_tries x; " +
		"begin; set " + lastTry + " x; " + command + "; end" + redirections + "; end"
}
