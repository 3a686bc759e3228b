package tmux

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"

	"berth/internal/tmux/layouts"
	"berth/internal/workspace"
)

func bit(is bool) string {
	if is {
		return "1"
	}
	return "0"
}

func seconds(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return strconv.FormatInt(t.Unix(), 10)
}

func always(value string) func(scope) string { return func(scope) string { return value } }

func hostName() string {
	name, _ := os.Hostname() // tmux shows none either then
	return name
}

func userName(scope) string {
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return ""
}

func userID(scope) string { return strconv.Itoa(os.Getuid()) }

func namesOf(clients []*client) string {
	names := make([]string, len(clients))
	for i, c := range clients {
		names[i] = c.name
	}
	return strings.Join(names, ",")
}

func (s *session) tmuxID() string { return fmt.Sprintf("$%d", s.ID) }
func (w *window) tmuxID() string  { return fmt.Sprintf("@%d", w.ID) }
func (p *pane) tmuxID() string    { return fmt.Sprintf("%%%d", p.id) }

func serverVariables() []variable {
	return []variable{
		{"config_files", func(s scope) string { return s.conf.path }},
		{"host", func(scope) string { return hostName() }},
		{"host_short", func(scope) string { return strings.Split(hostName(), ".")[0] }},
		{"pid", func(scope) string { return strconv.Itoa(os.Getpid()) }},
		{"server_sessions", func(s scope) string { return strconv.Itoa(len(s.world.sessions)) }},
		{"socket_path", func(s scope) string { return s.Paths.Socket }},
		{"start_time", func(s scope) string { return seconds(s.Started) }},
		{"uid", userID},
		{"user", userName},
		{"version", always(Version)},
	}
}

func sessionVariables() []variable {
	attached := func(s scope) []*client { return s.world.clientsOf(s.session) }
	indexes := func(windows []*window) string {
		texts := make([]string, len(windows))
		for i, w := range windows {
			texts[i] = strconv.Itoa(w.index)
		}
		return strings.Join(texts, ",")
	}
	return []variable{
		{"active_window_index", func(s scope) string { return strconv.Itoa(s.session.current.index) }},
		{"last_window_index", func(s scope) string { return strconv.Itoa(s.session.windows[len(s.session.windows)-1].index) }},
		{"session_activity", func(s scope) string { return seconds(cmp.Or(s.session.state.LastAttached, s.session.state.Created)) }},
		{"session_attached", func(s scope) string { return strconv.Itoa(len(attached(s))) }},
		{"session_attached_list", func(s scope) string { return namesOf(attached(s)) }},
		{"session_created", func(s scope) string { return seconds(s.session.state.Created) }},
		{"session_format", always("0")},
		{"session_grouped", always("0")},
		{"session_id", func(s scope) string { return s.session.tmuxID() }},
		{"session_last_attached", func(s scope) string { return seconds(s.session.state.LastAttached) }},
		{"session_many_attached", func(s scope) string { return bit(len(attached(s)) > 1) }},
		{"session_marked", func(s scope) string { return bit(s.marked().session == s.session) }},
		{"session_name", func(s scope) string { return s.session.Name }},
		{"session_path", func(s scope) string { return s.session.Root }},
		{"session_stack", func(s scope) string { return indexes(slices.Insert(s.session.history(), 0, s.session.current)) }},
		{"session_windows", func(s scope) string { return strconv.Itoa(len(s.session.windows)) }},
	}
}

// marked is the marked pane's place, or empty.
func (c *call) marked() place {
	if p := c.world.panes[c.state.Marked]; p != nil {
		return p.place()
	}
	return place{}
}

