package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// An entry is one value of the file under its whole dotted name, so that headers, dotted keys and
// inline tables all read alike. A table has an entry of its own, before those of its contents.
type entry struct {
	path  []string
	line  int
	value value
}

func (e entry) name() string { return e.path[len(e.path)-1] }

func (e entry) holds(other entry) bool {
	return e.value.isTable() && len(other.path) > len(e.path) && slices.Equal(other.path[:len(e.path)], e.path)
}

func (e entry) undecodable() bool {
	damaged := func(text string) bool { return strings.Contains(text, undecodable) }
	return slices.ContainsFunc(e.path, damaged) || damaged(e.value.text) ||
		slices.ContainsFunc(e.value.items, func(item value) bool { return damaged(item.text) })
}

// A value is a TOML value. A scalar has text, an array has items, and a table has neither.
type value struct {
	kind  unstable.Kind
	text  string
	items []value
}

func (v value) isTable() bool { return v.kind == unstable.Table }

func (v value) isScalar() bool { return v.kind != unstable.Table && v.kind != unstable.Array }

// strings reads a list of scalars, or one scalar as a list of one.
func (v value) strings() (list []string, ok bool) {
	if v.isScalar() {
		return []string{v.text}, true
	}
	for _, item := range v.items {
		if !item.isScalar() {
			return nil, false
		}
		list = append(list, item.text)
	}
	return list, !v.isTable()
}

// A scanner reads TOML into entries. It uses the library's parser, not its decoder, which keeps
// no line numbers for values that are well formed but wrong.
type scanner struct {
	parser  unstable.Parser
	entries []entry
	// line is the number of the line that holds the byte at offset.
	offset, line int
}

// scan returns the entries up to the first syntax error, and that error if there is one.
func scan(text string) ([]entry, *mistake) {
	return scanMending(strings.ToValidUTF8(text, undecodable), maxMends)
}

// maxMends bounds the work on a file that is no config at all: each mended line costs a new scan.
const maxMends = 300

func scanMending(text string, mends int) ([]entry, *mistake) {
	s := scanner{line: 1}
	s.parser.Reset([]byte(text))
	var table []string
	for s.parser.NextExpression() {
		node := s.parser.Expression()
		if node.Kind == unstable.KeyValue {
			s.addPair(table, node)
			continue
		}
		var line int
		table, line = s.name(nil, node)
		if node.Kind == unstable.ArrayTable {
			return s.entries, &mistake{line, errors.New("a table's name takes single brackets, as in [keys]")}
		}
		s.entries = append(s.entries, entry{table, line, value{kind: unstable.Table}})
	}
	if err := s.parser.Error(); err != nil {
		line := s.errorLine(text, err)
		lines := strings.Split(text, "\n")
		if mended := lowerBoolean(plainSpaces(lines[line-1])); mended != lines[line-1] && mends > 0 {
			lines[line-1] = mended
			return scanMending(strings.Join(lines, "\n"), mends-1)
		}
		if advice := advise(strings.TrimSpace(lines[line-1])); advice != "" {
			return s.entries, &mistake{line, errors.New(advice)}
		}
		return s.entries, &mistake{line, fmt.Errorf("this is not TOML: %w", err)}
	}
	return s.entries, nil
}

// plainSpaces mends the no-break spaces outside quotes that a line copied from a web page has.
func plainSpaces(line string) string {
	var quote rune
	escaped := false
	return strings.Map(func(r rune) rune {
		switch {
		case quote == 0 && r == '\u00a0':
			return ' '
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case r == quote && !escaped:
			quote = 0
		}
		escaped = quote == '"' && r == '\\' && !escaped
		return r
	}, line)
}

// lowerBoolean mends "name = True", which TOML knows in lower case only.
func lowerBoolean(line string) string {
	name, rest, _ := strings.Cut(line, "=")
	word, _, _ := strings.Cut(rest, "#")
	if word = strings.ToLower(word); strings.TrimSpace(word) != "true" && strings.TrimSpace(word) != "false" {
		return line
	}
	return name + "=" + word
}

func (s *scanner) addPair(table []string, pair *unstable.Node) {
	path, line := s.name(table, pair)
	node := pair.Value()
	s.entries = append(s.entries, entry{path, line, readValue(node)})
	if node.Kind == unstable.InlineTable {
		for children := node.Children(); children.Next(); {
			s.addPair(path, children.Node())
		}
	}
}

func (s *scanner) name(table []string, node *unstable.Node) (path []string, line int) {
	path = slices.Clone(table)
	for parts := node.Key(); parts.Next(); {
		path = append(path, string(parts.Node().Data))
		line = s.lineAt(int(parts.Node().Raw.Offset))
	}
	return path, line
}

func (s *scanner) lineAt(offset int) int {
	if offset < s.offset {
		s.offset, s.line = 0, 1
	}
	s.line += bytes.Count(s.parser.Data()[s.offset:offset], []byte{'\n'})
	s.offset = offset
	return s.line
}

func readValue(node *unstable.Node) value {
	switch node.Kind {
	case unstable.InlineTable:
		return value{kind: unstable.Table}
	case unstable.Array:
		list := value{kind: unstable.Array}
		for children := node.Children(); children.Next(); {
			list.items = append(list.items, readValue(children.Node()))
		}
		return list
	default:
		return value{kind: node.Kind, text: string(node.Data)}
	}
}

func (s *scanner) errorLine(text string, err error) int {
	offset := len(strings.TrimRight(text, "\n"))
	if parserErr, ok := errors.AsType[*unstable.ParserError](err); ok && len(parserErr.Highlight) > 0 {
		offset = min(offset, int(s.parser.Range(parserErr.Highlight).Offset))
	}
	return s.lineAt(offset)
}

// advise says what to write instead of a line with one of the usual syntax errors, or nothing.
func advise(line string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	name, text, isPair := strings.Cut(line, "=")
	name, text = strings.TrimSpace(name), strings.TrimSpace(text)
	switch {
	case line == "" || line[0] == '[' || line[0] == '#':
		return ""
	case isTmuxLine(line):
		return "this is tmux's syntax; here a setting reads name = value, as 'berth config' shows"
	case strings.ContainsAny(line, "“”‘’"):
		return `curly quotes are not TOML; write straight ones: "`
	case strings.ContainsAny(line, "\u200b\uFEFF"):
		return "this line holds an invisible character; type it again"
	case !isPair && !strings.ContainsAny(line[:1], `"'`):
		return "a setting reads name = value, and a comment starts with #"
	case !isPair || name == "" || text == "":
		return ""
	case !strings.ContainsAny(name, `"'`) && strings.Trim(name, bare) != "":
		return fmt.Sprintf("this name needs quotes: %q", name)
	case !strings.ContainsAny(text[:1], `"'[{`):
		text, _, _ = strings.Cut(text, " #")
		return fmt.Sprintf("this value needs quotes: %q", strings.TrimSpace(text))
	}
	return ""
}
