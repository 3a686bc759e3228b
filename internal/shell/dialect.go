package shell

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"berth/internal/environ"
)

// A dialect is the syntax of a family of shells. Users' text enters a script through quote alone.
type dialect interface {
	quote(text string) string
	set(name, quoted string) string
	export(name, quoted string) string
	function(name string) (head, tail string)
	hello() string
	sourceIfThere(quoted string) string
	// once runs a quoted line unless it has been run since the last deactivate.
	once(quoted string) string
}

func dialectOf(kind Kind) dialect {
	if kind == Fish {
		return fish{}
	}
	return bourne{kind}
}

type bourne struct{ kind Kind }

// quote never writes two quotes in a row inside a word, which zsh's RC_QUOTES would read as one.
func (bourne) quote(text string) string {
	if text == "" {
		return "''"
	}
	parts := strings.Split(text, "'")
	for i, part := range parts {
		if part != "" {
			parts[i] = "'" + part + "'"
		}
	}
	return strings.Join(parts, `\'`)
}

func (bourne) set(name, quoted string) string { return name + "=" + quoted }
func (bourne) hello() string                  { return `__berth_mark "hello;$__berth_kind;$$"` }

func (b bourne) export(name, quoted string) string {
	return b.kind.spellOut(`\export `) + name + "=" + quoted
}

func (bourne) sourceIfThere(quoted string) string {
	return `if \[ -r ` + quoted + ` ]; then \. ` + quoted + "; fi"
}

func (bourne) function(name string) (head, tail string) { return name + "() {", "}" }

func (b bourne) once(quoted string) string {
	const code = `if \[ "${__berth_was_set_up-}" != @@ ]; then
__berth_problem=setup; \eval @@ || \return 1
__berth_was_set_up=@@
fi`
	return fill(b.kind.spellOut(code), "@@", quoted, quoted, quoted)
}

type fish struct{}

// quote writes as escapes the bytes that fish would take for its own private characters.
func (fish) quote(text string) string {
	var b strings.Builder
	b.WriteByte('\'')
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1, 0xF600 <= r && r <= 0xF6FF, 0xFDD0 <= r && r <= 0xFDEF:
			b.WriteByte('\'')
			for i := range size {
				fmt.Fprintf(&b, `\X%02x`, text[i])
			}
			b.WriteByte('\'')
		case r == '\'' || r == '\\':
			b.WriteByte('\\')
			fallthrough
		default:
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	b.WriteByte('\'')
	return b.String()
}

func (fish) set(name, quoted string) string    { return "set -g " + name + " " + quoted }
func (fish) export(name, quoted string) string { return "set -gx " + name + " " + quoted }
func (fish) hello() string                     { return `__berth_mark "hello;fish;$fish_pid"` }

func (fish) sourceIfThere(quoted string) string {
	return "if test -r " + quoted + "; builtin source " + quoted + "; end"
}

func (fish) function(name string) (head, tail string) { return "function " + name, "end" }

func (fish) once(quoted string) string {
	return `if test "$__berth_was_set_up" != ` + quoted + "\n" +
		"set -g __berth_problem setup; eval " + quoted + "; or return 1\nset -g __berth_was_set_up " + quoted + "\nend"
}

// A writer builds a script.
type writer struct {
	bytes.Buffer
	kind    Kind
	dialect dialect
}

func newWriter(kind Kind) *writer { return &writer{kind: kind, dialect: dialectOf(kind)} }

func (w *writer) line(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
	w.WriteByte('\n')
}

// code writes a line that holds none of the user's text.
func (w *writer) code(line string) { w.line(w.kind.spellOut(line)) }

// check writes a command whose failure is that of the function around it.
func (w *writer) check(command string) { w.line(command, " || ", w.returns(1)) }

func (w *writer) returns(status int) string {
	if w.kind == Fish {
		return "return " + strconv.Itoa(status)
	}
	return w.kind.spellOut(`\return `) + strconv.Itoa(status)
}