func windowVariables() []variable {
	current := func(s scope) bool { return s.window == s.session.current }
	viewers := func(s scope) []*client {
		return slices.DeleteFunc(s.world.clientsOf(s.session), func(*client) bool { return !current(s) })
	}
	return []variable{
		{"window_active", func(s scope) string { return bit(current(s)) }},
		{"window_active_clients", func(s scope) string { return strconv.Itoa(len(viewers(s))) }},
		{"window_active_clients_list", func(s scope) string { return namesOf(viewers(s)) }},
		{"window_active_sessions", func(s scope) string { return bit(current(s)) }},
		{"window_active_sessions_list", func(s scope) string { return s.expand("#{?window_active,#S,}") }},
		{"window_activity_flag", always("0")},
		{"window_bell_flag", func(s scope) string { return bit(s.window.rang()) }},
		{"window_end_flag", func(s scope) string { return bit(s.window == s.session.windows[len(s.session.windows)-1]) }},
		{"window_flags", func(s scope) string { return s.windowFlags(s.window) }},
		{"window_format", always("0")},
		{"window_height", func(s scope) string { return strconv.Itoa(s.window.Area.H) }},
		{"window_id", func(s scope) string { return s.window.tmuxID() }},
		{"window_index", func(s scope) string { return strconv.Itoa(s.window.index) }},
		{"window_last_flag", func(s scope) string { return bit(s.window == s.session.last()) }},
		{"window_layout", func(s scope) string { return s.window.layout().String() }},
		{"window_linked", always("0")},
		{"window_linked_sessions", always("1")},
		{"window_linked_sessions_list", func(s scope) string { return s.session.Name }},
		{"window_marked_flag", func(s scope) string { return bit(s.marked().window == s.window) }},
		{"window_name", func(s scope) string { return s.windowName(s.window) }},
		{"window_panes", func(s scope) string { return strconv.Itoa(len(s.window.panes)) }},
		{"window_raw_flags", func(s scope) string { return s.windowFlags(s.window) }},
		{"window_silence_flag", always("0")},
		{"window_stack_index", func(s scope) string { return strconv.Itoa(slices.Index(s.session.history(), s.window) + 1) }},
		{"window_start_flag", func(s scope) string { return bit(s.window == s.session.windows[0]) }},
		{"window_visible_layout", func(s scope) string { return s.window.visibleLayout().String() }},
		{"window_width", func(s scope) string { return strconv.Itoa(s.window.Area.W) }},
		{"window_zoomed_flag", func(s scope) string { return bit(s.window.Zoomed) }},
	}
}

// windowName is the tab's name or, if it has none, what tmux would call the window.
func (c *call) windowName(w *window) string {
	if name := w.active.TabName; name != "" || c.option("automatic-rename", w.place()) == "off" && w.state.Options != nil {
		return name
	}
	return c.automaticName(w)
}

func (c *call) automaticName(w *window) string {
	return c.scope(w.place()).with("window_name", "", "#W", "").expand(c.option("automatic-rename-format", w.place()))
}

func (w *window) rang() bool {
	return slices.ContainsFunc(w.panes, func(p *pane) bool { return p.Status.Indicator == workspace.Bell })
}

func (l *Layer) windowFlags(w *window) (flags string) {
	marked := slices.ContainsFunc(w.panes, func(p *pane) bool { return p.id == l.state.Marked })
	for i, set := range []bool{w.rang(), w == w.session.current, w == w.session.last(), marked, w.Zoomed} {
		if set {
			flags += "!*-MZ"[i : i+1]
		}
	}
	return flags
}

func (w *window) layout() layouts.Cell { return layouts.Of(w.Tiling.Tree, w.Area) }

func (w *window) visibleLayout() layouts.Cell {
	if w.Zoomed {
		return layouts.Cell{Rect: w.Area, Pane: uint64(w.active.id)}
	}
	return w.layout()
}

func clientVariables() []variable {
	return []variable{
		{"client_activity", func(s scope) string { return seconds(s.client.Since) }},
		{"client_control_mode", func(s scope) string { return bit(s.client.control != nil) }},
		{"client_created", func(s scope) string { return seconds(s.client.Since) }},
		{"client_flags", func(s scope) string { return s.expand("attached#{?client_control_mode,#,control-mode,},UTF-8") }},
		{"client_height", func(s scope) string { return strconv.Itoa(s.client.size.Rows) }},
		{"client_key_table", always("root")},
		{"client_last_session", lastSessionName},
		{"client_name", func(s scope) string { return s.client.name }},
		{"client_pid", func(s scope) string { return strconv.Itoa(s.client.PID) }},
		{"client_readonly", always("0")},
		{"client_session", func(s scope) string { return s.client.session.Name }},
		{"client_termname", func(s scope) string { return s.client.Term }},
		{"client_tty", func(s scope) string { return s.client.TTY }},
		{"client_uid", userID},
		{"client_user", userName},
		{"client_utf8", always("1")},
		{"client_width", func(s scope) string { return strconv.Itoa(s.client.size.Cols) }},
	}
}

func lastSessionName(s scope) string {
	if last := s.lastSession(s.client); last != nil {
		return last.Name
	}
	return ""
}

// lastSession returns the one that a client was in before, or nil.
func (c *call) lastSession(who *client) *session {
	if who.control != nil {
		return c.world.session(who.control.lastSession)
	}
	id, err := c.Actions.Workspace.LastSession(who.session.current.active.id, who.attached)
	if p := c.world.panes[id]; err == nil && p != nil {
		return p.window.session
	}
	return nil
}
