package ui

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"berth/internal/vt"
	"berth/internal/workspace"
	"berth/terminals"
)

// rowID names what a row is about: a session, or one of its tabs.
type rowID struct {
	session workspace.SessionID
	tab     workspace.TabID
}

// sidebarRow is one line of the sidebar. The zero value is a blank one.
type sidebarRow struct {
	id rowID
	// follows is set on an item's rows after its first, which the keys pass over.
	follows bool
	// draw is called only while the row is in view.
	draw func(width int) line
	// leadsTo is where a click or Enter goes.
	leadsTo terminals.ID
	// status, if set, gives the row its age, and its mark while it is out of view.
	status *workspace.Status
}

// messageIndent sets a message under its tab's number.
const messageIndent = 4

// list makes the rows. Sessions stand apart as long as all of them fit.
func (s *sidebar) list(sessions []workspace.SessionOutline, branchOf func(string) string) {
	s.rows, s.roots = s.rows[:0], s.roots[:0]
	for i := range sessions {
		session := &sessions[i]
		sameRepository := func(other int) bool {
			return other >= 0 && other < len(sessions) && session.Repository != "" && sessions[other].Repository == session.Repository
		}
		if i > 0 && !sameRepository(i-1) {
			s.rows = append(s.rows, sidebarRow{})
		}
		if sameRepository(i+1) && !sameRepository(i-1) {
			s.rows = append(s.rows, repositoryRow(session.Repository))
		}
		first := len(s.rows)
		folded := slices.Contains(s.folded, session.ID)
		s.roots = append(s.roots, session.Root)
		s.addSession(session, folded, branchOf(session.Root))
		for i := 0; i < len(session.Tabs) && !folded; i++ {
			s.addTab(session, &session.Tabs[i])
		}
		if !folded {
			s.addServices(session)
		}
		if sameRepository(i-1) || sameRepository(i+1) {
			bracket(s.rows[first:])
		}
	}
	if len(s.rows) > s.height() {
		s.rows = slices.DeleteFunc(s.rows, func(r sidebarRow) bool { return r.draw == nil })
	}
}

// repositoryRow stands over the sessions of a repository's work trees.
func repositoryRow(repository string) sidebarRow {
	name := strings.TrimSuffix(filepath.Base(repository), ".git")
	if name == "" || name == ".bare" {
		name = filepath.Base(filepath.Dir(repository))
	}
	return sidebarRow{follows: true, draw: func(width int) line { return join(text(rule, "╭ "), text(muted, name)).cut(width) }}
}

// bracket draws a line down the left of rows.
func bracket(rows []sidebarRow) {
	for i, row := range rows {
		rows[i].draw = func(width int) line { return join(text(rule, "│"), row.draw(width-1)) }
	}
}

// addSession puts the branch beside the name or, if it does not fit there, below. Names of work trees
// and branches differ at their ends, so that is what stays of long ones.
func (s *sidebar) addSession(session *workspace.SessionOutline, folded bool, branch string) {
	row := sidebarRow{id: rowID{session: session.ID}, leadsTo: session.Tabs[session.Current].Focus}
	lead, room := text(muted, "▾ "), s.width()-min(len(session.Repository), 1) // it may get a bracket
	if folded {
		lead, row.status = text(muted, "▸ "), new(mostUrgent(session.Tabs))
		if row.status.Indicator != workspace.NoIndicator {
			lead = join(lead, markOf(*row.status), gap(1))
		}
		if !row.status.Report.Since.IsZero() {
			room -= len(" now")
		}
	}
	if strings.HasSuffix(session.Name, "@"+branch) {
		branch = ""
	}
	beside := text(muted, branch)
	below := branch != "" && lead.width()+text(strong, session.Name).width()+2+beside.width() > room
	if below {
		beside = nil
	}
	row.draw = func(width int) line {
		width -= lead.width()
		return join(lead, spread(text(strong, keepEnd(session.Name, max(width, 1))), beside, width))
	}
	s.rows = append(s.rows, row)
	if below {
		draw := func(width int) line { return text(muted, "  "+keepEnd(branch, max(width-2, 1))) }
		s.rows = append(s.rows, sidebarRow{id: row.id, leadsTo: row.leadsTo, follows: true, draw: draw})
	}
}

func (s *sidebar) addTab(in *workspace.SessionOutline, tab *workspace.Tab) {
	service := serviceOf(in, tab)
	row := sidebarRow{id: rowID{in.ID, tab.ID}, leadsTo: tab.Focus, status: &tab.Status}
	row.draw = func(width int) line {
		title := normal
		if row.id == s.state.current {
			title = strong
		}
		lead, detail := join(gap(2), markOf(tab.Status), text(muted, " "+strconv.Itoa(tab.Index+1)+" ")), line(nil)
		width -= lead.width()
		if service != nil {
			return join(lead, besideState(text(title, tab.Title), service, width))
		}
		if program := cmp.Or(tab.Status.Report.App, tab.Program); program != "" && program != tab.Title {
			detail = text(muted, " "+program).cut(max(width/2, width-text(title, tab.Title).width()))
		}
		return join(lead, text(title, tab.Title).cut(width-detail.width()), detail)
	}
	s.rows = append(s.rows, row)
	// That a service's run is working, or how it ended, is said by its state.
	if report := tab.Status.Report; service == nil || report.Source != terminals.FromRun || report.State == vt.Blocked {
		s.addMessage(sidebarRow{id: row.id, leadsTo: row.leadsTo, follows: true}, report)
	}
}

// addMessage says what a tab's program reports. What it asks of the person may take two rows.
func (s *sidebar) addMessage(row sidebarRow, report terminals.Status) {
	if report.State == vt.NoState {
		return
	}
	add := func(role ink, words string) {
		row.draw = func(width int) line { return join(gap(messageIndent), text(role, words)).cut(width) }
		s.rows = append(s.rows, row)
	}
	words := wordsOf(report)
	switch report.State {
	case vt.Blocked:
		first := wrap(warning, words, s.width()-messageIndent)[0][0].text
		add(warning, first)
		if rest, cut := strings.CutPrefix(words, first); cut && strings.TrimSpace(rest) != "" {
			add(warning, strings.TrimSpace(rest))
		}
	case vt.Failed:
		add(bad, words)
	case vt.Done:
		add(normal, words)
	default:
		add(muted, words)
	}
}

// wordsOf is a report's message, or else its state.
func wordsOf(report terminals.Status) string {
	state := report.State.String()
	switch {
	case report.Source == terminals.FromSignal:
		state = "rang the bell"
	case report.Kind != vt.NoKind:
		state = needOf(report.Kind)
	}
	words := cmp.Or(strings.TrimSpace(report.Message), report.Title, state)
	if report.HasProgress {
		return strconv.Itoa(report.Progress) + "% " + words
	}
	return words
}
