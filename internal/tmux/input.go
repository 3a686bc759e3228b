package tmux

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"berth/internal/input"
	"berth/internal/tmux/syntax"
	"berth/internal/vt"
	"berth/keymap"
	"berth/terminals"
)

const (
	// promptPatience is how long keys wait for a shell's first prompt. They may be for a start-up file that asks.
	promptPatience = 10 * time.Second
	// maxInput bounds what one command types.
	maxInput = 16 << 20
)

func inputCommands() []spec {
	return []spec{
		{"send-keys", "send", "FHlN:Rt:X", "[key ...]", reads, sendKeys},
		{"send-prefix", "", "t:", "", reads, sendPrefix},
		{"copy-mode", "", "dqt:u", "", reads, copyMode},
	}
}

func sendKeys(c *call) error {
	at, err := c.target(aPane)
	if err != nil {
		return err
	}
	times, err := numberIn(c.scope(at).expand(c.args.GetOr('N', "1")), "repeat count", 1, anySize)
	if err != nil {
		return err
	}
	if c.args.Has('X') {
		return c.inCopyMode(at.pane, times)
	}
	if c.args.Has('R') {
		at.pane.Terminal.ResetScreen()
	}
	words, panes := c.args.Words, []*pane{at.pane}
	if c.args.Has('F') {
		words = slices.Clone(words)
		for i, word := range words {
			words[i] = c.scope(at).expand(word)
		}
	}
	if at.window.Synced {
		panes = at.window.panes
	}
	hex, literal := c.args.Has('H'), c.args.Has('l')
	for _, p := range panes {
		err := c.typeInto(p, func(modes vt.Modes) ([]byte, error) {
			var data []byte
			for _, word := range words {
				data = append(data, encodeKey(word, modes, hex, literal)...)
			}
			if len(data)*times > maxInput {
				return nil, errors.New("repeat count too large")
			}
			return bytes.Repeat(data, times), nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// encodeKey gives what a program gets for a key's name. Any other word is typed as it stands.
func encodeKey(word string, modes vt.Modes, hex, literal bool) []byte {
	if code, err := strconv.ParseUint(word, 16, 8); hex && err == nil {
		return []byte{byte(code)}
	} else if hex {
		return nil
	}
	if literal {
		return []byte(word)
	}
	if len(word) == 3 && strings.EqualFold(word[:2], "KP") {
		if i := strings.IndexByte("0123456789/*-+.", word[2]); i >= 0 && modes.AppKeypad {
			return []byte{'\x1b', 'O', "pqrstuvwxyojmkn"[i]}
		} else if i >= 0 {
			return []byte{word[2]}
		}
	}
	if parsed, ok := syntax.ParseKey(word); ok {
		// Tools write C-m, C-i and C-[ for Enter, Tab and Escape, which tmux does not tell apart.
		name := parsed.String()
		name = cmp.Or(map[string]string{"ctrl+m": "enter", "ctrl+i": "tab", "ctrl+[": "esc"}[name], name)
		if key, ok := input.Named(name); ok {
			return input.Encode(key, modes)
		}
	}
	return []byte(word)
}

// typeInto sends what encode gives, once the pane's shell has shown its prompt.
func (c *call) typeInto(p *pane, encode func(vt.Modes) ([]byte, error)) error {
	if p.Info.State == terminals.Starting {
		ctx, cancel := context.WithTimeout(c.ctx, promptPatience)
		defer cancel()
		c.unlocked(func() { _ = p.Terminal.AwaitPrompt(ctx) }) // the keys are sent however the start has gone
		if c.ctx.Err() != nil {
			return c.ctx.Err()
		}
	}
	data, err := encode(p.Terminal.Modes())
	if err != nil || len(data) == 0 || p.dead() {
		return err
	}
	return p.Terminal.Send(data)
}

func sendPrefix(c *call) error {
	at, err := c.target(aPane)
	if err != nil {
		return err
	}
	return c.do("send-prefix", at.pane, nil)
}

func copyMode(c *call) error {
	at, err := c.target(aPane)
	switch {
	case err != nil:
		return err
	case c.args.Has('q') && !c.Actions.Workspace.InCopyMode(at.pane.id):
		return nil
	case c.args.Has('q'):
		return c.doInCopyMode(at.pane, keymap.CopyQuit)
	case c.args.Has('u'):
		return c.doInCopyMode(at.pane, keymap.CopyPageUp)
	case c.args.Has('d'):
		return c.doInCopyMode(at.pane, keymap.CopyPageDown)
	}
	return c.do("copy-mode", at.pane, nil)
}

func (c *call) doInCopyMode(p *pane, action keymap.CopyAction) error {
	return c.do("copy-mode", p, map[string]string{"action": action.String()})
}

// maxCopyRepeats bounds send-keys -X -N, of which each turn is a request to a client.
const maxCopyRepeats = 1000

func (c *call) inCopyMode(p *pane, times int) error {
	if !c.Actions.Workspace.InCopyMode(p.id) {
		return errors.New("not in a mode")
	}
	action := syntax.CopyAction(c.args.Word(0))
	if action == 0 || len(c.args.Words) > 1 {
		return refusal("command send-keys: -X %s is not built", c.args.Word(0))
	}
	for range min(times, maxCopyRepeats) {
		if err := c.doInCopyMode(p, action); err != nil {
			return err
		}
	}
	return nil
}
