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

// Stat describes the process, and reports false once it has exited.
func (id Identity) Stat() (_ Info, alive bool) {
	info, err := Stat(id.PID)
	return info, err == nil && info.State != Zombie && info.started == id.Started
}
