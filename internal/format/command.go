package format

import (
	"strconv"
	"strings"
)

// A Command is a shell line in which the values of a format stand as $1, $2 and so on.
type Command struct {
	Line   string
	Values []string
}

// Argv is the program and the arguments that run the command.
func (c Command) Argv() []string { return append([]string{"/bin/sh", "-c", c.Line, "sh"}, c.Values...) }

// Command takes the format as a shell line. Each value is one word of it, inside quotes or not.
func (f Format) Command(scope Scope) Command {
	budget := MaxBytes
	return expansion{scope: scope, budget: &budget}.command(f)
}

func (e expansion) command(f Format) Command {
	e.forShell = true
	var c Command
	var line strings.Builder
	var quote byte
	for _, p := range f.parts {
		if text, is := p.(literal); is {
			line.WriteString(string(text))
			quote = quoteAfter(string(text), quote)
			continue
		}
		if short, is := p.(shortForm); is {
			if _, known := e.scope.Value(string(short)); !known {
				line.WriteString(string(short))
				continue
			}
		}
		c.Values = append(c.Values, p.expand(e).String())
		reference := "${" + strconv.Itoa(len(c.Values)) + "}"
		switch quote {
		case '"':
			line.WriteString(reference)
		case '\'':
			line.WriteString(`'"` + reference + `"'`)
		default:
			line.WriteString(`"` + reference + `"`)
		}
	}
	c.Line = line.String()
	return c
}

// quoteAfter is the quote that a shell is inside of after text, if it was inside quote before.
func quoteAfter(text string, quote byte) byte {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'':
			i++
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
	}
	return quote
}
