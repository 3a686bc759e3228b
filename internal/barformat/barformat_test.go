package barformat

import (
	"image/color"
	"os"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func isZoom(name string) bool { return name == "zoom" }

func TestAMistakeIsNamed(t *testing.T) {
	for text, cause := range map[string]string{
		"#{sesion}":                 `unknown name "sesion"; the nearest is "session"`,
		"#{?brnch,a,b}":             `the nearest is "branch"`,
		"#(echo #{nonsense})":       `unknown name "nonsense"; there are session,`,
		"#[blod]":                   `unknown style "blod"; the nearest is "bold"`,
		"#[fg=reddish]":             `"reddish" is not a color`,
		"#[bg=256]":                 `"256" is not a color`,
		"#[fg=#ff00]":               `"#ff00" is not a color`,
		"#[part=10]":                "from 0 to 9",
		"#[click=explode]":          `none called "explode"`,
		"#{session":                 "never closed",
		strings.Repeat("a", 17<<10): "at most 16 KB",
	} {
		_, err := Parse(text, isZoom)
		assert.ErrorContains(t, err, cause)
	}
}

func TestStylesAddUp(t *testing.T) {
	var style Style
	require.NoError(t, style.Apply("FG=Colour208,bg=#FF8700 bold italics,click=zoom part=2 shorten"))
	require.NoError(t, style.Apply("noitalics"))
	look := Look{Fg: Paint{Fixed: ansi.IndexedColor(208)}, Bg: Paint{Fixed: color.RGBA{0xff, 0x87, 0, 0xff}}, On: Bold, Off: Italic}
	assert.Equal(t, Style{Look: look, Click: "zoom", Part: 2, Shorten: true}, style)
	require.NoError(t, style.Apply("default fg=warning bg=brightblue part=0 noclick"))
	assert.Equal(t, Style{Look: Look{Fg: Paint{Role: Warning}, Bg: Paint{Fixed: ansi.BasicColor(12)}}}, style)
}

func TestTheManualHasEveryWord(t *testing.T) {
	page, err := os.ReadFile("../../docs/bar.md")
	require.NoError(t, err)
	words := append(RoleNames(), attributeNames()...)
	for name := range byName() {
		words = append(words, name)
	}
	for _, word := range words {
		assert.Contains(t, string(page), "`"+word+"`")
	}
}
