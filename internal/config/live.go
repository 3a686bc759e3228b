package config

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// settle is how long a file must be left alone before it is read. Editors save in steps, between
// which the file is missing or empty, and either would read as the defaults.
const settle = 80 * time.Millisecond

// Live is a config that follows its file. It is safe for concurrent use.
type Live struct {
	path    string
	current atomic.Pointer[reading]
	watcher *watcher
	// watchErr is why watcher is nil.
	watchErr error

	reloading sync.Mutex
	// seen is the file as it stood just before it was last read; nil if there was none.
	seen     fs.FileInfo
	override Override

	mu           sync.Mutex
	listeners    map[int]func()
	nextListener int
}

// A reading is the outcome of looking at the file once. It is immutable.
type reading struct {
	// config is written, with the override applied.
	config, written *Config
	text            string
	err             error
}

// NewLive reads the file and watches it until Close. If the file has a mistake there is no good
// config to fall back on yet, so the lines that are right apply.
func NewLive(path string) *Live {
	l := &Live{path: path, listeners: map[int]func(){}}
	l.watcher, l.watchErr = watch(path, func() { l.reload(true) })
	l.reload(true)
	return l
}

// Get returns the last good config, which must not be changed.
func (l *Live) Get() *Config { return l.current.Load().config }

// Err returns what is wrong with the file as it is now, or nil.
func (l *Live) Err() error { return l.current.Load().err }

// WatchErr returns why the file cannot be watched, or nil. Unwatched, it is read by Refresh alone.
func (l *Live) WatchErr() error { return l.watchErr }

// Refresh reads the file now if it has changed, so that a request made right after a save sees
// it. Otherwise it costs one stat.
func (l *Live) Refresh() { l.reload(false) }

// OnChange calls listener, with no lock held, whenever Get or Err has something new to return.
func (l *Live) OnChange(listener func()) (cancel func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	id := l.nextListener
	l.nextListener++
	l.listeners[id] = listener
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.listeners, id)
	}
}

// Close stops watching.
func (l *Live) Close() {
	if l.watcher != nil {
		l.watcher.close()
	}
}

func (l *Live) reload(force bool) {
	if l.read(force) {
		l.tellListeners()
	}
}

func (l *Live) tellListeners() {
	l.mu.Lock()
	listeners := slices.Collect(maps.Values(l.listeners))
	l.mu.Unlock()
	for _, listener := range listeners {
		listener()
	}
}

func (l *Live) read(force bool) (changed bool) {
	l.reloading.Lock()
	defer l.reloading.Unlock()
	info := stat(l.path)
	if !force && sameVersion(info, l.seen) {
		return false
	}
	last := l.current.Load()
	text, err := readText(l.path)
	if err == nil && text == "" && last != nil && last.text != "" {
		time.Sleep(settle)
		info = stat(l.path)
		text, err = readText(l.path)
	}
	l.seen = info

	config, mistake := parseFirst(l.path, text) // a file that cannot be read has no text
	err = cmp.Or(err, mistake)
	next := reading{written: &config, text: text, err: err}
	if last != nil {
		if text == last.text && sameError(err, last.err) {
			return false
		}
		if err != nil {
			next.written = last.written
		}
	}
	l.publish(next)
	return true
}

// publish is called with reloading held.
func (l *Live) publish(next reading) {
	if next.config = next.written; !reflect.DeepEqual(l.override, Override{}) {
		next.config = l.override.over(next.written)
	}
	l.current.Store(&next)
}

func stat(path string) fs.FileInfo {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	return info
}

func sameVersion(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size() && a.Mode() == b.Mode()
}

func sameError(a, b error) bool {
	return errors.Is(a, b) || a != nil && b != nil && a.Error() == b.Error()
}
