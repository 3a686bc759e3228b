package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"berth/internal/fault"
	"berth/internal/paint"
	"berth/internal/plain"
	"berth/internal/record"
	"berth/internal/vt"
	"berth/internal/workspace"
	"berth/keymap"
	"berth/terminals"
)

const (
	// briefTime is long enough to read a few words twice.
	briefTime   = 3 * time.Second
	keptHistory = 100
	noticeWidth = 72
)

// messages is what berth has told this client.
type messages struct {
	// brief is in the bar for a moment. Notices are in a box until the next key.
	brief   string
	notices []string
	// serial tells which brief message a timer was set for.
	serial int
	log    []logged
}

type logged struct {
	at   time.Time
	text string
}

func (ms *messages) keep(s string) {
	ms.log = append(ms.log[max(len(ms.log)+1-keptHistory, 0):], logged{time.Now(), s})
}

func (ms *messages) dismissible() bool { return ms.brief != "" || ms.notices != nil }
func (ms *messages) dismiss()          { ms.brief, ms.notices = "", nil }

// say shows a few words in the bar.
func (m *Model) say(s string) {
	ms := &m.messages
	ms.keep(s)
	ms.brief = s
	ms.serial++
	serial := ms.serial
	m.later(tea.Tick(briefTime, func(time.Time) tea.Msg {
		return resultMsg(func() {
			if ms.serial == serial {
				ms.brief = ""
			}
		})
	}))
}

// notice shows something that must not be missed.
func (m *Model) notice(s string) {
	ms := &m.messages
	ms.keep(s)
	ms.notices = append(ms.notices[max(len(ms.notices)+1-keptHistory, 0):], s)
}

func (m *Model) fail(err error) {
	failure := fault.From(err)
	m.notice(strings.TrimSpace(failure.Message + "\n" + failure.Hint))
}

func (ms *messages) draw(th *theme, area rect) []paint.Layer {
	if ms.notices == nil {
		return nil
	}
	var lines []line
	for _, notice := range ms.notices {
		lines = append(lines, wrap(normal, notice, min(noticeWidth, area.W-panelSides))...)
	}
	hint := keyHelp{"any key", "hides this"}
	box := panel{at: centre(area, max(widest(lines), 20)+panelSides, len(lines)+panelEnds), title: text(warning, "berth"), hints: []keyHelp{hint}}
	box.at.X, box.at.Y = area.W-box.at.W, area.Y+area.H-box.at.H
	return []paint.Layer{box.draw(th, th.renderAll(lines, box.inside().W))}
}

// history lists the messages, the newest first.
func (ms *messages) history() overlay {
	log := slices.Clone(ms.log)
	return newPager("Messages", func(width int) []line {
		var lines []line
		for _, entry := range slices.Backward(log) {
			stamp := text(muted, entry.at.Format(time.TimeOnly)+"  ")
			for _, l := range wrap(normal, entry.text, min(width, 100)-stamp.width()) {
				lines, stamp = append(lines, join(stamp, l)), gap(stamp.width())
			}
		}
		if lines == nil {
			return []line{text(muted, "No messages yet.")}
		}
		return lines
	})
}

func (m *Model) alert(alert workspace.Alert) {
	switch alert.Kind {
	case workspace.Notice:
		m.notice(alert.Text)
	case workspace.Swept:
		m.messages.keep(fmt.Sprintf("closed %s (%s), which was idle; 'berth open --keep' exempts a terminal", alert.Text, alert.Tab))
	case workspace.Rang:
		m.opts.Screen.Bell()
	case workspace.Clipboard:
		if m.config.Clipboard {
			m.toClipboard(alert.Text)
		}
	case workspace.Notified:
		m.notify(cmp.Or(alert.Title, alert.Tab), alert.Text)
	case workspace.Said:
		if m.say(alert.Text); m.config.Notifications {
			m.opts.Screen.Notify(plain.Printable(alert.Tab), alert.Text)
		}
	case workspace.Reported:
		m.notify(alert.Tab, news(alert.Status))
	case workspace.RunWaits:
		m.notify(alert.Tab, shortCommand(alert.Run)+" waits for input")
	case workspace.RunLost:
		m.notice(lossOf(alert.Run, alert.Tab, strokeOf(m.config.Keymap, keymap.Runs.String())))
	case workspace.RunEnded:
		if run := alert.Run; !run.Started.IsZero() && run.State != record.Cancelled && duration(*run) >= m.config.NotifyAfter {
			m.notify(alert.Tab, fmt.Sprintf("%s %s after %s", shortCommand(run), outcome(*run), brief(duration(*run))))
		}
	}
}

func (m *Model) notify(title, body string) {
	m.messages.keep(title + ": " + body)
	if m.config.Notifications {
		m.opts.Screen.Notify(plain.Printable(title), body)
	}
}

// news words a status that needs a person.
func news(status vt.Status) string {
	what := needOf(status.Kind)
	switch status.State {
	case vt.Done:
		what = "is done"
	case vt.Failed:
		what = "failed"
	default:
	}
	return strings.TrimSuffix(cmp.Or(status.App, "a program")+" "+what+": "+status.Message, ": ")
}

// lossOf says why a run was lost, and how to reach its output now that its tab is gone.
func lossOf(run *record.Run, tab, runsStroke string) string {
	news := fmt.Sprintf("%s was lost in %s", shortCommand(run), tab)
	if run.Error != nil {
		news += ": " + run.Error.Message
	}
	if runsStroke != "" {
		runsStroke = "press " + runsStroke + " or "
	}
	return fmt.Sprintf("%s\nFor its output, %srun 'berth wait %s'.", news, runsStroke, terminals.RunID(run.ID))
}

func shortCommand(run *record.Run) string { return text(normal, run.Command()).cut(60)[0].text }
