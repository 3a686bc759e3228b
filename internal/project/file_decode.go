package project

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"berth/internal/environ"
)

// document is the file as the decoder gives it. What may be of several types is an any.
type document struct {
	Name     string                  `toml:"name"`
	Env      environ.Definition      `toml:"env"`
	Service  map[string]serviceTable `toml:"service"`
	Tab      []tabTable              `toml:"tab"`
	Worktree Worktree                `toml:"worktree"`
}

type serviceTable struct {
	Run     string         `toml:"run"`
	Cwd     string         `toml:"cwd"`
	Env     string         `toml:"env"`
	Vars    map[string]any `toml:"vars"`
	Port    any            `toml:"port"`
	After   []string       `toml:"after"`
	Once    bool           `toml:"once"`
	Ready   probeTable     `toml:"ready"`
	Restart string         `toml:"restart"`
}

type probeTable struct {
	Port    any    `toml:"port"`
	Log     string `toml:"log"`
	HTTP    string `toml:"http"`
	Run     string `toml:"run"`
	Timeout any    `toml:"timeout"`
}

type tabTable struct {
	Name   string `toml:"name"`
	Layout string `toml:"layout"`
	Panes  []any  `toml:"panes"`
}

// A mistake is something wrong at a line of the file.
type mistake struct {
	line  int
	cause string
}

// decode returns the document, and whether it is whole: unknown fields are only left out.
func decode(text string, at places) (doc document, mistakes []mistake, whole bool) {
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&doc)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, one := range unknown.Errors[:min(len(unknown.Errors), maxMistakes)] {
			line, _ := one.Position()
			mistakes = append(mistakes, mistake{line, unknownField(at.keyAt(one.Position()))})
		}
		return doc, mistakes, true
	}
	if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := wrong.Position()
		cause := strings.TrimPrefix(wrong.Error(), "toml: ")
		if key := at.keyAt(wrong.Position()); strings.HasPrefix(cause, "cannot ") && len(key) > 0 {
			if kind, known := typeOf(key); known == len(key) {
				cause = fmt.Sprintf("%s takes %s", strings.Join(key, "."), describe(kind))
			}
		}
		if strings.Contains(cause, "U+00C2") && strings.Contains(text, "\u00a0") { // the decoder names its first byte
			cause = "there is a no-break space, as a web page has them; type a plain one"
		}
		return doc, []mistake{{line, cause}}, false
	}
	if err != nil {
		return doc, []mistake{{1, strings.TrimPrefix(err.Error(), "toml: ")}}, false
	}
	return doc, nil, true
}

// typeOf follows a key through the document's types, and says how many of its parts it knows.
func typeOf(key []string) (kind reflect.Type, known int) {
	kind = reflect.TypeFor[document]()
	for ; known < len(key); known++ {
		switch kind.Kind() {
		case reflect.Map, reflect.Slice:
			kind = kind.Elem()
		case reflect.Struct:
			i := slices.Index(fieldsOf(kind), strings.ToLower(key[known]))
			if i < 0 {
				return kind, known
			}
			kind = kind.Field(i).Type
		default:
			return kind, known
		}
	}
	return kind, known
}

func fieldsOf(table reflect.Type) (names []string) {
	for field := range table.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		names = append(names, name)
	}
	return names
}

func unknownField(key []string) string {
	table, known := typeOf(key)
	if known == len(key) || table.Kind() != reflect.Struct {
		return "unknown field " + strings.Join(key, ".")
	}
	return fmt.Sprintf("unknown field %s; the fields here are %s", strings.Join(key[:known+1], "."), strings.Join(fieldsOf(table), ", "))
}

func describe(kind reflect.Type) string {
	switch {
	case kind.Kind() == reflect.String:
		return "a string in quotes"
	case kind.Kind() == reflect.Bool:
		return "true or false"
	case kind == reflect.TypeFor[[]tabTable]():
		return "tables in double brackets, as in [[tab]]"
	case kind.Kind() == reflect.Slice:
		return `a list, as in ["a", "b"]`
	}
	return "a table"
}

// A place is where a key stands. The key of a [[tab]] holds its number, from 1.
type place struct {
	key          []string
	line, column int
}

// places are those of all keys up to the first error of syntax, in order. The decoder keeps none.
type places []place

func placesIn(text string) (all places) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	at, line, lineStart := 0, 1, 0
	var add func(table []string, node *unstable.Node) []string
	add = func(table []string, node *unstable.Node) []string {
		key := slices.Clone(table)
		for parts := node.Key(); parts.Next(); {
			offset := int(parts.Node().Raw.Offset)
			if passed := parser.Data()[at:max(offset, at)]; bytes.Contains(passed, []byte("\n")) {
				line, lineStart = line+bytes.Count(passed, []byte("\n")), at+bytes.LastIndexByte(passed, '\n')+1
			}
			if at = max(offset, at); len(key) == len(table) {
				all = append(all, place{line: line, column: at - lineStart + 1})
			}
			key = append(key, string(parts.Node().Data))
		}
		all[len(all)-1].key = key
		if node.Kind == unstable.KeyValue && node.Value().Kind == unstable.InlineTable {
			for pairs := node.Value().Children(); pairs.Next(); {
				add(key, pairs.Node())
			}
		}
		return key
	}
	var table []string
	for tabs := 0; parser.NextExpression(); {
		switch node := parser.Expression(); node.Kind {
		case unstable.KeyValue:
			add(table, node)
		case unstable.ArrayTable:
			tabs++
			table = append(add(nil, node), strconv.Itoa(tabs))
		default:
			table = add(nil, node)
		}
	}
	return all
}

// keyAt returns the last key that starts at or before a position.
func (all places) keyAt(line, column int) (key []string) {
	for _, p := range all {
		if p.line < line || p.line == line && p.column <= column {
			key = p.key
		}
	}
	return key
}

// lineOf returns the first line with a key, or else with as much of its start as there is.
func (all places) lineOf(key ...string) int {
	for ; len(key) > 0; key = key[:len(key)-1] {
		for _, p := range all {
			if len(p.key) >= len(key) && slices.Equal(p.key[:len(key)], key) {
				return p.line
			}
		}
	}
	return 1
}
