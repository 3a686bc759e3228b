package client

import (
	"context"
	"os"
	"strconv"
	"strings"
	"syscall"

	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/proto"
	"berth/internal/store"
)

// resolve asks what a target names, unless it is a terminal's id, which any server takes as it is.
func (c *Client) resolve(ctx context.Context, target string) (proto.Resolved, error) {
	digits, prefixed := strings.CutPrefix(target, "t")
	if number, err := strconv.ParseUint(digits, 10, 64); prefixed && err == nil && number > 0 {
		return proto.Resolved{Location: proto.Location{Terminal: target}, Level: proto.LevelTerminal}, nil
	}
	dir, _ := syscall.Getwd() // a caller whose directory is gone has no project
	request := proto.ResolveRequest{Target: store.Text(target), CallerDir: store.Text(dir), Home: store.Text(os.Getenv("HOME"))}
	return Call(ctx, c, proto.Resolve, request)
}

// Terminal returns the id of the terminal that a target names or stands for.
func (c *Client) Terminal(ctx context.Context, target string) (string, error) {
	found, err := c.resolve(ctx, target)
	return found.Terminal, err
}

// TerminalsToClose is Terminal for several targets. It refuses a tab or a session, of which only
// one pane would go.
func (c *Client) TerminalsToClose(ctx context.Context, targets ...string) (ids []string, _ error) {
	for _, target := range targets {
		found, err := c.resolve(ctx, target)
		if err != nil {
			return nil, err
		}
		if found.Level != proto.LevelTerminal {
			id := found.Tab
			if found.Level == proto.LevelSession {
				id = found.Session
			}
			return nil, fault.New(fault.NoTerminal, "%s is a %s, not a terminal", plain.Printable(target), found.Level).
				WithHint("Name a terminal, or run 'berth do close-%[1]s --target %[2]s' to close the whole %[1]s.", found.Level, id)
		}
		ids = append(ids, found.Terminal)
	}
	return ids, nil
}
