package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

func TestAReadOnlyPromptTakesRuns(t *testing.T) {
	inEachSetUp(t, map[string]setUp{
		"bash":           {"bash", "readonly PS1"},
		"bash, all":      {"bash", "readonly PS0 PS1 PS2"},
		"bash, and hook": {"bash", "readonly PS1 PROMPT_COMMAND"},
		"zsh":            {"zsh", "readonly PS1"},
		"sh":             {"sh", "readonly PS1 PS2"},
	}, func(_ *testing.T, sb *sandbox) {
		sb.expectRun(0, "one\n", "--", "echo", "one")
		sb.expectRun(3, "", "-c", "exit 3")
		sb.expectRun(0, "two\n", "-c", "echo two")
	})
}

func TestBerthsKeyWaitsForAPromptThatCarriesNoMark(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.needNewBash()
	sb.startup(`export PS1='$(sleep 0.2)` + prompt + ` '`)
	sb.ok("run", "--no-wait", "--", "echo", "one")
	sb.expectRun(0, "two\n", "--", "echo", "two")
	assert.Contains(t, "\n"+sb.ok("capture", "t1"), "\n"+prompt+" echo one\none\n"+prompt+" echo two\ntwo\n")
}

func TestZshWithoutItsLineEditorTakesRuns(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "zsh")
	sb.startup("unsetopt zle")
	sb.expectRun(3, "ONE\n", "-c", "export V=one; echo ${(U)V}; exit 3")
	sb.typeAndWait("true")
	sb.expectRun(0, "one\n", "--", "printenv", "V")
}

func TestAnExportedPromptReachesChildrenUnmarked(t *testing.T) {
	const startup = "export PS1 PS2='more> '"
	inEachSetUp(t, map[string]setUp{"bash": {"bash", startup}, "zsh": {"zsh", startup}, "sh": {"sh", startup}}, func(t *testing.T, sb *sandbox) {
		for range 2 {
			sb.expectRun(0, prompt+" \n", "--", "printenv", "PS1")
		}
		assert.NotContains(t, sb.run("--", "env").Output, "7433;")
		if sb.shell == "sh" {
			return // dash cannot take an export back
		}
		sb.typeAndWait("env >typed")
		require.Contains(t, sb.read("typed"), "BERTH_TERMINAL=t1")
		assert.NotContains(t, sb.read("typed"), "7433;")
	})
}

func TestEitherPromptAloneMayBeExported(t *testing.T) {
	for name, want := range map[string]string{"PS1": prompt + " \n", "PS2": "more> \n"} {
		t.Run(name, func(t *testing.T) {
			inEachSetUp(t, map[string]setUp{"sh": {"sh", "PS2='more> '; export " + name}}, func(_ *testing.T, sb *sandbox) {
				sb.expectRun(0, want, "--", "printenv", name)
			})
		})
	}
}

func TestATracingShellShowsNoVariablesThatOnlyBerthLookedAt(t *testing.T) {
	const startup = "export TOKEN=hidden-value; set -x"
	setUps := map[string]setUp{"bash": {"bash", startup}, "posix": {"bash", "set -o posix; " + startup}, "zsh": {"zsh", startup}, "sh": {"sh", startup}}
	inEachSetUp(t, setUps, func(t *testing.T, sb *sandbox) {
		sb.ok("run", "--", "true")
		shown := sb.ok("capture", "t1", "--scrollback")
		require.Contains(t, shown, "__berth")
		assert.NotContains(t, shown, "hidden-value")
	})
}

// bleStandIn keeps ble.sh's contract: once attached it puts PS1 and PROMPT_COMMAND away, draws the
// prompt itself, and reads keys through widgets of its own. It has no room for readline's, and takes no
// binding before its keymaps are loaded.
const bleStandIn = `BLE_VERSION=0 BLE_ATTACHED=1
ble-edit/adjust-PS1() { hooks=("${PROMPT_COMMAND[@]}"); unset PROMPT_COMMAND; }
ble-edit/restore-PS1() { PROMPT_COMMAND=("${hooks[@]}"); }
ble-edit/content/reset-and-check-dirty() { _ble_edit_str=$1; echo "$1" >~/line; }
ble/widget/accept-line() { accepted=1; }
ble-bind() { [[ $loaded ]] || builtin exit; widget=$5; }
blehook() { declare -g "$1"; }
blehook/eval-after-load() { on_load+=$2$'\n'; }
bind() { :; }
edit() {
	loaded=1; eval "$on_load"; trap : INT
	printf 'ready> '
	while stty -icanon -echo; IFS= read -rN1 key; do
		case $key in $'\036') ble/widget/$widget ;; $'\n') accepted=1 ;; *) _ble_edit_str+=$key _ble_edit_ind=${#_ble_edit_str} ;; esac
		[[ $accepted ]] || continue
		echo "$_ble_edit_str"; stty icanon echo; ble-edit/restore-PS1; $PREEXEC
		eval "$_ble_edit_str"
		$POSTEXEC
		echo '[ble: exit]'
		_ble_edit_str= _ble_edit_ind=0 accepted=; stty -icanon -echo
		for hook in "${PROMPT_COMMAND[@]}"; do eval "$hook"; done
		ble-edit/adjust-PS1; printf 'ready> '
	done
	builtin exit
}
stty -icanon -echo; ble-edit/adjust-PS1
# The first hook that bash itself runs stands for the key bindings through which ble.sh takes over.
eval "attach() $(declare -f ble-edit/adjust-PS1 | tail -n +2)"
ble-edit/adjust-PS1() { attach; [[ $editing ]] || { editing=1; PROMPT_COMMAND='unset PROMPT_COMMAND; edit'; }; }
`

