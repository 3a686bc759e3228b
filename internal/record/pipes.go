package record

import "strings"

// Pipe is one of the two outputs of a command that writes to pipes.
type Pipe int

// The pipes.
const (
	Stdout Pipe = iota
	Stderr
)

func (p Pipe) String() string { return [...]string{"stdout", "stderr"}[p] }

// Offsets holds a place in each pipe.
type Offsets [2]int64

// Pipes holds the very bytes that went through each pipe, within the limits of any Output. It is
// empty for a run that wrote to its terminal.
type Pipes []*Output

// Sizes returns how many bytes have gone through each pipe.
func (p Pipes) Sizes() (sizes Offsets) {
	for i, o := range p {
		sizes[i] = o.Size()
	}
	return sizes
}

// AddPipes makes the output that of a run with pipes. It must come before the run's first Put.
func (o *Output) AddPipes() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, pipe := range []Pipe{Stdout, Stderr} {
		o.pipes = append(o.pipes, &Output{path: pipePath(o.path, pipe), inMemory: o.inMemory, closed: o.closed})
	}
}

// Pipes returns the bytes of which the output is a readable copy.
func (o *Output) Pipes() Pipes {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.pipes
}

func pipePath(outputPath string, pipe Pipe) string {
	return strings.TrimSuffix(outputPath, outputSuffix) + "." + pipe.String() + outputSuffix
}
