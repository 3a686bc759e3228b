package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestUIPanes(t *testing.T) {
	sb, s := uiStart(t)
	expect := func(keys, want string) {
		t.Helper()
		s.send(keys)
		assert.Equal(t, want, s.ask("echo $BERTH_TERMINAL $(stty size)"), "after %q", keys)
	}
	expect(prefix+"%", "t2 22 39")
	expect(prefix+`"`, "t3 10 39")
	s.shows("├─")
	expect(prefix+uiUp, "t2 11 39")
	expect(prefix+uiLeft, "t1 22 40")
	expect(prefix+"LLL", "t1 22 52")
	expect(prefix+"z", "t1 23 80")
	s.bar(`zoom \+2`)
	expect(prefix+"z", "t1 22 52")
	expect(prefix+"=", "t1 22 40")
	expect(prefix+"}", "t1 11 39")
	expect(prefix+"J", "t1 13 39")
	expect(prefix+"o", "t3 8 39")
	expect(prefix+";", "t1 13 39")
	expect(prefix+"!", "t1 23 80")
	s.bar("2 project")
	expect(prefix+"l"+prefix+uiRight+prefix+uiRight+prefix+"-", "t4 10 39")
	s.send("exit\r")
	sb.waitState("t4", "")
	s.hides("├")
	expect("", "t3 22 39")

	s.resize(120, 30)
	s.matches(`\n.{60}│`)
	expect("", "t3 28 59")
}

func TestUISplitFlagOpensBesideTheCaller(t *testing.T) {
	sb, s := uiStart(t)
	s.send(prefix + "c")
	s.in("t2")
	sb.ok("send", "t1", "--enter", "berth open --name logs --split down")
	sb.waitState("t3", "idle")
	sb.ok("run", "--name", "tests", "--split", "right", "--", "printf", `%s-%s\n`, "beside", "last")
	s.shows("│beside-last")
	s.in("t2")
	assert.Equal(t, "t4", sb.run("--name", "tests", "--split", "down", "--", "true").Terminal, "an open terminal stays where it is")

	s.send(prefix + "1" + prefix + uiDown)
	s.in("t3")
	assert.NotContains(t, s.rows()[0], " 3 ")
}

func TestUIMouse(t *testing.T) {
	sb, s := uiStart(t)
	s.wrote("\x1b[?1002h")
	s.send(prefix + "c" + prefix + "%")
	s.in("t3")
	s.send(uiClick(5, 10))
	s.in("t2")
	s.send(uiDrag(40, 5, 20, 9))
	assert.Equal(t, "22 20", s.ask("stty size"))

	s.send(uiClick(50, 10) + `stty raw -echo; printf '\033[?1002h\033[?1006h%s' go-$((1+1)); head -c 28 >mouse; stty sane; printf '\033[?1002l'` + "\r")
	s.shows("go-2")
	s.send(uiDrag(23, 4, 5, 5))
	sb.eventually("the program reads the mouse", func() bool { return len(sb.read("mouse")) == 28 })
	assert.Equal(t, uiDrag(2, 2, 0, 3), sb.read("mouse"), "relative to its pane, and kept inside it")

	s.send(uiClick(s.find("1 project")))
	s.in("t1")

	s.send(uiClick(s.find("? keys")))
	s.shows("Tabs, after ctrl+b")
	s.send(uiClick(40, 0))
	s.hides("Tabs, after")
}
