package format

import (
	"strconv"
	"strings"
)

// A Command is a shell line in which the values of a format stand as $berth_1, $berth_2 and so on.
type Command struct {
	Line   string
	Values []string
}

// Argv is the program and the arguments that run the command.
func (c Command) Argv() []string {
	// The line cannot use the arguments themselves: inside a function, or after "set --", they are others.
	var start strings.Builder
	for i := range c.Values {
		start.WriteString(shellName(i+1) + "=$1; shift; ")
	}
	return append([]string{"/bin/sh", "-c", start.String() + c.Line, "sh"}, c.Values...)
}

// Command takes the format as a shell line. Each value is one word of it, inside quotes or not.
func (f Format) Command(scope Scope) Command {
	budget := MaxBytes
	return expansion{scope: scope, budget: &budget}.command(f)
}

func (e expansion) command(f Format) Command {
	e.forShell = true
	var c Command
	var line strings.Builder
	var inside nesting
	for _, p := range f.parts {
		if text, is := p.(literal); is {
			line.WriteString(string(text))
			inside = inside.after(string(text))
			continue
		}
		if short, is := p.(shortForm); is {
			if _, known := e.scope.Value(string(short)); !known {
				line.WriteString(string(short))
				continue
			}
		}
		value := p.expand(e).String()
		if value != "" && strings.Trim(value, "0123456789") == "" { // in $(( )) a number must have no quotes
			line.WriteString(value)
			continue
		}
		c.Values = append(c.Values, value)
		reference := "${" + shellName(len(c.Values)) + "}"
		switch inside.innermost() {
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

func shellName(number int) string { return "berth_" + strconv.Itoa(number) }

// nesting has what a shell is inside of, the innermost last: quotes, backquotes and the brackets of $( ).
type nesting []byte

func (n nesting) innermost() byte {
	if len(n) == 0 {
		return 0
	}
	return n[len(n)-1]
}

// after returns the nesting at the end of some more of the line.
func (n nesting) after(text string) nesting {
	for i := 0; i < len(text); i++ {
		switch c, inside := text[i], n.innermost(); {
		case c == inside && c != '(' && c != 0, c == ')' && inside == '(':
			n = n[:len(n)-1]
		case inside == '\'':
		case c == '\\':
			i++
		case strings.HasPrefix(text[i:], "$("):
			n, i = append(n, '('), i+1
		case c == '`', c == '"', c == '\'' && inside != '"', c == '(' && inside == '(':
			n = append(n, c)
		}
	}
	return n
}
