package tmux

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"

	"berth/internal/input"
	"berth/internal/vt"
)

func bufferCommands() []spec {
	return []spec{
		{"set-buffer", "setb", "ab:n:w", "[data]", reads, setBuffer},
		{"load-buffer", "loadb", "b:w", "path", reads, loadBuffer},
		{"save-buffer", "saveb", "ab:", "path", reads, saveBuffer},
		{"show-buffer", "showb", "b:", "", reads, saveBuffer},
		{"list-buffers", "lsb", "F:f:", "", reads, listBuffers},
		{"paste-buffer", "pasteb", "b:dprs:t:", "", reads, pasteBuffer},
		{"delete-buffer", "deleteb", "b:", "", reads, deleteBuffer},
	}
}

func setBuffer(c *call) error {
	old, err := c.namedBuffer("unknown buffer: %s")
	name, content := c.args.Get('b'), c.args.Word(0)
	switch {
	case c.args.Has('n') && err != nil:
		return err
	case c.args.Has('n'):
		c.deleteBuffer(old)
		return c.setBuffer(c.args.Get('n'), string(old.Text))
	case len(c.args.Words) == 0:
		return errors.New("no data specified")
	case c.args.Has('a') && name != "" && old != nil:
		content = string(old.Text) + content
	}
	return c.keep(content)
}

// keep puts text in the buffer that -b names and, with -w, on the person's clipboard.
func (c *call) keep(content string) error {
	err := errors.Join(c.takeInCopies(), c.setBuffer(c.args.Get('b'), content))
	if err == nil && c.args.Has('w') {
		c.Actions.Workspace.SetClipboard(content)
	}
	return err
}

func loadBuffer(c *call) error {
	content, err := c.readFile(c.scope(c.here()).expand(c.args.Word(0)), maxBuffered+1)
	if err != nil {
		return err
	}
	return c.keep(content)
}

func saveBuffer(c *call) error {
	b, err := c.namedBuffer("no buffer %s")
	if err != nil {
		return err
	}
	if len(c.args.Words) == 0 || c.args.Word(0) == "-" || c.args.Word(0) == "/dev/stdout" {
		c.stdout.WriteString(string(b.Text))
		return nil
	}
	path, mode := c.path(c.scope(c.here()).expand(c.args.Word(0))), os.O_TRUNC
	if err := checkReachable(path); err != nil {
		return err
	}
	if c.args.Has('a') {
		mode = os.O_APPEND
	}
	c.unlocked(func() {
		var file *os.File
		if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666); err == nil {
			_, err = file.WriteString(string(b.Text))
			err = cmp.Or(err, file.Close())
		}
	})
	if err != nil {
		return fileError(err, path)
	}
	return nil
}

func listBuffers(c *call) error {
	const usual, sampleLength = `#{buffer_name}: #{buffer_size} bytes: "#{buffer_sample}"`, 200
	err := c.takeInCopies()
	for _, b := range c.buffers.List {
		sample := strconv.Quote(string(b.Text[:min(len(b.Text), sampleLength)]))
		if sample = strings.ReplaceAll(sample[1:len(sample)-1], `\"`, `"`); len(b.Text) > sampleLength {
			sample += "..."
		}
		c.printRow(usual, c.scope(place{}).with(
			"buffer_name", string(b.Name), "buffer_size", strconv.Itoa(len(b.Text)), "buffer_sample", sample,
			"buffer_full", string(b.Text), "buffer_created", seconds(b.Created)))
	}
	return err
}

func pasteBuffer(c *call) error {
	at, err := c.target(aPane)
	if err != nil {
		return err
	}
	if at.pane.dead() {
		return errors.New("target pane has exited")
	}
	b, err := c.namedBuffer("no buffer %s")
	if errors.Is(err, errNoBuffers) {
		return nil // there is nothing to paste
	} else if err != nil {
		return err
	}
	separator, bracketed := "\r", c.args.Has('p')
	if c.args.Has('r') {
		separator = "\n"
	}
	content := strings.ReplaceAll(string(b.Text), "\n", c.args.GetOr('s', separator))
	err = c.typeInto(at.pane, func(modes vt.Modes) ([]byte, error) {
		if modes.BracketedPaste = modes.BracketedPaste && bracketed; modes.BracketedPaste {
			content = strings.ReplaceAll(content, "\x1b[201~", "^[[201~") // it would end the paste early, and to cut it out could make another
		}
		return input.Encode(input.Paste{Text: content, First: true, Last: true}, modes), nil
	})
	if err == nil && c.args.Has('d') {
		c.deleteBuffer(b)
	}
	return err
}

func deleteBuffer(c *call) error {
	b, err := c.namedBuffer("unknown buffer: %s")
	if errors.Is(err, errNoBuffers) {
		return errors.New("no buffer")
	} else if err == nil {
		c.deleteBuffer(b)
	}
	return err
}
