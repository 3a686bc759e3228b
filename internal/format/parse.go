package format

import (
	"fmt"
	"strings"
)

// Parse reads a format. With an error it still returns what came before the fault, as tmux shows it.
func Parse(text string) (Format, error) {
	if len(text) > MaxBytes {
		return Format{}, fmt.Errorf("the format is longer than %d MiB", MaxBytes>>20)
	}
	var p parser
	f := p.format(text)
	return f, p.err
}

type parser struct {
	depth int
	err   error // the first fault
	// inStyle is set inside a #[...], where #F starts a colour and is no short form.
	inStyle bool
}

func (p *parser) fail(cause string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(cause, args...)
	}
}

func (p *parser) format(text string) Format {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > MaxDepth+1 {
		p.fail("the format nests more than %d deep", MaxDepth)
		return Format{}
	}
	var f Format
	var pending strings.Builder
	add := func(next ...part) {
		if pending.Len() > 0 {
			f.parts = append(f.parts, literal(pending.String()))
			pending.Reset()
		}
		f.parts = append(f.parts, next...)
	}
	for {
		at := strings.IndexByte(text, '#')
		if at < 0 || at == len(text)-1 {
			pending.WriteString(text)
			break
		}
		pending.WriteString(text[:at])
		next, rest := text[at+1], text[at+2:]
		end := -1
		switch next {
		case '#', ',', '}':
			pending.WriteByte(next)
		case '{':
			if end = find(rest, "}"); end >= 0 {
				add(p.braces(rest[:end]))
			}
		case '(':
			if end = closingParenthesis(rest); end >= 0 {
				add(command{p.format(rest[:end])})
			}
		case '[':
			if end = find(rest, "]"); end >= 0 {
				outer := p.inStyle
				p.inStyle = true
				add(style{p.format(rest[:end])})
				p.inStyle = outer
			}
		default:
			if isLetter(next) && !p.inStyle {
				add(shortForm(text[at : at+2]))
			} else {
				pending.WriteString(text[at : at+2])
			}
		}
		if end < 0 && strings.IndexByte("{([", next) >= 0 {
			p.fail("%.20q is never closed", text[at:])
			break
		}
		text = rest[end+1:]
	}
	add()
	return f
}

// braces reads what stands inside #{...}.
func (p *parser) braces(inside string) part {
	if modifiers, body := p.modifiers(inside); len(modifiers) > 0 {
		return p.modified(modifiers, body)
	}
	return p.value(inside)
}

// value reads a name, a conditional, or a format in a name's place.
func (p *parser) value(text string) part {
	if list, is := strings.CutPrefix(text, "?"); is {
		var c conditional
		words := split(list, -1)
		for ; len(words) >= 2; words = words[2:] {
			c.branches = append(c.branches, branch{p.operand(words[0]), p.format(words[1])})
		}
		if len(words) == 1 {
			c.otherwise = p.format(words[0])
		}
		return c
	}
	if strings.Contains(text, "#{") {
		return conditional{otherwise: p.format(text)}
	}
	return variable(text)
}

// operand reads a condition, which is a name unless it holds a format.
func (p *parser) operand(text string) Format {
	if strings.Contains(text, "#{") || strings.Contains(text, "#(") {
		return p.format(text)
	}
	return Format{[]part{variable(text)}}
}

// find is the index of the first of the bytes in wanted that is neither escaped nor inside a #{...}.
func find(text, wanted string) int {
	open := 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '#' && i+1 < len(text) && strings.IndexByte(",#{}:", text[i+1]) >= 0:
			if i++; text[i] == '{' {
				open++
			}
		case open == 0 && strings.IndexByte(wanted, c) >= 0:
			return i
		case c == '}' && open > 0:
			open--
		}
	}
	return -1
}

// split cuts text at its own commas into at most n words, or into all if n is negative.
func split(text string, n int) []string {
	var words []string
	for at := find(text, ","); at >= 0 && len(words) != n-1; at = find(text, ",") {
		words, text = append(words, text[:at]), text[at+1:]
	}
	return append(words, text)
}

func closingParenthesis(text string) int {
	open := 0
	for i := range len(text) {
		switch {
		case text[i] == '(':
			open++
		case text[i] == ')' && open == 0:
			return i
		case text[i] == ')':
			open--
		}
	}
	return -1
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
