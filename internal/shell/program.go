package shell

import (
	"slices"
	"strings"

	"berth/internal/environ"
)

// AfterSetup returns a command that runs an environment's set-up line in the shell at path, and then
// replaces that shell with a program.
func AfterSetup(path, setup string, argv []string) []string {
	switch KindOf(path) {
	case Fish:
		return slices.Concat([]string{path, "-c", "eval $argv[1]; and exec $argv[2..-1]", "--", setup}, argv)
	case Other:
		path = "/bin/sh"
	default:
	}
	return slices.Concat([]string{path, "-c", `eval "$0" && exec "$@"`, setup}, argv)
}

// FarProgramFiles is FarFiles for a terminal that holds one program and no shell.
func FarProgramFiles(dir string, vars []string, a environ.Activation, argv []string) map[string][]byte {
	w := newWriter(Posix)
	w.line("__berth_home=${HOME:-/.}")
	w.setDir("directory", dir)
	w.line(`cd -- "$directory" || [ "$directory" = "$__berth_home" ] || exit 125`)
	for _, path := range a.Require {
		w.line("[ -e ", w.path(path), ` ] || { echo "berth: the environment is not there" >&2; exit 125; }`)
	}
	for _, name := range a.Unset {
		if environ.ValidName(name) {
			w.line("unset ", name)
		}
	}
	for _, v := range a.Set {
		if v.Name == "VIRTUAL_ENV" {
			w.line("export VIRTUAL_ENV=", w.path(v.Value))
		} else {
			w.exports([]string{v.Name + "=" + v.Value})
		}
	}
	for _, folder := range slices.Backward(a.Path) {
		w.line("PATH=", w.path(folder), `:"$PATH"`)
	}
	w.exports(vars)
	if strings.TrimSpace(a.Setup) == "" {
		w.line("exec", w.words(argv...))
	} else { // it is a line for the user's shell there, whichever that is
		w.line(`case ${SHELL##*/} in`)
		for _, shell := range []string{"bash", "zsh", "fish"} {
			w.line(shell, `) exec "$SHELL"`, w.words(AfterSetup(shell, a.Setup, argv)[1:]...), " ;;")
		}
		w.line("*) exec", w.words(AfterSetup("sh", a.Setup, argv)...), " ;;\nesac")
	}
	return map[string][]byte{"launch": w.Bytes()}
}
