package ui

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/kballard/go-shellquote"

	"berth/internal/envvar"
	"berth/internal/paint"
	"berth/internal/plain"
	"berth/keymap"
	"berth/terminals"
)

// switcher finds a session, a tab or a pane, or a directory to open.
type switcher struct {
	tree switcherTree
	// home and base are where ~ and a relative path start.
	home, base string
	focus      func(terminals.ID) bool
	open       func(dir string, all bool) overlay
	// branchOff asks for the branch of a new work tree of a directory's repository.
	branchOff func(dir string) overlay

	query field
	// prefilled is set while the query is a path that the person has not touched.
	prefilled bool
	list      list[destination]
	// listing holds the folders beside the path being typed.
	listing listingMsg
	preview preview
	at      rect
}

// listingMsg is the folders in a directory.
type listingMsg struct {
	dir   string
	names []string
}

func (m *Model) switcher(query string) overlay {
	home := envvar.Get(m.opts.Vars, "HOME")
	s := &switcher{
		tree: switcherTree{workspace: m.opts.Workspace, client: m.client, home: home, branches: map[string]string{}, projects: map[string]string{}},
		home: home, base: m.localDir(), focus: m.focus, open: m.chooseEnvironment, prefilled: query != "",
		branchOff: func(dir string) overlay {
			return m.invoke(keymap.Binding{Do: shellquote.Join("new-worktree", "--cwd", dir)})
		},
	}
	s.list.row, s.list.empty = destination.row, "Nothing matches. Start with / or ~ to open a directory."
	s.query.set(query)
	m.later(s.requery())
	if query == "" {
		s.list.choose(m.view.Focus.Info.ID.String())
	}
	m.later(s.followSelection())
	return s
}

func (s *switcher) close() { s.preview.stop() }

// typedPath returns the directory that the query spells, if it is a path.
func (s *switcher) typedPath() (path string, ok bool) {
	query := s.query.value()
	first, _, _ := strings.Cut(query, "/")
	switch {
	case query == "":
		return "", false
	case first == "":
		return query, true
	case first == "~":
		return s.home + cmp.Or(query[1:], "/"), true
	case query == "." || query == "..":
		return s.base + "/" + query + "/", true
	}
	return s.base + "/" + query, first == "." || first == ".."
}

func (s *switcher) requery() tea.Cmd {
	rows, best := s.items()
	s.list.set(rows)
	s.list.filter("")
	path, isPath := s.typedPath()
	if !isPath {
		s.list.choose(best)
		return nil
	}
	dir, _ := filepath.Split(path)
	if dir == s.listing.dir {
		return nil
	}
	return func() tea.Msg { return listFolders(dir) }
}

func listFolders(dir string) listingMsg {
	listing := listingMsg{dir: dir}
	entries, _ := os.ReadDir(dir) // opening it says what is wrong
	for _, entry := range entries {
		isDir := entry.IsDir()
		if entry.Type()&os.ModeSymlink != 0 {
			info, err := os.Stat(dir + entry.Name())
			isDir = err == nil && info.IsDir()
		}
		if isDir {
			listing.names = append(listing.names, entry.Name())
		}
	}
	return listing
}

// items returns the rows for the query, and the id of the one that matches it best.
func (s *switcher) items() (rows []item[destination], best string) {
	if path, ok := s.typedPath(); ok {
		return s.folders(path), ""
	}
	return narrow(s.tree.nodes(), s.query.value())
}

func (s *switcher) refresh() {
	rows, _ := s.items()
	s.list.set(rows)
}

// edit changes the query, and reports whether it has. A path of one's own replaces the prefilled one.
func (s *switcher) edit(msg tea.Msg) bool {
	before := s.query.value()
	if !s.query.update(msg) {
		return false
	}
	if typed, added := strings.CutPrefix(s.query.value(), before); s.prefilled && added && (typed[0] == '~' || typed[0] == '/') {
		s.query.set(typed)
	}
	s.prefilled = false
	return true
}

