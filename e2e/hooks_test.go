package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

// docBlocks returns a page's blocks of code in one language.
func docBlocks(t *testing.T, page, language string) (blocks []string) {
	text, err := os.ReadFile("../docs/" + page)
	require.NoError(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func hookSandbox(t *testing.T, config string) *sandbox {
	t.Parallel()
	sb := newSandbox(t)
	sb.prependPath(filepath.Dir(sb.bin))
	sb.configure(config)
	sb.ok("config", "check")
	return sb
}

func (sb *sandbox) waitLines(name string, count int) []string {
	sb.t.Helper()
	sb.waitFile(name)
	sb.eventually(name+" has "+strconv.Itoa(count)+" lines", func() bool { return strings.Count(sb.read(name), "\n") >= count })
	return strings.Split(strings.TrimSuffix(sb.read(name), "\n"), "\n")
}

func TestAHookGetsEachEventInOrderAndAsText(t *testing.T) {
	sb := hookSandbox(t, `[hooks]
Run-Finished = ['cat >> events', 'berth do rename-tab "$BERTH_RUN"; echo "$BERTH_EVENT $BERTH_TERMINAL $BERTH_TAB $BERTH_EXIT_CODE $BERTH_COMMAND" >> vars']
run_started = 'berth wait "$BERTH_RUN" >> waited'
bell = 'berth run --name inner -c "echo \${BERTH_EVENT-unset} >> inherited"'`)
	const runs = 20
	for i := range runs {
		sb.berth("run", "-c", "echo out; (exit "+strconv.Itoa(i)+") # $(touch injected)")
	}
	for i, line := range sb.waitLines("vars", runs) {
		assert.Equal(t, "run_finished t1 w1 "+strconv.Itoa(i)+" echo out; (exit "+strconv.Itoa(i)+") # $(touch injected)", line)
	}
	assert.Equal(t, runs-1, decode[runJSON](t, sb.waitLines("events", runs)[runs-1]).code())
	assert.Equal(t, "r20", sb.tabs()[0].Name)
	assert.Len(t, sb.waitLines("waited", runs), runs, "a hook may wait for the run that it is told of")
	assert.NoFileExists(t, sb.path("injected"))
	sb.ok("run", "--", "printf", `\a`)
	assert.Equal(t, []string{"unset"}, sb.waitLines("inherited", 1))
}

func TestAHookThatFailsOrHangsStallsNobody(t *testing.T) {
	sb := hookSandbox(t, `[hooks]
run_started = 'sleep 600 & echo $! > pid; wait'
run_finished = ['echo one; printf "first\nno \033[2Jluck\n" >&2; exit 3', 'echo >> second']`)
	s := uiAttach(sb, 120, 24)
	sb.ok("run", "--", "true")
	s.matches(`the hook run_finished failed: .*`)
	s.matches(`(?s)status 3:.*no.*2Jluck`)
	sb.waitLines("second", 1)
	pid, _ := strconv.Atoi(sb.waitLines("pid", 1)[0])
	require.True(t, alive(pid))
	sb.ok("stop")
	sb.eventually("the hook has gone with the server", func() bool { return !alive(pid) })

	require.NoError(t, os.Remove(sb.path("pid")))
	sb.configure("hook_timeout = '200ms'\n[hooks]\nrun_started = 'sleep 600 & wait'")
	s = uiAttach(sb, 120, 24)
	sb.ok("run", "--", "true")
	s.matches(`(?s)it was ended after.*200ms`)
	sb.eventually("its child has gone too", func() bool {
		for _, command := range sb.processes() {
			if strings.Contains(command, "sleep") {
				return false
			}
		}
		return true
	})
}

func TestAHookThatCausesItsOwnEventIsStopped(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ hooks, trigger string }{
		"run":           {`run_finished = 'echo >> ~/rounds; berth run --no-wait -- true'`, "run -- true"},
		"two tabs":      {`tab_renamed = 'echo >> ~/rounds; berth do rename-tab a$$; berth do rename-tab b$$'`, "do rename-tab x"},
		"new tab":       {`terminal_ready = 'echo >> ~/rounds; berth do new-tab'`, "do new-tab"},
		"typing":        {`title_changed = '''echo >> ~/rounds; berth send t1 --enter "printf '\033]2;$$\a'"'''`, `run -- printf \033]2;x\a`},
		"typed command": {`tab_renamed = 'echo >> ~/rounds; berth send t1 --enter "berth do rename-tab $$"'`, "do rename-tab x"},
		"pressed keys":  {`tab_renamed = 'echo >> ~/rounds; berth do send-keys --target main:1 $(echo berth_do_rename-tab_$$ | sed "s/./& /g; s/_/space/g") enter'`, "do rename-tab x"},
		"inside a run":  {`tab_renamed = 'echo >> ~/rounds; berth run --name own -- berth do rename-tab $$'`, "do rename-tab x"},
		"through tmux":  {`tab_renamed = 'echo >> ~/rounds; berth tmux send-keys "berth tmux rename-window $$" Enter'`, "do rename-tab x"},
		"by a pair":     {"tab_renamed = 'echo >> ~/rounds; berth status idle --message $$'\nstatus_changed = 'berth do rename-tab $$'", "do rename-tab x"},
	} {
		t.Run(name, func(t *testing.T) {
			sb := hookSandbox(t, "").withoutTimeLimits()
			s := uiAttach(sb, 100, 24)
			sb.configure("[hooks]\n" + c.hooks)
			sb.ok(strings.Fields(c.trigger)...)
			s.shows("was stopped: it kept causing its own event")
			assert.Less(t, len(sb.waitLines(sb.home+"/rounds", 2)), 30)
		})
	}
}

func TestThePlugInsOfTheManual(t *testing.T) {
	blocks := docBlocks(t, "hooks.md", "toml")
	sb := hookSandbox(t, blocks[1]+strings.TrimPrefix(blocks[2], "[hooks]")+blocks[3])
	sb.tool(testenv.Need(t, "git"), "init", "-q", "-b", "topic", sb.dir)
	s := uiAttach(sb, 120, 24)
	s.bar("1 topic")
	sb.berth("run", "-c", "echo kept; (exit 3)")
	s.bar("failed with 3")
	s.send(prefix + "S")
	s.bar("saved ")
	assert.Contains(t, sb.read(sb.home+"/berth-t1.txt"), "\nkept\n")
}

func TestKeysWithConditionsListsAndLines(t *testing.T) {
	sb := hookSandbox(t, `[keys.root]
"ctrl+t" = { do = "rename-tab taken", unless = "CA." }
"ctrl+e" = { shell = 'cat > key; echo "$BERTH_EVENT $BERTH_TERMINAL" >> key', if = "cat" }
[keys]
T = ["new-tab", "split-right", "rename-tab second", "send-keys p w d enter"]
F = { shell = "no-such-program" }
X = ["tab-9", "rename-tab never"]`)
	s := uiAttach(sb, 100, 24)
	sub := sb.mkdir("sub")
	s.send("cd sub; sh -c 'cat -v; :'\r")
	sb.eventually("cat runs", func() bool {
		for _, command := range sb.processes() {
			if strings.HasPrefix(command, "cat") {
				return true
			}
		}
		return false
	})
	s.send("a\x14\x05b\r")
	s.matches(`^a\^Tb\na\^Tb$`)
	lines := sb.waitLines("sub/key", 2)
	assert.Equal(t, locationJSON{"s1", "w1", "t1"}, decode[locationJSON](t, lines[0]))
	assert.Equal(t, "key t1", lines[1])
	s.send("\x04")
	sb.eventually("cat has ended", func() bool { return sb.described("t1").Program == "bash" })
	s.send("cho back-$((1+1))\x01e\x05x\x14\r")
	s.bar("1 taken")
	s.matches("^back-2x$")

	s.send(prefix + "X")
	s.bar("no tab 9")
	assert.Equal(t, "taken", sb.tabs()[0].Name)
	focusIs := sb.followFocus()
	s.send(prefix + "T")
	focusIs("t3")
	sb.waitCapture("t3", "pwd")
	assert.Equal(t, sub, sb.described("t3").CurrentCwd)
	s.send(prefix + "F")
	s.matches(`(?s)a key's line failed.*not\W+found`)
	assert.Contains(t, sb.ok("keys"), "new-tab; split-right; rename-tab second")

	sb.ok("do", "send-keys", "--target", "t1", "up", "space", "'", "y", "'", "enter")
	sb.waitCapture("t1", "back-2x y")
	assert.Contains(t, sb.berth("do", "send-keys", "hello").stderr, "'berth send' types text")
	assert.Contains(t, sb.berth("do", "notify").stderr, "notify needs TEXT")
	sb.ok("do", "notify", "two\x1b[2J", "words")
	s.wrote("two[2J words\a")
}

func TestTheEditorRecipesCrossSplitsAndPanes(t *testing.T) {
	t.Parallel()
	for editor, recipe := range map[string][2]string{"nvim": {".config/nvim/init.lua", "lua"}, "vim": {".vimrc", "vim"}} {
		t.Run(editor, func(t *testing.T) {
			testenv.Need(t, editor)
			sb := hookSandbox(t, docBlocks(t, "editors.md", "toml")[0])
			sb.write(sb.home+"/"+recipe[0], docBlocks(t, "editors.md", recipe[1])[0])
			sb.write("left", "in-left\n")
			sb.write("right", "in-right\n")
			s := uiAttach(sb, 120, 30)
			sb.do("split-down --target t1")
			sb.do("split-right --target t1")
			s.send(editor + " -n -O left right\r")
			s.matches("in-left.*in-right")
			s.send("\x0cA!\x1b")
			s.shows("in-right!")
			s.hides("INSERT")
			focusIs := sb.followFocus()
			for _, step := range [][2]string{{"\x0c", "t3"}, {"\x08", "t1"}, {"\x08", "t1"}, {"\x0a", "t2"}, {"\x0b", "t1"}} {
				s.send(step[0])
				focusIs(step[1])
			}
			s.send("A?\x1b")
			s.shows("in-left?")
		})
	}
}