// unaliased returns the script so that the shell reads all of it with aliases off, and executes it
// with them as they were. An alias can stand for a reserved word, and in zsh for any word.
func (w *writer) unaliased() []byte {
	var off, back string
	switch w.kind {
	case Fish:
		return w.Bytes()
	case Zsh:
		off, back = `__berth_expansion=${options[aliases]} options[aliases]=off`, `options[aliases]=$__berth_expansion`
	case Bash:
		off, back = bashAliasesOff, bashAliasesBack
	default: // it may be bash; in any other, an alias replaces only a command's name
		off = `\[ -z "${BASH_VERSION-}" ] || \eval '` + bashAliasesOff + `'`
		back = `\[ -z "${BASH_VERSION-}" ] || ` + bashAliasesBack
	}
	return slices.Concat([]byte(w.kind.spellOut(off+"\n{\n"+back+"\n")), w.Bytes(), []byte("}\n"))
}

const (
	bashAliasesOff  = `__berth_expansion=-s; \shopt -q expand_aliases || __berth_expansion=-u; \shopt -u expand_aliases`
	bashAliasesBack = `\shopt "$__berth_expansion" expand_aliases`
)

// words quotes each of its arguments, with a space before it.
func (w *writer) words(args ...string) string {
	var b strings.Builder
	for _, arg := range args {
		b.WriteByte(' ')
		b.WriteString(w.dialect.quote(arg))
	}
	return b.String()
}

func (w *writer) set(name, value string) { w.line(w.dialect.set(name, w.dialect.quote(value))) }

// setDir sets a variable to a directory. One that is not absolute starts at the home folder.
func (w *writer) setDir(name, dir string) { w.line(w.dialect.set(name, w.path(environ.FarDir(dir)))) }

// path quotes a path in which a leading tilde is the home folder that the shell began with: a run
// or an environment may have changed HOME since.
func (w *writer) path(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return `"$__berth_home"` + w.dialect.quote(path[1:])
	}
	return w.dialect.quote(path)
}

func (w *writer) exports(vars []string) {
	for _, entry := range vars {
		if name, value, _ := strings.Cut(entry, "="); environ.ValidName(name) {
			w.line(w.dialect.export(name, w.dialect.quote(value)))
		}
	}
}

// let sets, or without a value unsets, a variable until its scope is undone. The scripts evaluate
// the name, so one that is not a name must never reach them.
func (w *writer) let(scope, name string, value ...string) {
	refuses := w.kind.refuses
	if scope == "env" {
		refuses = w.kind.refusesToKeep
	}
	if environ.ValidName(name) && !refuses(name, strings.Join(value, "")) {
		w.line("__berth_let ", scope, " ", name, w.words(value...))
	}
}

// activation defines berth_activate, which a person may call as well.
func (w *writer) activation(a environ.Activation) {
	head, tail := w.dialect.function("berth_activate")
	w.line(head)
	for _, path := range a.Require {
		w.check("__berth_need " + w.path(path))
	}
	if len(a.Set)+len(a.Unset)+len(a.Path) == 0 && a.Setup == "" {
		w.line("__berth_undo env")
	} else {
		w.line("__berth_make_way")
		w.line("__berth_offer_deactivate")
	}
	if slices.ContainsFunc(a.Set, func(v environ.Var) bool { return v.Name == "CONDA_PREFIX" }) {
		w.line("__berth_leave_conda")
	}
	for _, name := range a.Unset {
		w.let("env", name)
	}
	for _, v := range a.Set {
		if v.Name == "VIRTUAL_ENV" {
			w.line("__berth_let env VIRTUAL_ENV ", w.path(v.Value))
		} else {
			w.let("env", v.Name, v.Value)
		}
	}
	for i, dir := range slices.Backward(a.Path) {
		w.line("__berth_path ", strconv.Itoa(i), " ", w.path(dir))
	}
	if a.Setup != "" {
		w.line(w.dialect.once(w.dialect.quote(a.Setup)))
	}
	w.line(w.returns(0))
	w.line(tail)
}
