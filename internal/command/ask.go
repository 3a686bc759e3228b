package command

import (
	"strings"

	"github.com/kballard/go-shellquote"

	"berth/internal/fault"
	"berth/internal/workspace"
)

// orAsk uses an argument or, if a person has left it out, what they then type. An empty answer
// does nothing, unless it is a value that the argument can have.
func orAsk[T any](c *Call, arg argument[T], title, initial string, use func(T) error) error {
	if value, given := arg.given(c); given {
		return use(value)
	}
	if c.Screen == nil {
		return c.action.usageError("%s needs %s", c.action.Name, arg.Param)
	}
	question := Question{Title: title, Initial: initial}
	if _, err := arg.parse(""); err == nil {
		question.Placeholder = "automatic"
	}
	c.Screen.Ask(question, func(text string) error {
		if text == "" && question.Placeholder == "" {
			return nil
		}
		if arg.Form == Words {
			text = shellquote.Join(strings.Fields(text)...)
		}
		value, err := arg.parse(text)
		if err != nil {
			return workspace.Refuse(fault.Usage, "%v", err)
		}
		return use(value)
	})
	return nil
}

// Question asks a person for a line of text.
type Question struct {
	Title, Initial string
	// Placeholder says what an empty answer means, if anything.
	Placeholder string
}
