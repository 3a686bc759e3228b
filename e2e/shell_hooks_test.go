package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A setUp is a shell with lines in its start-up file.
type setUp struct{ shell, startup string }

// inEachSetUp runs a test in parallel in each of some set-ups.
func inEachSetUp(t *testing.T, setUps map[string]setUp, test func(t *testing.T, sb *sandbox)) {
	t.Parallel()
	for name, s := range setUps {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := newShellSandbox(t, s.shell)
			sb.needNewBash()
			sb.startup(s.startup)
			test(t, sb)
		})
	}
}

// needNewBash skips a test of bash's hooks where its bash is the one that comes with macOS.
func (sb *sandbox) needNewBash() {
	if sb.shell == "bash" && sb.tool("bash", "-c", "echo $((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501))") != "1" {
		sb.t.Skip("needs bash 5.1")
	}
}

// expectRun checks a run's exit code and output, and that the first terminal took it.
func (sb *sandbox) expectRun(code int, output string, args ...string) {
	sb.t.Helper()
	run := sb.run(args...)
	if !assert.Equal(sb.t, []any{"t1", code, output}, []any{run.Terminal, run.code(), run.Output}, "%q: %s", args, run.Error) {
		sb.t.Log(sb.berth("capture", run.Terminal).stdout)
	}
}

// typeAndWait types a line into the first terminal, and waits for the prompt after it.
func (sb *sandbox) typeAndWait(line string) {
	sb.t.Helper()
	prompts := func() int { return strings.Count(sb.ok("capture", "t1"), prompt) }
	sb.eventually("the prompt shows", func() bool { return strings.HasSuffix(strings.TrimSpace(sb.ok("capture", "t1")), prompt) })
	before := prompts()
	sb.ok("send", "t1", "--enter", line)
	sb.eventually("the shell has run "+line, func() bool { return prompts() > before })
	sb.waitState("t1", "idle")
}

func TestARunSeesTheToolsOfItsOwnDirectory(t *testing.T) {
	const pick, fishPick = `pick() { export TOOL="${PWD##*/}"; }; `, `set -gx TOOL (basename $PWD)`
	inEachSetUp(t, map[string]setUp{
		"zsh chpwd":           {"zsh", pick + `chpwd_functions+=(pick)`},
		"zsh's own syntax":    {"zsh", `chpwd() { local -a parts=(${(s:/:)PWD}); export TOOL=$parts[-1] }`},
		"zsh precmd":          {"zsh", pick + `precmd() { pick }`},
		"zsh preexec":         {"zsh", pick + `preexec_functions+=(pick)`},
		"bash alias":          {"bash", pick + `go() { command cd "$@" && pick; }; alias cd=go`},
		"bash function":       {"bash", pick + `cd() { builtin cd "$@" && pick; }`},
		"bash PROMPT_COMMAND": {"bash", pick + `PROMPT_COMMAND=pick`},
		"bash DEBUG":          {"bash", pick + `trap pick DEBUG`},
		"sh function":         {"sh", pick + `cd() { command cd "$@" && pick; }`},
		"fish PWD":            {"fish", `function pick -v PWD; ` + fishPick + `; end`},
		"fish function":       {"fish", `function cd; builtin cd $argv; ` + fishPick + `; end`},
		"fish prompt":         {"fish", `function pick -e fish_prompt; ` + fishPick + `; end`},
	}, func(_ *testing.T, sb *sandbox) {
		sb.mkdir("legacy")
		sb.expectRun(0, "project\n", "--", "printenv", "TOOL")
		sb.expectRun(0, "", "-c", "cd legacy")
		sb.expectRun(0, "project\n", "--", "printenv", "TOOL")

		sb.typeAndWait("cd legacy")
		sb.expectRun(0, "project\n", "--", "printenv", "TOOL")
		sb.typeAndWait("printenv TOOL >../persons")
		assert.Equal(sb.t, "legacy\n", sb.read("persons"), "the person's own directory has its tool again")
	})
}

