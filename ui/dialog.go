package ui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"berth/internal/command"
	"berth/internal/input"
	"berth/internal/paint"
)

const dialogWidth = 44

// confirm asks before something is lost. Any key but y declines.
type confirm struct {
	title, reason string
	hints         []keyHelp
	yes           func()
	at            rect
}

func (c *confirm) update(msg tea.Msg) (overlay, tea.Cmd) {
	if pressed(msg, "y", "Y") {
		c.yes()
	}
	if _, key := msg.(input.Key); key || cancels(msg, c.at) {
		return nil, nil
	}
	return c, nil
}

func (c *confirm) view(th *theme, area rect) picture {
	lines := wrap(normal, c.reason, min(dialogWidth, area.W-panelSides))
	c.at = float(area, dialogWidth, len(lines))
	box := panel{at: c.at, title: text(strong, c.title), hints: c.hints}
	return picture{layers: []paint.Layer{box.draw(th, th.renderAll(lines, box.inside().W))}}
}

// prompt asks for a line of text.
type prompt struct {
	command.Question
	field  field
	accept func(string)
	at     rect
}

func newPrompt(question command.Question, accept func(string)) *prompt {
	p := &prompt{Question: question, accept: accept}
	p.field.set(question.Initial)
	return p
}

func (p *prompt) update(msg tea.Msg) (overlay, tea.Cmd) {
	switch {
	case cancels(msg, p.at):
		return nil, nil
	case pressed(msg, "enter", "ctrl+j"):
		p.accept(strings.TrimSpace(p.field.value()))
		return nil, nil
	}
	p.field.update(msg)
	return p, nil
}

func (p *prompt) view(th *theme, area rect) picture {
	p.at = float(area, dialogWidth, 1)
	box := panel{at: p.at, title: text(strong, p.Title), hints: []keyHelp{{"enter", "done"}, {"esc", "cancel"}, {"ctrl+u", "clear"}}}
	row, cursor := p.field.view(box.inside(), p.Placeholder)
	return picture{layers: []paint.Layer{box.draw(th, []string{th.render(page, row)})}, cursor: cursor}
}
