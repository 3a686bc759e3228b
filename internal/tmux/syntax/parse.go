package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	// MaxText bounds a file or a string of commands.
	MaxText = 1 << 20
	// MaxDepth is how far braces may nest, and commands that run commands.
	MaxDepth = 32
)

// ErrTooLong is the error for a text above MaxText.
var ErrTooLong = errors.New("the commands are longer than 1 MiB")

// A Line is the commands of one line, or of several that are continued or braced.
type Line struct {
	Number   int
	Text     string
	Commands []Command
	// Conditional is set for %if and its kin, and for all that stands between them.
	Conditional bool
	// Err is why it cannot be read. It then has no commands.
	Err error
}

// maxMistakes is how many lines may be unreadable before the text is taken for no tmux.conf at all.
const maxMistakes = 20

// Parse reads a file or a string. A braced block is one word, which holds its text. $NAME is
// looked up in what the text itself has set with NAME=value, and else by getenv.
func Parse(text string, getenv func(string) string) ([]Line, error) {
	if len(text) > MaxText {
		return nil, ErrTooLong
	}
	p := parser{text: strings.ReplaceAll(text, "\r\n", "\n"), getenv: getenv, set: map[string]string{}}
	var lines []Line
	for open, number, mistakes := 0, 1, 0; p.at < len(p.text); {
		start := p.at
		commands, err := p.line()
		if err != nil {
			if mistakes++; mistakes > maxMistakes || errors.Is(err, errTooLarge) {
				return nil, fmt.Errorf("line %d: %w", number, err)
			}
			first, _, _ := strings.Cut(p.text[start:], "\n")
			p.at, p.depth = min(start+len(first)+1, len(p.text)), 0
		}
		line := Line{Number: number, Text: strings.TrimSpace(p.text[start:p.at]), Commands: commands, Conditional: open > 0, Err: err}
		number += strings.Count(p.text[start:p.at], "\n")
		switch words := slices.Concat(commands...); {
		case err != nil:
		case len(words) == 0:
			continue
		case words[0] == "%if" && words[len(words)-1] != "%endif":
			open++
			fallthrough
		case words[0] == "%if":
			line.Conditional = true
		case words[0] == "%endif":
			open = max(open-1, 0)
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// ParseCommands is Parse for those who need no lines.
func ParseCommands(text string, getenv func(string) string) ([]Command, error) {
	lines, err := Parse(text, getenv)
	var commands []Command
	for _, line := range lines {
		if line.Err != nil {
			return nil, line.Err
		} else if line.Conditional {
			return nil, errors.New("%if is not supported")
		}
		commands = append(commands, line.Commands...)
	}
	return commands, err
}

type parser struct {
	text   string
	at     int
	depth  int
	getenv func(string) string
	set    map[string]string
	// expanded counts the bytes that variables have added.
	expanded int
}

func (p *parser) rest() string { return p.text[p.at:] }

func (p *parser) skip(prefix string) bool {
	found := strings.HasPrefix(p.rest(), prefix)
	if found {
		p.at += len(prefix)
	}
	return found
}

// line reads up to the end of a line or, inside braces, of the block.
func (p *parser) line() (commands []Command, _ error) {
	var current Command
	end := func() {
		if len(current) > 0 && current[0] == "%hidden" {
			current = current[1:]
		}
		if len(current) > 0 {
			if name, value, is := strings.Cut(current[0], "="); is && name != "" && nameLength(name) == len(name) {
				p.set[name], current = value, current[1:]
			}
		}
		if len(current) > 0 {
			commands = append(commands, current)
		}
		current = nil
	}
	for p.at < len(p.text) && !p.skip("\n") && (p.depth == 0 || p.text[p.at] != '}') {
		switch {
		case p.skip(" "), p.skip("\t"), p.skip("\\\n"):
		case p.skip(";"):
			end()
		case p.text[p.at] == '#' && (len(current) == 0 || !strings.HasPrefix(current[0], "%") || !strings.HasPrefix(p.rest(), "#{")):
			comment, _, _ := strings.Cut(p.rest(), "\n")
			p.at += len(comment)
		default:
			word, err := p.word()
			if err != nil {
				return nil, err
			}
			current = append(current, word)
		}
	}
	end()
	return commands, nil
}

func (p *parser) block() (string, error) {
	if p.depth++; p.depth > MaxDepth {
		return "", fmt.Errorf("braces nest more than %d deep", MaxDepth)
	}
	var commands []Command
	for !p.skip("}") {
		more, err := p.line()
		if err != nil {
			return "", err
		}
		if commands = append(commands, more...); p.at == len(p.text) {
			return "", errors.New("a brace is never closed")
		}
	}
	p.depth--
	text := Join(commands)
	if p.expanded += len(text); p.expanded > maxExpanded {
		return "", errTooLarge
	}
	return text, nil
}

const maxExpanded = 16 << 20

var errTooLarge = errors.New("the commands grow beyond 16 MiB as they are expanded")

func (p *parser) word() (string, error) {
	if p.skip("{") {
		return p.block()
	}
	var word strings.Builder
	var quote byte
	for p.at < len(p.text) {
		c := p.text[p.at]
		if quote == 0 && (strings.IndexByte(" \t\n;", c) >= 0 || c == '}' && p.depth > 0) {
			break
		}
		switch p.at++; {
		case c == '\\' && p.skip("\n"):
		case c == quote:
			quote = 0
		case quote == '\'':
			word.WriteByte(c)
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == '\\':
			word.WriteString(p.escape())
		case c == '$':
			value := p.variable()
			if p.expanded += len(value); p.expanded > maxExpanded {
				return "", errTooLarge
			}
			word.WriteString(value)
		case c == '~' && word.Len() == 0 && (p.rest() == "" || strings.IndexByte("/ \t\n\"", p.text[p.at]) >= 0):
			word.WriteString(p.getenv("HOME"))
		default:
			word.WriteByte(c)
		}
	}
	if quote != 0 {
		return "", errors.New("a quote is never closed")
	}
	return word.String(), nil
}

// escape reads what follows a backslash.
func (p *parser) escape() string {
	if p.rest() == "" {
		return `\`
	}
	if c, _, tail, err := strconv.UnquoteChar(`\`+p.rest()[:min(len(p.rest()), 9)], 0); err == nil && p.text[p.at] != 'x' {
		isByte := isDigit(p.text[p.at])
		p.at += min(len(p.rest()), 9) - len(tail)
		if isByte {
			return string([]byte{byte(c)})
		}
		return string(c)
	}
	switch p.at++; p.text[p.at-1] {
	case 'e':
		return "\x1b"
	case 's':
		return " "
	}
	return p.text[p.at-1 : p.at]
}

// variable reads what follows a dollar sign.
func (p *parser) variable() string {
	name := p.rest()[:nameLength(p.rest())]
	if braced, is := strings.CutPrefix(p.rest(), "{"); is && strings.HasPrefix(braced[nameLength(braced):], "}") {
		name = braced[:nameLength(braced)]
		p.at += len("{}")
	} else if name == "" {
		return "$"
	}
	p.at += len(name)
	if value, set := p.set[name]; set {
		return value
	}
	return p.getenv(name)
}

func nameLength(text string) (n int) {
	for n < len(text) && (isNameStart(text[n]) || n > 0 && isDigit(text[n])) {
		n++
	}
	return n
}
