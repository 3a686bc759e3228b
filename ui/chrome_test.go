package ui

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/barformat"
	"berth/internal/config"
	"berth/internal/input"
	"berth/internal/workspace"
	"berth/keymap"
)

func TestTheBarFillsItsRowAndShowsTheCurrentTab(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	titles := []string{"a", "api", "日本語のプロジェクト", "👩‍🔬 lab", "esc\x1b[2J\xff", strings.Repeat("long", 30)}
	th, b := basicTheme(false), newBar(nil, nil)
	formats := []*config.Bar{barOf(t, ""), barOf(t, `
		bar_left = "#{session}#[part=1 shorten]#{path}#[part=0]#{env}"
		bar_right = "#[part=1]#{path}#[part=0]#{other}#{other}%F"`)}
	for range 2000 {
		tabs := make([]workspace.Tab, 1+random.IntN([]int{4, 150}[random.IntN(2)]))
		for i := range tabs {
			status := workspace.Status{Indicator: workspace.Indicator(random.IntN(int(workspace.Waiting) + 1)), ExitCode: 127}
			tabs[i] = workspace.Tab{Index: i, Title: titles[random.IntN(len(titles))], Status: status}
			if random.IntN(4) == 0 {
				tabs[i].Program = titles[random.IntN(len(titles))]
			}
		}
		pick := func() string { return titles[random.IntN(len(titles))] }
		state := barState{
			theme: th, formats: formats[random.IntN(len(formats))], focus: tabs[random.IntN(len(tabs))],
			Client: barformat.Client{Session: pick(), HelpKey: "ctrl+b ?", Tabs: len(tabs), Width: 1 + random.IntN(220), HiddenPanes: random.IntN(2)},
			badges: badges{broken: random.IntN(8) == 0, mode: []string{"", "copy"}[random.IntN(2)]},
		}
		state.focus.Shell = workspace.Shell{Env: pick(), Dir: "/src/" + pick()}
		state.Other.Name = []string{"", pick()}[random.IntN(2)]
		passing := random.IntN(4) == 0
		if passing {
			state.prefix, state.message = "ctrl+b", []string{"", pick()}[random.IntN(2)]
		}
		current, reach := state.focus.Index, state.Width/narrowestTab
		b.draw(state, tabs[max(current-reach, 0):min(current+reach+1, len(tabs))], nil, time.Now())
		require.Equal(t, state.Width, ansi.StringWidth(b.text), "%q", b.text)
		require.NotContains(t, b.text, "\x1b[2J")
		if state.Width >= 40 && !passing {
			require.Contains(t, ansi.Strip(b.text), fmt.Sprintf(" %d ", current+1), "%+v", state)
		}
	}
}

func barOf(t *testing.T, toml string) *config.Bar {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	require.NoError(t, os.WriteFile(path, []byte(toml), 0o600))
	settings, err := config.Load(path)
	require.NoError(t, err)
	return &settings.Bar
}

func TestTabsComeBeforeThePathAndTheHint(t *testing.T) {
	b := newBar(nil, nil)
	for count, want := range map[int]string{
		1: " shop │ 1 frontend                  .venv  ~/src/shop/frontend/app  ctrl+b ? keys ",
		2: " shop │ 1 frontend  2 frontend      .venv  ~/src/shop/frontend/app  ctrl+b ? keys ",
		3: " shop │ 1 frontend  2 frontend  3 frontend  .venv  …p/frontend/app  ctrl+b ? keys ",
		4: " shop │ 1 frontend  2 frontend  3 frontend  4 frontend  .venv  …shop/frontend/app ",
		5: " shop │ 1 frontend  2 frontend  3 frontend  4 frontend  5 frontend          .venv ",
		6: " shop │ 1 frontend  2 frontend  3 frontend  4 frontend  5 frontend  6 frontend    ",
	} {
		tabs := make([]workspace.Tab, count)
		for i := range tabs {
			tabs[i] = workspace.Tab{Index: i, Title: "frontend", Shell: workspace.Shell{Env: ".venv", Dir: "/me/src/shop/frontend/app"}}
		}
		client := barformat.Client{Session: "shop", Home: "/me", HelpKey: "ctrl+b ?", Tabs: count, Width: 82}
		b.draw(barState{theme: basicTheme(false), formats: barOf(t, ""), focus: tabs[0], Client: client}, tabs, nil, time.Now())
		assert.Equal(t, want, ansi.Strip(b.text))
		assert.Zero(t, b.due, "the default bar sets no timer")
	}
}

