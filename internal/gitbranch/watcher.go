package gitbranch

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/fsnotify/fsnotify"
)

// mostRemembered bounds the answers that are kept for directories that are no longer followed.
const mostRemembered = 256

// Watcher keeps the work trees of some directories up to date. The kernel tells it when a HEAD
// changes, so it has no timer, and it reads on a goroutine of its own, so no method waits for a disk.
type Watcher struct {
	changed func()
	due     chan struct{}
	stop    context.CancelFunc

	mu    sync.Mutex
	dirs  []string
	trees map[string]WorkTree
	// fresh has those of dirs that need not be read again.
	fresh map[string]bool
}

// Watch returns a Watcher that calls changed, on its own goroutine, when Get has a new answer.
func Watch(changed func()) *Watcher {
	ctx, stop := context.WithCancel(context.Background())
	w := &Watcher{changed: changed, due: make(chan struct{}, 1), stop: stop, fresh: map[string]bool{}}
	go w.run(ctx)
	return w
}

// Close ends the watch. A call of changed may still be under way.
func (w *Watcher) Close() { w.stop() }

// Follow replaces the directories, and keeps the slice.
func (w *Watcher) Follow(dirs []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Equal(dirs, w.dirs) {
		w.dirs = dirs
		maps.DeleteFunc(w.fresh, func(dir string, _ bool) bool { return !slices.Contains(dirs, dir) })
		w.wake()
	}
}

// Refresh reads all again. Only so is a new repository found: watching every directory for one would
// wake the process at each file that is written there.
func (w *Watcher) Refresh() {
	w.mu.Lock()
	defer w.mu.Unlock()
	clear(w.fresh)
	w.wake()
}

// RefreshOnly is Refresh for some of the directories.
func (w *Watcher) RefreshOnly(dirs ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, dir := range dirs {
		if w.fresh[dir] {
			delete(w.fresh, dir)
			w.wake()
		}
	}
}

func (w *Watcher) wake() {
	select {
	case w.due <- struct{}{}:
	default:
	}
}

// Get returns the work tree of a directory as it was last read, so one that is followed again has an answer at once.
func (w *Watcher) Get(dir string) WorkTree {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.trees[dir]
}

func (w *Watcher) run(ctx context.Context) {
	var heads headFiles
	defer heads.close()
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.due:
			w.read(&heads)
		case event := <-heads.events:
			heads.forget(event.Name)
			w.Refresh()
		case <-heads.errors: // events were dropped
			heads.close()
			w.Refresh()
		}
	}
}

func (w *Watcher) read(heads *headFiles) {
	trees, files := map[string]WorkTree{}, map[string]bool{}
	w.mu.Lock()
	dirs, stale := w.dirs, []string(nil)
	for _, dir := range dirs {
		if trees[dir] = w.trees[dir]; !w.fresh[dir] {
			w.fresh[dir], stale = true, append(stale, dir)
		}
	}
	w.mu.Unlock()
	for _, dir := range stale {
		trees[dir] = Find(dir)
	}
	for _, tree := range trees {
		if tree.Root != "" {
			files[tree.headFile] = true
		}
	}
	if heads.watch(files) {
		w.Refresh() // a HEAD may have changed between being read and being watched
	}
	w.mu.Lock()
	same := true
	for _, dir := range dirs {
		same = same && trees[dir] == w.trees[dir]
	}
	for dir, tree := range w.trees {
		if _, followed := trees[dir]; !followed && len(trees) < mostRemembered {
			trees[dir] = tree
		}
	}
	w.trees = trees
	w.mu.Unlock()
	if !same {
		w.changed()
	}
}

// headFiles watches files and not their folders, where git status and git fetch write too. Git
// replaces a HEAD by renaming, so each watch is good for one change.
type headFiles struct {
	kernel  *fsnotify.Watcher // nil until there is something to watch
	events  <-chan fsnotify.Event
	errors  <-chan error
	watched map[string]bool
}

// watch makes these the files that are watched, and reports whether any is new. One that the kernel
// has no room for is left to Refresh.
func (h *headFiles) watch(files map[string]bool) (added bool) {
	if h.kernel == nil && len(files) > 0 {
		kernel, err := fsnotify.NewWatcher()
		if err != nil {
			return false
		}
		*h = headFiles{kernel, kernel.Events, kernel.Errors, map[string]bool{}}
	}
	for file := range h.watched {
		if !files[file] {
			h.forget(file)
		}
	}
	for file := range files {
		if !h.watched[file] && h.kernel.Add(file) == nil {
			h.watched[file], added = true, true
		}
	}
	return added
}

func (h *headFiles) forget(file string) {
	delete(h.watched, file)
	_ = h.kernel.Remove(file) // it may have gone with the file
}

func (h *headFiles) close() {
	if h.kernel != nil {
		h.kernel.Close()
	}
	*h = headFiles{}
}
