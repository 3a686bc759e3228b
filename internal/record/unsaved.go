package record

import "bytes"

// Unsaved is output that is in memory only, on its way to the next server.
type Unsaved struct {
	// Data is the head and the ring, which Count bytes went to, from offset Base on.
	Data  []byte `json:"data"`
	Base  int64  `json:"base"`
	Count int64  `json:"count"`
	// Pipes are those of a run that has them.
	Pipes []Unsaved `json:"pipes,omitempty"`
}

// Unsaved returns, by run, the output that another log would not find on the disk.
func (l *Log) Unsaved() map[uint64]Unsaved {
	l.mu.Lock()
	defer l.mu.Unlock()
	unsaved := map[uint64]Unsaved{}
	for id, o := range l.outputs {
		if u, found := o.unsaved(); found {
			unsaved[id] = u
		}
	}
	return unsaved
}

func (o *Output) unsaved() (u Unsaved, found bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if found = o.inMemory && o.count > 0; found {
		u = Unsaved{Data: bytes.Clone(o.memory), Base: o.base, Count: o.count}
	}
	for _, pipe := range o.pipes {
		more, foundMore := pipe.unsaved()
		u.Pipes, found = append(u.Pipes, more), found || foundMore
	}
	return u, found
}

// TakeOver adopts another log's Unsaved. It must come before any call of Output.
func (l *Log) TakeOver(unsaved map[uint64]Unsaved) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, u := range unsaved {
		if l.entries[id] == nil {
			continue
		}
		o := l.output(id)
		if o.takeOver(u); o.closed {
			l.hold(id, o.footprint())
		}
	}
}

// takeOver ignores what is empty or not sound.
func (o *Output) takeOver(u Unsaved) {
	if u.Base >= 0 && u.Base <= maxOffset && u.Count > 0 && u.Count <= maxOffset && int64(len(u.Data)) == min(u.Count, headSize+ringSize) {
		o.base, o.count, o.lost, o.inMemory, o.memory = u.Base, u.Count, 0, true, u.Data
	}
	for i := range min(len(o.pipes), len(u.Pipes)) {
		o.pipes[i].takeOver(u.Pipes[i])
	}
}
