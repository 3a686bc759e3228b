package ui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/paint"
	"berth/internal/vt"
	"berth/internal/workspace"
	"berth/keymap"
	"berth/terminals"
)

// sessionOf has a working tab for each of the times.
func sessionOf(id workspace.SessionID, name string, since ...time.Time) workspace.SessionOutline {
	session := workspace.SessionOutline{Session: workspace.Session{ID: id, Name: name}}
	for i, at := range since {
		report := terminals.Status{Status: vt.Status{State: vt.Working}, Since: at}
		session.Tabs = append(session.Tabs, workspace.Tab{
			ID: workspace.TabID(100*int(id) + i), Index: i, Title: "tab", Status: workspace.Status{Indicator: workspace.Running, Report: report},
		})
	}
	return session
}

func sidebarOf(w, h int) sidebarState {
	return sidebarState{theme: basicTheme(false), at: rect{W: w, H: h}, keymap: keymap.Default()}
}

func textOf(layers []paint.Layer) string {
	var rows []string
	for _, layer := range layers {
		rows = append(rows, layer.Text)
	}
	return strings.Join(rows, "\n")
}

func noBranch(string) string { return "" }

func TestAgesWakeTheServerOnceAMinuteAtMost(t *testing.T) {
	start := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	sessions := []workspace.SessionOutline{sessionOf(1, "api", start, start.Add(-10*time.Second), start.Add(-20*time.Second))}
	var s sidebar
	s.draw(sidebarOf(30, 20), sessions, noBranch, start)
	wakes := 0
	for ; s.due.Before(start.Add(10 * time.Hour)); wakes++ {
		now := s.due
		s.draw(s.state, sessions, noBranch, now)
		require.GreaterOrEqual(t, s.due.Sub(now), time.Minute)
	}
	assert.LessOrEqual(t, wakes, 60+2*10, "an hour of minutes, and then hours")
	assert.Equal(t, 3, strings.Count(textOf(s.layers), " 9h")+strings.Count(textOf(s.layers), " 10h"))

	s.draw(sidebarOf(30, 1), sessions, noBranch, start)
	assert.Zero(t, s.due, "no age is in view")
}

func TestEveryRowOfTheSidebarIsExactlyAsWide(t *testing.T) {
	const odd = "日本語 esc\x1b[2J\xff 👩‍🔬 with a long end"
	session := sessionOf(1, odd, time.Now(), time.Now())
	session.Tabs[0].Title, session.Tabs[0].Program = odd, odd
	session.Tabs[1].Status.Report.Status = vt.Status{State: vt.Blocked, Message: odd}
	sessions := []workspace.SessionOutline{session, sessionOf(2, odd, time.Now())}
	for width := 1; width < 60; width++ {
		s := sidebar{folded: []workspace.SessionID{2}}
		drawn := textOf(s.draw(sidebarOf(width, 1+width%14), sessions, func(string) string { return odd }, time.Now()))
		require.NotContains(t, drawn, "\x1b[2J")
		for row := range strings.SplitSeq(drawn, "\n") {
			require.Equal(t, width, ansi.StringWidth(row), "%q", row)
		}
	}
}

func TestTheCurrentTabStaysInViewAsRowsAreAddedAboveIt(t *testing.T) {
	sessions := []workspace.SessionOutline{sessionOf(1, "api", make([]time.Time, 9)...), sessionOf(2, "web", make([]time.Time, 3)...)}
	sessions[1].Tabs[0].Title = "current"
	var s sidebar
	state := sidebarOf(24, 10)
	state.current = rowID{2, 200}
	require.Contains(t, textOf(s.draw(state, sessions, noBranch, time.Now())), "current")
	longBranch := func(string) string { return "a-branch-that-takes-a-row" }
	state.checkouts++
	assert.Contains(t, textOf(s.draw(state, sessions, longBranch, time.Now())), "current")

	s.scroll(-6)
	require.NotContains(t, textOf(s.draw(state, sessions, longBranch, time.Now())), "current")
	state.checkouts++
	assert.NotContains(t, textOf(s.draw(state, sessions, noBranch, time.Now())), "current", "a person has scrolled away")
}

func TestALongBranchGoesBelowItsSession(t *testing.T) {
	var s sidebar
	drawn := s.draw(sidebarOf(20, 2), []workspace.SessionOutline{sessionOf(1, "storefront", time.Time{})}, func(string) string { return "fix/login" }, time.Now())
	assert.Equal(t, "▾ storefront       │\n  fix/login        │", ansi.Strip(textOf(drawn)))
}

func TestAnEchoReachesNeitherTheSidebarNorTheOtherTabs(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3, vt.Size{Cols: 80, Rows: 24})
	r.press("ctrl+b", "b")
	for deadline := time.Now().Add(patience); ; { // until the shells' starts have no more to tell
		r.Update(wokenMsg{})
		sessions, rows, echoes := &r.chrome.sessions[0], r.chrome.sidebar.rows, strings.Count(r.text(), "j")
		rows[0].leadsTo = 0 // which making the rows again would undo
		r.press("j")
		require.Eventually(t, func() bool { return strings.Count(r.text(), "j") > echoes }, patience, glance)
		r.client.Invalidate()
		if r.Update(wokenMsg{}); sessions == &r.chrome.sessions[0] && rows[0].leadsTo == 0 {
			return
		}
		require.True(t, time.Now().Before(deadline))
	}
}

func TestTheBarMarksTheSideOnWhichATabNeedsAttention(t *testing.T) {
	for needy, want := range map[int]string{0: `\+\d+!.*\+\d+ `, 29: `\+\d+ .*\+\d+!`} {
		tabs := make([]workspace.Tab, 30)
		for i := range tabs {
			tabs[i] = workspace.Tab{Index: i, Title: "tab", Status: workspace.Status{Attention: i == needy}}
		}
		state := barState{theme: basicTheme(false), formats: barOf(t, ""), focus: tabs[15], attention: 1}
		state.Tabs, state.Width = len(tabs), 80
		b := newBar(nil, nil)
		b.draw(state, tabs, noBranch, time.Now())
		assert.Regexp(t, want, b.shown.String())
	}
}

func TestTheSidebarFollowsAServiceWhoseTabStaysAsItWas(t *testing.T) {
	t.Parallel()
	r := newRig(t, 0, vt.Size{Cols: 80, Rows: 24})
	project := filepath.Join(r.opts.Dir, "shop")
	require.NoError(t, os.Mkdir(project, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(project, "berth.toml"), nil, 0o600))
	r.invoke(keymap.Binding{Do: "new-tab --cwd shop"})
	r.awaitPrompts(t)
	r.press("ctrl+b", "b")
	for _, state := range []string{"waiting", "starting", "ready", "failed"} {
		r.opts.Workspace.SetServices(r.view.Focus.Session.Root, []workspace.Service{{Name: "db", State: state}})
		r.Update(wokenMsg{})
		assert.Regexp(t, "db +"+state, r.text())
	}
}
