package barformat

import (
	"strconv"
	"strings"
	"sync"

	"berth/internal/plain"
)

// Values are what the names stand for. docs/bar.md says what each means.
type Values struct {
	Client
	Tab
	// Branch gives that of a directory, without waiting. It is called only if a format asks.
	Branch func(dir string) string
}

// Client is the same in each of a bar's formats.
type Client struct {
	Session, Host, User, Home, Mode, HelpKey string
	Sessions, Tabs, Width, HiddenPanes       int
	// Unaccepted is set in a project whose berth.toml was never accepted.
	Unaccepted bool
	// Other is the session that most needs the person, apart from their own, and More counts the rest that do.
	Other struct {
		Name string
		StatusMark
		More int
	}
}

// Tab is the current tab or, in a tab's own format, that one. It speaks for its focused pane too.
type Tab struct {
	Name, Detail  string
	Number, Panes int
	Current, News bool
	StatusMark
	Status, Message, App, Progress     string
	Terminal, Dir, Env, Program, Title string
	// Remote is set if Dir is on another machine.
	Remote bool
}

// StatusMark is a state in a few cells.
type StatusMark struct {
	Text string
	Role Role
}

type variable struct {
	// names has berth's name, and then any that tmux has for it.
	names string
	value func(*Values) string
}

func variables() []variable {
	return []variable{
		{"session session_name #S", func(v *Values) string { return v.Session }},
		{"sessions", func(v *Values) string { return strconv.Itoa(v.Sessions) }},
		{"tab window_name #W", func(v *Values) string { return v.Name }},
		{"tabs session_windows", func(v *Values) string { return strconv.Itoa(v.Tabs) }},
		{"number window_index #I", func(v *Values) string { return strconv.Itoa(v.Number) }},
		{"current window_active", func(v *Values) string { return flag(v.Current) }},
		{"news window_activity_flag", func(v *Values) string { return flag(v.News) }},
		{"detail", func(v *Values) string { return v.Detail }},
		{"panes window_panes", func(v *Values) string { return strconv.Itoa(v.Panes) }},
		{"hidden_panes", func(v *Values) string { return strconv.Itoa(v.HiddenPanes) }},
		{"terminal", func(v *Values) string { return v.Terminal }},
		{"cwd pane_current_path", func(v *Values) string { return v.Dir }},
		{"path", func(v *Values) string { return plain.Tilde(v.Dir, v.Home) }},
		{"branch", (*Values).branch},
		{"unaccepted", func(v *Values) string { return flag(v.Unaccepted) }},
		{"env", func(v *Values) string { return v.Env }},
		{"program pane_current_command", func(v *Values) string { return v.Program }},
		{"title pane_title #T", func(v *Values) string { return v.Title }},
		{"status", func(v *Values) string { return v.Status }},
		{"message", func(v *Values) string { return v.Message }},
		{"app", func(v *Values) string { return v.App }},
		{"progress", func(v *Values) string { return v.Progress }},
		{"mark window_flags #F", func(v *Values) string { return v.Text }},
		{"mark_color", func(v *Values) string { return v.Role.String() }},
		{"other", func(v *Values) string { return v.Other.Name }},
		{"other_mark", func(v *Values) string { return v.Other.Text }},
		{"other_color", func(v *Values) string { return v.Other.Role.String() }},
		{"other_more", func(v *Values) string { return strconv.Itoa(v.Other.More) }},
		{"host #H", func(v *Values) string { return v.Host }},
		{"host_short #h", func(v *Values) string { return strings.SplitN(v.Host, ".", 2)[0] }},
		{"user", func(v *Values) string { return v.User }},
		{"mode", func(v *Values) string { return v.Mode }},
		{"prefix client_prefix", func(v *Values) string { return flag(v.Mode == "prefix") }},
		{"help_key", func(v *Values) string { return v.HelpKey }},
		{"width client_width", func(v *Values) string { return strconv.Itoa(v.Width) }},
	}
}

var byName = sync.OnceValue(func() map[string]func(*Values) string {
	all := map[string]func(*Values) string{}
	for _, v := range variables() {
		for name := range strings.FieldsSeq(v.names) {
			all[name] = v.value
		}
	}
	return all
})

// Names lists berth's own names.
func Names() (names []string) {
	for _, v := range variables() {
		names = append(names, strings.Fields(v.names)[0])
	}
	return names
}

// Get is a format.Scope's Value.
func (v *Values) Get(name string) (string, bool) {
	value := byName()[name]
	if value == nil {
		return "", false
	}
	return value(v), true
}

func (v *Values) branch() string {
	if v.Branch == nil || v.Remote {
		return ""
	}
	return v.Branch(v.Dir)
}

func flag(set bool) string {
	if set {
		return "1"
	}
	return "0"
}
