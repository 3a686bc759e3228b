package ui

import (
	"cmp"

	tea "charm.land/bubbletea/v2"

	"berth/internal/environ"
	"berth/internal/paint"
)

// environments asks which environment to open a directory in.
type environments struct {
	title string
	open  func(environ.Candidate)
	list  list[environ.Candidate]
	// found is all that the machine offers. Only the directory's own are listed until all is set.
	found []environ.Candidate
	all   bool
	// surveyed is set once the candidates are in. An Enter before that takes the automatic one.
	surveyed, enteredEarly bool
	at                     rect
}

// chooseEnvironment opens a directory. It asks first if that has an environment of its own, or if
// the person wants to see all.
func (m *Model) chooseEnvironment(dir string, all bool) overlay {
	e := &environments{title: m.tilde(dir), all: all}
	query := environ.Query{Dir: dir, CallerDir: dir, Vars: m.opts.Vars}
	e.list.empty, e.list.row = "Looking for environments"+ellipsis, candidateRow
	e.open = func(candidate environ.Candidate) {
		query := query
		if query.Spec = candidate.Spec; candidate.Env.Far != nil {
			query.Dir = "" // a path of this machine means nothing there
		}
		resolved, err := m.opts.Envs.Resolve(query)
		if err != nil {
			m.fail(err)
			return
		}
		m.report(m.server().Open(resolved.Env, resolved.Dir, !candidate.Chosen, m.caller(nil)))
	}
	m.later(func() tea.Msg {
		survey, err := m.opts.Envs.Survey(query)
		return resultMsg(func() {
			switch {
			case m.mode != e:
			case err != nil:
				m.setMode(nil)
				m.fail(err)
			default:
				e.found, e.surveyed = survey.Candidates, true
				if e.offer(); e.enteredEarly || !e.all && len(e.list.shown) == 1 {
					m.setMode(e.pick())
				}
			}
		})
	})
	return e
}

func (e *environments) offer() {
	const none = "none"
	var items []item[environ.Candidate]
	chosen := none
	for _, candidate := range e.found {
		if candidate.Spec != none && (e.all || !candidate.MachineWide) {
			items = append(items, item[environ.Candidate]{value: candidate, id: candidate.Spec})
		}
		if candidate.Chosen {
			chosen = candidate.Spec
		}
	}
	e.list.set(append(items, item[environ.Candidate]{value: environ.Candidate{Spec: none, Chosen: chosen == none}, id: none}))
	e.list.choose(chosen)
}

func (e *environments) pick() overlay {
	candidate, _ := e.list.selected()
	e.open(candidate)
	return nil
}

func candidateRow(candidate environ.Candidate, width int) line {
	name := text(normal, cmp.Or(candidate.Env.Label, candidate.Spec))
	if candidate.Chosen {
		name = join(name, text(accent, "  auto"))
	}
	if candidate.Problem != "" {
		return spread(name, text(bad, candidate.Problem), width)
	}
	return spread(name, text(muted, cmp.Or(string(candidate.Env.Kind), "no environment")), width)
}

func (e *environments) update(msg tea.Msg) (overlay, tea.Cmd) {
	if cancels(msg, e.at) {
		return nil, nil
	}
	e.enteredEarly = e.enteredEarly || !e.surveyed && pressed(msg, "enter")
	if pressed(msg, "ctrl+o") && e.surveyed {
		e.all = true
		e.offer()
	}
	if _, picked := e.list.update(msg); picked {
		return e.pick(), nil
	}
	return e, nil
}

func (e *environments) view(th *theme, area rect) picture {
	e.at = float(area, 56, max(len(e.list.shown), 1))
	box := panel{at: e.at, hints: []keyHelp{{"enter", "open"}, {"esc", "cancel"}}}
	if !e.all {
		box.hints = append(box.hints, keyHelp{"ctrl+o", "all environments"})
	}
	box.title = text(strong, "Open "+keepEnd(e.title, box.inside().W-len(" Open  in "))+" in")
	return picture{layers: []paint.Layer{box.draw(th, e.list.view(th, box.inside()))}}
}
