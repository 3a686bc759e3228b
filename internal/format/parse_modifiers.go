package format

import (
	"slices"
	"strings"
)

// A modifier is one of the words before the colon in #{=10;b:name}.
type modifier struct {
	name string
	args []Format
}

const (
	bareModifiers     = "labdnwET!<>"
	modifiersWithArgs = "mCLNPSWRst=peq"
	punctuation       = "!\"#$%&'()*+,./<=>?@[\\]^_`{|}~"
)

// modifiers reads the modifiers at the start of text, if there are any, and returns what follows.
func (p *parser) modifiers(text string) (list []modifier, body string) {
	endsAt := func(i int) bool { return i < len(text) && (text[i] == ';' || text[i] == ':') }
	var args [][]string
	for text = strings.TrimPrefix(text, ";"); text != "" && text[0] != ':'; text = strings.TrimPrefix(text, ";") {
		var name string
		var words []string
		switch {
		case endsAt(2) && slices.Contains([]string{"||", "&&", "!!", "!=", "==", "<=", ">="}, text[:2]):
			name, text = text[:2], text[2:]
		case endsAt(1) && strings.ContainsAny(text[:1], bareModifiers+modifiersWithArgs):
			name, text = text[:1], text[1:]
		case len(text) > 1 && strings.Contains(modifiersWithArgs, text[:1]):
			name = text[:1]
			words, text = modifierArgs(text[1:])
		default:
			return nil, ""
		}
		list, args = append(list, modifier{name: name}), append(args, words)
	}
	if text == "" {
		return nil, ""
	}
	for i, words := range args {
		for _, word := range words {
			list[i].args = append(list[i].args, p.argument(word))
		}
	}
	return list, text[1:]
}

// modifierArgs reads one argument, as in =10, or several between a mark, as in s/a/b/.
func modifierArgs(text string) (words []string, rest string) {
	mark := text[:1]
	if !strings.Contains(punctuation, mark) {
		if end := find(text, ";:"); end >= 0 {
			return []string{text[:end]}, text[end:]
		}
		return nil, ""
	}
	for strings.HasPrefix(text, mark) {
		text = text[1:]
		end := find(text, mark+";:")
		if end < 0 {
			return nil, ""
		}
		if end > 0 || text[:1] == mark {
			words = append(words, text[:end])
		}
		text = text[end:]
	}
	return words, text
}

// argument reads a modifier's argument, where #: stands for a colon.
func (p *parser) argument(word string) Format { return p.format(strings.ReplaceAll(word, "#:", ":")) }

// modified reads the body as the modifiers want it: one of them may compute the value from operands.
func (p *parser) modified(modifiers []modifier, body string) part {
	m := modified{}
	for _, mod := range modifiers {
		count, computes := operandCount(mod.name)
		switch {
		case mod.name == "l":
			m.value = verbatim(unescape(body))
		case !computes:
			m.filters = append(m.filters, mod)
		case m.value == nil:
			op := operation{modifier: mod}
			for _, word := range split(body, count) {
				op.operands = append(op.operands, p.format(word))
			}
			m.value = op
		}
	}
	if m.value == nil {
		m.value = p.value(body)
	}
	slices.SortStableFunc(m.filters, func(a, b modifier) int {
		return strings.Index(filterOrder, a.name) - strings.Index(filterOrder, b.name)
	})
	return m
}

// unescape takes the # from #, and #} and ##, except inside a #{...}.
func unescape(text string) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '#' && i+1 < len(text) {
			if end := find(text[min(i+2, len(text)):], "}"); text[i+1] == '{' && end >= 0 {
				plain.WriteString(text[i : i+2+end])
				i += 2 + end
			} else if strings.IndexByte(",#}:", text[i+1]) >= 0 {
				i++
			}
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}

// A verbatim is the text of #{l:...}.
type verbatim string

func (v verbatim) expand(e expansion) Result { return e.plain(string(v)) }
