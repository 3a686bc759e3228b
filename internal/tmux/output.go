package tmux

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"

	"berth/internal/vt"
)

func outputCommands() []spec {
	return []spec{
		{"capture-pane", "capturep", "b:CeE:JNpqS:Tt:", "", reads, capturePane},
		{"clear-history", "clearhist", "t:", "", reads, clearHistory},
		{"pipe-pane", "pipep", "IOot:", "[command]", 0, pipePane},
	}
}

func capturePane(c *call) error {
	at, err := c.target(aPane)
	if err != nil {
		return err
	}
	text := at.pane.freeze(c.args.Has('S', 'E'))
	// row reads a line's number, where 0 is the screen's first. One that makes no sense counts as none.
	row := func(flag byte, usual, extreme int) int {
		word := c.scope(at).expand(c.args.Get(flag))
		if number, err := strconv.ParseInt(word, 10, 32); err == nil {
			return min(max(text.Top()+int(number), 0), text.Len()-1)
		} else if word == "-" {
			return extreme
		}
		return usual
	}
	from, to := row('S', text.Top(), 0), row('E', text.Len()-1, text.Len()-1)
	captured := string(text.CaptureRows(min(from, to), max(from, to)+1, vt.CaptureOptions{ANSI: c.args.Has('e'), Join: c.args.Has('J'), ChangeStyle: changeStyle}))
	if c.args.Has('C') {
		captured = strings.NewReplacer(`\`, `\\`, "\x1b", `\033`).Replace(captured)
	}
	if c.args.Has('p') {
		c.stdout.WriteString(captured)
		return nil
	}
	return c.setBuffer(c.args.Get('b'), captured)
}

func clearHistory(c *call) error {
	at, err := c.target(aPane)
	if err != nil {
		return err
	}
	return c.do("clear-history", at.pane, nil)
}

func pipePane(c *call) error {
	at, err := c.target(aPane)
	switch {
	case err != nil:
		return err
	case at.pane.dead():
		return errors.New("target pane has exited")
	}
	if had := c.pipes.close(at.pane.id); c.args.Word(0) == "" || had && c.args.Has('o') {
		return nil
	}
	program := c.program(c.background, c.scope(at).shellCommand(strftime.Format(c.args.Word(0), time.Now())), at)
	pipe := newQueue()
	stdin, err := program.StdinPipe()
	if err != nil {
		return err
	}
	var output io.Writer = stdin
	if c.args.Has('I') && !c.args.Has('O') {
		output = io.Discard
	}
	if c.args.Has('I') {
		program.Stdout = writerFunc(at.pane.Terminal.Send)
	}
	if err := program.Start(); err != nil {
		return fmt.Errorf("fork error: %w", err)
	}
	go func() {
		_, _ = io.Copy(output, pipe) // a program that stops reading has had what it wanted
		_ = stdin.Close()
	}()
	ended := make(chan struct{})
	c.pipes.open(c.Actions.Manager, at.pane.Terminal, pipe, ended)
	go func() {
		defer close(ended)
		_ = program.Wait() // as in tmux, nobody is told how it ends
	}()
	return nil
}

type writerFunc func([]byte) error

func (w writerFunc) Write(data []byte) (int, error) { return len(data), w(data) }
