package tmux

import (
	"maps"
	"slices"
	"strings"

	"berth/internal/tmux/options"
)

func (l *Layer) wake() {
	if l.watched.Load() {
		select {
		case l.changed <- struct{}{}:
		default:
		}
	}
}

// watch follows the changes that people and programs make, while anything depends on them.
func (l *Layer) watch() {
	for range l.changed {
		l.locked(func() {
			defer l.survivePanic()
			l.settle()
		})
	}
}

func (l *Layer) needsWatching() bool {
	hasHook := func(values options.Values) bool {
		for name := range values {
			if o, _, _ := options.Find(name); o.Kind == options.Hook && !strings.HasPrefix(name, "after-") {
				return true
			}
		}
		return false
	}
	found := l.state.ForTmux || len(l.controls) > 0 || hasHook(l.state.Global[options.Session]) || hasHook(l.state.Global[options.Window])
	for _, s := range l.state.Sessions {
		found = found || hasHook(s.Options) || slices.ContainsFunc(slices.Collect(maps.Keys(s.Options)), isOfConfig)
	}
	for _, w := range l.state.Windows {
		found = found || hasHook(w.Options)
	}
	for _, p := range l.state.Panes {
		found = found || hasHook(p.Options)
	}
	return found
}

// settle does what follows from the changes so far, and reports whether that stops the server.
func (l *Layer) settle() (stopping bool) {
	l.watched.Store(l.needsWatching())
	w := l.look()
	if ended := l.applyRemainOnExit(w); ended != nil {
		go l.Actions.Manager.StartClosing(ended...)()
		w = l.look()
	}
	l.overrideConfig() // a session that had set something may have gone
	if err := l.files.saveState(l.state); err != nil {
		l.Log.Error("cannot save what tmux commands have set", "error", err)
	}
	due := l.pending
	l.pending = nil
	for _, happened := range due {
		l.startHook(happened)
	}
	if l.state.ForTmux && len(w.sessions) == 0 && len(l.calls) == 0 && l.option("exit-empty", place{}) == "on" && len(l.Actions.Manager.List()) == 0 {
		l.stop()
		return true
	}
	return false
}

func (l *Layer) stop() {
	l.stopping = true
	l.Stop()
}
