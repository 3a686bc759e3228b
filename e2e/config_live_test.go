package e2e

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hinshun/vt10x"
	"github.com/stretchr/testify/assert"

	"berth/internal/picture/picturetest"
)

// A liveOption is an option that a client obeys. The check runs before and after the value changes
// under an attached client.
type liveOption struct {
	from, to string
	check    func(s uiScreen, changed bool)
}

// emits has the focused shell print a sequence, and reports whether one that matches reaches the outer terminal.
func (s uiScreen) emits(printed, pattern string) bool {
	before := len(s.raw.String())
	bells := strings.Count(uiOSC.ReplaceAllString(s.raw.String(), ""), "\a")
	s.send(`printf '\033]` + printed + `\033\\\a'` + "\r")
	s.until("the bell that follows it", func(string) bool { return strings.Count(uiOSC.ReplaceAllString(s.raw.String(), ""), "\a") > bells })
	s.settles()
	return regexp.MustCompile(pattern).MatchString(s.raw.String()[before:])
}

// settles waits until the client has drawn something that came after all that it was told so far.
func (s uiScreen) settles() {
	s.sb.do("rename-tab passing --target t1")
	s.shows("1 passing")
	s.sb.do("rename-tab project --target t1")
	s.shows("1 project")
}

var liveOptions = map[string]liveOption{
	"prefix": {`"ctrl+b"`, `"ctrl+a"`, func(s uiScreen, changed bool) {
		s.send(map[bool]string{false: prefix, true: "\x01"}[changed] + "c")
		s.in(map[bool]string{false: "t2", true: "t3"}[changed])
	}},
	// The pane stays in copy mode through the change.
	"copy_keys": {`"vi"`, `"emacs"`, func(s uiScreen, changed bool) {
		if !changed {
			s.send(prefix + "[")
			s.bar("v select")
			return
		}
		s.send("\x07") // leaves by Emacs's keys, and does nothing in vi's
		s.in("t1")
	}},
	"hint_delay": {`"0s"`, `"1m"`, func(s uiScreen, changed bool) {
		s.send(prefix)
		s.bar(`ctrl\+b +\? keys`)
		s.settles()
		assert.Equal(s.t, changed, !strings.Contains(s.text(), "split right"))
		s.send(uiEsc)
		s.hides("split right")
	}},
	"escape_time": {`"10ms"`, `"1s"`, func(s uiScreen, changed bool) {
		s.send(prefix + ":")
		s.shows("› new tab")
		sent := time.Now()
		s.send("\x1b")
		if s.hides("› new tab"); changed {
			assert.GreaterOrEqual(s.t, time.Since(sent), time.Second, "a loaded machine only adds to that")
		}
	}},
	"mouse": {"true", "false", func(s uiScreen, changed bool) {
		s.until("the mouse's mode", func(string) bool { return changed == (s.modes()&vt10x.ModeMouseMask == 0) })
	}},
	"theme": {`"dark"`, `"light"`, func(s uiScreen, changed bool) {
		const middleGrey = 244
		s.until("the bar's colour", func(string) bool { return changed == (s.cell(30, 0).BG > middleGrey) })
	}},
	"true_color": {"true", "false", func(s uiScreen, changed bool) {
		if !changed {
			s.send(`printf '\033[38;2;10;250;10mgreen-%s\033[m\n' 2` + "\r")
		}
		s.wrote(map[bool]string{false: "38;2;10;250;10", true: "38;5;46"}[changed] + "mgreen-2")
	}},
	"pictures": {`"blocks"` + "\ntrue_color = true", `"off"` + "\ntrue_color = true", func(s uiScreen, changed bool) {
		if !changed {
			s.sb.ok("run", "--", "cat", s.sb.write("picture", picturetest.Sixel(picturetest.Quarters(100, 80))))
		}
		s.showsQuarters(map[bool]int{false: 10, true: 0}[changed])
	}},
	"pane_titles": {"true", "false", func(s uiScreen, changed bool) {
		if !changed {
			s.sb.do("split-right --name logs")
		}
		showsUntilChanged("logs")(s, changed)
	}},
	"project_sessions": {"true", "false", func(s uiScreen, changed bool) {
		s.sb.ok("open", "--cwd", s.sb.repository(map[bool]string{false: "api", true: "web"}[changed]))
		s.sb.sessionsAre(map[bool]string{false: "s1 main: t1", true: "s1 main: t1 t3"}[changed], "s2 api: t2")
	}},
	// Each event's failures are reported once a minute, so it takes two.
	"hook_timeout": {"'20ms'\nhooks.run_started = 'sleep 600'", "'30ms'\nhooks.run_finished = 'sleep 600'", func(s uiScreen, changed bool) {
		s.sb.ok("run", "--", "true")
		s.matches(`(?s)it was ended after.*` + map[bool]string{false: "20ms", true: "30ms"}[changed])
	}},
	"bar_position": {`"top"`, `"bottom"`, func(s uiScreen, changed bool) {
		s.matches(map[bool]string{false: `\A main │ 1 project`, true: `^ main │ 1 project.*\z`}[changed])
	}},
	"bar":        {"true", "false", showsUntilChanged("1 project")},
	"sidebar":    {`"on"`, `"off"`, showsUntilChanged("▾ main")},
	"bar_left":   {`"[#S]"`, `""`, showsUntilChanged("[main]")},
	"tab_format": {`"[#W]"`, `""`, showsUntilChanged("[project]")},
	"bar_right":  {`"[#I]"`, `""`, showsUntilChanged("[1]")},
	"bar_interval": {"0" + countsTurns, `"10ms"` + countsTurns, func(s uiScreen, changed bool) {
		s.bar(map[bool]string{false: `turn +1$`, true: `turn +\d\d`}[changed])
	}},
	"clipboard": {"true", "false", func(s uiScreen, changed bool) {
		assert.Equal(s.t, !changed, s.emits("52;c;aGk=", uiClipboard.String()))
	}},
	"notifications": {"true", "false", func(s uiScreen, changed bool) {
		assert.Equal(s.t, !changed, s.emits("9;news", `\x1b\](9|99|777);[^\a\x1b]*news`))
	}},
	"notify_after": {`"1h"`, "0", func(s uiScreen, changed bool) {
		s.sb.run("--name", "hidden", "--", "true")
		if changed {
			s.notified("true passed")
			return
		}
		s.bar("hidden ✓")
		s.settles()
		assert.NotContains(s.t, s.raw.String(), "true passed")
	}},
}

