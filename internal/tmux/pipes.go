package tmux

import (
	"sync"

	"berth/terminals"
)

// pipes are the panes whose output pipe-pane passes on. It is safe for concurrent use.
type pipes struct {
	mu    sync.Mutex
	stops map[terminals.ID]*func()
}

// open feeds a queue until it is closed, or the pane is.
func (t *pipes) open(manager *terminals.Manager, terminal *terminals.Terminal, pipe *queue, ended <-chan struct{}) {
	id, asked := terminal.ID(), make(chan struct{})
	untap := manager.Tap(func(from terminals.ID, output []byte) {
		if from == id {
			pipe.add(output)
		}
	})
	stop := sync.OnceFunc(func() {
		untap()
		pipe.close()
		close(asked)
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stops == nil {
		t.stops = map[terminals.ID]*func(){}
	}
	t.stops[id] = &stop
	go func() {
		select {
		case <-terminal.Closed():
		case <-ended:
		case <-asked:
		}
		stop()
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.stops[id] == &stop {
			delete(t.stops, id)
		}
	}()
}

// close reports whether the pane had one.
func (t *pipes) close(id terminals.ID) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	stop := t.stops[id]
	if delete(t.stops, id); stop != nil {
		(*stop)()
	}
	return stop != nil
}

func (t *pipes) piped(id terminals.ID) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.stops[id] != nil
}
