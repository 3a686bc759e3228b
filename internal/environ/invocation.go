package environ

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Invocation is what the tool that called berth has set for that one call, such as make's flags or
// a git hook's index. It belongs to the run that was asked for: in a terminal it would change the
// meaning of every later command.
type Invocation struct {
	// Set holds NAME=value entries.
	Set []string
	// Path lists folders to put first in PATH.
	Path []string
}

// A caller is a tool that starts programs with variables of its own. Lists are separated by blanks,
// and a name that ends in * stands for all that start so.
type caller struct {
	// signs are set only under that tool. Without one, its other variables are the user's own settings.
	signs string
	also  string
}

const (
	makeSigns    = "MAKELEVEL"
	packageSigns = "npm_lifecycle_event npm_execpath NODE_RUN_SCRIPT_NAME"
)

func callers() []caller {
	return []caller{
		{makeSigns, "MAKEFLAGS MFLAGS GNUMAKEFLAGS MAKEOVERRIDES MAKE_TERMOUT MAKE_TERMERR MAKE_RESTARTS"},
		{"GIT_EXEC_PATH GIT_PREFIX GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_CONFIG_PARAMETERS",
			"GIT_COMMON_DIR GIT_IMPLICIT_WORK_TREE GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_QUARANTINE_PATH " +
				"GIT_NAMESPACE GIT_SHALLOW_FILE GIT_NO_REPLACE_OBJECTS GIT_LITERAL_PATHSPECS GIT_OPTIONAL_LOCKS GIT_PROTOCOL GIT_PUSH_* " +
				"GIT_AUTHOR_DATE GIT_COMMITTER_DATE GIT_REFLOG_ACTION GIT_CHERRY_PICK_HELP GIT_PAGER_IN_USE GITHEAD_* HUSKY_GIT_*"},
		{"GIT_INDEX_FILE", "GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_EDITOR"}, // the hooks of a commit
		{"HG_HOOKNAME", "HG HG_*"},
		{"PRE_COMMIT", "PRE_COMMIT_FROM_REF PRE_COMMIT_TO_REF PRE_COMMIT_ORIGIN PRE_COMMIT_SOURCE PRE_COMMIT_REMOTE_* " +
			"PRE_COMMIT_LOCAL_BRANCH PRE_COMMIT_COMMIT_* PRE_COMMIT_CHECKOUT_TYPE"},
		{packageSigns, "npm_* INIT_CWD NODE COLOR NODE_RUN_* PNPM_SCRIPT_SRC_DIR PNPM_PACKAGE_NAME YARN_WRAP_OUTPUT"},
		{"BERRY_BIN_FOLDER", "PROJECT_CWD NODE_OPTIONS"},
		{"CARGO_MANIFEST_DIR", "CARGO CARGO_MANIFEST_* CARGO_PKG_* CARGO_BIN_* CARGO_CRATE_NAME CARGO_PRIMARY_PACKAGE CARGO_TARGET_TMPDIR " +
			"OUT_DIR RUSTUP_TOOLCHAIN RUSTUP_TOOLCHAIN_SOURCE RUST_RECURSION_COUNT NEXTEST NEXTEST_*"},
		{"CARGO_CFG_TARGET_OS", "CARGO_CFG_* CARGO_FEATURE_* CARGO_MAKEFLAGS CARGO_ENCODED_RUSTFLAGS DEP_* " +
			"TARGET HOST PROFILE OPT_LEVEL DEBUG NUM_JOBS RUSTC RUSTDOC"}, // build scripts
		{"GOPACKAGE", "GOFILE GOLINE GOOS GOARCH DOLLAR"}, // go generate
		{"BUNDLE_BIN_PATH", "BUNDLE_GEMFILE BUNDLER_* RUBYOPT RUBYLIB"},
		{"UV_RUN_RECURSION_DEPTH", ""},
		{"PYTEST_CURRENT_TEST PYTEST_VERSION", "PYTEST_XDIST_WORKER PYTEST_XDIST_WORKER_COUNT PYTEST_XDIST_TESTRUNUID COV_CORE_*"},
		{"TOX_ENV_NAME", "TOX_ENV_DIR TOX_WORK_DIR TOX_PACKAGE PYTHONHASHSEED"},
		{"JEST_WORKER_ID", "NODE_ENV"},
		{"VITEST", "VITEST_* NODE_ENV TEST MODE DEV PROD SSR BASE_URL"},
		{"NODE_TEST_CONTEXT TEST_WORKER_INDEX TEST_PARALLEL_INDEX MOCHA_WORKER_ID", ""},
		{"BATS_TEST_FILENAME", "BATS_*"},
		{"HARNESS_ACTIVE", "HARNESS_VERSION"}, // prove
	}
}

// SplitInvocation parts a caller's variables into those that a terminal may keep, and the rest.
func SplitInvocation(vars []string) (lasting []string, once Invocation) {
	all := variables(vars)
	var names []string
	for _, c := range callers() {
		if all.hasAny(c.signs) {
			names = append(names, strings.Fields(c.signs+" "+c.also)...)
		}
	}
	if names == nil {
		return vars, once
	}
	if all.hasAny(makeSigns) {
		names = append(names, makeOverrides(all.get("MAKEFLAGS"))...)
	}
	var kept variables
	for _, entry := range vars {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case !slices.ContainsFunc(names, func(pattern string) bool { return matchesName(pattern, name) }):
			kept = append(kept, entry)
		case name == "MAKEFLAGS" || name == "MFLAGS" || name == "CARGO_MAKEFLAGS":
			once.Set = append(once.Set, name+"="+withoutJobServer(value))
		case ValidName(name):
			once.Set = append(once.Set, entry)
		}
	}
	kept.undoMakeChanges(&once)
	if all.hasAny(packageSigns) {
		dirs := packagePath(kept.path(), all)
		kept.dropPath(dirs...)
		once.Path = append(once.Path, dirs...)
	}
	return kept, once
}

func (v variables) hasAny(names string) bool {
	for name := range strings.FieldsSeq(names) {
		if _, set := v.lookup(name); set {
			return true
		}
	}
	return false
}

func matchesName(pattern, name string) bool {
	start, open := strings.CutSuffix(pattern, "*")
	return name == pattern || open && strings.HasPrefix(name, start)
}

// makeOverrides gives the variables that were set on make's command line, which it exports. Those
// without which no shell starts are left to the terminal.
func makeOverrides(flags string) (names []string) {
	for word := range strings.FieldsSeq(strings.NewReplacer(`\\`, "", `\ `, "", "\\\t", "").Replace(flags)) {
		name, _, assigns := strings.Cut(word, "=")
		if name = strings.TrimRight(name, ":+?!"); assigns && ValidName(name) && name != "PATH" && name != "HOME" && name != "SHELL" {
			names = append(names, name)
		}
	}
	return names
}

// withoutJobServer takes from make's flags the descriptors or the FIFO by which it shares out its
// jobs. They do not reach the run, whose make then counts jobs by itself.
func withoutJobServer(flags string) string {
	return regexp.MustCompile(` ?--jobserver-(auth|fds)=(\\.|\S)*`).ReplaceAllString(flags, "")
}

// packagePath gives the folders that npm, yarn, pnpm or bun have put in PATH for a package's script.
func packagePath(path []string, v variables) (dirs []string) {
	for _, dir := range path {
		dir = filepath.Clean(dir)
		name := filepath.Base(dir)
		if strings.HasSuffix(dir, "/node_modules/.bin") || name == "node-gyp-bin" || strings.HasPrefix(name, "yarn--") || dir == v.get("BERRY_BIN_FOLDER") {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