const countsTurns = "\nbar_right = 'turn #(echo >>turns; wc -l <turns)'"

func showsUntilChanged(text string) func(uiScreen, bool) {
	return func(s uiScreen, changed bool) {
		s.until(text+", or its end", func(screen string) bool { return strings.Contains(screen, text) != changed })
	}
}

func TestAnAttachedClientObeysEachChangedOption(t *testing.T) {
	t.Parallel()
	for name, option := range liveOptions {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			sb.configure(name + " = " + option.from)
			s := uiAttach(sb, 100, 30)
			option.check(s, false)
			sb.configure(name + " = " + option.to)
			s.shows("config reloaded")
			option.check(s, true)
		})
	}
}

// A new option must join liveOptions, or one of these lists.
func TestEveryOptionIsKnownToApplyAtOnceOrLater(t *testing.T) {
	t.Parallel()
	ofTerminals := []string{"history", "activation", "start_timeout", "idle_timeout", "scrollback", "scrollback_bytes", "save_contents"}
	ofNewTerminals := []string{"shell", "login_shell", "emulator", "tmux"}
	defaults, _, _ := strings.Cut(newSandbox(t).ok("config"), "\n#[")
	var options []string
	for _, match := range regexp.MustCompile(`(?m)^#(\w+) = `).FindAllStringSubmatch(defaults, -1) {
		options = append(options, match[1])
	}
	assert.ElementsMatch(t, options, slices.Concat(slices.Collect(maps.Keys(liveOptions)), ofTerminals, ofNewTerminals))
}
