package ui

import (
	"bytes"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"berth/internal/copymode"
	"berth/internal/input"
	"berth/internal/paint"
	"berth/internal/vt"
	"berth/keymap"
	"berth/terminals"
)

// outputView shows a run's output, with the keys of copy mode.
type outputView struct {
	*copyView
	title     line
	actOnCopy func(*copyView, copymode.Result)
	pointer   pointer
	inside    rect
}

// showOutput opens what a run printed, and then its error if it has one.
func (a taskActions) showOutput(t task) overlay {
	output := a.outputOf(t)
	if t.run.Error != nil {
		output = bytes.TrimLeft(slices.Concat(output, []byte("\nberth: "+t.run.Error.Message)), "\n")
	}
	size := sizeOf(panel{at: a.m.belowBar()}.inside())
	screen := vt.New(vt.Options{Size: size, Scrollback: len(output) + 1, ScrollbackBytes: 4 * outputBytes})
	screen.Write([]byte(strings.NewReplacer("\n", "\r\n", "\x1b", "").Replace(string(output))))
	mark := runIndicator(t.run)
	return &outputView{
		copyView: a.m.newCopyView(screen.Freeze(true), size, copymode.Options{Document: true}), actOnCopy: a.m.actOnCopy,
		title: join(mark, text(mark[0].ink, " "+outcome(t.run)+" "), text(muted, terminals.RunID(t.run.ID).String()+" "), text(strong, t.run.Command())),
	}
}

func (v *outputView) update(msg tea.Msg) (overlay, tea.Cmd) {
	var result copymode.Result
	switch msg := msg.(type) {
	case input.Key:
		result = v.Key(keyOf(msg), msg.Text)
	case input.Paste:
		v.Paste(msg.Text)
	case input.Mouse:
		switch e := within(msg, v.inside); {
		case wheel(e) != 0:
			v.Scroll(wheel(e) * wheelLines)
		case isClick(e):
			v.Press(e.X, e.Y, v.pointer.press(e), false)
		case e.Action == input.Motion:
			v.Drag(e.X, e.Y)
		case e.Action == input.Release:
			result = v.Release()
		}
	}
	if v.actOnCopy(v.copyView, result); result.Done {
		return nil, nil
	}
	return v, nil
}

func (v *outputView) view(th *theme, area rect) picture {
	hints := v.hints()
	box := panel{at: area, title: v.title, hints: append([]keyHelp{v.hint(keymap.CopyQuit, "close")}, hints[:]...)}
	v.inside = box.inside()
	drawn := v.draw(v.inside)
	drawn.layers = append([]paint.Layer{box.draw(th, nil)}, drawn.layers...)
	return drawn
}
