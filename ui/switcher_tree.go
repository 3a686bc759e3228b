package ui

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"berth/internal/gitbranch"
	"berth/internal/plain"
	"berth/internal/project"
	"berth/internal/workspace"
	"berth/terminals"
)

// destination is a row of the switcher: a session, a tab or a pane, or else a directory to open.
type destination struct {
	// pane is where the row leads. It has no terminal for a directory.
	pane workspace.Pane
	dir  string
	// lead comes before the name. detail follows it, and side is at the right edge, as far as there is room.
	lead, name, detail, side line
	status                   workspace.Status
}

func (to destination) row(width int) line {
	if to.dir != "" {
		return text(normal, keepEnd(to.name[0].text, width))
	}
	left := join(to.lead, to.name)
	if mark := indicatorOf(to.status); mark != nil {
		left = join(left.cut(width-mark.width()-1), gap(1), mark)
	}
	side := to.side
	if left.width()+side.width() >= width {
		side = nil
	}
	if room := width - left.width() - side.width() - 2; to.detail.width() > 0 && room >= min(to.detail.width(), 6) {
		left = join(left, gap(1), to.detail.cut(room))
	}
	return join(left.fit(width-side.width()), side)
}

// node is a row with those under it.
type node struct {
	item[destination]
	children []node
}

// switcherTree lists the workspace for one switcher.
type switcherTree struct {
	workspace *workspace.Workspace
	client    *workspace.Client
	home      string
	// What has been read from the disk: each root's branch, and each recent directory's project.
	branches, projects map[string]string
}

func remembered(memo map[string]string, key string, find func() string) string {
	if _, known := memo[key]; !known {
		memo[key] = find()
	}
	return memo[key]
}

// nodes returns the sessions, and then the recent projects and directories that have no terminal.
func (t *switcherTree) nodes() (all []node) {
	type place struct {
		session workspace.SessionID
		tab     int
	}
	panes, open := map[place][]workspace.Pane{}, map[string]bool{}
	for _, p := range t.workspace.Panes() {
		at := place{p.Session.ID, p.Tab}
		panes[at] = append(panes[at], p)
		if p.Terminal.Spec().Env.Far == nil {
			open[p.Info.Dir] = true
		}
	}
	for _, session := range t.workspace.Sessions(t.client) {
		open[session.Root] = open[session.Root] || session.OfProject
		n := t.sessionNode(session)
		for _, tab := range session.Tabs {
			if its := panes[place{session.ID, tab.Index}]; its != nil { // the workspace may have changed between the two looks
				child := t.tabNode(tab, its)
				if n.children = append(n.children, child); tab.Index == session.Current || n.value.pane.Terminal == nil {
					n.value.pane = child.value.pane
				}
			}
		}
		if n.children != nil {
			all = append(all, n)
		}
	}
	for _, dir := range t.workspace.Recent() {
		dir = remembered(t.projects, dir, func() string { return t.projectOf(dir) })
		if label := plain.Tilde(dir, t.home); dir != "" && !open[dir] {
			open[dir] = true
			all = append(all, node{item: directoryItem(dir, label, "Recent")})
			all[len(all)-1].search = filepath.Base(dir) + " " + label
		}
	}
	return all
}

// projectOf returns what a recent directory is offered as, or "" if that is gone.
func (t *switcherTree) projectOf(dir string) string {
	dir = cmp.Or(project.Find(dir, t.home), dir)
	if _, err := os.Stat(dir); err != nil {
		return ""
	}
	return dir
}

func directoryItem(dir, label, group string) item[destination] {
	return item[destination]{value: destination{dir: dir, name: line{{normal, label}}}, id: dir, group: group}
}

