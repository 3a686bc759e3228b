package tmux

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"berth/internal/plain"
	"berth/internal/store"
)

// maxBuffered bounds all buffers together.
const maxBuffered = 16 << 20

// buffers are tmux's paste buffers. Those without a name of their own are berth's copies too.
type buffers struct {
	// List has the newest first.
	List []*buffer `json:"list"`
	// Count is that of the buffers that have been named automatically.
	Count int `json:"count"`
	// copied is berth's newest copy when they were last compared.
	copied string
}

type buffer struct {
	Name      store.Text `json:"name"`
	Text      store.Text `json:"text"`
	Automatic bool       `json:"automatic,omitzero"`
	Created   time.Time  `json:"created"`
}

// find returns the buffer of a name or, without one, the newest automatic one. It may return nil.
func (b *buffers) find(name string) *buffer {
	return first(b.List, func(one *buffer) bool { return string(one.Name) == name || name == "" && one.Automatic })
}

func (b *buffers) remove(gone *buffer) {
	b.List = slices.DeleteFunc(b.List, func(one *buffer) bool { return one == gone })
}

// add puts a buffer first. Old automatic ones go, so that at most limit are left and all fit.
func (b *buffers) add(name, content string, limit int) (*buffer, error) {
	added := &buffer{Name: store.Text(name), Text: store.Text(content), Automatic: name == "", Created: time.Now()}
	room := maxBuffered - len(content)
	kept := slices.DeleteFunc(slices.Clone(b.List), func(one *buffer) bool { return one.Name == added.Name })
	for _, one := range kept {
		if !one.Automatic {
			room -= len(one.Text)
		}
	}
	if room < 0 {
		return nil, fmt.Errorf("the buffers would hold more than %d MiB", maxBuffered>>20)
	}
	if added.Automatic {
		added.Name, limit = store.Text("buffer"+strconv.Itoa(b.Count)), limit-1
		b.Count++
	}
	b.List = []*buffer{added}
	for _, one := range kept {
		if one.Automatic {
			if limit, room = limit-1, room-len(one.Text); limit < 0 || room < 0 {
				continue
			}
		}
		b.List = append(b.List, one)
	}
	return added, nil
}

// takeInCopies makes a buffer of what a person has copied in berth since the last buffer command.
func (c *call) takeInCopies() error {
	newest := c.Actions.Workspace.Buffer()
	if newest == c.buffers.copied || newest == "" {
		return nil
	}
	return c.setBuffer("", newest)
}

func (c *call) setBuffer(name, content string) error {
	if content == "" {
		return nil // tmux has no empty buffers either
	}
	added, err := c.buffers.add(name, content, c.number("buffer-limit", place{}))
	if err != nil {
		return err
	}
	if added.Automatic {
		c.Actions.Workspace.SetBuffer(content)
	}
	c.buffersChanged("%paste-buffer-changed", added)
	return nil
}

func (c *call) deleteBuffer(gone *buffer) {
	if c.buffers.remove(gone); gone.Automatic {
		c.Actions.Workspace.ForgetCopy(string(gone.Text))
	}
	c.buffersChanged("%paste-buffer-deleted", gone)
}

func (c *call) buffersChanged(notice string, changed *buffer) {
	c.buffers.copied = c.Actions.Workspace.Buffer()
	for _, control := range c.controls {
		control.notify(notice + " " + plain.Printable(string(changed.Name)))
	}
	if err := c.files.saveBuffers(c.buffers, c.Config.Get().SaveContents); err != nil {
		c.Log.Error("cannot save tmux's buffers", "error", err)
	}
}

// namedBuffer returns the one that -b names, or else the newest.
func (c *call) namedBuffer(missing string) (*buffer, error) {
	if err := c.takeInCopies(); err != nil {
		return nil, err
	}
	name := c.args.Get('b')
	switch found := c.buffers.find(name); {
	case found != nil:
		return found, nil
	case name == "":
		return nil, errNoBuffers
	}
	return nil, fmt.Errorf(missing, name)
}

var errNoBuffers = errors.New("no buffers")
