package shell

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"berth/internal/envvar"
)

// A Multiplexer is a program to which start-up files commonly hand the terminal.
type Multiplexer string

// The multiplexers. byobu is one of the first two by the time that it has the terminal.
const (
	Tmux   Multiplexer = "tmux"
	Screen Multiplexer = "screen"
	Zellij Multiplexer = "zellij"
)

// MultiplexerNamed tells one by the name of its process, and returns "" for any other program.
func MultiplexerNamed(process string) Multiplexer {
	name, _, _ := strings.Cut(strings.ToLower(process), ":") // tmux: client
	name, _, _ = strings.Cut(name, "-")                      // screen-4.9.1
	switch m := Multiplexer(name); m {
	case Tmux, Screen, Zellij:
		return m
	}
	return ""
}

// nestedVariable holds the TERM that the integration puts back, when it takes away what Inside set.
const nestedVariable = "BERTH_AS_NESTED"

// Inside returns a shell's variables as they would be inside the multiplexer. A start-up file that
// starts one must check for that, or it would start one inside the other without end.
func (m Multiplexer) Inside(vars []string) []string {
	vars = envvar.Set(envvar.Set(vars, nestedVariable, "xterm-256color"), "SHLVL", "1")
	switch m {
	case Tmux:
		// No server listens there, so a start-up file's commands reach none of the user's sessions.
		vars = envvar.Set(envvar.Set(vars, "TMUX", os.DevNull+",0,0"), "TMUX_PANE", "%0")
		vars = envvar.Set(vars, "TERM_PROGRAM", "tmux")
	case Screen:
		vars = envvar.Set(vars, "STY", "0.berth")
	default:
		return envvar.Set(envvar.Set(vars, "ZELLIJ", "0"), "ZELLIJ_SESSION_NAME", "berth")
	}
	return envvar.Set(vars, "TERM", "screen-256color")
}

// StartedAt returns the line of the user's start-up files that most likely starts the multiplexer,
// as FILE:LINE, or "".
func (m Multiplexer) StartedAt(kind Kind, vars []string) (place string) {
	name := `(\S*/)?(` + string(m) + `|byobu(-launch)?)`
	// The surest sign comes first.
	for _, pattern := range []string{
		`\bexec\s+(command\s+)?` + name + `(\s|;|$)`,
		`(?i)` + string(m) + `.*auto.?start|byobu-launch`,
		`(^|&&|\|\||;|\bthen|\band|\bor)\s*` + name + `\s*($|;|&&|\|\||-[2uRxdD]|new|a\b|at\b|attach)`,
	} {
		starts := regexp.MustCompile(pattern)
		for _, path := range startupFiles(kind, vars) {
			text, _ := os.ReadFile(path) // most are not there
			for i, line := range strings.Split(string(text), "\n") {
				if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "alias ") && starts.MatchString(line) {
					return path + ":" + strconv.Itoa(i+1)
				}
			}
		}
	}
	return ""
}

// startupFiles lists the shell's own first, and then those of the shells that it may exec.
func startupFiles(kind Kind, vars []string) (paths []string) {
	dir := func(variable, fallback string) string {
		if value := envvar.Get(vars, variable); value != "" {
			return value
		}
		return filepath.Join(envvar.Get(vars, "HOME"), fallback)
	}
	add := func(dir string, names ...string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	switch kind {
	case Posix:
		paths = append(paths, envvar.Get(vars, "ENV"))
		add(dir("HOME", ""), ".profile")
		return paths
	case Bash:
		add(dir("HOME", ""), ".bashrc", ".bash_profile", ".bash_login", ".profile", ".bash_aliases")
		fallthrough
	case Zsh:
		add(dir("ZDOTDIR", ""), ".zshrc", ".zshenv", ".zprofile", ".zlogin")
	default:
	}
	fish := filepath.Join(dir("XDG_CONFIG_HOME", ".config"), "fish")
	add(fish, "config.fish")
	snippets, _ := os.ReadDir(fish + "/conf.d")
	for _, snippet := range snippets {
		add(fish+"/conf.d", snippet.Name())
	}
	return paths
}

// StartupStamp returns a text that changes when one of the user's start-up files does.
func StartupStamp(kind Kind, vars []string) string {
	var b strings.Builder
	for _, path := range startupFiles(kind, vars) {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&b, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return b.String()
}

// GuardFor returns what to put around the line at that place, so that berth's shells leave it out.
func GuardFor(place string) string {
	if strings.Contains(place, ".fish:") {
		return `if not set -q BERTH_TERMINAL; ...; end`
	}
	return `if [ -z "$BERTH_TERMINAL" ]; then ...; fi`
}