func (t *switcherTree) sessionNode(session workspace.SessionOutline) node {
	to, root, branch := destination{name: text(strong, session.Name)}, "", ""
	if session.OfProject || session.Name != workspace.MainSession {
		root = plain.Tilde(session.Root, t.home)
		branch = remembered(t.branches, session.Root, func() string { return gitbranch.Find(session.Root).Head() })
	}
	if to.detail = text(muted, root); !strings.HasSuffix(session.Name, "@"+branch) {
		to.side = text(accent, branch).cut(longTitle)
	}
	return node{item: item[destination]{value: to, id: session.ID.String(), search: strings.Join([]string{session.Name, branch, root}, " ")}}
}

// tabNode has one row for a tab of one pane, and otherwise one more for each.
func (t *switcherTree) tabNode(tab workspace.Tab, panes []workspace.Pane) node {
	number := strconv.Itoa(tab.Index + 1)
	focus := panes[max(slices.IndexFunc(panes, func(p workspace.Pane) bool { return p.Info.ID == tab.Focus }), 0)]
	n := t.paneNode(focus)
	if len(panes) > 1 {
		n = node{item: item[destination]{value: destination{pane: focus}, id: tab.ID.String(), search: focus.Session.Name}}
		for i, p := range panes {
			child, fork := t.paneNode(p), "    ├ "
			if i == len(panes)-1 {
				fork = "    └ "
			}
			child.value.lead, child.search = text(rule, fork), child.search+" "+p.TabName
			n.children = append(n.children, child)
		}
	}
	n.value.lead, n.value.name, n.value.status = text(muted, "  "+number+" "), text(normal, tab.Title), tab.Status
	n.search = " " + number + " " + tab.Title + " " + n.search // the space puts it after a session of that name
	return n
}

func (t *switcherTree) paneNode(p workspace.Pane) node {
	title, dir := cmp.Or(p.Name, workspace.Title(p.Info)), plain.Tilde(p.Info.CurrentDir, t.home)
	where, program := dir, ""
	switch below, inside := strings.CutPrefix(p.Info.CurrentDir, p.Session.Root+"/"); {
	case p.Terminal.Spec().Env.Far != nil:
		dir, where = p.Info.CurrentDir, p.Info.CurrentDir
	case p.Session.Root == t.home:
	case inside:
		where = below
	case p.Info.CurrentDir == p.Session.Root:
		where = ""
	}
	if where == cmp.Or(p.TabName, title) {
		where = ""
	}
	if p.Info.State == terminals.Busy || p.Info.State == terminals.Running {
		program = p.Info.Foreground
	}
	to := destination{
		pane: p, name: text(normal, title), status: p.Status, detail: text(muted, strings.TrimSpace(program+" "+where)),
		side: join(text(accent, p.Info.EnvLabel).cut(shortTitle+4), text(muted, " "+p.Info.ID.String())),
	}
	search := strings.Join([]string{"   ", title, program, p.Info.ID.String(), p.Info.EnvLabel, p.Session.Name, dir, p.Info.ProgramTitle}, " ")
	return node{item: item[destination]{value: to, id: p.Info.ID.String(), search: search}}
}

// narrow returns the rows that match a query, under those that they belong to, and the id of the
// best. Rows that only have its letters scattered are left out if another has each word whole.
func narrow(nodes []node, query string) (rows []item[destination], best string) {
	words := strings.Fields(strings.ToLower(plain.Printable(query)))
	points, most := map[string]int{}, math.MinInt
	var weigh func([]node)
	weigh = func(nodes []node) {
		for _, n := range nodes {
			if earned, ok := score(n.search, words); ok {
				if points[n.id] = earned; earned > most {
					best, most = n.id, earned
				}
			}
			weigh(n.children)
		}
	}
	weigh(nodes)
	least := len(words)*wholeWord - wholeWord/2 + 1
	if most < least {
		least = math.MinInt
	}
	var keep func([]node) []item[destination]
	keep = func(nodes []node) (kept []item[destination]) {
		for _, n := range nodes {
			under := keep(n.children)
			if earned, ok := points[n.id]; ok && earned >= least || under != nil {
				n.search = "" // the list has nothing left to filter
				kept = append(append(kept, n.item), under...)
			}
		}
		return kept
	}
	return keep(nodes), best
}
