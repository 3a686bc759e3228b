package config

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// maxLinks ends a loop of symbolic links where Linux does.
const maxLinks = 40

// A watcher tells when a path may have come to hold something else. It watches folders, not the
// file, which may not exist yet and which most editors replace.
type watcher struct {
	path   string
	events *fsnotify.Watcher
	// names are the folder entries that decide what path leads to.
	names []string
	done  chan struct{}
}

// watch calls changed, on its own goroutine, once each burst of changes has settled.
func watch(path string, changed func()) (*watcher, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("cannot watch the config file: %w", err)
	}
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch %s: %w", path, err)
	}
	w := &watcher{path: path, events: events, done: make(chan struct{})}
	w.watchFolders()
	go w.run(changed)
	return w, nil
}

func (w *watcher) close() {
	w.events.Close()
	<-w.done
}

func (w *watcher) run(changed func()) {
	defer close(w.done)
	var settled <-chan time.Time
	for {
		select {
		case event, open := <-w.events.Events:
			if !open {
				return
			}
			if w.concerns(filepath.Clean(event.Name)) {
				settled = time.After(settle)
			}
		case _, open := <-w.events.Errors:
			if !open {
				return
			}
			settled = time.After(settle) // events were dropped
		case <-settled:
			w.watchFolders()
			changed()
		}
	}
}

func (w *watcher) concerns(name string) bool {
	return slices.ContainsFunc(w.names, func(decisive string) bool {
		return name == decisive || name == filepath.Dir(decisive)
	})
}

// watchFolders watches the folder of each decisive name, and again if the names changed meanwhile.
func (w *watcher) watchFolders() {
	for {
		w.names = decisiveNames(w.path)
		for _, folder := range w.events.WatchList() {
			_ = w.events.Remove(folder) // it may have gone with its folder
		}
		for _, name := range w.names {
			_ = w.events.Add(filepath.Dir(name)) // an unreadable folder is left to Refresh
		}
		if slices.Equal(w.names, decisiveNames(w.path)) {
			return
		}
	}
}

// decisiveNames follows an absolute path as the kernel would. It returns each symbolic link on
// the way, and then the file itself or the first name that is missing.
func decisiveNames(path string) []string {
	var names []string
	at, rest := "/", strings.Split(path, "/")
	for len(rest) > 0 && len(names) < maxLinks {
		next := filepath.Join(at, rest[0])
		rest = rest[1:]
		info, err := os.Lstat(next)
		if err != nil {
			return append(names, next)
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			at = next
			continue
		}
		names = append(names, next)
		target, err := os.Readlink(next)
		if err != nil {
			return names
		}
		if filepath.IsAbs(target) {
			at = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return append(names, at)
}
