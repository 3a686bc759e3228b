package paint

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// besideAPane shows the rig's program in the right half, full of text, and another in the left.
func besideAPane(r rig, neighbour string) Scene {
	left := newProgram(19, 10)
	left.print(neighbour)
	r.program.print(strings.TrimSuffix(letterRows('a', 20), "\r\n"))
	scene := Scene{Layers: []Layer{{Rect: Rect{W: 19, H: 10}, Live: left}, {Rect: Rect{X: 20, W: 20, H: 10}, Live: r.program}}}
	r.Show(scene)
	r.outer.take()
	return scene
}

func letterRows(first rune, width int) (text string) {
	for i := range rune(10) {
		text += strings.Repeat(string(first+i), width) + "\r\n"
	}
	return text
}

func TestAPaneScrollsBetweenSideMarginsOnceTheTerminalSaysItCan(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		scene := besideAPane(r, letterRows('K', 19))
		r.Learn("\x1b[?69;0$y")
		require.NotContains(t, r.paints("\r\nnew"), "?69")
		r.Learn("\x1b[?69;2$y")
		for _, output := range []string{"\r\nnewer", "\x1b[H\x1bMold"} {
			sent := r.paints(output)
			require.NotContains(t, sent, "eeee")
			require.NotContains(t, sent, "OOOO")
			require.Equal(t, compose(scene, r.size), r.outer.cells())
		}
	})
}

func TestWithoutSideMarginsTheEmptierPaneIsPaintedAgain(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		scene := besideAPane(r, letterRows('K', 2))
		require.NotContains(t, r.paints("\r\nnew"), "eeee")
		require.Equal(t, compose(scene, r.size), r.outer.cells())
	})
}

func TestPanesThatScrollSideBySideStayRight(t *testing.T) {
	t.Parallel()
	words := []string{"word", "漢字", "字", " ", "x", "\x1b[44m", "\x1b[31m", "\x1b[m"}
	features := full
	features.SideMargins = true
	var betweenMargins int
	for seed := range uint64(20) {
		withRig(t, features, func(t *testing.T, r rig) {
			rng := rand.New(rand.NewPCG(seed, 0))
			var scene Scene
			var panes []*program
			edge := 10 + rng.IntN(20)
			for _, at := range []Rect{{W: edge, H: 9}, {X: edge, W: 40 - edge, H: 10}, {X: 5, Y: 1, W: 21, H: 8}}[:2+seed%2] {
				panes = append(panes, newProgram(at.W, at.H))
				scene.Layers = append(scene.Layers, Layer{Rect: at, Live: panes[len(panes)-1]})
			}
			r.Show(scene)
			for step := range 100 {
				output := []string{"\x1b[99H\n", "\x1b[99H\n\n", "\x1b[H\x1bM", fmt.Sprintf("\x1b[%dH\x1b[L", 1+rng.IntN(4))}[rng.IntN(4)]
				for range 12 {
					output += words[rng.IntN(len(words))]
				}
				panes[rng.IntN(len(panes))].print(output)
				sent := r.outer.take()
				betweenMargins += strings.Count(sent, "\x1b[?69h")
				requireCells(t, compose(scene, r.size), r.outer.cells(), seed, step, sent)
			}
		})
	}
	require.Greater(t, betweenMargins, 100)
}
