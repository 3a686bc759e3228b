package proc

// Input is what a process does about its terminal's input. A later value is a surer sign that it
// is waiting for an answer.
type Input uint8

// The ways to wait for input.
const (
	// NoInput is for a process that is not waiting for any.
	NoInput Input = iota
	// UnknownInput is for one that sleeps in the foreground, on a system that does not tell why.
	UnknownInput
	// InputAmongOthers is for one that also waits for a socket, a timer or a change of files.
	InputAmongOthers
	// OnlyInput is for one that nothing else will wake.
	OnlyInput
)
