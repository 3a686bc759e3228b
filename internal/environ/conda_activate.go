package environ

import (
	"context"
	"fmt"
	"strings"

	"berth/internal/fault"
)

const condaScripts = "/etc/conda/activate.d"

// sourceScripts prints three lists of NUL-terminated entries, each followed by one more NUL: the
// variables before, each script's status, and the variables after. macOS takes the DYLD_ variables
// from its own programs, such as env, so bash lists those itself.
const sourceScripts = `berth_list() {
	/usr/bin/env -0
	[ -z "${BASH_VERSION-}" ] || eval 'compgen -e DYLD_ | while read -r name; do printf "%s=%s\000" "$name" "${!name}"; done || :'
	printf '\000'
}
berth_list
for berth_script do
	set --
	. "$berth_script" >&2
	printf '%s\000' "$?"
done
printf '\000'; berth_list`

// activateConda does what `conda activate` does, without conda. The prefix's scripts run in a
// helper shell and only their variables are taken over, so they serve fish as well.
func (r *Resolver) activateConda(ctx context.Context, prefix string, v variables) (Activation, error) {
	if !exists(prefix + condaScripts) {
		return condaActivation(prefix, v)
	}
	return r.helpers.activation(ctx, prefix, v, func(ctx context.Context, inputs *inputs) (Activation, error) {
		inputs.add(prefix+condaScripts, prefix+condaVarsDir, prefix+condaState)
		scripts := condaScriptFiles(prefix)
		inputs.add(scripts...)
		inputs.add(filesIn(prefix+condaVarsDir, ".json")...)
		a, err := condaActivation(prefix, v)
		if err != nil || len(scripts) == 0 {
			return a, err
		}
		before, after, err := source(ctx, prefix, scripts, a.Apply(v))
		if err != nil {
			return Activation{}, fault.New(fault.BadEnvironment, "cannot activate %s: %v", prefix, err)
		}
		a.addDifference(before, after)
		return a, nil
	})
}

// condaActivation is all of a prefix's activation but its scripts.
func condaActivation(prefix string, v variables) (Activation, error) {
	declared, err := condaVars(prefix)
	if err != nil {
		return Activation{}, fault.New(fault.BadEnvironment, "cannot activate %s: %v", prefix, err).
			WithHint("Mend the file, or " + doWithout)
	}
	name := condaName(prefix)
	a := Activation{
		Set: []Var{{"CONDA_PREFIX", prefix}, {"CONDA_DEFAULT_ENV", name}, {"CONDA_SHLVL", "1"},
			{"CONDA_PROMPT_MODIFIER", "(" + name + ") "}},
		Path:    []string{prefix + "/bin"},
		Require: []string{prefix + "/" + condaMarker},
	}
	for _, set := range declared {
		a.setOrPrepend(set, v)
	}
	return a, nil
}

func condaScriptFiles(prefix string) []string { return filesIn(prefix+condaScripts, ".sh") }

// source runs scripts in one shell, and gives its variables before and after them.
func source(ctx context.Context, dir string, scripts []string, v variables) (before, after variables, err error) {
	// Packages' scripts are tested with bash, whatever their name says.
	shell, ok := v.program("bash")
	if !ok {
		shell = "/bin/sh"
	}
	v.unset("BASH_ENV", "ENV", "SHELLOPTS")
	out, stderr, err := runProgram(ctx, dir, v, shell, append([]string{"-c", sourceScripts, "sh"}, scripts...)...)
	lists := strings.Split(string(out), "\x00\x00")
	if len(lists) < 2 {
		return nil, nil, fmt.Errorf("%s: %w", shell, withOutput(err, stderr))
	}
	statuses := strings.FieldsFunc(lists[1], func(r rune) bool { return r == 0 })
	for i, script := range scripts {
		switch {
		case i == len(statuses):
			return nil, nil, fmt.Errorf("%s: %w", script, withOutput(err, stderr))
		case statuses[i] != "0" && (statuses[i] != "1" || !endsInCondition(script)):
			return nil, nil, fmt.Errorf("%s: %w", script, withOutput(fmt.Errorf("exit status %s", statuses[i]), stderr))
		}
	}
	if err != nil || len(lists) < 4 {
		return nil, nil, withOutput(err, stderr)
	}
	return strings.Split(lists[0], "\x00"), strings.Split(lists[2], "\x00"), nil
}

// endsInCondition reports whether a script's last line is like `[ -d X ] && export Y`, whose
// status 1 is no failure.
func endsInCondition(script string) bool {
	lines := readLines(script)
	if len(lines) == 0 {
		return false
	}
	last := lines[len(lines)-1]
	return (strings.HasPrefix(last, "[") || strings.HasPrefix(last, "test ")) && strings.Contains(last, "&&") &&
		!strings.Contains(last, "return")
}
