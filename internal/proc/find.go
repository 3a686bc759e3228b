package proc

import "slices"

// Find returns the processes whose command line is accepted, of those that see the same files as this one.
func Find(accept func(args []string) bool) []Info {
	return statEach(slices.DeleteFunc(allPIDs(), func(pid int) bool { return !accept(Args(pid)) || !sharesFiles(pid) }))
}

// Identity names one process, and no later one that has its pid. It may be stored.
type Identity struct {
	PID     int    `json:"pid"`
	Started uint64 `json:"started"`
}

// Identity returns the process's identity.
func (p Info) Identity() Identity { return Identity{PID: p.PID, Started: p.started} }

// Identify returns the zero Identity if there is no such process.
func Identify(pid int) Identity {
	info, _ := Stat(pid)
	return info.Identity()
}

// Alive reports whether the process has yet to exit.
func (id Identity) Alive() bool {
	info, err := Stat(id.PID)
	return err == nil && info.State != Zombie && info.started == id.Started
}
