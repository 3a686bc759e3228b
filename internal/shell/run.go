package shell

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"berth/internal/environ"
	"berth/internal/envvar"
	"berth/internal/limits"
	"berth/internal/plain"
)

// maxHistoryEntry keeps generated commands, which nobody will edit at a prompt, out of the history.
const maxHistoryEntry = 4096

// Run is one attempt to start a command in a shell.
type Run struct {
	// Token is a secret of letters and digits. It is in the run's marks and names its status file.
	Token string
	// Dir is where the command starts; one that is not absolute starts at the home folder.
	Dir        string
	Activation environ.Activation
	// Argv is a program and its arguments. Without it, Line is evaluated by the shell.
	Argv []string
	Line string
	// Vars are NAME=value entries for this run only; Exports stay.
	Vars, Exports []string
	// Path lists folders that come first in PATH for this run only.
	Path []string
	// Limits are those that the command is to have in place of the shell's. See LineLimits.
	Limits limits.Limits
	// Stdin is a file to read in place of the tty.
	Stdin string
	// Pipes, if set, take the place of the tty for its output. Without Stdin it then has no input.
	Pipes *Pipes
	// History adds the command to the shell's history.
	History bool
	// Touched says that a person has used the shell since the last run, and may have changed its tty.
	Touched bool
}

// Script returns the contents of RunFile.
func (r Run) Script(kind Kind) []byte {
	kind = kind.Language()
	w := newWriter(kind)
	w.set("__berth_token", r.Token)
	touched := ""
	if r.Touched {
		touched = "1"
	}
	w.set("__berth_touched", touched)
	w.set("__berth_line", r.Line)
	w.setDir("__berth_cwd", r.Dir)
	w.exports(r.Exports)
	w.activation(r.Activation)

	head, tail := w.dialect.function("__berth_prepare")
	w.line(head)
	if typed := r.Typed(kind); r.History && len(typed) <= maxHistoryEntry {
		w.line("__berth_remember", w.words(historyEntry(kind, typed)...))
	}
	w.check("__berth_hooks")
	w.check("berth_activate")
	if _, given := envvar.Lookup(r.Vars, "PATH"); len(r.Path) > 0 && !given {
		w.line("__berth_let run PATH", w.words(strings.Join(r.Path, ":")+":"), `"$PATH"`)
	}
	for _, entry := range r.Vars {
		name, value, _ := strings.Cut(entry, "=")
		w.let("run", name, value)
	}
	if len(r.Argv) == 0 {
		for name, v := range r.Limits {
			w.line("__berth_limit", w.words(string(name), name.Format(v.Soft)))
		}
	}
	w.line(w.returns(0))
	w.line(tail)

	frame, program := "run.sh", `( __berth_find%s && \exec %s )`
	switch kind {
	case Bash:
		frame = "run.bash"
	case Zsh:
		frame, program = "run.zsh", `( __berth_find%s && __berth_shadow && \unsetopt posix_builtins && \exec \command %s )`
	case Fish:
		frame, program = "run.fish", "__berth_find%s; and command%s"
	default:
	}
	// The frame holds both ways to run a command, with a gap for the program and for its input.
	if len(r.Argv) == 0 {
		w.set("__berth_form", "line")
		program = "true"
	} else {
		w.set("__berth_form", "program")
		argv := r.Argv
		if len(r.Limits) > 0 {
			argv = r.Limits.Around(argv)
		}
		program = fill(kind.spellOut(program), "%s", w.words(r.Argv[0], plain.Printable(r.Argv[0])), w.program(argv, r.reservedVars(kind)))
	}
	if kind == Fish {
		w.WriteString(fill(script(frame, kind), "@@", r.redirectInFish(w, program), r.redirectInFish(w, "builtin source $__berth_dir/line.fish")))
	} else {
		w.WriteString(fill(script(frame, kind), "@@", program+r.redirections(w, kind.programStderr()), r.redirections(w, "2")))
	}
	return w.unaliased()
}

