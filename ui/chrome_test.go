package ui

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/input"
	"berth/internal/workspace"
	"berth/keymap"
)

func TestTheBarFillsItsRowAndShowsTheCurrentTab(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	titles := []string{"a", "api", "日本語のプロジェクト", "👩‍🔬 lab", "esc\x1b[2J\xff", strings.Repeat("long", 30)}
	th, b := basicTheme(false), bar{}
	for range 2000 {
		tabs := make([]workspace.Tab, 1+random.IntN([]int{4, 150}[random.IntN(2)]))
		for i := range tabs {
			status := workspace.Status{Indicator: workspace.Indicator(random.IntN(int(workspace.Waiting) + 1)), ExitCode: 127}
			tabs[i] = workspace.Tab{Index: i, Title: titles[random.IntN(len(titles))], Status: status}
			if random.IntN(4) == 0 {
				tabs[i].Program = titles[random.IntN(len(titles))]
			}
		}
		state := barState{
			theme: th, width: 1 + random.IntN(220), current: random.IntN(len(tabs)), count: len(tabs),
			env: titles[random.IntN(len(titles))], dir: "~/src/" + titles[random.IntN(len(titles))], hint: keyHelp{"ctrl+b ?", "keys"},
			hiddenPanes: random.IntN(2), broken: random.IntN(8) == 0, badge: []string{"", "copy"}[random.IntN(2)],
		}
		passing := random.IntN(4) == 0
		if passing {
			state.prefix, state.message = "ctrl+b", []string{"", titles[random.IntN(len(titles))]}[random.IntN(2)]
		}
		reach := state.width / narrowestTab
		b.draw(state, tabs[max(state.current-reach, 0):min(state.current+reach+1, len(tabs))])
		require.Equal(t, state.width, ansi.StringWidth(b.text), "%q", b.text)
		require.NotContains(t, b.text, "\x1b[2J")
		if state.width >= 40 && !passing {
			require.Contains(t, ansi.Strip(b.text), fmt.Sprintf(" %d ", state.current+1), "%+v", state)
		}
	}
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
