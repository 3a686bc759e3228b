package tmux

import (
	"cmp"
	"strconv"
	"strings"

	"berth/internal/tmux/syntax"
	"berth/internal/vt"
	"berth/terminals"
)

func paneVariables() []variable {
	inCopyMode := func(s scope) bool { return s.Actions.Workspace.InCopyMode(s.pane.id) }
	return []variable{
		{"pane_active", func(s scope) string { return bit(s.pane == s.window.active) }},
		{"pane_at_bottom", func(s scope) string { return bit(s.pane.Area.Y+s.pane.Area.H >= s.window.Area.H) }},
		{"pane_at_left", func(s scope) string { return bit(s.pane.Area.X == 0) }},
		{"pane_at_right", func(s scope) string { return bit(s.pane.Area.X+s.pane.Area.W >= s.window.Area.W) }},
		{"pane_at_top", func(s scope) string { return bit(s.pane.Area.Y == 0) }},
		{"pane_bottom", func(s scope) string { return strconv.Itoa(s.pane.Area.Y + s.pane.Area.H - 1) }},
		{"pane_current_command", func(s scope) string { return s.pane.now().Foreground }},
		{"pane_current_path", func(s scope) string { return s.pane.Terminal.Cwd() }},
		{"pane_dead", func(s scope) string { return bit(s.pane.dead()) }},
		{"pane_dead_status", deadStatus},
		{"pane_format", always("1")},
		{"pane_height", func(s scope) string { return strconv.Itoa(s.pane.Area.H) }},
		{"pane_id", func(s scope) string { return s.pane.tmuxID() }},
		{"pane_in_mode", func(s scope) string { return bit(inCopyMode(s)) }},
		{"pane_index", func(s scope) string { return strconv.Itoa(s.paneIndex(s.pane)) }},
		{"pane_input_off", always("0")},
		{"pane_last", func(s scope) string { return bit(s.pane == s.window.last()) }},
		{"pane_left", func(s scope) string { return strconv.Itoa(s.pane.Area.X) }},
		{"pane_marked", func(s scope) string { return bit(s.marked().pane == s.pane) }},
		{"pane_marked_set", func(s scope) string { return bit(s.marked().pane != nil) }},
		{"pane_mode", func(s scope) string { return s.expand("#{?pane_in_mode,copy-mode,}") }},
		{"pane_pid", func(s scope) string { return strconv.Itoa(cmp.Or(s.pane.Terminal.Info().PID, s.pane.state.PID)) }},
		{"pane_pipe", func(s scope) string { return bit(s.pipes.piped(s.pane.id)) }},
		{"pane_right", func(s scope) string { return strconv.Itoa(s.pane.Area.X + s.pane.Area.W - 1) }},
		{"pane_start_command", startCommand},
		{"pane_start_path", func(s scope) string { return s.pane.Info.Dir }},
		{"pane_synchronized", func(s scope) string { return bit(s.window.Synced) }},
		{"pane_title", func(s scope) string { return s.pane.title() }},
		{"pane_top", func(s scope) string { return strconv.Itoa(s.pane.Area.Y) }},
		{"pane_tty", func(s scope) string { return s.pane.Terminal.TTY() }},
		{"pane_width", func(s scope) string { return strconv.Itoa(s.pane.Area.W) }},
	}
}

// now is the pane's terminal as it is at this moment, not as it last told.
func (p *pane) now() terminals.Info {
	p.Terminal.Refresh()
	return p.Terminal.Info()
}

func (p *pane) dead() bool    { return p.Info.State == terminals.Exited }
func (p *pane) title() string { return cmp.Or(p.Name, p.Info.ProgramTitle, hostName()) }

func deadStatus(s scope) string {
	if code, known := s.pane.Terminal.ExitCode(); known && s.pane.dead() {
		return strconv.Itoa(code)
	}
	return ""
}

func startCommand(s scope) string {
	argv := s.pane.Terminal.Command()
	if len(argv) == 3 && argv[1] == "-c" {
		argv = argv[2:]
	}
	for i, word := range argv {
		argv[i] = syntax.Quote(word)
	}
	return strings.Join(argv, " ")
}

func screenVariables() []variable {
	onScreen := func(read func(vt.Emulator) string) func(scope) string {
		return func(s scope) (value string) {
			s.pane.Terminal.View(func(screen vt.Emulator) { value = read(screen) })
			return value
		}
	}
	mode := func(is func(vt.Modes) bool) func(scope) string {
		return func(s scope) string { return bit(is(s.pane.Terminal.Modes())) }
	}
	number := func(read func(vt.Details) int) func(scope) string {
		return onScreen(func(e vt.Emulator) string { return strconv.Itoa(read(e.Inspect())) })
	}
	return []variable{
		{"alternate_saved_x", number(func(d vt.Details) int { return d.SavedX })},
		{"alternate_saved_y", number(func(d vt.Details) int { return d.SavedY })},
		{"history_bytes", number(func(d vt.Details) int { return d.HistoryBytes })},
		{"scroll_region_lower", number(func(d vt.Details) int { return d.ScrollBottom })},
		{"scroll_region_upper", number(func(d vt.Details) int { return d.ScrollTop })},
		{"insert_flag", onScreen(func(e vt.Emulator) string { return bit(e.Inspect().Insert) })},
		{"origin_flag", onScreen(func(e vt.Emulator) string { return bit(e.Inspect().Origin) })},
		{"wrap_flag", onScreen(func(e vt.Emulator) string { return bit(e.Inspect().Wrap) })},
		{"alternate_on", mode(func(m vt.Modes) bool { return m.AltScreen })},
		{"bracket_paste_flag", mode(func(m vt.Modes) bool { return m.BracketedPaste })},
		{"cursor_flag", onScreen(func(e vt.Emulator) string { return bit(e.Cursor().Visible) })},
		{"cursor_x", onScreen(func(e vt.Emulator) string { return strconv.Itoa(e.Cursor().X) })},
		{"cursor_y", onScreen(func(e vt.Emulator) string { return strconv.Itoa(e.Cursor().Y) })},
		{"history_limit", func(s scope) string { return strconv.Itoa(s.Config.Get().Scrollback) }},
		{"history_size", func(s scope) string { return strconv.Itoa(s.pane.freeze(true).Top()) }},
		{"keypad_cursor_flag", mode(func(m vt.Modes) bool { return m.AppCursor })},
		{"keypad_flag", mode(func(m vt.Modes) bool { return m.AppKeypad })},
		{"mouse_all_flag", mode(func(m vt.Modes) bool { return m.Mouse == vt.MouseMotion })},
		{"mouse_any_flag", mode(func(m vt.Modes) bool { return m.Mouse != vt.MouseOff })},
		{"mouse_button_flag", mode(func(m vt.Modes) bool { return m.Mouse == vt.MouseDrags })},
		{"mouse_sgr_flag", mode(func(m vt.Modes) bool { return m.MouseFormat == vt.MouseSGR })},
		{"mouse_standard_flag", mode(func(m vt.Modes) bool { return m.Mouse == vt.MouseClicks })},
		{"pane_path", onScreen(vt.Emulator.Dir)},
	}
}