// LineLimits returns those of the limits that a shell with its own can take for one line. The others
// cannot be taken back, or could end the shell itself.
func LineLimits(wanted, own limits.Limits) limits.Limits {
	taken := limits.Limits{}
	for _, name := range []limits.Name{limits.Umask, limits.OpenFiles, limits.Core, limits.Stack} {
		v, asked := wanted[name]
		if name != limits.Umask {
			v.Soft = min(v.Soft, own[name].Hard)
		}
		if asked && v.Soft != own[name].Soft {
			taken[name] = v
		}
	}
	return taken
}

// program quotes a program and its arguments so that the first is not taken for an option. vars are
// NAME=value entries that it is to get without the shell's help.
func (w *writer) program(argv, vars []string) string {
	if len(vars) == 0 && !strings.HasPrefix(argv[0], "-") {
		return w.words(argv...)
	}
	if strings.Contains(argv[0], "=") { // env would take it for one more variable
		argv = append([]string{"nice", "-n", "0", "--"}, argv...)
	}
	return w.words("/usr/bin/env", "--") + w.loaderVars() + w.words(vars...) + w.words(argv...)
}

// loaderVars returns words that expand to the exported DYLD_ variables. macOS takes those from the
// environment of its own programs, such as env, which can still set them for the next.
func (w *writer) loaderVars() string {
	if w.kind == Fish {
		return ` (for __berth_name in (set -nx | string match 'DYLD_*'); builtin printf '%s=%s\0' $__berth_name "$$__berth_name"; end | string split0)`
	}
	var b strings.Builder
	for name := range strings.FieldsSeq(loaderNames) {
		fmt.Fprintf(&b, ` ${DYLD_%[1]s+"DYLD_%[1]s=$DYLD_%[1]s"}`, name)
	}
	return b.String()
}

// loaderNames end the names of the variables in dyld(1). A POSIX sh cannot list its own.
const loaderNames = `FRAMEWORK_PATH FALLBACK_FRAMEWORK_PATH VERSIONED_FRAMEWORK_PATH LIBRARY_PATH FALLBACK_LIBRARY_PATH
	VERSIONED_LIBRARY_PATH ROOT_PATH IMAGE_SUFFIX INSERT_LIBRARIES FORCE_FLAT_NAMESPACE SHARED_REGION SHARED_CACHE_DIR
	PRINT_TO_FILE PRINT_LIBRARIES PRINT_LOADERS PRINT_SEARCHING PRINT_APIS PRINT_BINDINGS PRINT_INITIALIZERS PRINT_SEGMENTS PRINT_ENV`

// fill replaces the gaps of a template in order, and never looks into what it has put there.
func fill(template, gap string, values ...string) string {
	var b strings.Builder
	for _, value := range values {
		before, after, _ := strings.Cut(template, gap)
		b.WriteString(before)
		b.WriteString(value)
		template = after
	}
	return b.String() + template
}

// historyEntry gives the arguments of __berth_remember. fish 3 needs the entry as its file has it.
func historyEntry(kind Kind, typed string) []string {
	if kind != Fish {
		return []string{typed}
	}
	escaped := strings.NewReplacer(`\`, `\\`, "\n", `\n`).Replace(typed)
	return []string{typed, escaped, strconv.FormatInt(time.Now().Unix(), 10)}
}

// Typed returns the command as a person would type it into that shell.
func (r Run) Typed(kind Kind) string {
	if len(r.Argv) == 0 {
		return r.Line
	}
	words := make([]string, len(r.Argv))
	for i, arg := range r.Argv {
		words[i] = arg
		if arg == "" || arg[0] == '=' || strings.ContainsFunc(arg, needsQuotes) || i == 0 && strings.Contains(arg, "=") {
			words[i] = dialectOf(kind).quote(arg)
		}
	}
	return strings.Join(words, " ")
}

func needsQuotes(r rune) bool {
	alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !alphanumeric && !strings.ContainsRune("_-+=./:,@", r)
}

// SyncScript returns the contents of SyncFile, which exports NAME=value entries.
func SyncScript(kind Kind, exports []string) []byte {
	w := newWriter(kind.Language())
	w.exports(exports)
	return w.unaliased()
}
