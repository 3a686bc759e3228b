package tabs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"berth/internal/layout"
	"berth/internal/project"
	"berth/internal/workspace"
	"berth/terminals"
)

// Survey says which session to describe as a project's tabs.
type Survey struct {
	Root    string
	Session workspace.SessionID
	// Caller is the terminal that asks, whose command is that very request.
	Caller terminals.ID
	// Services holds the terminal of each service, and Kept names those that the file will have.
	Services map[string]terminals.ID
	Kept     []string
}

// Describe returns a session's tabs as tables, and takes their terminals as the panes of those. It
// leaves out floats, terminals on other machines, and tabs that only hold a service.
func (a *Arranger) Describe(q Survey) (tabs []project.Tab, _ error) {
	var ids [][]terminals.ID
	for _, session := range a.Workspace.Tree() {
		for _, t := range session.Tabs {
			if session.ID != q.Session {
				break
			}
			panes := slices.DeleteFunc(t.Panes, func(p workspace.Pane) bool {
				service := q.pane(p).Service
				return service != "" && !slices.Contains(q.Kept, service) || p.Layer != workspace.Tiled || p.Terminal.Spec().Env.Far != nil
			})
			if len(panes) == 0 || len(panes) == 1 && q.pane(panes[0]).Service != "" {
				continue
			}
			tab, its := project.Tab{Name: panes[0].TabName, Layout: cmp.Or(t.Layout, nearestLayout(panes))}, []terminals.ID{}
			for _, p := range panes {
				tab.Panes, its = append(tab.Panes, q.pane(p)), append(its, p.Info.ID)
			}
			tabs, ids = append(tabs, tab), append(ids, its)
		}
	}
	return tabs, a.edit(func(filled map[slot]terminals.ID) error {
		for i, slots := range slotsOf(q.Root, tabs) {
			for j, s := range slots {
				filled[s] = ids[i][j]
			}
		}
		return nil
	})
}

func (q Survey) pane(p workspace.Pane) project.Pane {
	for name, id := range q.Services {
		if id == p.Info.ID {
			return project.Pane{Service: name}
		}
	}
	argv := p.Terminal.CommandLine()
	if len(argv) == 0 || p.Info.ID == q.Caller {
		return project.Pane{}
	}
	line := shellquote.Join(argv...)
	if len(argv) == 3 && argv[0] == "sh" && argv[1] == "-c" {
		line = argv[2]
	}
	if below, inside := strings.CutPrefix(p.Info.CurrentDir, q.Root+"/"); inside && !strings.HasPrefix(line, "cd ") {
		line = shellquote.Join("cd", "./"+below) + " && " + line
	}
	return project.Pane{Line: strings.ToValidUTF8(line, "\uFFFD")}
}

// nearestLayout returns the preset that panes in reading order are closest to, or zero for a single one.
func nearestLayout(panes []workspace.Pane) layout.Preset {
	first, rest := panes[0].Area, panes[1:]
	all := func(holds func(layout.Rect) bool) bool {
		return !slices.ContainsFunc(rest, func(p workspace.Pane) bool { return !holds(p.Area) })
	}
	switch {
	case len(rest) == 0:
		return 0
	case all(func(r layout.Rect) bool { return r.Y == first.Y }):
		return layout.EvenColumns
	case all(func(r layout.Rect) bool { return r.X == first.X }):
		return layout.EvenRows
	case all(func(r layout.Rect) bool { return r.X == rest[0].Area.X && r.X > first.X }):
		return layout.MainLeft
	case all(func(r layout.Rect) bool { return r.Y == rest[0].Area.Y && r.Y > first.Y }):
		return layout.MainTop
	}
	return layout.Tiled
}
