package workspace

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"berth/internal/layout"
	"berth/internal/plain"
	"berth/internal/vt"
	"berth/terminals"
)

// TabID names a tab, as w1, w2 and so on. Ids are never reused.
type TabID uint64

func (id TabID) String() string { return "w" + strconv.FormatUint(uint64(id), 10) }

type tab struct {
	id      TabID
	session *session
	index   int // in session.tabs
	name    string
	tree    *layout.Tree[terminals.ID]
	// focus is the pane used last by anyone, where a client that enters the tab starts. It is nil
	// once the tab has been removed.
	focus *pane
	// lead is its oldest pane, whose title it takes unless it has a name.
	lead   *pane
	zoomed bool
	used   uint64
	// area is the tab's size: that of the client that showed it last or, if none has, what it was opened with.
	area layout.Rect
	// status sums up the panes', so that the bar need not visit them.
	status Status
	// outlined is the tab as of Workspace.outline.
	outlined Tab
}

type pane struct {
	terminal *terminals.Terminal
	tab      *tab
	info     terminals.Info
	used     uint64
	// asked is a size that a request gave the terminal. Unless it is zero, it holds in place of the
	// pane's own until a client shows the pane or an action resizes it.
	asked vt.Size
	// What has happened since anyone looked.
	output, finished bool
	// visited is when the status began that the pane had when it last had a person's focus.
	visited  time.Time
	notifier notifier
}

func (t *tab) title() string { return cmp.Or(t.name, Title(t.lead.info)) }

// Title returns what a terminal is called: its key's name, or else that of the folder where its shell is.
func Title(info terminals.Info) string {
	if info.Name != "" || info.CurrentDir == "" || info.CurrentDir == info.Dir {
		return info.Title
	}
	return plain.Printable(filepath.Base(info.CurrentDir))
}

func lastUsed(panes []*pane) *pane {
	if len(panes) == 0 {
		return nil
	}
	return slices.MaxFunc(panes, func(a, b *pane) int { return cmp.Compare(a.used, b.used) })
}

// tabs yields every tab, session by session.
func (w *Workspace) tabs() iter.Seq[*tab] {
	return func(yield func(*tab) bool) {
		for _, s := range w.sessions {
			for _, t := range s.tabs {
				if !yield(t) {
					return
				}
			}
		}
	}
}

// panesOf returns a tab's panes in reading order, which is also how they are numbered.
func (w *Workspace) panesOf(t *tab) []*pane { return w.panesByID(t.tree.Panes()) }

// regroup follows any change to which panes a tab has.
func (w *Workspace) regroup(t *tab) {
	t.lead = w.panes[slices.Min(t.tree.Panes())]
	w.updateStatus(t)
	w.resizeLater(t)
}

func (w *Workspace) panesByID(ids []terminals.ID) []*pane {
	panes := make([]*pane, len(ids))
	for i, id := range ids {
		panes[i] = w.panes[id]
	}
	return panes
}

// start returns the pane used last, or nil if there is none.
func (w *Workspace) start() *pane {
	if p := w.panes[w.last]; p != nil {
		return p
	}
	tabs := slices.Collect(w.tabs())
	if tabs == nil {
		return nil
	}
	return slices.MaxFunc(tabs, func(a, b *tab) int { return cmp.Compare(a.used, b.used) }).focus
}

// visit makes a pane the one used last. As in tmux, going to another pane of a tab ends its zoom.
func (w *Workspace) visit(p *pane) {
	if p.tab.focus != p {
		p.tab.focus, p.tab.zoomed = p, false
		w.resizeLater(p.tab)
	}
	p.used, w.last = w.tick(), p.info.ID
	p.tab.used, p.tab.session.used = p.used, p.used
}
