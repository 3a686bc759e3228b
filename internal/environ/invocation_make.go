package environ

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"berth/internal/proc"
)

// makeChangesVar travels among a caller's variables, and is encoded as a URL's query. It has each
// variable that make, a Makefile or a recipe has set, with "=" and its former value if there was one.
// For PATH it has the folders that were put first.
const makeChangesVar = "BERTH_MAKE_CHANGES"

// NoteMakeChanges adds to this process's variables how they differ from those that the make above it
// was started with. What a Makefile exports has no name by which it could be told from the user's own.
func NoteMakeChanges(vars []string) []string {
	if !variables(vars).hasAny(makeSigns) {
		return vars
	}
	before := varsOfOutermostMake()
	if before == nil {
		return vars
	}
	noted := variables(vars)
	// An environment that a recipe has activated is for auto to follow, and is not the run's own.
	noted.set(makeChangesVar, changes(Deactivated(before), Deactivated(vars)).Encode())
	return noted
}

// varsOfOutermostMake is nil if make is not among this process's ancestors.
func varsOfOutermostMake() (outermost []string) {
	for p, err := proc.Stat(os.Getppid()); err == nil && p.PID > 1; p, err = proc.Stat(p.Parent) {
		vars := proc.Vars(p.PID)
		if strings.HasSuffix(p.Name, "make") && vars != nil { // also gmake, bmake and macOS's gnumake
			outermost = vars
		}
		if vars != nil && !variables(vars).hasAny(makeSigns) {
			break
		}
	}
	return outermost
}

func changes(before, now variables) url.Values {
	changed := url.Values{}
	for _, entry := range now {
		name, value, _ := strings.Cut(entry, "=")
		former, was := before.lookup(name)
		switch {
		case was && former == value, !ValidName(name), strings.HasPrefix(name, "BERTH_"):
		case slices.Contains([]string{"HOME", "SHELL", "PWD", "OLDPWD", "SHLVL", "_"}, name): // a shell's own
		case name == "PATH":
			if first, ok := strings.CutSuffix(value, ":"+former); ok {
				changed.Set(name, first)
			}
		case was:
			changed.Set(name, "="+former)
		default:
			changed.Set(name, "")
		}
	}
	return changed
}

// undoMakeChanges moves what NoteMakeChanges has noted from the variables to the invocation.
func (v *variables) undoMakeChanges(once *Invocation) {
	changed, _ := url.ParseQuery(v.get(makeChangesVar)) // what cannot be read stays with the terminal
	for _, entry := range slices.Clone(*v) {
		name, value, _ := strings.Cut(entry, "=")
		if !changed.Has(name) {
			continue
		}
		if name == "PATH" {
			dirs := v.path()
			for _, dir := range filepath.SplitList(changed.Get(name)) {
				if i := slices.Index(dirs, dir); i >= 0 && dir != "" {
					dirs, once.Path = slices.Delete(dirs, i, i+1), append(once.Path, dir)
				}
			}
			v.set(name, strings.Join(dirs, ":"))
			continue
		}
		once.Set = append(once.Set, name+"="+value)
		if former, was := strings.CutPrefix(changed.Get(name), "="); was {
			v.set(name, former)
		} else {
			v.unset(name)
		}
	}
	v.unset(makeChangesVar)
}
