package environ

import (
	"errors"
	"fmt"
	"strings"

	"berth/internal/textfile"
)

// assignment is one NAME=value of a variable file.
//
// The files are parsed here because godotenv's errors name no line and quote the file's secrets,
// and because it expands from the server's variables, not the caller's.
type assignment struct {
	name  string
	parts []part
}

// part is a piece of a value. References in it are expanded unless it is literal.
type part struct {
	text    string
	literal bool
}

func (a assignment) value(lookup func(string) (string, bool)) string {
	var value strings.Builder
	for _, p := range a.parts {
		if p.literal {
			value.WriteString(p.text)
		} else {
			value.WriteString(expand(p.text, lookup))
		}
	}
	return value.String()
}

// ReadVariables returns what a variable file sets, for a caller with those variables.
func ReadVariables(path string, vars []string) (map[string]string, error) {
	assignments, err := readVariableFile(path)
	set := map[string]string{}
	lookup := func(name string) (string, bool) {
		if value, ok := set[name]; ok {
			return value, true
		}
		return variables(vars).lookup(name)
	}
	for _, assigned := range assignments {
		if !shellOwned(assigned.name) {
			set[assigned.name] = assigned.value(lookup)
		}
	}
	return set, err
}

// readVariableFile reads a .env file. Its errors name the file and line, and never quote a value.
func readVariableFile(path string) ([]assignment, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, cause(err))
	}
	fail := func(offset int, err error) error {
		return fmt.Errorf("%s:%d: %w", path, lineAt(text, offset), err)
	}
	if i := strings.IndexByte(text, 0); i >= 0 {
		return nil, fail(i, errors.New("a NUL byte: save the file as UTF-8"))
	}
	var assignments []assignment
	for rest := text; ; {
		// Files joined with cat have byte order marks in the middle.
		if rest = strings.TrimLeft(rest, blanks+"\n\f\x1a\ufeff"); rest == "" {
			return assignments, nil
		}
		a, next, err := parseAssignment(rest)
		if err != nil {
			return nil, fail(len(text)-len(rest), err)
		}
		if a.name != "" {
			assignments = append(assignments, a)
		}
		rest = next
	}
}

// blanks include the no-break space that comes with text pasted from a web page.
const blanks = " \t\u00a0"

// parseAssignment reads one entry from the start of s. For a comment the name is empty.
func parseAssignment(s string) (a assignment, rest string, err error) {
	if s[0] == '#' {
		_, rest, _ = strings.Cut(s, "\n")
		return a, rest, nil
	}
	exported := false
	if after, ok := strings.CutPrefix(s, "export"); ok {
		if trimmed := strings.TrimLeft(after, blanks); trimmed != after && nameLength(trimmed) > 0 {
			s, exported = trimmed, true
		}
	}
	a.name = s[:nameLength(s)]
	s = strings.TrimLeft(s[len(a.name):], blanks)
	if rest, ok := endOfLine(s); ok && exported {
		return assignment{}, rest, nil
	}
	s, ok := strings.CutPrefix(s, "=")
	if a.name == "" || !ok {
		return a, "", errors.New("expected NAME=value, with only letters, digits and _ in the name")
	}
	quoted := strings.TrimLeft(s, blanks)
	if quoted == "" || quoted[0] != '"' && quoted[0] != '\'' {
		line, rest, _ := strings.Cut(s, "\n")
		line, _, _ = strings.Cut(line, " #")
		line, _, _ = strings.Cut(line, "\t#")
		for i, text := range strings.Split(strings.Trim(line, blanks), `\$`) {
			if i > 0 {
				a.parts = append(a.parts, part{"$", true})
			}
			a.parts = append(a.parts, part{text: text})
		}
		return a, rest, nil
	}
	if a.parts, s, ok = parseQuoted(quoted); !ok {
		return a, "", fmt.Errorf("the quote after %s= is never closed", a.name)
	}
	if rest, ok = endOfLine(strings.TrimPrefix(s, ";")); !ok {
		return a, "", fmt.Errorf("text follows the closing quote of %s", a.name)
	}
	return a, rest, nil
}

// endOfLine skips to the next line, and reports whether only blanks and a comment came before it.
func endOfLine(s string) (rest string, ok bool) {
	line, rest, _ := strings.Cut(s, "\n")
	line = strings.TrimLeft(line, blanks)
	return rest, line == "" || line[0] == '#'
}

// parseQuoted reads quoted strings that touch each other, as a shell joins them.
func parseQuoted(s string) (parts []part, rest string, ok bool) {
	for {
		switch {
		case strings.HasPrefix(s, `\'`):
			parts, s = append(parts, part{"'", true}), s[2:]
		case strings.HasPrefix(s, "'"):
			var text string
			if text, s, ok = strings.Cut(s[1:], "'"); !ok {
				return nil, "", false
			}
			parts = append(parts, part{text, true})
		case strings.HasPrefix(s, `"`):
			for s = s[1:]; ; {
				i := strings.IndexAny(s, `"\`)
				if i < 0 || s[i:] == `\` {
					return nil, "", false
				}
				parts = append(parts, part{text: s[:i]})
				if s[i] == '"' {
					s = s[i+1:]
					break
				}
				parts, s = append(parts, part{unescape(s[i : i+2]), true}), s[i+2:]
			}
		default:
			return parts, s, true
		}
	}
}

// unescape gives the meaning of a backslash and the byte after it between double quotes.
func unescape(pair string) string {
	switch pair[1] {
	case 'n':
		return "\n"
	case 'r':
		return "\r"
	case 't':
		return "\t"
	case '\n':
		return ""
	case '"', '\\', '$', '`':
		return pair[1:]
	}
	return pair
}

// expand replaces ${NAME}, ${NAME:-default}, ${NAME-default} and $NAME. A $NAME that is not set
// stays as it is, since it is more often part of a password than a reference. Nothing is executed.
func expand(s string, lookup func(string) (string, bool)) string {
	var out strings.Builder
	for {
		text, rest, found := strings.Cut(s, "$")
		out.WriteString(text)
		if !found {
			return out.String()
		}
		value, length := reference(rest, lookup)
		if length == 0 {
			value = "$"
		}
		out.WriteString(value)
		s = rest[length:]
	}
}

// reference reads what follows a dollar sign. length is 0 if it is no reference.
func reference(s string, lookup func(string) (string, bool)) (value string, length int) {
	if n := nameLength(s); n > 0 {
		if value, ok := lookup(s[:n]); ok {
			return value, n
		}
		return "", 0
	}
	if !strings.HasPrefix(s, "{") {
		return "", 0
	}
	n := nameLength(s[1:])
	end := closingBrace(s)
	if n == 0 || end < 0 {
		return "", 0
	}
	value, set := lookup(s[1 : 1+n])
	operator := s[1+n : end]
	if fallback, ok := strings.CutPrefix(operator, ":-"); ok {
		operator, set = "-"+fallback, value != ""
	}
	switch {
	case operator != "" && operator[0] != '-':
		return "", 0
	case operator != "" && !set:
		value = expand(operator[1:], lookup)
	}
	return value, end + 1
}

func closingBrace(s string) int {
	depth := 0
	for i := range len(s) {
		switch s[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}
