// Package confimport owns turning a tmux.conf into berth's config. It reads that one file, and
// writes and runs nothing.
package confimport

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"berth/internal/config"
	"berth/internal/plain"
	"berth/internal/tmux"
	"berth/internal/tmux/syntax"
)

// An entry is one line of the config.
type entry struct {
	table, key string
	// value is written as TOML.
	value string
}

// tables is the order in which they are written.
var tables = [...]string{"", "colors", "keys", "keys.root", "keys.copy"}

var (
	errNoEquivalent = errors.New("")
	// errNotNeeded marks a line that asks for what berth does anyway.
	errNotNeeded = errors.New("not needed")
)

// A conversion is what a file has said so far.
type conversion struct {
	entries []entry
	// options has the last value of each of tmux's options in the whole file, since a line may depend on a later one.
	options map[string]string
}

// Convert returns the config that matches a tmux.conf. Comments at its end list the lines that are not in it.
func Convert(path string, getenv func(string) string) (string, error) {
	lines, err := tmux.ReadCommands(path, getenv)
	if err != nil {
		return "", err
	}
	c := conversion{options: optionsIn(lines)}
	var missing, needless []string
	for _, line := range lines {
		first, _, _ := strings.Cut(line.Text, "\n")
		quoted := fmt.Sprintf("# %d: %s\n", line.Number, plain.Printable(first))
		switch err := c.convertLine(line); {
		case err == nil:
		case errors.Is(err, errNotNeeded):
			needless = append(needless, quoted)
		case errors.Is(err, errNoEquivalent) && strings.Contains(line.Text, "\u00a0"):
			missing = append(missing, quoted+"#     there is a no-break space, as a web page has them; type a plain one\n")
		case errors.Is(err, errNoEquivalent):
			missing = append(missing, quoted)
		default:
			missing = append(missing, quoted+"#     "+plain.Printable(err.Error())+"\n")
		}
	}
	text := "# From " + plain.Printable(path) + "\n" + write(c.entries)
	if needless != nil {
		text += "\n# berth needs no setting for these lines:\n" + strings.Join(needless, "")
	}
	if missing != nil {
		text += "\n# These lines have no equivalent:\n" + strings.Join(missing, "")
	}
	return text, nil
}

func (c *conversion) convertLine(line syntax.Line) (failure error) {
	if line.Err != nil {
		return line.Err
	} else if line.Conditional {
		return errors.New("it stands under %if")
	}
	for _, command := range line.Commands {
		var made []entry
		name, args, err := tmux.ReadCommand(command)
		switch name {
		case "set-option", "set-window-option":
			made, err = c.option(args, err)
		case "bind-key", "unbind-key":
			made, err = c.binding(args, err)
		default:
			err = errNoEquivalent
		}
		if err == nil {
			err = c.add(made)
		}
		if failure == nil || errors.Is(failure, errNotNeeded) {
			failure = cmp.Or(err, failure)
		}
	}
	return failure
}

// add takes entries, in place of earlier ones for the same keys, unless berth would refuse them.
func (c *conversion) add(made []entry) error {
	if err := config.Mistake(write(made)); err != nil {
		return err
	}
	for _, e := range made {
		c.entries = append(slices.DeleteFunc(c.entries, func(old entry) bool { return old.table == e.table && old.key == e.key }), e)
	}
	return nil
}

func write(entries []entry) string {
	var text strings.Builder
	for _, table := range tables {
		heading := "\n[" + table + "]\n"
		for _, e := range entries {
			if e.table != table {
				continue
			}
			if table != "" {
				text.WriteString(heading)
			}
			heading = ""
			text.WriteString(strings.TrimSuffix(assignment(e.key, ""), "''") + e.value + "\n")
		}
	}
	return text.String()
}

func assignment(key, value string) string {
	line, _ := toml.Marshal(map[string]string{key: value}) // any text can be written
	return strings.TrimSpace(string(line))
}

// quote writes text as a value of TOML.
func quote(text string) string { return strings.TrimPrefix(assignment("v", text), "v = ") }
