package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

const (
	counterVersion = 1
	// syncDelay is how long a flushed value may wait before it is safe from a power cut.
	syncDelay = time.Second
)

// Counter hands out numbers from 1 that are never used again, by this process or a later one.
// Its file is a document of constant length that is overwritten in place, which is quick and
// works on a full disk. While that file cannot be written, a second one elsewhere stands in.
type Counter struct {
	// paths are the file and those that stand in for it, in order.
	paths  []string
	damage error
	last   atomic.Uint64

	mu      sync.Mutex
	file    *os.File // nil until the first write
	written uint64
	// exists is false until there is a file, which the first Flush makes while there is still room.
	exists bool
	syncer *time.Timer // non-nil while a written value is not yet synced
}

// OpenCounter reads a counter and writes nothing. A missing file counts from 1, and so does a
// damaged one: see Damage and Skip. The fallbacks are for when path cannot be written.
func OpenCounter(path string, fallbacks ...string) (*Counter, error) {
	c := &Counter{paths: append([]string{path}, fallbacks...)}
	last, err := Load[uint64](path, counterVersion)
	switch {
	case errors.Is(err, ErrDamaged):
		c.damage = err
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	c.last.Store(last)
	c.written, c.exists = last, err == nil
	for _, fallback := range fallbacks {
		last, _ := Load[uint64](fallback, counterVersion) // There is seldom one.
		c.Skip(last)
	}
	return c, nil
}

// Damage says why the counter had to start again, or is nil.
func (c *Counter) Damage() error { return c.damage }

// Next touches only memory, so it may be called under a lock. Flush before showing the number.
func (c *Counter) Next() uint64 { return c.last.Add(1) }

// Skip makes every later number greater than used.
func (c *Counter) Skip(used uint64) {
	for {
		last := c.last.Load()
		if last >= used || c.last.CompareAndSwap(last, used) {
			return
		}
	}
}

// Flush makes the numbers handed out so far survive a crash of the process at once, and one of
// the machine a second later.
func (c *Counter) Flush() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	last := c.last.Load()
	if last == c.written && c.exists {
		return nil
	}
	if err := c.write(fmt.Appendf(nil, "%s%d,\"data\":%20d}\n", header, counterVersion, last)); err != nil {
		return err
	}
	c.written, c.exists = last, true
	if c.syncer == nil {
		c.syncer = time.AfterFunc(syncDelay, func() { _ = c.Close() })
	}
	return nil
}

// write uses the file that is open, or else the first that takes the document.
func (c *Counter) write(document []byte) error {
	if c.file != nil {
		if _, err := c.file.WriteAt(document, 0); err == nil {
			return nil
		}
		_ = c.file.Close()
		c.file = nil
	}
	var errs []error
	for _, path := range c.paths {
		file, err := overwrite(path, document)
		if err == nil {
			c.file = file
			return nil
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func overwrite(path string, document []byte) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if _, err := file.WriteAt(document, 0); err != nil {
		if info, _ := file.Stat(); info != nil && info.Size() == 0 {
			_ = os.Remove(path) // It would pass for a damaged one.
		}
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Close is Flush, and waits until the numbers would survive a power cut. The counter can still be
// used: the next write opens the file again, and makes one that has been deleted meanwhile.
func (c *Counter) Close() error {
	err := c.Flush()
	c.mu.Lock()
	file := c.file
	if c.syncer != nil {
		c.syncer.Stop()
	}
	c.file, c.syncer = nil, nil
	c.mu.Unlock()
	if file == nil {
		return err
	}
	return errors.Join(err, file.Sync(), file.Close())
}
