package e2e

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnOuterTerminalThatAnswersIsToldTheMostUrgentStatus(t *testing.T) {
	sb, s := uiStart(t)
	works, asks := sb.agent("works"), sb.agent("asks")
	sb.ok("status", "working", "--progress", "40", "--target", works)
	s.bar("works ●")
	s.wrote("\x1b]7501;?\x1b\\")
	assert.NotContains(t, s.raw.String(), "7501;state", "it has not answered")

	s.send("\x1b]7501;?:states=idle,working,done,blocked,error:kinds=permission,question,auth\x1b\\")
	s.wrote("\x1b]7501;state=working:app=berth:progress=40:msg=" + base64.StdEncoding.EncodeToString([]byte("works")) + "\x1b\\")
	sb.ok("status", "blocked", "--kind", "auth", "--message", "a:b\a", "--target", asks)
	s.wrote("\x1b]7501;state=blocked:app=berth:kind=auth:msg=" + base64.StdEncoding.EncodeToString([]byte("asks: a:b")) + "\x1b\\")
	assert.Equal(t, "2", s.ask("echo $((1+1))"), "no part of the answer was typed")
	s.send(prefix + "d")
	s.wrote("\x1b]7501;state=clear")
	assert.Equal(t, 3, strings.Count(s.raw.String(), "7501;state"))
}

// trueColorQuery sets a colour, draws nothing in it, and asks what the pen is.
const trueColorQuery = "\x1b[48;2;1;2;3m\x1bP$qm\x1b\\"

func TestTrueColorIsAskedForOrChosen(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t).with("COLORTERM=")
	s := uiAttach(sb, 80, 24)
	s.wrote(trueColorQuery)
	s.send("\x1bP1$r0;48:5:16m\x1b\\" + `printf '\033[38;2;250;10;10mred-%s\033[m\n' 1` + "\r")
	s.wrote("38;5;196mred-1")
	s.send("\x1bP1$r0;48:2::1:2:3m\x1b\\")
	s.wrote("38;2;250;10;10mred-1")

	s.send(`printf '\033[38;2;10;250;10mgreen-%s\033[m\n' 2` + "\r")
	s.wrote("38;2;10;250;10mgreen-2")
	sb.configure("true_color = false")
	s.wrote("38;5;46mgreen-2")
	sb.configure("true_color = true")
	uiAttach(sb, 80, 24).wrote("38;2;10;250;10mgreen-2")
}

func TestTheBarHasTheColoursThatTheTerminalAnswersTo(t *testing.T) {
	t.Parallel()
	const darkBar = "48;5;235"
	sb := newSandbox(t).with("TERM=xterm", "COLORTERM=")
	sb.configure(`theme = "dark"`)
	s := uiAttach(sb, 80, 24)
	assert.NotContains(t, s.raw.String(), darkBar)
	s.send("\x1bP1$r0;48:2::1:2:3m\x1b\\")
	s.wrote(darkBar)

	sb.configure("theme = 'dark'\ntrue_color = true")
	uiAttach(sb, 80, 24).wrote(darkBar)
}
