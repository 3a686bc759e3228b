package workspace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/project"
	"berth/terminals"
)

// Level is what a target names.
type Level uint8

// The levels.
const (
	PaneLevel Level = iota
	TabLevel
	SessionLevel
)

func (l Level) String() string { return [...]string{"terminal", "tab", "session"}[l] }

// Target is a place in the workspace. A session stands for its current tab, and a tab for its
// focused pane, so every field is set whatever the level.
type Target struct {
	Level    Level
	Session  SessionID
	Tab      TabID
	Terminal terminals.ID
}

// String returns the id of what was named.
func (t Target) String() string {
	return [...]string{t.Terminal.String(), t.Tab.String(), t.Session.String()}[t.Level]
}

// Caller is who wrote a target.
type Caller struct {
	// Dir is the caller's directory, and Home the folder that is never a project.
	Dir, Home string
	// Terminal is the one that the caller runs in, if any.
	Terminal terminals.ID
}

// DefaultTarget returns the caller's own terminal or else the focus of the client used last. It
// reports false if there are no tabs. A caller whose terminal has closed has none, since whatever it
// meant for that must not befall another.
func (w *Workspace) DefaultTarget(caller Caller) (_ Target, found bool, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	p := w.start()
	if c := w.latest(anyClient); c != nil {
		p = cmp.Or(c.focus, p)
	}
	if caller.Terminal != 0 {
		if p = w.panes[caller.Terminal]; p == nil {
			return Target{}, false, noTerminal(caller.Terminal.String())
		}
	}
	if p == nil {
		return Target{}, false, nil
	}
	return p.target(PaneLevel), true, nil
}

// Locate returns the place of a terminal.
func (w *Workspace) Locate(id terminals.ID) (Target, error) {
	return read(w, id, func(p *pane) (Target, error) { return p.target(PaneLevel), nil })
}

// Resolve finds what a word names. It is the only reader of targets.
func (w *Workspace) Resolve(word string, caller Caller) (Target, error) {
	if word == "" {
		return Target{}, fault.New(fault.NoTerminal, "the target is empty").WithHint("Name a terminal, a tab or a session.")
	}
	if id, err := terminals.ParseID(word); err == nil {
		return w.Locate(id)
	}
	ids, named, sessions, paths := w.candidates(word)
	var own, all []Target
	projectOf := func(dir string) string { return cmp.Or(project.Find(dir, caller.Home), dir) }
	for _, p := range named { // it reads the disk, so the lock is not held
		if all = append(all, p.Target); p.dir != "" && projectOf(p.dir) == projectOf(caller.Dir) {
			own = append(own, p.Target)
		}
	}
	for _, matches := range [][]Target{ids, own, sessions, all, paths} {
		if len(matches) == 1 {
			return matches[0], nil
		}
		if len(matches) > 1 {
			return Target{}, ambiguous(word, matches)
		}
	}
	return Target{}, fault.New(fault.NoTerminal, "there is no terminal, tab or session %s", plain.Printable(word)).
		WithHint("Run 'berth tree' to see what is open.")
}

func ambiguous(word string, matches []Target) error {
	ids := make([]string, len(matches))
	for i, match := range matches {
		ids[i] = match.String()
	}
	return fault.New(fault.Ambiguous, "%s could be any of %s", plain.Printable(word), strings.Join(ids, ", ")).
		WithHint("Give one of these ids. 'berth tree' shows what they are.")
}

// namedPane is a dedicated terminal. Its dir is empty on another machine.
type namedPane struct {
	Target
	dir string
}

// candidates returns all that a word could name, by the way in which it does.
func (w *Workspace) candidates(word string) (ids []Target, named []namedPane, sessions, paths []Target) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range w.sessions {
		if s.id.String() == word {
			ids = append(ids, s.target())
		}
		if s.name == word {
			sessions = append(sessions, s.target())
		}
		for _, head := range slices.Compact([]string{s.id.String(), s.name}) {
			if rest, ok := strings.CutPrefix(word, head+":"); ok {
				paths = append(paths, w.within(s, rest)...)
			}
		}
	}
	for t := range w.tabs() {
		if t.id.String() == word {
			ids = append(ids, t.focus.target(TabLevel))
		}
		for _, p := range w.panesOf(t) {
			if p.name() == word {
				named = append(named, namedPane{p.target(PaneLevel), p.localDir()})
			}
		}
	}
	return ids, named, sessions, paths
}

// The rest of this file needs mu held.

// within reads what follows a session's name: TAB, or else TAB.PANE.
func (w *Workspace) within(s *session, word string) (found []Target) {
	for _, t := range s.tabsCalled(word) {
		found = append(found, t.focus.target(TabLevel))
	}
	dot := strings.LastIndexByte(word, '.')
	if found != nil || dot < 0 {
		return found
	}
	for _, t := range s.tabsCalled(word[:dot]) {
		for _, p := range numbered(w.visible(t), word[dot+1:]) {
			found = append(found, p.target(PaneLevel))
		}
	}
	return found
}

// tabsCalled returns the tab of that number, else those given that name, else those that show it as their title.
func (s *session) tabsCalled(word string) []*tab {
	if byNumber := numbered(s.tabs, word); byNumber != nil || word == "" {
		return byNumber
	}
	titled := slices.DeleteFunc(slices.Clone(s.tabs), func(t *tab) bool { return t.title() != word })
	if slices.ContainsFunc(titled, func(t *tab) bool { return t.name != "" }) {
		return slices.DeleteFunc(titled, func(t *tab) bool { return t.name == "" })
	}
	return titled
}

// numbered returns the item that a word counts to, from 1, or nothing.
func numbered[T any](items []T, word string) []T {
	if n, err := strconv.Atoi(word); err == nil && n >= 1 && n <= len(items) && strconv.Itoa(n) == word {
		return items[n-1 : n]
	}
	return nil
}

func (p *pane) target(level Level) Target {
	return Target{level, p.tab.session.id, p.tab.id, p.info.ID}
}

func (p *pane) localDir() string {
	if p.terminal.Spec().Env.Far != nil {
		return ""
	}
	return p.info.Dir
}
