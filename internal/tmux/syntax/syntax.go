// Package syntax owns how tmux's commands are written: on a command line, in a file or a string,
// and their flags and keys. It knows no command.
package syntax

import (
	"fmt"
	"strings"
)

// A Command is a name followed by its arguments.
type Command []string

// Split cuts the words of a command line into commands. A word that ends in ";" ends one, unless a
// backslash stands before that.
func Split(words []string) []Command {
	var commands []Command
	var current Command
	for _, word := range words {
		rest, ends := strings.CutSuffix(word, ";")
		if literal, escaped := strings.CutSuffix(rest, `\`); ends && escaped {
			rest, ends = literal+";", false
		}
		if rest != "" || !ends {
			current = append(current, rest)
		}
		if ends && current != nil {
			commands, current = append(commands, current), nil
		}
	}
	if current != nil {
		commands = append(commands, current)
	}
	return commands
}

// Bound reads the words after the key of bind-key: a single one is a string of commands.
func Bound(words []string, getenv func(string) string) ([]Command, error) {
	if len(words) == 1 {
		return ParseCommands(words[0], getenv)
	}
	return Split(words), nil
}

// Join writes commands as Parse reads them.
func Join(commands []Command) string {
	lines := make([]string, len(commands))
	for i, command := range commands {
		words := make([]string, len(command))
		for j, word := range command {
			words[j] = Quote(word)
		}
		lines[i] = strings.Join(words, " ")
	}
	return strings.Join(lines, " ; ")
}

// Quote writes a word as tmux shows an option's value, which Parse reads back.
func Quote(word string) string {
	var quote string
	switch {
	case word == "":
		return "''"
	case len(word) == 1 && strings.ContainsAny(word, `#';${}%"~`):
		return `\` + word
	case strings.ContainsAny(word, " #';${}%"):
		quote = `"`
	case strings.Contains(word, `"`) && !strings.ContainsFunc(word, needsEscape):
		return "'" + word + "'"
	case strings.Contains(word, `"`):
		quote = `"`
	}
	var text strings.Builder
	for i := range len(word) {
		switch c := word[i]; {
		case c == '\n':
			text.WriteString(`\n`)
		case c == '\t':
			text.WriteString(`\t`)
		case c < ' ' || c == 0x7f:
			fmt.Fprintf(&text, `\%03o`, c)
		case c == '\\', c == '"', c == '~' && i == 0, c == '$' && i+1 < len(word) && (word[i+1] == '{' || isNameStart(word[i+1])):
			text.WriteByte('\\')
			fallthrough
		default:
			text.WriteByte(c)
		}
	}
	return quote + text.String() + quote
}

func needsEscape(r rune) bool { return r < ' ' || r == 0x7f || r == '\\' }

func isNameStart(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
