package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/suggest"
	"berth/internal/textfile"
)

// undecodable stands for bytes that are not text. They are harmless in a comment and a mistake
// in a setting.
const undecodable = "\uFFFD"

var errNotUTF8 = errors.New("this line is not UTF-8; save the file as UTF-8")

// Load reads the file; a missing one means the defaults. The error names the first mistake, and
// comes with the config that the lines which are right give.
func Load(path string) (Config, error) {
	text, err := readText(path)
	if err != nil {
		return defaultConfig(), err
	}
	return parseFirst(path, text)
}

// LoadShellAndEnvs quickly gives those two fields as Load does for a file without mistakes. It tells of none.
func LoadShellAndEnvs(path string) (shell string, envs map[string]environ.Definition) {
	text, _ := readText(path)
	entries, _ := scan(text)
	var r reader
	r.applyAll(slices.DeleteFunc(entries, func(e entry) bool {
		name := suggest.Fold(e.path[0])
		return name != "shell" && name != "env"
	}))
	r.checkEnvs()
	return r.config.Shell, r.config.Envs
}

// Check returns every mistake in the file, in order, each as "path:line: cause".
func Check(path string) []error {
	text, err := readText(path)
	if err != nil {
		return []error{err}
	}
	_, mistakes := parse(text)
	var errs []error
	for _, m := range mistakes {
		errs = append(errs, m.in(path))
	}
	return errs
}

// Mistake returns the cause of the first mistake in the text of a config, or nil.
func Mistake(text string) error {
	if _, mistakes := parse(text); len(mistakes) > 0 {
		return errors.New(plain.Printable(mistakes[0].err.Error()))
	}
	return nil
}

// A mistake is something wrong at a line of the file.
type mistake struct {
	line int
	err  error
}

// in gives the mistake as users see it.
func (m mistake) in(path string) error {
	return fault.New(fault.BadConfig, "%s:%d: %s", plain.Printable(path), m.line, plain.Printable(m.err.Error()))
}

func readText(path string) (string, error) {
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return "", fault.New(fault.BadConfig, "cannot read the config %s: %v", plain.Printable(path), err)
	}
	return text, nil
}

func parseFirst(path, text string) (Config, error) {
	config, mistakes := parse(text)
	if len(mistakes) == 0 {
		return config, nil
	}
	more := ""
	if len(mistakes) > 1 {
		more = fmt.Sprintf(" (and %d more)", len(mistakes)-1)
	}
	return config, fault.New(fault.BadConfig, "%v%s", mistakes[0].in(path), more).
		WithHint("Correct the file, then run 'berth config check'.")
}

// A reader applies a file's entries to the defaults.
type reader struct {
	config   Config
	mistakes []mistake
	// lines holds the line of each thing that has been set, by its canonical name.
	lines map[string]int
	// faultyEnvs are the environments that have a mistake.
	faultyEnvs []string
}

// parse returns the mistakes in the order of their lines.
func parse(text string) (Config, []mistake) {
	r := reader{config: defaultConfig()}
	entries, broken := scan(text)
	r.applyAll(entries)
	if broken != nil {
		r.mistakes = append(r.mistakes, *broken)
		r.config.Envs = nil // any of them may go on below
	}
	r.checkPrefix()
	r.checkEnvs()
	slices.SortStableFunc(r.mistakes, func(a, b mistake) int { return cmp.Compare(a.line, b.line) })
	return r.config, r.mistakes
}

func (r *reader) applyAll(entries []entry) {
	r.lines = map[string]int{}
	for len(entries) > 0 {
		// What a table holds follows it, and goes with it: one misspelt header is one mistake.
		e, end := entries[0], 1
		for end < len(entries) && e.holds(entries[end]) {
			end++
		}
		used, err := r.apply(e, entries[1:end])
		if err != nil {
			r.mistakes = append(r.mistakes, mistake{e.line, err})
			if len(e.path) > 1 && suggest.Fold(e.path[0]) == "env" {
				r.faultyEnvs = append(r.faultyEnvs, e.path[1])
			}
		}
		if used || err != nil {
			entries = entries[end:]
		} else {
			entries = entries[1:]
		}
	}
}

// apply sets one entry, and reports whether that used up the entries that it holds.
func (r *reader) apply(e entry, contents []entry) (used bool, err error) {
	if e.undecodable() {
		return false, errNotUTF8
	}
	all := options()
	names := append(optionNames(all), "keys", "env", "colors", "hooks")
	i, err := choose("option", e.path[0], names)
	table := names[i]
	switch {
	case err != nil:
		return false, notAnOption(e.path[0], err)
	case i < len(all):
		return false, r.setOption(all[i], e)
	case len(e.path) == 1 && !e.value.isTable():
		return false, fmt.Errorf("%s is a table, not a value: 'berth config' prints an example", table)
	case len(e.path) == 1:
		return false, nil
	case table == "keys":
		used, err = r.bind(e, contents)
	case table == "env":
		err = r.define(e)
	case table == "colors":
		err = r.setColor(e)
	case table == "hooks":
		err = r.hook(e)
	}
	// Whatever follows a header is in its table, which is easy to overlook. But bar is a colour too.
	if err != nil && e.value.isScalar() {
		if i, unknown := choose("option", e.name(), names[:len(all)]); unknown == nil && (table != "colors" || names[i] != "bar") {
			err = fmt.Errorf("the option %s belongs above the first [table]", e.name())
		}
	}
	return used, err
}

func optionNames(all []option) []string {
	names := make([]string, len(all))
	for i, o := range all {
		names[i] = o.name
	}
	return names
}

func (r *reader) setOption(o option, e entry) error {
	f := o.field(&r.config)
	if len(e.path) > 1 || !e.value.isScalar() {
		return fmt.Errorf("%s takes one value: %s", o.name, f.accepts())
	}
	if err := r.claim(o.name, e.line); err != nil {
		return err
	}
	if err := f.set(e.value.text); err != nil {
		return fmt.Errorf("%s: %w", o.name, err)
	}
	return nil
}

// claim refuses a second setting of one thing, which two spellings would get past TOML's own rule.
func (r *reader) claim(name string, line int) error {
	if first, taken := r.lines[name]; taken {
		return fmt.Errorf("%s is already set on line %d", name, first)
	}
	r.lines[name] = line
	return nil
}