func TestAClockIsDueWhenItChanges(t *testing.T) {
	b, now := newBar(nil, nil), time.Date(2030, 1, 2, 3, 4, 5, 6, time.UTC)
	state := barState{theme: basicTheme(false), formats: barOf(t, `bar_right = "%H:%M"`), Client: barformat.Client{Width: 10}}
	b.draw(state, nil, nil, now)
	assert.Equal(t, time.Date(2030, 1, 2, 3, 5, 0, 0, time.UTC), b.due)
	b.draw(state, nil, nil, b.due)
	assert.Equal(t, "     03:05", ansi.Strip(b.text))
	state.hidden = true
	b.draw(state, nil, nil, now)
	assert.Zero(t, b.due)
}

// The ratios are WCAG's. The raised surface is one row, which may stay a little below that for body text.
func TestEveryInkIsReadableOnEverySurface(t *testing.T) {
	luminance := func(c lipgloss.ANSIColor) (sum float64) {
		r, g, b, _ := c.RGBA()
		for i, channel := range []uint32{r, g, b} {
			sum += []float64{0.2126, 0.7152, 0.0722}[i] * math.Pow((float64(channel)/0xffff+0.055)/1.055, 2.4)
		}
		return sum + 0.05
	}
	for _, p := range []palette{lightPalette, darkPalette} {
		for on, least := range map[surface]float64{strip: 4.5, raised: 3.5} {
			for role := range rule {
				a, b := luminance(p.inks[role]), luminance(p.surfaces[on])
				assert.GreaterOrEqual(t, max(a/b, b/a), least, "colour %d on %d", p.inks[role], p.surfaces[on])
			}
		}
	}
}

func TestFieldEditsByCharacterAndWord(t *testing.T) {
	for keys, want := range map[string]string{
		"backspace":                "~/src/my app e\u0301|",
		"backspace backspace":      "~/src/my app |",
		"left left delete":         "~/src/my app |👩‍🔬",
		"ctrl+w ctrl+w ctrl+w":     "~/src/|",
		"home alt+f alt+f ctrl+k":  "~/src|",
		"alt+b ctrl+u x right end": "xe\u0301👩‍🔬|",
		"ctrl+x f5 up":             "~/src/my app e\u0301👩‍🔬|",
	} {
		var f field
		f.update(input.Paste{Text: "~/src/my\tapp e\u0301👩‍🔬\n"})
		for name := range strings.FieldsSeq(keys) {
			f.update(keyNamed(name))
		}
		assert.Equal(t, want, f.before+"|"+f.after, keys)
	}
}

func TestThePaletteFindsEveryActionByItsName(t *testing.T) {
	for _, action := range keymap.Actions() {
		p := newPalette(keymap.Default(), nil, nil)
		p.update(input.Paste{Text: action.String()})
		if entry, _ := p.list.selected(); action != keymap.Palette {
			assert.Equal(t, action, entry.Action)
		}
	}
}

func TestThePaletteKnowsTmuxsCommands(t *testing.T) {
	for typed, want := range map[string]keymap.Action{
		"kill": keymap.CloseTab, "kill-pane": keymap.ClosePane, "new-win": keymap.NewTab, "split-window": keymap.SplitDown,
		"split-window  -h": keymap.SplitRight, "resize-pane -Z": keymap.Zoom, "resize": keymap.ResizeLeft,
	} {
		p := newPalette(keymap.Default(), nil, nil)
		p.update(input.Paste{Text: typed})
		entry, _ := p.list.selected()
		assert.Equal(t, want, entry.Action, typed)
	}
}

func TestEveryDefaultKeyIsRecognisedWhenPressed(t *testing.T) {
	for _, entry := range keymap.Default().Entries() {
		for _, key := range entry.Prefixed {
			assert.Equal(t, key, keyOf(keyNamed(key.String())))
		}
	}
	for _, action := range keymap.CopyActions() {
		for _, key := range append(keymap.ViCopy().Keys(action), keymap.EmacsCopy().Keys(action)...) {
			assert.Equal(t, key, keyOf(keyNamed(key.String())))
		}
	}
}