func TestAliasesAndFunctionsLeaveBerthsCodeAlone(t *testing.T) {
	each := func(format, names string) (lines string) {
		for name := range strings.FieldsSeq(names) {
			lines += strings.ReplaceAll(format, "NAME", name) + "; "
		}
		return lines
	}
	const (
		regular = "printf true kill read alias unalias stty cat rm"
		special = regular + " export unset eval set trap return exec local declare typeset history jobs bind shopt setopt unsetopt " +
			"print emulate zle bindkey fc command source [ :"
		wrong = `/bin/echo wrong NAME >>$HOME/wrong`
	)
	inEachSetUp(t, map[string]setUp{
		"bash aliases":   {"bash", "alias " + strings.ReplaceAll(each(`NAME='`+wrong+`'`, special+" builtin . if then fi case for do done"), ";", "")},
		"bash functions": {"bash", each(`function NAME { `+wrong+`; }`, special+" .")},
		"zsh aliases":    {"zsh", "alias " + strings.ReplaceAll(each(`'NAME=`+wrong+`'`, special+" builtin . if then fi case for do done"), ";", "")},
		"zsh global aliases": {"zsh", "alias -g " + strings.ReplaceAll(each(`'NAME=| `+wrong+`'`,
			"P V run env 0 1 125 -- EXIT INT ZERR PAGER BERTH_RUN aliases program line 2>/dev/null && ||"), ";", "")},
		"zsh functions": {"zsh", "zle -D zle-line-init zle-line-finish 2>/dev/null; " + each(`function 'NAME' { `+wrong+` }`, special+" .")},
		"sh aliases":    {"sh", "alias " + strings.ReplaceAll(each(`NAME='`+wrong+`'`, special+" ."), ";", "")},
		"sh functions":  {"sh", each(`NAME() { `+wrong+`; }`, regular)},
		"fish functions": {"fish", each(`function NAME; string match -q '*/socket.d/*' (status stack-trace)[2]; and `+wrong+`; builtin NAME $argv; end`,
			"printf echo true contains functions math commandline bind path jobs history")},
	}, func(t *testing.T, sb *sandbox) {
		sb.write(".env", "V=file\n")
		sb.configure("[env.e]\nfiles = ['" + sb.path(".env") + "']\n")
		sb.expectRun(0, "1\nfile\n", "--env", "e", "-e", "P=1", "--", "printenv", "P", "V")
		sb.expectRun(3, "", "--env", "e", "-c", "exit 3")
		sb.expectRun(127, "nosuch: command not found\n", "--env", "e", "--", "nosuch")
		sb.expectRun(1, "", "--env", "e", "--", "printenv", "P")
		assert.Empty(t, sb.read(sb.home+"/wrong"))
		assert.Contains(t, sb.ok("capture", "t1"), prompt+" exit 3\n")
	})
}

func TestALineHasTheUsersAliasesAndLeavesTheirExit(t *testing.T) {
	const startup = `alias hi='echo hello'; exit() { echo "their exit"; }`
	inEachSetUp(t, map[string]setUp{"bash": {"bash", startup}, "zsh": {"zsh", startup}}, func(t *testing.T, sb *sandbox) {
		sb.expectRun(0, "hello\n", "-c", "hi")
		sb.typeAndWait("hi >typed; exit >>typed")
		assert.Equal(t, "hello\ntheir exit\n", sb.read("typed"))
	})
}

func TestHistoryHooksGetTheRunsCommand(t *testing.T) {
	inEachSetUp(t, map[string]setUp{
		"zsh preexec":       {"zsh", `preexec() { print -r -- "$1" >>~/log }`},
		"zsh zshaddhistory": {"zsh", `note() { print -rn -- "$1" >>~/log }; zshaddhistory_functions+=(note)`},
		"fish preexec":      {"fish", `function note -e fish_preexec -a line; echo $line >>~/log; end`},
		"fish postexec":     {"fish", `function note -e fish_postexec; test $status = 1; and echo $argv >>~/log; end`},
		"bash-preexec":      {"bash", preexecStandIn + `note() { echo "$1" >>~/log; }; preexec_functions+=(note)`},
	}, func(t *testing.T, sb *sandbox) {
		sb.expectRun(1, "", "--", "false", "a b")
		sb.typeAndWait("false typed")
		sb.expectRun(1, "", "-c", "true; false")
		sb.configure("history = false\n")
		sb.expectRun(1, "", "--", "false", "unrecorded")
		sb.typeAndWait("false last")
		assert.Equal(t, []string{"false 'a b'", "false typed", "true; false", "false last"},
			strings.FieldsFunc(sb.read(sb.home+"/log"), func(r rune) bool { return r == '\n' }))
	})
}

