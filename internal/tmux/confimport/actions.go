package confimport

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"berth/internal/command"
	"berth/internal/tmux"
	"berth/internal/tmux/syntax"
)

// action returns the words of the action that does what a command does, or nil.
func (c *conversion) action(words syntax.Command) []string {
	name, args, err := tmux.ReadCommand(words)
	if err != nil {
		return c.interactive(words)
	}
	target := strings.Trim(args.Get('t'), ":.={}")
	only := func(actions map[string]string, key string) []string { return orNil(strings.Fields(actions[key])) }
	switch name {
	case "split-window":
		return split(args)
	case "new-window":
		return opening([]string{"new-tab"}, args, 'c', valueOf(args, 'n', "--name"))
	case "display-popup":
		return opening([]string{"popup"}, args, 'd', []string{"--size", args.GetOr('w', "50%") + "x" + args.GetOr('h', "50%")})
	case "select-pane":
		return only(map[string]string{"L": "focus-left", "R": "focus-right", "U": "focus-up", "D": "focus-down", "l": "last-pane", "+": "next-pane"},
			cmp.Or(flagAmong(args, "LRUDlmMT"), target))
	case "resize-pane":
		if action := only(map[string]string{"L": "resize-left", "R": "resize-right", "U": "resize-up", "D": "resize-down"}, flagAmong(args, "LRUD")); action != nil {
			return append(action, cmp.Or(args.Word(0), "1"))
		}
		return only(map[string]string{"Z": "zoom"}, flagAmong(args, "Z"))
	case "select-window":
		if index, err := strconv.Atoi(target); err == nil && target[0] != '+' && target[0] != '-' {
			base, _ := strconv.Atoi(c.options["base-index"])
			return []string{"go-to-tab", strconv.Itoa(index - base + 1)}
		}
		return only(map[string]string{"+": "next-tab", "n": "next-tab", "-": "previous-tab", "p": "previous-tab", "l": "last-tab", "!": "last-tab"},
			cmp.Or(flagAmong(args, "npl"), strings.TrimSuffix(target, "1")))
	case "swap-window":
		return only(map[string]string{"+": "move-tab-right", "-": "move-tab-left"}, strings.TrimSuffix(target, "1"))
	case "switch-client":
		return only(map[string]string{"n": "next-session", "p": "previous-session", "l": "last-session"}, flagAmong(args, "npl"))
	case "select-layout":
		return only(map[string]string{
			"even-horizontal": "layout columns", "even-vertical": "layout rows", "main-vertical": "layout main-left",
			"main-horizontal": "layout main-top", "tiled": "layout tiled", "E": "even-out", "n": "next-layout", "p": "next-layout --back",
		}, cmp.Or(flagAmong(args, "Enp"), args.Word(0)))
	case "set-option", "set-window-option":
		if action := only(map[string]string{"synchronize-panes": "toggle-sync", "status": "toggle-bar"}, fullName(args.Word(0))); action != nil {
			return append(action, args.Words[1:]...)
		}
		return nil
	case "send-keys":
		return keys(args)
	case "display-message":
		if len(args.Words) == 0 || strings.Contains(args.Word(0), "#") {
			return nil
		}
		return []string{"notify", "--", args.Word(0)}
	}
	// The rest have an action only as they stand.
	if len(args.Words) > 0 || args.Has('t', 's', 'a') {
		return nil
	}
	if action := only(map[string]string{
		"copy-mode": "copy-mode", "copy-mode -u": "scroll-up", "send-prefix": "send-prefix", "last-pane": "last-pane", "clear-history": "clear-history",
		"kill-session": "close-session", "new-session": "new-session", "next-layout": "next-layout", "previous-layout": "next-layout --back",
	}, strings.Join(append([]string{name}, words[1:]...), " ")); action != nil {
		return action
	}
	return forTmux(append([]string{name}, words[1:]...))
}

func forTmux(words []string) []string {
	if action := command.ForTmux(strings.Join(words, " ")); action != nil {
		return []string{action.Name}
	}
	return nil
}

// interactive converts the commands that ask the person, none of which berth's tmux has.
func (c *conversion) interactive(words syntax.Command) []string {
	inner, _ := syntax.ParseCommands(words[len(words)-1], keepVariable) // without any there is no equivalent
	switch name := words[0]; {
	case strings.HasPrefix(name, "confirm") && len(inner) == 1 && len(words) > 1:
		return c.action(inner[0])
	case name == "command-prompt" && len(words) > 1 && len(inner) == 1:
		asked, _, _ := tmux.ReadCommand(inner[0][:1])
		return orNil(strings.Fields(map[string]string{
			"rename-window": "rename-tab", "rename-session": "rename-session", "new-session": "new-session", "select-window": "go-to-tab",
		}[asked]))
	case name == "command-prompt" && len(words) > 1:
		return nil
	case slices.Contains([]string{"choose-tree", "choose-session", "choose-window"}, name):
		return []string{"switcher"}
	case len(words) == 1:
		return forTmux(words)
	}
	return nil
}

func orNil(words []string) []string {
	if len(words) == 0 {
		return nil
	}
	return words
}

// flagAmong returns the first of the letters that is a flag, or "".
func flagAmong(args syntax.Args, letters string) string {
	for i := range len(letters) {
		if args.Has(letters[i]) {
			return letters[i : i+1]
		}
	}
	return ""
}

func valueOf(args syntax.Args, flag byte, name string) []string {
	if args.Has(flag) {
		return []string{name, args.Get(flag)}
	}
	return nil
}

func split(args syntax.Args) []string {
	action, more := "split-down", valueOf(args, 'l', "--size")
	if args.Has('h') {
		action = "split-right"
	}
	if args.Has('p') {
		more = []string{"--size", args.Get('p') + "%"}
	}
	if args.Has('b') {
		more = append(more, "--before")
	}
	if args.Has('f') {
		more = append(more, "--full")
	}
	return opening([]string{action}, args, 'c', more)
}

// opening completes an action that starts something. It is nil if that needs a format, or a flag
// that the action lacks.
func opening(action []string, args syntax.Args, dirFlag byte, more []string) []string {
	if action = append(action, more...); args.Get(dirFlag) != "#{pane_current_path}" { // which is where berth starts it anyway
		action = append(action, valueOf(args, dirFlag, "--cwd")...)
	}
	switch len(args.Words) {
	case 0:
	case 1:
		action = append(action, "--", "sh", "-c", args.Word(0))
	default:
		action = slices.Concat(action, []string{"--"}, args.Words)
	}
	unfocused := dirFlag != 'd' && args.Has('d')
	if unfocused || args.Has('t', 'e', 'k') || slices.ContainsFunc(action, hasFormat) {
		return nil
	}
	return action
}

// hasFormat reports whether tmux would fill something into a text.
func hasFormat(text string) bool {
	for _, rest := range strings.Split(text, "#")[1:] {
		if rest != "" && strings.ContainsAny(rest[:1], "{(DFHhIPSTW") {
			return true
		}
	}
	return false
}

func keys(args syntax.Args) []string {
	action := []string{"send-keys", "--"}
	for _, word := range args.Words {
		key, ok := syntax.ParseKey(word)
		if !ok {
			return nil
		}
		action = append(action, key.String())
	}
	if len(args.Words) == 0 || args.Has('l', 'H', 'X', 'R', 't') {
		return nil
	}
	return action
}