func TestALineEditorInPlaceOfReadlineTakesRuns(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.needNewBash()
	sb.startup(bleStandIn)
	sb.expectRun(0, "one\n", "--", "echo", "one")
	sb.expectRun(5, "", "-c", "return 5") // which leaves the run's file, as ble.sh does at an interrupt
	sb.ok("send", "t1", "touch half")
	sb.expectRun(1, "two\n", "-c", "echo two; false")
	// berth's key waits for a pause in typing, so no key may come before that.
	sb.eventually("the half-typed line has come back", func() bool { return sb.read(sb.home+"/line") == "touch half\n" })
	sb.ok("send", "t1", "--enter", "")
	sb.waitFile("half")

	reading := sb.run("--no-wait", "-c", "kept=yes; read -r line")
	sb.ok("wait", "t1", "--status", "blocked")
	sb.ok("cancel", reading.ID)
	sb.expectRun(0, "yes\n", "-c", "echo $kept")
}

func TestSetEAfterATimeoutKeepsTheShell(t *testing.T) {
	testenv.Need(t, "less")
	inEachSetUp(t, map[string]setUp{"bash": {"bash", ""}, "zsh": {"zsh", ""}, "sh": {"sh", ""}}, func(t *testing.T, sb *sandbox) {
		sb.write("long", strings.Repeat("line\n", 200))
		sb.expectRun(0, "", "-c", "export FOO=1")
		for _, line := range []string{"less long", "set -e; sh -c 'trap \"exit 2\" INT; echo line; while :; do sleep 0.1; done'"} {
			run := sb.run("--no-wait", "-c", line+"; touch after")
			sb.ok("wait", "t1", "--text", "line")
			sb.ok("cancel", run.ID)
			sb.waitState(run.ID, "cancelled")
			sb.expectRun(1, "", "-c", "set -e; false; echo on")
			sb.expectRun(0, "1\n", "-c", "echo $FOO")
		}
		assert.NoFileExists(t, sb.path("after"))
	})
}

// On macOS both bash and sh are bash 3.2.
func TestExitAndInterruptsKeepAnyBash(t *testing.T) {
	t.Parallel()
	for name, startup := range map[string]string{"plain": "", "posix": "set -o posix"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			sb.startup(startup)
			sb.expectRun(0, "", "-c", "kept() { echo yes; }")
			sb.expectRun(3, "", "-c", "exit 3; echo on")
			sb.expectRun(0, "", "-c", "set -e; exit 0")
			sb.expectRun(6, "", "-c", "set -e; exit 6")
			for _, line := range []string{": >started; while :; do :; done", ": >started; read -r line", "for i in 1 2; do sh -c 'touch started; exec cat'; done"} {
				for state, stop := range map[string][]string{"done": {"send", "t1", "\x03"}, "cancelled": {"cancel"}} {
					run := sb.run("--no-wait", "-c", line+"; touch after")
					sb.waitFile("started")
					require.NoError(t, os.Remove(sb.path("started")))
					if state == "cancelled" {
						stop = append(stop, run.ID)
					}
					sb.ok(stop...)
					ended := decode[runJSON](t, sb.berth("wait", "--json", run.ID).stdout)
					assert.Equal(t, []any{state, 130}, []any{ended.State, ended.code()}, line)
				}
			}
			assert.NoFileExists(t, sb.path("after"))
			sb.expectRun(0, "yes\n", "-c", "kept")
			assert.NotZero(t, sb.run("-c", "set -eu; echo $unset").code())
		})
	}
}

func TestRunsOutlastACleanerOfThePrivateFolder(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		sb.expectRun(0, "", "-c", "export FOO=1")
		sb.typeAndWait("true") // by when berth has done with the run's files
		require.NoError(t, os.RemoveAll(sb.socket+".d"))
		sb.expectRun(3, "1\n", "-c", "echo $FOO; exit 3")
		sb.expectRun(0, "1\n", "--", "printenv", "FOO")
	})
}
