package barformat

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Attribute is a set of ways to write text.
type Attribute uint8

// The attributes, in the order of attributeNames.
const (
	Bold Attribute = 1 << iota
	Dim
	Italic
	Underline
	Blink
	Reverse
	Strikethrough
)

func attributeNames() []string {
	return []string{"bold", "dim", "italics", "underscore", "blink", "reverse", "strikethrough"}
}

// Look is how text is drawn.
type Look struct {
	Fg, Bg Paint
	// On are added to the attributes that the text has anyway, and Off are taken from them.
	On, Off Attribute
}

// Style is what the #[...] so far have said. The zero value is how a format starts.
type Style struct {
	Look
	// Click names the action that a click does, if any.
	Click string
	// Part is 0 for text that is always shown. Other parts give way to the tabs, the highest first.
	Part int
	// Shorten lets the part lose its start before it gives way.
	Shorten bool
}

// Apply takes the words inside a #[...]. It names the first that it does not know, and follows the others.
func (s *Style) Apply(words string) (err error) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(words), func(r rune) bool { return r == ',' || r == ' ' }) {
		err = cmp.Or(err, s.apply(word))
	}
	return err
}

func (s *Style) apply(word string) (err error) {
	switch key, value, _ := strings.Cut(word, "="); key {
	case "default":
		s.Look = Look{}
	case "none":
		s.On, s.Off = 0, ^Attribute(0)
	case "fg":
		s.Fg, err = parsePaint(value)
	case "bg":
		s.Bg, err = parsePaint(value)
	case "click":
		s.Click = value
	case "noclick":
		s.Click = ""
	case "part":
		if s.Shorten = false; len(value) != 1 || value < "0" || value > "9" {
			return fmt.Errorf("part takes a number from 0 to 9, not %q", value)
		}
		s.Part, _ = strconv.Atoi(value)
	case "shorten":
		s.Shorten = true
	default:
		return s.applyAttribute(word)
	}
	return err
}

func (s *Style) applyAttribute(word string) error {
	name, off := strings.CutPrefix(word, "no")
	name = cmp.Or(map[string]string{"bright": "bold", "italic": "italics", "underline": "underscore"}[name], name)
	switch i := slices.Index(attributeNames(), name); {
	case i < 0:
		return unknown("style", word, append(attributeNames(), "fg=", "bg=", "default", "none", "click=", "noclick", "part=", "shorten"))
	case off:
		s.On, s.Off = s.On&^(1<<i), s.Off|1<<i
	default:
		s.On, s.Off = s.On|1<<i, s.Off&^(1<<i)
	}
	return nil
}
