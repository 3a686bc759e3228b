package tmux

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

// maxQueued is how far a reader of panes' output may fall behind. It then loses its connection, not the panes their speed.
const maxQueued = 32 << 20

var errTooFarBehind = errors.New("too far behind")

// A queue is a pipe whose writer never waits.
type queue struct {
	mu    sync.Mutex
	ready *sync.Cond
	data  bytes.Buffer
	// ended is what a reader gets after the data.
	ended error
}

func newQueue() *queue {
	q := &queue{}
	q.ready = sync.NewCond(&q.mu)
	return q
}

// add drops the data if the queue has ended.
func (q *queue) add(data []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.ended == nil && q.data.Len() > maxQueued {
		q.ended = errTooFarBehind
	}
	if q.ended == nil {
		q.data.Write(data)
	}
	q.ready.Broadcast()
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.ended == nil {
		q.ended = io.EOF
	}
	q.ready.Broadcast()
}

func (q *queue) Read(into []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.data.Len() == 0 && q.ended == nil {
		q.ready.Wait()
	}
	if q.data.Len() == 0 {
		return 0, q.ended
	}
	return q.data.Read(into)
}
