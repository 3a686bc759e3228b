package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A target says how to drive one multiplexer. In its strings, $HOME is the session's folder and
// $SCROLLBACK a number of lines.
type target struct {
	name, binary string
	// release is the version that the binary reports when given versionFlag.
	release, versionFlag string
	args                 []string
	files                map[string]string // written under HOME
	newTab               []string          // keys that open a tab and focus it
	// call are the arguments with which another program has the open tab run a command.
	call func(command ...string) []string
	// popupKey is what its config needs so that g, after the prefix, runs popup.sh in a popup.
	popupKey string
	// newSession are those that make a session, out of sight, whose one tab runs a script.
	newSession func(name, script string) []string
}

var known = []target{
	{name: "bare", binary: "/bin/sh"},
	{
		name: "tmux", versionFlag: "-V", args: []string{"-u", "-S", "$HOME/tmux.sock"}, newTab: []string{"\x02", "c"},
		files: map[string]string{
			// Keys that come within a millisecond would count as pasted, and a prefix among them as text.
			".tmux.conf": "set -g history-limit $SCROLLBACK\nset -g default-command /bin/sh\nset -g mode-keys vi\nset -g assume-paste-time 0\n",
		},
		call:     func(command ...string) []string { return []string{"send-keys", strings.Join(command, " "), "Enter"} },
		popupKey: "bind g display-popup -E -w 120 -h 30 sh popup.sh\n",
		newSession: func(name, script string) []string {
			return []string{"new-session", "-d", "-s", name, "sh", "-c", script}
		},
	},
	{
		name: "zellij", versionFlag: "--version", newTab: []string{"\x14", "n"},
		files: map[string]string{
			".config/zellij/config.kdl": "show_startup_tips false\nshow_release_notes false\nscroll_buffer_size $SCROLLBACK\n",
		},
	},
	{
		name: "screen", versionFlag: "--version", args: []string{"-U", "-q"}, newTab: []string{"\x01", "c"},
		files: map[string]string{".screenrc": "defscrollback $SCROLLBACK\naltscreen on\n"},
	},
	{
		name: "berth", versionFlag: "version", newTab: []string{"\x02", "c"},
		files:    map[string]string{".config/berth/config.toml": "scrollback = $SCROLLBACK\n"},
		call:     func(command ...string) []string { return append([]string{"run", "--"}, command...) },
		popupKey: "[keys]\ng = 'popup --size 120x30 -- sh popup.sh'\n",
		newSession: func(name, script string) []string {
			return []string{"do", "new-session", name, "--", "sh", "-c", script}
		},
	},
}

func hasTabs(tg target) bool    { return tg.newTab != nil }
func takesCalls(tg target) bool { return tg.call != nil }
func isBerth(tg target) bool    { return tg.name == "berth" || tg.name == earlier }
func speaksTmux(tg target) bool { return tg.name == "berth" || tg.name == "tmux" }

// earlier names another build of berth, to compare with in the same run. It is given with its path.
const earlier = "earlier"

// findTargets reads arguments of the form "name" or "name=/path/to/binary". With none it takes
// every target that is installed. berth is built from this checkout unless a path is given.
func findTargets(args []string, scratch string) ([]target, error) {
	if len(args) == 0 {
		for _, tg := range known {
			if _, err := exec.LookPath(tg.name); err != nil && tg.binary == "" && !isBerth(tg) {
				log.Printf("%s is not in PATH, and is left out", tg.name)
				continue
			}
			args = append(args, tg.name)
		}
	}
	var targets []target
	for _, arg := range args {
		name, path, _ := strings.Cut(arg, "=")
		i := slices.IndexFunc(known, func(tg target) bool { return tg.name == name || tg.name == "berth" && name == earlier && path != "" })
		if i < 0 {
			return nil, fmt.Errorf("unknown target %q", name)
		}
		tg := known[i]
		tg.name = name
		if err := tg.locate(path, scratch); err != nil {
			return nil, err
		}
		targets = append(targets, tg)
	}
	return targets, nil
}

func (tg *target) locate(path, scratch string) error {
	if path == "" && isBerth(*tg) {
		path = filepath.Join(scratch, "berth")
		build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", path, "berth") // as a release is built
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if err := build.Run(); err != nil {
			return fmt.Errorf("building berth: %w", err)
		}
	}
	path, err := exec.LookPath(cmp.Or(path, tg.binary, tg.name))
	if err != nil {
		return err
	}
	if tg.binary, err = filepath.Abs(path); err != nil || tg.versionFlag == "" {
		return err
	}
	ask := exec.Command(tg.binary, tg.versionFlag)
	ask.Env = []string{"HOME=" + scratch, "BERTH_SOCKET=" + scratch + "/none"}
	out, _ := ask.Output() // some exit 1 after answering
	tg.release, _, _ = strings.Cut(string(out), "\n")
	return nil
}
