package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/hinshun/vt10x"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUIKeysAreDiscoverable(t *testing.T) {
	_, s := uiStart(t)
	s.send(prefix)
	s.matches(`% +split right`)
	s.send("c")
	s.in("t2")
	s.hides("split right")

	s.send(prefix + ":spl dwn")
	s.matches(`› split down .*ctrl\+b "`)
	s.send("\r")
	assert.Equal(t, "10 80", s.ask("stty size"))

	s.send(prefix + "?")
	s.matches(`c +new tab`)
	assert.NotContains(t, s.text(), "detach")
	s.until("the keys further down", func(text string) bool {
		s.send("j")
		return regexp.MustCompile(` d +detach`).MatchString(text)
	})
	s.send("G")
	s.shows("next prompt")
	s.send(prefix + "1")
	s.in("t1")
	s.send(prefix + "Q")
	s.bar(`ctrl\+b Q does nothing`)
}

func TestUISwitcher(t *testing.T) {
	sb, s := uiStart(t)
	sb.open("--cwd", sb.mkdir("../website"))
	sb.open("--cwd", sb.mkdir("../billing"))
	sb.open("--cwd", "../website", "--name", "server")
	s.send(prefix + "w")
	s.matches(`2 website .*~/website.*\n.*3 billing .*\n.*4 server .*~/website`)
	s.send("blng")
	s.hides("~/website")
	sb.ok("send", "t3", "--enter", "seq 100; echo live-$((1+1))")
	s.shows("live-2")
	s.send("\r")
	s.in("t3")

	sb.ok("close", "t3")
	s.hides("billing")
	s.send(prefix + "wbill")
	s.matches(`Recent.*\n.*› ~/billing`)
	s.send("\r")
	s.bar("4 billing")

	sb.venv("../shop/app/.venv")
	other := sb.venv("../shop/app/venv")
	s.send(prefix + "w~/sh")
	s.shows("› ~/shop")
	s.send("\ta")
	s.shows("› ~/shop/app")
	s.send("\r")
	s.matches(`› \.venv +auto`)
	s.send(uiDown + "\r")
	assert.Equal(t, other, s.ask("echo $VIRTUAL_ENV"))
	assert.False(t, sb.run("--cwd", "../shop/app", "--env", other, "--", "true").Created, "it is the key's owner")

	s.send(prefix + "Onowhere\r")
	s.matches(`(?s)─ berth ─.*nowhere`)
	assert.Len(t, sb.ls(), 5)
}

func TestUISwitcherOffersNoFolderThatIsGone(t *testing.T) {
	sb, s := uiStart(t)
	sb.open("--cwd", sb.mkdir("../kept"))
	sb.open("--cwd", sb.mkdir("../deleted"))
	sb.ok("close", "t2", "t3")
	require.NoError(t, os.Remove(sb.home+"/deleted"))
	s.hides("deleted")
	s.send(prefix + "s")
	assert.NotContains(t, s.matches(`(?s)Recent.*~/kept`), "deleted")
}

func TestUIMachineWideEnvironmentsAreOfferedOnlyOnRequest(t *testing.T) {
	sb, s := uiStart(t)
	sb.mkdir("../.conda/envs/science/conda-meta")
	sb.configure("[env.staging]\nvars = { STAGE = 'yes' }\n")
	s.shows("config reloaded")
	sb.mkdir("../plain")
	s.send(prefix + "w~/plain\r")
	s.bar("2 plain")

	sb.venv("../app/.venv")
	s.send(prefix + "w~/app\r")
	s.matches(`› \.venv +auto .*\n.* none `)
	s.send("\x0f")
	s.matches(`(?s)› \.venv .* staging .* science .* none `)

	s.send(uiEsc + prefix + "w~/plain\x0f")
	s.shows("› none")
	s.send(uiClick(s.find("staging")))
	s.bar("3 plain")
	assert.Equal(t, "yes", s.ask("echo $STAGE"))
}

func TestUIRunsView(t *testing.T) {
	sb, s := uiStart(t)
	sb.mkdir("api")
	sb.berth("run", "--cwd", "api", "-c", "echo >>count; echo out-$((1+1)); seq 60; (exit 4)")
	slow := sb.id("run", "--no-wait", "--name", "slow", "--", "sleep", "600")
	s.send(prefix + "r")
	s.matches(`› ● r2 +sleep 600 .*running`)
	s.matches(`✗ r1 +echo .*exit 4 +\d+m?s`)
	s.send("x")
	sb.waitState(slow, "cancelled")
	s.matches(`r2 .*cancelled`)

	s.copies("jy", "out-2\n"+uiSeq(60))
	s.send("\r")
	s.shows("exit 4 r1 echo")
	s.send("g")
	s.shows("│ out-2")
	s.send("q")
	s.in("t2")

	s.send(prefix + "r/count\rr")
	sb.waitState("r3", "done")
	assert.Equal(t, "\n\n", sb.read("api/count"))

	sb.ok("job", "add", "nightly", "--every", "1d", "--", "touch", "ran")
	s.send(prefix + "r")
	s.matches(`nightly .*\n.*Runs.*\n.*› ✗ r3 `)
	s.send("k")
	s.matches(`› +nightly touch ran .*in 2`)
	s.send("p")
	s.matches(`nightly .*paused`)
	s.send("r")
	sb.waitFile("ran")
}

func TestUIRunAgainAsksBeforeDroppingVariables(t *testing.T) {
	sb, s := uiStart(t)
	sb.ok("run", "-e", "DRY=yes", "-c", `echo "dry:$DRY" >>log`)
	s.send(prefix + "rr")
	s.shows("without its variables?")
	s.send("n" + prefix + "rry")
	sb.waitState("r2", "done")
	assert.Equal(t, "dry:yes\ndry:\n", sb.read("log"))
	assert.Len(t, sb.runs(), 2)
}

func TestUIColours(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.ok("run", "--", "true")
	tour := func(vars ...string) string {
		s := uiAttach(sb.with(vars...), 80, 24)
		s.send(prefix + "w")
		s.shows("Switch")
		x, y := s.find("project")
		assert.NotEqual(t, s.cell(x, y), s.cell(40, 0), "the current tab stands out")
		return strings.Replace(s.raw.String(), trueColorQuery, "", 1)
	}
	indexed, basic := `\x1b\[([0-9;]*;)?[34]8[;:]`, `\x1b\[([0-9;]*;)?([349]|10)[0-7][;m]`
	sb.configure(`theme = "dark"`)
	assert.Regexp(t, indexed, tour())
	sixteen := tour("TERM=xterm")
	assert.Regexp(t, basic, sixteen)
	assert.NotRegexp(t, indexed, sixteen)
	assert.NotRegexp(t, indexed+"|"+basic, tour("NO_COLOR=1"))

	sb.configure("")
	s := uiAttach(sb, 80, 24)
	for background, bar := range map[string]vt10x.Color{"ffff/ffff/ffff": 255, "1111/1111/1111": 235} {
		s.send("\x1b]11;rgb:" + background + "\x1b\\")
		s.until(fmt.Sprint("a bar in colour ", bar), func(string) bool { return s.cell(40, 0).BG == bar })
	}
}
