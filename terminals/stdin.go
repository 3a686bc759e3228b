package terminals

import (
	"os"
	"time"

	"berth/internal/fault"
	"berth/internal/fifo"
	"berth/terminals/internal/prompt"
)

// stdinPath is the FIFO through which the caller feeds the command. The server never holds it open,
// so a restart of the server cannot end the input early.
func (r *Run) stdinPath() string { return r.pipePath("stdin") }

func (r *Run) makeStdin() error {
	if err := fifo.Make(r.stdinPath()); err != nil {
		return fault.New(fault.Storage, "cannot make a pipe for the command's input: %v", err)
	}
	return nil
}

// removeStdin also lets go a caller that is still opening the FIFO.
func (r *Run) removeStdin() {
	if reader, err := fifo.Open(r.stdinPath(), os.O_RDONLY); err == nil {
		defer reader.Close()
	}
	_ = os.Remove(r.stdinPath())
}

// endStdin gives the command an end of file on behalf of a caller that may never have opened the FIFO.
func (r *Run) endStdin() {
	for wait := prompt.LookAgain / 10; wait < lastLook; wait *= 2 {
		if writer, err := fifo.Open(r.stdinPath(), os.O_WRONLY); err == nil {
			_ = writer.Close()
			return
		}
		select {
		case <-r.done:
			return
		case <-time.After(wait):
		}
	}
}
