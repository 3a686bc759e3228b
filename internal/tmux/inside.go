package tmux

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"berth/internal/daemon"
	"berth/internal/envvar"
	"berth/internal/limits"
	"berth/internal/workspace"
	"berth/terminals"
)

// madeVariable, among a terminal's own, says that a tmux command has made it.
const madeVariable = "BERTH_TMUX_PANE"

// Pane is where a program runs. It is zero outside berth.
type Pane struct {
	Session  workspace.SessionID
	Terminal terminals.ID
}

// Variables returns a copy of vars with which a program takes itself to be in tmux, and finds berth by that name.
func Variables(paths daemon.Paths, serverPID int, vars []string, in Pane) []string {
	vars = envvar.Unset(slices.Clone(vars), "TMUX_PANE", limits.Variable)
	for _, entry := range insideVariables(paths, serverPID, in) {
		name, value, _ := strings.Cut(entry, "=")
		vars = envvar.Set(vars, name, value)
	}
	return envvar.Set(vars, "PATH", ProgramFolder(paths)+":"+envvar.Get(vars, "PATH"))
}

func insideVariables(paths daemon.Paths, serverPID int, in Pane) []string {
	// Claude Code keeps to 256 colours under tmux unless it is told otherwise.
	vars := []string{fmt.Sprintf("TMUX=%s,%d,%d", paths.Socket, serverPID, in.Session), "CLAUDE_CODE_TMUX_TRUECOLOR=1"}
	if in.Terminal != 0 {
		vars = append(vars, fmt.Sprintf("TMUX_PANE=%%%d", in.Terminal))
	}
	return vars
}

// ProgramFolder returns the folder that holds only a link named tmux, to this program. If that cannot
// be made, programs say that there is no tmux.
func ProgramFolder(paths daemon.Paths) string {
	folder := filepath.Join(paths.State, "bin")
	link := filepath.Join(folder, "tmux")
	program, err := os.Executable()
	if now, _ := os.Readlink(link); err == nil && now != program && os.MkdirAll(folder, 0o700) == nil {
		next := fmt.Sprintf("%s.%d", link, os.Getpid())
		if os.Symlink(program, next) == nil && os.Rename(next, link) != nil {
			_ = os.Remove(next)
		}
	}
	return folder
}

// Extras says what a terminal's process gets: nothing, unless the config says so or a tmux command made it.
func (l *Layer) Extras(id terminals.ID, own []string) terminals.Extras {
	if !l.Config.Get().Tmux && envvar.Get(own, madeVariable) == "" {
		return terminals.Extras{}
	}
	at, _ := l.Actions.Workspace.Locate(id) // one that has closed already starts nothing
	return terminals.Extras{Vars: insideVariables(l.Paths, os.Getpid(), Pane{at.Session, id}), Path: []string{ProgramFolder(l.Paths)}}
}