func TestZshsHistoryHookMayRefuseARunOrPushAHistory(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "zsh")
	sb.startup(`HISTFILE=~/main; zshaddhistory() { [[ $1 != *secret* ]] || return 1; [[ $1 != *push* ]] || fc -p ~/other }`)
	for _, word := range []string{"kept", "secret", "push"} {
		sb.expectRun(0, "", "--", "true", word)
	}
	sb.expectRun(0, "main\ntrue kept\n", "-c", `echo ${HISTFILE:t}; fc -ln 1 | grep ^true`)
}

// preexecStandIn keeps bash-preexec's contract: it sets its trap at the first prompt, its trap stands
// down at any command after its last hook, and it moves its hooks to both ends of PROMPT_COMMAND.
const preexecStandIn = `bash_preexec_imported=yes
__bp_interactive_mode() { __bp_preexec_interactive_mode=on; }
spring() {
	[[ $__bp_preexec_interactive_mode && ! $READLINE_POINT ]] || return 0
	__bp_preexec_interactive_mode=
	[[ ${PROMPT_COMMAND[*]} != *"$BASH_COMMAND"* ]] || return 0
	local f; for f in "${preexec_functions[@]}"; do $f "$(history 1 | cut -c8-)"; done
}
opening() {
	local IFS=$'\n' i
	[[ ${PROMPT_COMMAND[*]} != opening*__bp_interactive_mode ]] || return 0
	for i in "${!PROMPT_COMMAND[@]}"; do PROMPT_COMMAND[i]=${PROMPT_COMMAND[i]//@(opening|__bp_interactive_mode|install_trap)/:}; done
	PROMPT_COMMAND=opening$'\n'$PROMPT_COMMAND
	PROMPT_COMMAND+=(__bp_interactive_mode)
}
install_trap() { trap spring DEBUG; opening; __bp_interactive_mode; }
shopt -s extglob
PROMPT_COMMAND=install_trap
`

func TestTypedCommandsFireHooksAsInPlainBash(t *testing.T) {
	inEachSetUp(t, map[string]setUp{
		"bash-preexec": {"bash", preexecStandIn + `note() { echo "$1" >>~/log; }; preexec_functions+=(note)`},
		"a trap that the prompt arms": {"bash", `PROMPT_COMMAND='armed=1'
			trap '[[ $armed ]] && { armed=; echo "$BASH_COMMAND" >>~/log; }' DEBUG`},
		"a trap that knows the prompt's hook": {"bash", `PROMPT_COMMAND='ready=1'
			trap '[[ $ready && $BASH_COMMAND != "$PROMPT_COMMAND" ]] && echo "$BASH_COMMAND" >>~/log' DEBUG`},
	}, func(t *testing.T, sb *sandbox) {
		sb.open()
		typed := []string{"true one", "declare -p PROMPT_COMMAND > early", "false two", "true three", "declare -p PROMPT_COMMAND > late"}
		for _, line := range typed {
			sb.typeAndWait(line)
		}
		assert.Equal(t, strings.Join(typed, "\n")+"\n", sb.read(sb.home+"/log"))
		sb.expectRun(0, "", "--", "true")
		sb.typeAndWait("declare -p PROMPT_COMMAND > last")
		require.NotEmpty(t, sb.read("early"))
		assert.Equal(t, []string{sb.read("early"), sb.read("early")}, []string{sb.read("late"), sb.read("last")})
	})
}

func TestBashsFirstPromptHookGetsThePipelinesStatuses(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.startup(`PROMPT_COMMAND='echo "${PIPESTATUS[*]}" >~/statuses'`)
	sb.needNewBash()
	sb.open()
	sb.typeAndWait("false | true")
	assert.Equal(t, "1 0\n", sb.read(sb.home+"/statuses"))
}