// folders offers the path as typed, then the folders whose names go on from it. While its last
// part is only the start of a name, the folders come first.
func (s *switcher) folders(path string) []item[destination] {
	dir, start := filepath.Split(path)
	offer := func(path string) item[destination] {
		path = filepath.Clean(path)
		return directoryItem(path, plain.Tilde(path, s.home), "Open")
	}
	var items []item[destination]
	exists := start == ""
	if dir == s.listing.dir {
		for _, name := range s.listing.names {
			hidden := name[0] == '.' && start == ""
			if name == start {
				exists = true
			} else if !hidden && strings.HasPrefix(strings.ToLower(name), strings.ToLower(start)) {
				items = append(items, offer(dir+name))
			}
		}
	}
	if exists || items == nil {
		return append([]item[destination]{offer(path)}, items...)
	}
	return items
}

func (s *switcher) update(msg tea.Msg) (overlay, tea.Cmd) {
	if cancels(msg, s.at) {
		return nil, nil
	}
	var cmd tea.Cmd
	to, selected := s.list.selected()
	switch msg := msg.(type) {
	case refreshMsg:
		s.refresh()
	case listingMsg:
		if path, _ := s.typedPath(); strings.HasPrefix(path, msg.dir) && !strings.Contains(path[len(msg.dir):], "/") {
			s.listing = msg
			s.refresh()
		}
	case previewMsg:
		cmd = msg.again()
	default:
		if pressed(msg, "tab") && selected && to.dir != "" {
			s.query.set(strings.TrimSuffix(plain.Tilde(to.dir, s.home), "/") + "/")
			s.prefilled = false
			cmd = s.requery()
			break
		}
		local := selected && (to.dir != "" || to.pane.Terminal.Spec().Env.Far == nil)
		if pressed(msg, "ctrl+o") && local {
			return s.open(cmp.Or(to.dir, to.pane.Info.Dir), true), nil
		}
		if pressed(msg, "ctrl+t") && local {
			return s.branchOff(cmp.Or(to.dir, to.pane.Info.CurrentDir)), nil
		}
		switch taken, picked := s.list.update(msg); {
		case picked:
			return s.pick(), nil
		case !taken && s.edit(msg):
			cmd = s.requery()
		}
	}
	return s, tea.Batch(cmd, s.followSelection())
}

func (s *switcher) pick() overlay {
	to, _ := s.list.selected()
	if to.dir != "" {
		return s.open(to.dir, false)
	}
	s.focus(to.pane.Info.ID)
	return nil
}

func (s *switcher) followSelection() tea.Cmd {
	to, _ := s.list.selected()
	return s.preview.follow(to.pane.Terminal)
}

func (s *switcher) view(th *theme, area rect) picture {
	s.at = float(area, 140, 30)
	box := panel{at: s.at, title: text(strong, "Switch"), hints: []keyHelp{{"enter", "go"}, {"esc", "close"}, {"ctrl+o", "other environment"}, {"ctrl+t", "new work tree"}}}
	to, _ := s.list.selected()
	if to.dir != "" {
		box.hints = []keyHelp{{"enter", "open"}, {"tab", "complete"}, {"esc", "close"}, {"ctrl+o", "choose environment"}}
	}
	const placeholder = "search, or type a path"
	if _, isPath := s.typedPath(); isPath || len(s.list.shown) == 0 || box.inside().W < 60 {
		return s.list.drawWithQuery(th, box, &s.query, placeholder)
	}
	query, cursor := s.query.view(box.inside(), placeholder)
	rows, rest := below(th, query, box.inside())
	left := rest
	left.W = min(rest.W/2, 56)
	right := rect{X: left.X + left.W + 2, Y: rest.Y, W: rest.W - left.W - 2, H: rest.H}
	divider := th.render(page, text(rule, "│").fit(right.W+2))
	for _, row := range s.list.view(th, left) {
		rows = append(rows, row+divider)
	}
	return picture{layers: []paint.Layer{box.draw(th, rows), s.preview.draw(right)}, cursor: cursor}
}
