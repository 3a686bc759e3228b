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
	// tiled is the one of the tree that was used last: the focus, unless that floats.
	tiled *pane
	// floats are the panes outside the tree, hidden or not, from the bottom up.
	floats []*pane
	// lead is its oldest pane, whose title it takes unless it has a name.
	lead *pane
	// zoomed has tiled fill the tab, and synced gives a person's keys to all the tree's panes.
	zoomed, synced bool
	// titled is Options.PaneTitles as it was when a client last showed the tab.
	titled bool
	// preset is the layout that it was given last, if any.
	preset layout.Preset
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
	// label is a name that it has been given since it opened.
	label string
	// alias tells a float from another of its name, and goes when it is tiled.
	alias string
	layer Layer
	float float
	used  uint64
	// asked is a size that a request gave the terminal. Unless it is zero, it holds in place of the
	// pane's own until a client shows the pane or an action resizes it.
	asked vt.Size
	// What has happened since anyone looked.
	output, finished bool
	// visited is when the status began that the pane had when it last had a person's focus.
	visited  time.Time
	notifier notifier
}

func (t *tab) title() string { return cmp.Or(t.name, t.lead.label, Title(t.lead.info)) }

// Title returns what a terminal is called: its key's name, or else that of the folder where its shell is.
func Title(info terminals.Info) string {
	if info.Name != "" || info.CurrentDir == "" || info.CurrentDir == info.Dir {
		return info.Title
	}
	return plain.Printable(filepath.Base(info.CurrentDir))
}

func (p *pane) name() string {
	if p.layer != Tiled && p.alias != "" {
		return p.alias
	}
	return cmp.Or(p.label, p.info.Name)
}

// orTiled returns the pane or, for one that floats, the tiled one that was used last beneath it.
func (p *pane) orTiled() *pane {
	if p.layer == Tiled {
		return p
	}
	return p.tab.tiled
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

// panesOf returns all of a tab's panes: the tiled ones in reading order, and then the floats by age.
func (w *Workspace) panesOf(t *tab) []*pane {
	panes := append(w.panesByID(t.tree.Panes()), t.floats...)
	slices.SortFunc(panes[len(panes)-len(t.floats):], func(a, b *pane) int { return cmp.Compare(a.info.ID, b.info.ID) })
	return panes
}

// visible is panesOf without hidden floats, which is how panes are numbered.
func (w *Workspace) visible(t *tab) []*pane {
	return slices.DeleteFunc(w.panesOf(t), func(p *pane) bool { return p.layer == HiddenFloat })
}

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

// focusWithin makes a pane its tab's focus. As in tmux, going to another tiled pane ends a zoom.
func (w *Workspace) focusWithin(p *pane) {
	t := p.tab
	if t.focus = p; p.layer != Tiled {
		w.raise(p)
	} else if t.tiled != p {
		t.tiled, t.zoomed = p, false
		w.resizeLater(t)
	}
}

// visit makes a pane the one used last.
func (w *Workspace) visit(p *pane) {
	w.focusWithin(p)
	p.used, w.last = w.tick(), p.info.ID
	p.tab.used, p.tab.session.used = p.used, p.used
}
