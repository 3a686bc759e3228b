package confimport

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"berth/internal/tmux"
	"berth/internal/tmux/options"
	"berth/internal/tmux/syntax"
)

// optionsIn returns what each option is once the whole file has been read.
func optionsIn(lines []syntax.Line) map[string]string {
	var set options.Values
	for _, line := range lines {
		for _, command := range line.Commands {
			name, args, err := tmux.ReadCommand(command)
			if err == nil && !line.Conditional && (name == "set-option" || name == "set-window-option") {
				_ = setIn(&set, args) // the line says so when it is converted
			}
		}
	}
	values := map[string]string{}
	for name, value := range set {
		values[name] = string(value.Text)
	}
	return values
}

// setIn does what set-option does. It takes an option that berth lacks, or cannot change, for plain text.
func setIn(values *options.Values, args syntax.Args) error {
	o, index, err := options.Find(args.Word(0))
	if err != nil || o.Kind == options.Shell { // the shell may be meant for another machine
		o, index = options.Option{Name: fullName(args.Word(0))}, options.NoIndex
	}
	o.Effect = options.Styling
	current, _ := options.Chain{*values}.Get(o)
	return options.Set(values, o, index, current, args, args.Words[1:])
}

func fullName(word string) string {
	o, _, _ := options.Find(word) // one that berth does not know keeps the name as written
	return cmp.Or(o.Name, word)
}

func (c *conversion) option(args syntax.Args, err error) ([]entry, error) {
	if err != nil || len(args.Words) < 2 {
		return nil, errNoEquivalent
	}
	if err := setIn(new(options.Values), args); err != nil {
		return nil, err
	}
	name := fullName(args.Word(0))
	value, isSet := c.options[name]
	if !isSet { // a later line unsets it
		return nil, errNotNeeded
	}
	set := func(key, value string) ([]entry, error) { return []entry{{"", key, value}}, nil }
	isOn := strconv.FormatBool(value != "off")
	switch name {
	case "prefix":
		return set("prefix", quote(keyName(value)))
	case "mouse":
		return set("mouse", isOn)
	case "status":
		return set("bar", isOn)
	case "set-clipboard":
		return set("clipboard", isOn)
	case "history-limit":
		return set("scrollback", value)
	case "mode-keys":
		return set("copy_keys", quote(value))
	case "status-position":
		return set("bar_position", quote(value))
	case "default-shell":
		return set("shell", quote(value))
	case "escape-time":
		return set("escape_time", quote(value+"ms"))
	case "status-interval":
		return set("bar_interval", quote(value+"s"))
	case "status-left":
		return set("bar_left", quote(c.format(name)))
	case "status-right":
		return set("bar_right", quote(c.format(name)))
	case "window-status-format", "window-status-current-format":
		return set("tab_format", quote(c.tabFormat()))
	case "status-bg":
		return c.colors("bg="+value, "", "bar")
	case "status-fg":
		return c.colors("fg="+value, "text", "")
	case "status-style":
		return c.colors(value, "text", "bar")
	case "window-status-current-style":
		return c.colors(value, "strong", "selected")
	case "pane-border-style":
		return c.colors(value, "border", "")
	case "pane-active-border-style":
		return c.colors(value, "accent", "")
	}
	if isNeedless(name, value) || c.isFilledIn(name) {
		return nil, errNotNeeded
	}
	return nil, errNoEquivalent
}

// isNeedless reports whether berth does what an option asks for anyway.
func isNeedless(name, value string) bool {
	switch name {
	case "default-terminal", "terminal-overrides", "terminal-features", "status-left-length", "status-right-length", "utf8", "status-utf8":
		return true
	case "base-index", "pane-base-index":
		return value == "1"
	case "renumber-windows", "aggressive-resize", "extended-keys", "monitor-activity", "monitor-bell":
		return value != "off"
	}
	o, _, err := options.Find(name)
	return err == nil && o.Effect == options.Fixed && value == o.Default
}

// format returns an option's value, with the user's own options filled in.
func (c *conversion) format(name string) string {
	o, _, _ := options.Find(name)
	text, set := c.options[name]
	if !set {
		text = o.Default
	}
	return c.filledIn(text)
}

// isFilledIn reports whether the name is that of a user's option which another option uses.
func (c *conversion) isFilledIn(name string) bool {
	return strings.HasPrefix(name, "@") && slices.ContainsFunc(slices.Collect(maps.Values(c.options)), func(value string) bool {
		return strings.Contains(value, name+"}")
	})
}

func (c *conversion) filledIn(text string) string {
	var pairs []string
	for name, value := range c.options {
		if strings.HasPrefix(name, "@") {
			pairs = append(pairs, "#{"+name+"}", value, "#{E:"+name+"}", value)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func (c *conversion) tabFormat() string {
	usual, current := c.format("window-status-format"), c.format("window-status-current-format")
	separator := c.format("window-status-separator")
	if usual == current {
		return usual + separator
	}
	return "#{?current," + asBranch(current) + "," + asBranch(usual) + "}" + separator
}

// asBranch escapes the commas and braces of a format that would end a branch of a conditional.
func asBranch(text string) string {
	var branch strings.Builder
	for i, open := 0, 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '#' && i+1 < len(text):
			if branch.WriteByte(c); text[i+1] == '{' {
				open++
			}
			i++
		case c == '}' && open > 0:
			open--
		case (c == ',' || c == '}') && open == 0:
			branch.WriteByte('#')
		}
		branch.WriteByte(text[i])
	}
	return branch.String()
}

// colors gives a style's two colours to those of berth's that are named.
func (c *conversion) colors(style, foreground, background string) (made []entry, _ error) {
	for _, word := range strings.FieldsFunc(c.filledIn(style), func(r rune) bool { return r == ',' || r == ' ' }) {
		side, color, _ := strings.Cut(word, "=")
		if role := map[string]string{"fg": foreground, "bg": background}[side]; role != "" {
			made = append(made, entry{"colors", role, quote(color)})
		}
	}
	if made == nil {
		return nil, errNoEquivalent
	}
	return made, nil
}
