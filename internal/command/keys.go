package command

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kballard/go-shellquote"

	"berth/internal/input"
	"berth/keymap"
)

var (
	keysArg = declare(Param{Name: "keys", Form: Words, Value: KeysValue, Help: "keys as in the config, such as ctrl+l, up or enter"}, parseKeys)
	textArg = declare(Param{Name: "text", Form: Words, Value: "TEXT...", Help: "what to say"}, parseMessage)
)

func keyActions() []Action {
	return []Action{
		{
			Name: "send-keys", Help: "press keys in the pane", Section: Panes, Tmux: []string{"send-keys"},
			Params: []Param{keysArg.Param}, Run: sendKeys,
		},
		{
			Name: "notify", Help: "show a message", Section: General, Tmux: []string{"display-message"},
			Params: []Param{textArg.Param}, Run: notify,
		},
	}
}

// ParseKey reads a key that is to be sent to a program.
func ParseKey(name string) (input.Key, error) {
	parsed, err := keymap.ParseKey(name)
	if err != nil {
		return input.Key{}, err
	}
	key, ok := input.Named(parsed.String())
	if !ok {
		return key, fmt.Errorf("the key %q cannot be sent", name)
	}
	return key, nil
}

func parseKeys(text string) (keys []input.Key, _ error) {
	names, err := shellquote.Split(text)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, errors.New("no key is named")
	}
	for _, name := range names {
		key, err := ParseKey(name)
		if err != nil {
			return nil, fmt.Errorf("%w; 'berth send' types text", err)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func parseMessage(text string) (string, error) {
	words, err := shellquote.Split(text)
	if err != nil {
		return "", err
	}
	return parseText(strings.TrimSpace(strings.Join(words, " ")))
}

func sendKeys(c *Call) error {
	return orAsk(c, keysArg, "Keys to press", "", func(keys []input.Key) error {
		if c.Screen != nil {
			for _, key := range keys {
				c.Screen.Input(c.Pane, key)
			}
			return nil
		}
		var data []byte
		for _, key := range keys {
			data = append(data, input.Encode(key, c.Pane.Terminal.Modes())...)
		}
		return c.Pane.Terminal.Send(data)
	})
}

func notify(c *Call) error {
	return orAsk(c, textArg, "Message", "", func(text string) error { return c.Workspace.Say(c.id(), text) })
}
